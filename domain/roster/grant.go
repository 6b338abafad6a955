package roster

import (
	"regexp"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// A GrantKind is the sort of thing that a coworker can be granted.
type GrantKind string

// The kinds of grant.
const (
	GrantSkill GrantKind = "skill"
	GrantTool  GrantKind = "tool"
	GrantFolio GrantKind = "folio"
)

// A Grant lets a coworker reach one thing.
type Grant struct {
	Kind GrantKind `json:"kind" enum:"skill,tool,folio"`
	Ref  string    `json:"ref" doc:"A skill's slug, a tool's name or a folio's id." example:"clause-review"`
}

// MaxGrants bounds one coworker's grants.
const MaxGrants = 10_000

var toolName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_./-]*$`)

// MayGrant says who decides on each kind: the owner on a skill, an admin on a tool, and on a folio
// any builder of the workspace that the coworker and the document share.
func (b *Bot) MayGrant(by access.Principal, g Grant) error {
	if err := b.changeableBy(by); err != nil {
		return err
	}
	var c fault.Check
	fault.OneOf(&c, "kind", g.Kind, GrantSkill, GrantTool, GrantFolio)
	c.Line("ref", g.Ref)
	switch g.Kind {
	case GrantSkill:
		if err := b.manageableBy(by); err != nil {
			return err
		}
	case GrantTool:
		if !by.Admin {
			return fault.Denied("Only an admin may grant a tool.")
		}
		if g.Ref != "" && !toolName.MatchString(g.Ref) {
			c.Fail("ref", "must be a tool's name, such as crm.find_contact")
		}
	case GrantFolio:
	}
	return c.Err()
}

// Grant gives the coworker something that MayGrant has allowed and that has been found to exist.
func (b *Bot) Grant(g Grant) ([]event.Event, error) {
	if slices.Contains(b.Grants, g) {
		return nil, nil
	}
	if len(b.Grants) >= MaxGrants {
		return nil, fault.InField("ref", "would be grant number %d, and the limit is %d; revoke some", MaxGrants+1, MaxGrants)
	}
	return []event.Event{ConfigurationChanged{Change: Granted, Grant: g}}, nil
}

// Revoke is for whoever could grant the same, and for the owner, who may always narrow their coworker.
func (b *Bot) Revoke(by access.Principal, g Grant) ([]event.Event, error) {
	if g.Kind != GrantTool || b.manageableBy(by) != nil {
		if err := b.MayGrant(by, g); err != nil {
			return nil, err
		}
	}
	if !slices.Contains(b.Grants, g) {
		return nil, nil
	}
	return []event.Event{ConfigurationChanged{Change: Revoked, Grant: g}}, nil
}

// Lose revokes those of some grants that the coworker still holds, as what they reached has been removed.
func (b *Bot) Lose(grants []Grant) (events []event.Event) {
	for _, g := range grants {
		if b.Active && slices.Contains(b.Grants, g) {
			events = append(events, ConfigurationChanged{Change: Revoked, Grant: g})
		}
	}
	return events
}

// Granted lists what the coworker holds of one kind.
func (b *Bot) Granted(kind GrantKind) (refs []string) {
	for _, g := range b.Grants {
		if g.Kind == kind {
			refs = append(refs, g.Ref)
		}
	}
	return refs
}
