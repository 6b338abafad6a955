package access

import (
	"cmp"

	"docket/domain/event"
	"docket/domain/fault"
)

type (
	// PersonRenamed gives a person a new name. Earlier events are shown under it too.
	PersonRenamed struct {
		Name string `json:"name"`
	}
	// RoleChanged gives a person another role in the deployment.
	RoleChanged struct {
		Role DeploymentRole `json:"role" enum:"admin,member,auditor"`
	}
	// AdminRemovalCleared says that a person may cease to be an admin, as another remains. The change itself follows in their own stream.
	AdminRemovalCleared struct {
		Person  PersonID `json:"person_id"`
		Version int64    `json:"person_version" doc:"That of their stream. The clearance lapses with its next event."`
	}
)

func (PersonRenamed) EventType() string       { return "person.renamed" }
func (RoleChanged) EventType() string         { return "person.role_changed" }
func (AdminRemovalCleared) EventType() string { return "deployment.admin_removal_cleared" }

// A PersonEdit changes what it names.
type PersonEdit struct {
	Name *string         `json:"name,omitzero" example:"Head of Legal"`
	Role *DeploymentRole `json:"role,omitzero" enum:"admin,member,auditor"`
}

// Edit is for admins, names included, as a name is what people go by when they read who agreed to something.
func (p *Person) Edit(by Principal, edit PersonEdit) (events []event.Event, _ error) {
	name, role := *cmp.Or(edit.Name, &p.Name), *cmp.Or(edit.Role, &p.Role)
	var c fault.Check
	c.Line("name", name)
	fault.OneOf(&c, "role", role, DeploymentRoles...)
	if err := cmp.Or(p.visibleTo(by), by.RequireAdmin(), c.Err()); err != nil {
		return nil, err
	}
	if name != p.Name {
		events = append(events, PersonRenamed{name})
	}
	if role == p.Role {
		return events, nil
	} else if by.Person == p.ID {
		return nil, fault.Denied("Nobody can change their own role. Ask another admin.")
	}
	return append(events, RoleChanged{role}), nil
}

// Reinstate makes the person an enabled admin, at the operator's word.
func (p *Person) Reinstate() (events []event.Event) {
	if p.disabled {
		events = append(events, PersonEnabled{})
	}
	if p.Role != Admin {
		events = append(events, RoleChanged{Admin})
	}
	return events
}

// Administers reports whether the person is an admin, and enabled.
func (p *Person) Administers() bool { return p.Role == Admin && !p.disabled }

// CeasesToAdminister reports whether some events would take an enabled admin from the deployment.
func (p *Person) CeasesToAdminister(events []event.Event) bool {
	after := *p
	for _, e := range events {
		after.Evolve(e, 0)
	}
	return p.Administers() && !after.Administers()
}

// ClearAdminRemoval keeps two admins from removing each other at once, which neither's own stream could see.
// Whoever removes an admin is the one who remains, so no removal of them may be under way.
func (d *Deployment) ClearAdminRemoval(remaining, removed Person) ([]event.Event, error) {
	switch {
	case !remaining.Administers() || d.removals[remaining.ID] >= remaining.version:
		return nil, fault.New(fault.Conflict, "last_admin",
			"Another admin has begun to remove you as an admin, so this could leave the deployment with none.")
	case d.removals[removed.ID] >= removed.version:
		return nil, nil
	}
	return []event.Event{AdminRemovalCleared{removed.ID, removed.version}}, nil
}
