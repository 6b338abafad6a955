package roster

import (
	"maps"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// An Installation pins a coworker to one published version of a buildout.
type Installation struct {
	Buildout string            `json:"buildout_id"`
	Number   int               `json:"number"`
	Digest   string            `json:"digest"`
	Bindings map[string]string `json:"bindings,omitempty"`
	Asks     []Grant           `json:"asks" doc:"What its manifest needs. None of it is granted by installing."`
}

// Kind says where the coworker runs.
func (e BotCreated) Kind() Kind {
	if e.Installation != nil {
		return Installed
	}
	return e.Profile.Kind()
}

// Install makes a coworker of a published version, in a workspace where the caller has been found to be a builder.
func Install(by access.Principal, id BotID, in access.WorkspaceID, profile Profile, pin Installation) ([]event.Event, error) {
	return create(BotCreated{ID: id, Workspace: in, Owner: by.Person, Profile: profile, Origin: FromBuildout, Installation: &pin})
}

// Repinnable admits whoever manages an installed coworker.
func (b *Bot) Repinnable(by access.Principal) error {
	if err := b.manageableBy(by); err != nil {
		return err
	}
	if b.Installation == nil {
		return fault.New(fault.Conflict, "not_installed", "This coworker was not installed from a buildout.")
	}
	return nil
}

// Upgrade pins the coworker to another version, or other bindings. Its grants stay as they are, and runs under way keep their version.
func (b *Bot) Upgrade(pin Installation) []event.Event {
	if pin.Number == b.Installation.Number && maps.Equal(pin.Bindings, b.Installation.Bindings) {
		return nil
	}
	return []event.Event{ConfigurationChanged{Change: Upgraded, Installation: &pin}}
}

// RollBack undoes the last upgrade that has not been undone.
func (b *Bot) RollBack(by access.Principal) ([]event.Event, error) {
	if err := b.Repinnable(by); err != nil {
		return nil, err
	}
	if len(b.earlier) == 0 {
		return nil, fault.New(fault.Conflict, "nothing_earlier", "This coworker has no upgrade to roll back.")
	}
	return []event.Event{ConfigurationChanged{Change: RolledBack, Installation: b.earlier[len(b.earlier)-1]}}, nil
}
