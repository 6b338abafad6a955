package roster

import (
	"fmt"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/prose"
)

// Bots is the category of coworkers' streams, which also hold their grants.
var Bots = event.NewCategory("bot", event.On(event.RosterTopic),
	event.Of(BotCreated{}, func(e BotCreated) string { return "Made the coworker " + prose.Quoted(e.Name) }),
	event.Of(ConfigurationChanged{Change: Granted, Grant: Grant{Kind: GrantSkill, Ref: "clause-review"}}, ConfigurationChanged.sentence),
	event.Of(BotHandedOver{}, func(e BotHandedOver, name event.Namer) string { return "Handed the coworker to " + name(string(e.To)) }),
	event.Of(BotRetired{}, "Retired the coworker"),
)

// An Origin is how a coworker came to be.
type Origin string

// The origins.
const (
	FromForm      Origin = "form"
	FromDuplicate Origin = "duplicate"
	FromInterview Origin = "interview"
	FromBuildout  Origin = "buildout"
	FromPackage   Origin = "package"
)

// A Change is what a ConfigurationChanged did.
type Change string

// The changes.
const (
	Edited     Change = "edited"
	Granted    Change = "granted"
	Revoked    Change = "revoked"
	Upgraded   Change = "upgraded"
	RolledBack Change = "rolled_back"
)

type (
	// BotCreated puts a coworker on the roster, granted nothing.
	BotCreated struct {
		ID        BotID              `json:"bot_id"`
		Workspace access.WorkspaceID `json:"workspace_id,omitempty"`
		Owner     access.PersonID    `json:"owner_id,omitempty"`
		Profile
		SystemPrompt string `json:"system_prompt,omitempty"`
		Origin       Origin `json:"origin" enum:"form,duplicate,interview,buildout,package"`
		DuplicateOf  BotID  `json:"duplicate_of,omitempty"`
		Draft
		Installation *Installation `json:"installation,omitzero"`
	}
	// ConfigurationChanged is one edit, with the whole new profile, one grant or revocation, or one change of version.
	ConfigurationChanged struct {
		Change       Change        `json:"change" enum:"edited,granted,revoked,upgraded,rolled_back"`
		Profile      Profile       `json:"profile,omitzero"`
		SystemPrompt string        `json:"system_prompt,omitempty"`
		Grant        Grant         `json:"grant,omitzero"`
		Installation *Installation `json:"installation,omitzero"`
	}
	// BotHandedOver gives a coworker a new owner. It keeps its grants, and its earlier tokens end.
	BotHandedOver struct{ access.Handover }
	// BotRetired takes a coworker off the roster. Its tokens end with it; its history stays.
	BotRetired struct{}
)

func (BotCreated) EventType() string           { return "bot.created" }
func (ConfigurationChanged) EventType() string { return "configuration.changed" }
func (BotHandedOver) EventType() string        { return "bot.handed_over" }
func (BotRetired) EventType() string           { return "bot.retired" }

func (e ConfigurationChanged) sentence() string {
	grant := fmt.Sprintf("the %s %s", e.Grant.Kind, prose.Short(e.Grant.Ref))
	if e.Grant.Kind == GrantFolio {
		grant = "a folio"
	}
	switch {
	case e.Change == Granted:
		return "Granted " + grant
	case e.Change == Revoked:
		return "Revoked " + grant
	case e.Change == Upgraded && e.Installation != nil:
		return fmt.Sprint("Upgraded to version ", e.Installation.Number)
	case e.Change == RolledBack && e.Installation != nil:
		return fmt.Sprint("Rolled back to version ", e.Installation.Number)
	}
	return "Edited the profile"
}

// Audience implements access.Founding.
func (e BotCreated) Audience() access.Audience {
	a := access.Audience{Resource: string(e.ID), Reach: e.Visibility.Reach(), Workspace: e.Workspace, Owner: e.Owner}
	if e.Origin == FromPackage {
		a.Reach = access.ReachEveryone
	}
	return a
}

// Reach says how far a workspace's coworker is seen.
func (v Visibility) Reach() access.Reach {
	if v == Public {
		return access.ReachWorkspace
	}
	return access.ReachOwner
}
