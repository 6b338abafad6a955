// Package roster holds the rules for coworkers and skills. A coworker starts private and can reach
// nothing until a person grants it something.
package roster

import (
	"cmp"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// A BotID identifies a coworker.
type BotID string

// ErrProtected refuses any change, through the API, to what the operator ships.
var ErrProtected = fault.New(fault.Forbidden, "protected",
	"This belongs to the deployment's package and changes only there. Make a copy of your own instead.")

// A Bot is a coworker.
type Bot struct {
	BotCreated // with the profile and the system prompt as they are now
	Grants     []Grant
	Active     bool // created, and not retired

	earlier []*Installation // what its upgrades replaced
}

// Evolve implements event.State.
func (b *Bot) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case BotCreated:
		*b = Bot{BotCreated: e, Active: true}
	case ConfigurationChanged:
		switch e.Change {
		case Edited:
			b.Profile, b.SystemPrompt = e.Profile, e.SystemPrompt
		case Upgraded:
			b.earlier, b.Installation = append(b.earlier, b.Installation), e.Installation
		case RolledBack:
			b.earlier, b.Installation = b.earlier[:len(b.earlier)-1], e.Installation
		case Granted:
			b.Grants = append(b.Grants, e.Grant)
		case Revoked:
			b.Grants = slices.DeleteFunc(b.Grants, func(g Grant) bool { return g == e.Grant })
		}
	case BotHandedOver:
		b.Owner = e.To
	case BotRetired:
		b.Active = false
	}
}

// Create makes a coworker from a form, in a workspace where the caller has been found to be a builder.
func Create(by access.Principal, id BotID, in access.WorkspaceID, profile Profile) ([]event.Event, error) {
	if err := profile.mayLend(by, Profile{}); err != nil {
		return nil, err
	}
	return create(BotCreated{ID: id, Workspace: in, Owner: by.Person, Profile: profile, Origin: FromForm})
}

func create(created BotCreated) ([]event.Event, error) {
	created.Visibility = cmp.Or(created.Visibility, Private)
	var c fault.Check
	created.check(&c, "")
	if err := c.Err(); err != nil {
		return nil, err
	}
	return []event.Event{created}, nil
}

// VisibleTo refuses a coworker that is absent, retired or hidden from the caller.
func (b *Bot) VisibleTo(p access.Principal) error {
	if !b.Active || !p.Sees(b.Audience()) {
		return fault.NotFound("coworker")
	}
	return nil
}

// Duplicate makes a private copy that runs on the same instruction and is granted nothing.
func (b *Bot) Duplicate(by access.Principal, id BotID, in access.WorkspaceID, name string) ([]event.Event, error) {
	if b.Installation != nil && in != b.Workspace {
		return nil, fault.InField("workspace_id", "must be the original's; to have a buildout elsewhere, install it there")
	}
	const suffix = " (copy)"
	original := []rune(b.Name)
	profile := b.Profile
	profile.Name = cmp.Or(name, string(original[:min(len(original), fault.MaxLine-len(suffix))])+suffix)
	profile.Visibility, profile.Secret = Private, ""
	// The copy has no system prompt, so its role description must be the text that the original runs on.
	profile.RoleDescription = cmp.Or(b.SystemPrompt, b.RoleDescription)
	return create(BotCreated{ID: id, Workspace: in, Owner: by.Person, Profile: profile, Origin: FromDuplicate, DuplicateOf: b.ID, Installation: b.Installation})
}

// changeableBy admits the builders of the coworker's workspace who can see it.
func (b *Bot) changeableBy(p access.Principal) error {
	if err := b.VisibleTo(p); err != nil {
		return err
	}
	if b.Origin == FromPackage {
		return ErrProtected
	}
	return p.Require(access.Builder, b.Workspace)
}

// manageableBy admits the coworker's owner and admins.
func (b *Bot) manageableBy(p access.Principal) error {
	if err := b.changeableBy(p); err != nil {
		return err
	}
	if !p.Admin && p.Person != b.Owner {
		return fault.Denied("Only the coworker's owner or an admin may do this. You can duplicate it instead.")
	}
	return nil
}

// Edit changes the profile, and with it a built-in coworker's instruction.
func (b *Bot) Edit(by access.Principal, edit ProfileEdit) ([]event.Event, error) {
	if err := b.manageableBy(by); err != nil {
		return nil, err
	}
	profile := edit.on(b.Profile)
	if err := profile.mayLend(by, b.Profile); err != nil {
		return nil, err
	}
	var c fault.Check
	profile.check(&c, "")
	if b.Installation != nil && profile.Endpoint != "" {
		c.Fail("endpoint", "cannot be set on a coworker that was installed from a buildout")
	}
	if b.Kind() == Remote && profile.Kind() != Remote {
		c.Fail("endpoint", "cannot be removed, as a remote coworker never acquires an instruction; create a new coworker")
	}
	if err := c.Err(); err != nil || profile == b.Profile {
		return nil, err
	}
	return []event.Event{ConfigurationChanged{Change: Edited, Profile: profile}}, nil
}

// Retire takes the coworker off the roster.
func (b *Bot) Retire(by access.Principal) ([]event.Event, error) {
	if err := b.manageableBy(by); err != nil {
		return nil, err
	}
	return []event.Event{BotRetired{}}, nil
}

// HandOver gives the coworker to another, if it is still the leaver's.
func (b *Bot) HandOver(h access.Handover) []event.Event {
	if !b.Active || b.Owner != h.From {
		return nil
	}
	return []event.Event{BotHandedOver{h}}
}

// Holder returns the coworker as the holder of a new token.
func (b *Bot) Holder(by access.Principal) (access.Holder, error) {
	return access.Holder{ID: string(b.ID), Kind: access.KindBot, Person: b.Owner}, b.manageableBy(by)
}
