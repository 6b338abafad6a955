package access

import (
	"cmp"
	"maps"
	"slices"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
)

// Workspaces is the category of workspaces' streams, which also hold their members.
var Workspaces = event.NewCategory("workspace", event.On(event.SettingsTopic),
	event.Of(WorkspaceCreated{}, func(e WorkspaceCreated) string { return "Made the workspace " + prose.Quoted(e.Name) }),
	event.Of(WorkspaceEdited{}, "Edited the workspace"),
	event.Of(RulesSet{}, "Set the workspace's rules"),
	event.Of(WorkspacePlaybooksSet{Playbooks{[]string{"clause-review"}}}, "Set the workspace's playbooks"),
	event.Of(MemberSet{Role: Viewer}, func(e MemberSet, name event.Namer) string {
		return "Gave " + name(string(e.Person)) + " the role of " + string(e.Role)
	}),
	event.Of(MemberRemoved{}, func(e MemberRemoved, name event.Namer) string {
		return "Removed " + name(string(e.Person)) + " from the workspace"
	}),
).WithArchiving()

// A WorkspaceID identifies a workspace.
type WorkspaceID string

// A Role is what a member may do in a workspace.
type Role string

// Each role includes the ones before it.
const (
	Viewer  Role = "viewer"  // reads and comments
	Builder Role = "builder" // makes, changes and decides
	Owner   Role = "owner"   // manages the members
)

// Roles lists them, weakest first.
var Roles = []Role{Viewer, Builder, Owner}

func (r Role) rank() int { return slices.Index(Roles, r) }

// A Cover is the name of a workspace or a project, and the guide that coworkers read before working in it.
type Cover struct {
	Name  string `json:"name" example:"Legal"`
	Guide string `json:"guide" required:"false"`
}

func (cover Cover) check() error {
	var c fault.Check
	c.Line("name", cover.Name)
	c.Prose("guide", cover.Guide)
	return c.Err()
}

// A CoverEdit changes the parts of a cover that it names.
type CoverEdit struct {
	Name  *string `json:"name,omitzero" example:"Legal"`
	Guide *string `json:"guide,omitzero"`
}

func (edit CoverEdit) on(cover Cover) Cover {
	return Cover{Name: *cmp.Or(edit.Name, &cover.Name), Guide: *cmp.Or(edit.Guide, &cover.Guide)}
}

// Rules are what a workspace requires beyond the usual.
type Rules struct {
	SeparatePromoter bool `json:"separate_promoter" doc:"Nobody who wrote a buildout's version may promote it."`
}

type (
	// WorkspaceCreated opens a workspace.
	WorkspaceCreated struct {
		ID WorkspaceID `json:"workspace_id"`
		Cover
	}
	// WorkspaceEdited gives a workspace a new cover.
	WorkspaceEdited struct{ Cover }
	// RulesSet replaces a workspace's rules.
	RulesSet struct{ Rules }
	// MemberSet adds a member, or changes their role.
	MemberSet struct {
		Person PersonID `json:"person_id"`
		Role   Role     `json:"role" enum:"viewer,builder,owner"`
	}
	// MemberRemoved ends a membership.
	MemberRemoved struct {
		Person PersonID `json:"person_id"`
	}
)

func (WorkspaceCreated) EventType() string { return "workspace.created" }
func (WorkspaceEdited) EventType() string  { return "workspace.edited" }
func (RulesSet) EventType() string         { return "workspace.rules_set" }
func (MemberSet) EventType() string        { return "member.set" }
func (MemberRemoved) EventType() string    { return "member.removed" }

// Audience implements Founding.
func (e WorkspaceCreated) Audience() Audience {
	return Audience{Resource: string(e.ID), Reach: ReachWorkspace, Workspace: e.ID}
}

// ErrLastOwner keeps a workspace from being orphaned.
var ErrLastOwner = fault.New(fault.Conflict, "last_owner", "A workspace needs an owner. Make someone else one first.")

