// Package access holds the rules of who is who and who may see what: people, tokens, workspaces and projects.
package access

import (
	"slices"
	"time"

	"docket/domain/fault"
)

// An ActorKind is the sort of thing that acts.
type ActorKind string

// The kinds of actor.
const (
	KindPerson ActorKind = "person"
	KindBot    ActorKind = "bot"
	KindHost   ActorKind = "host"
	KindSystem ActorKind = "system"
)

// A Principal is an authenticated caller, with its rights as they are now.
type Principal struct {
	ID    string
	Kind  ActorKind
	Name  string
	Token TokenID
	// Purpose, Expires and ReadOnly are the token's.
	Purpose  Purpose
	Expires  time.Time
	ReadOnly bool
	// Via says how a caller with no token comes to act: in a run, say, or by an approval.
	Via string

	// Person is the caller or, for a bot or a host, the person who answers for it. Admin, Auditor and Roles are that person's.
	Person  PersonID
	Admin   bool
	Auditor bool
	Roles   map[WorkspaceID]Role

	// Archives come with the caller's rights, so that no command has to look them up.
	Archives Archives

	// Folios are those that a bot was granted, and Readable the ids of what it may therefore read.
	Folios   []string
	Readable []string
}

// RequireWriter refuses a token that is read-only, and an auditor.
func (p Principal) RequireWriter() error {
	switch {
	case p.ReadOnly:
		return fault.Denied("This token is read-only.")
	case p.Auditor && !p.Confined():
		return fault.Denied("An auditor reads the history, and changes nothing.")
	}
	return nil
}

// Audits reports whether the principal is a person who may read and export the whole history: an admin or an auditor.
func (p Principal) Audits() bool { return !p.Confined() && (p.Admin || p.Auditor) }

// RequireAuditor refuses anyone but a person who is an admin or an auditor.
func (p Principal) RequireAuditor() error {
	if p.Confined() {
		return ErrPeopleOnly
	}
	if !p.Audits() {
		return fault.Denied("Only an admin or an auditor may do this.")
	}
	return nil
}

// DeploymentRole returns the role of the principal's person.
func (p Principal) DeploymentRole() DeploymentRole {
	switch {
	case p.Admin:
		return Admin
	case p.Auditor:
		return Auditor
	}
	return Member
}

// Expired reports whether the principal's token has run out.
func (p Principal) Expired(now time.Time) bool { return !p.Expires.IsZero() && !now.Before(p.Expires) }

// Confined reports whether the principal is a bot or a host, which has none of its person's rights but those that it is given.
func (p Principal) Confined() bool { return p.Kind == KindBot || p.Kind == KindHost }

// System is Docket itself, as it sets up a deployment and installs its package.
var System = Principal{ID: "docket", Kind: KindSystem, Name: "Docket", Admin: true, Via: "startup"}

// A Reach is how far a resource can be seen.
type Reach string

// The reaches, widest first. Admins see everything, also a resource whose reach is unset.
const (
	ReachEveryone  Reach = "everyone"
	ReachWorkspace Reach = "workspace"
	ReachOwner     Reach = "owner"
)

// An Audience says who may see a resource and its events.
type Audience struct {
	Resource  string
	Reach     Reach
	Workspace WorkspaceID // empty for what belongs to the whole deployment
	Owner     PersonID
}

// A Founding event brings a resource into being and says who may see it.
type Founding interface{ Audience() Audience }

// Sees is the one rule of visibility. Queries apply the same rule in SQL.
func (p Principal) Sees(a Audience) bool {
	if p.Confined() && !slices.Contains(p.Readable, a.Resource) {
		return false
	}
	if p.Admin || a.Reach == ReachEveryone {
		return true
	}
	_, member := p.Roles[a.Workspace]
	return (member || a.Workspace == "") && (a.Reach == ReachWorkspace || a.Reach == ReachOwner && a.Owner == p.Person)
}

// Finds reports whether a resource exists for the principal. One that was never made has no reach, which Sees lets admins past.
func (p Principal) Finds(a Audience) bool { return a.Reach != "" && p.Sees(a) }

// Holds reports whether the principal's person has at least the given role in a workspace.
func (p Principal) Holds(role Role, in WorkspaceID) bool {
	return p.Admin || p.Roles[in].rank() >= role.rank()
}

// BuildsIn returns the workspaces of which the principal's person is a builder or an owner.
func (p Principal) BuildsIn() (in []WorkspaceID) {
	for workspace, role := range p.Roles {
		if role.rank() >= Builder.rank() {
			in = append(in, workspace)
		}
	}
	return in
}

// ErrPeopleOnly refuses a bot anything but proposing, and a host anything but its lanes.
var ErrPeopleOnly = fault.Denied("Only a person may do this. A coworker can read what it was granted, and propose.")

// Require refuses anyone but a person who has at least the given role in a workspace.
func (p Principal) Require(role Role, in WorkspaceID) error {
	if p.Confined() {
		return ErrPeopleOnly
	}
	if !p.Holds(role, in) {
		return fault.Denied("This needs the %s role in the workspace. Ask one of its owners.", role)
	}
	return nil
}

// RequireAdmin refuses anyone but a person who is an admin.
func (p Principal) RequireAdmin() error {
	if p.Confined() {
		return ErrPeopleOnly
	}
	if !p.Admin {
		return fault.Denied("Only an admin may do this.")
	}
	return nil
}

// May checks first that a resource exists for the principal, and then that they have a role where it lives.
func (p Principal) May(role Role, what string, a Audience) error {
	if !p.Finds(a) {
		return fault.NotFound(what)
	}
	return p.Require(role, a.Workspace)
}

// Lost reports whether the principal has ceased to be a member of somewhere that it was before.
func (p Principal) Lost(before Principal) bool {
	for workspace := range before.Roles {
		if _, still := p.Roles[workspace]; !still {
			return true
		}
	}
	return before.Admin && !p.Admin || before.Audits() && !p.Audits()
}
