package access

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"docket/domain/event"
	"docket/domain/fault"
)

// A Handover passes what one person answers for to another.
type Handover struct {
	From PersonID `json:"from_id"`
	To   PersonID `json:"to_id"`
}

// SuccessorNamed begins a handover. From then on, a step that names the person as its approver asks their successor
// wherever the person can no longer answer.
type SuccessorNamed struct {
	To PersonID `json:"to_id"`
}

func (SuccessorNamed) EventType() string { return "person.successor_named" }

// Needs are the roles that it takes, in each workspace, to answer for what a person has there.
type Needs map[WorkspaceID]Role

// Add notes that something in a workspace takes a role.
func (n Needs) Add(in WorkspaceID, role Role) {
	if role.rank() > n[in].rank() {
		n[in] = role
	}
}

// HandOver is for admins. It gives the receiver no role, so they must have each that is needed, or nothing moves.
// A receiver who is unknown or disabled has no id.
func (p *Person) HandOver(by, to Principal, needs Needs) ([]event.Event, error) {
	if err := cmp.Or(p.visibleTo(by), by.RequireAdmin()); err != nil {
		return nil, err
	}
	var lacking []string
	for _, in := range slices.Sorted(maps.Keys(needs)) {
		if !to.Holds(needs[in], in) {
			lacking = append(lacking, string(needs[in])+" in the workspace "+string(in))
		}
	}
	switch {
	case to.Person == "":
		return nil, fault.InField("to", "must be the id of a person who is not disabled; GET /people lists them")
	case to.Person == p.ID:
		return nil, fault.InField("to", "must be someone else")
	case to.Auditor:
		return nil, fault.InField("to", "is an auditor, who can change nothing; choose someone else")
	case len(lacking) > 0:
		return nil, fault.New(fault.Conflict, "role_needed",
			"Nothing was handed over. First make %s a %s.", to.Name, strings.Join(lacking, ", and a "))
	case p.Successor == to.Person:
		return nil, nil
	}
	return []event.Event{SuccessorNamed{to.Person}}, nil
}