// A Workspace is a team's share of the deployment.
type Workspace struct {
	Rules     Rules
	Playbooks Playbooks

	audience Audience
	cover    Cover
	members  map[PersonID]Role
}

// Audience says who may see the workspace.
func (w *Workspace) Audience() Audience { return w.audience }

// Evolve implements event.State.
func (w *Workspace) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case WorkspaceCreated:
		*w = Workspace{audience: e.Audience(), cover: e.Cover, members: map[PersonID]Role{}}
	case WorkspaceEdited:
		w.cover = e.Cover
	case RulesSet:
		w.Rules = e.Rules
	case WorkspacePlaybooksSet:
		w.Playbooks = e.Playbooks
	case MemberSet:
		w.members[e.Person] = e.Role
	case MemberRemoved:
		delete(w.members, e.Person)
	}
}

// CreateWorkspace is for admins. Its creator is its first owner.
func CreateWorkspace(by Principal, id WorkspaceID, cover Cover) ([]event.Event, error) {
	if err := cmp.Or(by.RequireAdmin(), cover.check()); err != nil {
		return nil, err
	}
	return []event.Event{WorkspaceCreated{ID: id, Cover: cover}, MemberSet{Person: by.Person, Role: Owner}}, nil
}

// Edit is for owners.
func (w *Workspace) Edit(by Principal, edit CoverEdit) ([]event.Event, error) {
	if err := by.May(Owner, "workspace", w.audience); err != nil {
		return nil, err
	}
	cover := edit.on(w.cover)
	if err := cover.check(); err != nil || cover == w.cover {
		return nil, err
	}
	return []event.Event{WorkspaceEdited{cover}}, nil
}

// SetRules is for owners.
func (w *Workspace) SetRules(by Principal, rules Rules) ([]event.Event, error) {
	if err := by.May(Owner, "workspace", w.audience); err != nil || rules == w.Rules {
		return nil, err
	}
	return []event.Event{RulesSet{rules}}, nil
}

// SetMember is for owners.
func (w *Workspace) SetMember(by Principal, person Person, role Role) ([]event.Event, error) {
	if err := by.May(Owner, "workspace", w.audience); err != nil {
		return nil, err
	}
	var c fault.Check
	switch {
	case person.ID == "":
		return nil, fault.NotFound("person")
	case !fault.OneOf(&c, "role", role, Roles...):
		return nil, c.Err()
	case w.members[person.ID] == role:
		return nil, nil
	case w.lastOwner(person.ID):
		return nil, ErrLastOwner
	}
	return []event.Event{MemberSet{Person: person.ID, Role: role}}, nil
}

// RemoveMember is for owners.
func (w *Workspace) RemoveMember(by Principal, person PersonID) ([]event.Event, error) {
	if err := by.May(Owner, "workspace", w.audience); err != nil {
		return nil, err
	}
	switch {
	case w.members[person] == "":
		return nil, nil
	case w.lastOwner(person):
		return nil, ErrLastOwner
	}
	return []event.Event{MemberRemoved{Person: person}}, nil
}

func (w *Workspace) lastOwner(person PersonID) bool {
	for other, role := range w.members {
		if role == Owner && other != person {
			return false
		}
	}
	return true
}

// Workspace returns the one that a person named or, if they named none, the only one they belong to, apart from archived ones.
func (p Principal) Workspace(named WorkspaceID) (WorkspaceID, error) {
	switch {
	case p.Confined():
		return "", ErrPeopleOnly
	case named != "":
		return named, nil
	case len(p.Roles) == 0 && !p.Admin:
		return "", fault.Denied("You belong to no workspace. Ask a workspace's owner to add you.")
	}
	own := slices.Collect(maps.Keys(p.Roles))
	if len(own) > 1 {
		own = slices.DeleteFunc(own, func(w WorkspaceID) bool { return p.Archives.Hold(w, "") })
	}
	if len(own) == 1 {
		return own[0], nil
	}
	return "", fault.InField("workspace_id", "is required, as you belong to %d workspaces; GET /workspaces lists them", len(p.Roles))
}
