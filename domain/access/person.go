package access

import (
	"cmp"

	"docket/domain/event"
	"docket/domain/fault"
)

// People is the category of people's streams.
var People = event.NewCategory("person", event.Of[PersonCreated]())

// A PersonID identifies a person.
type PersonID string

// A Standing is a person's role in the whole deployment.
type Standing string

// The standings.
const (
	Admin  Standing = "admin"
	Member Standing = "member"
)

// PersonCreated adds someone to the deployment.
type PersonCreated struct {
	ID   PersonID `json:"person_id"`
	Name string   `json:"name"`
	Role Standing `json:"role"`
}

func (PersonCreated) EventType() string { return "person.created" }

// Audience implements Founding.
func (e PersonCreated) Audience() Audience {
	return Audience{Resource: string(e.ID), Reach: ReachOwner, Owner: e.ID}
}

// A Person is someone who can hold tokens and decide things.
type Person struct{ PersonCreated }

// Evolve implements event.State.
func (p *Person) Evolve(e event.Event, _ int64) {
	if created, ok := e.(PersonCreated); ok {
		p.PersonCreated = created
	}
}

// CreatePerson is for admins. The new person belongs to no workspace.
func CreatePerson(by Principal, id PersonID, name string, role Standing) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	role = cmp.Or(role, Member)
	var c fault.Check
	c.Line("name", name)
	fault.OneOf(&c, "role", role, Admin, Member)
	if err := c.Err(); err != nil {
		return nil, err
	}
	return []event.Event{PersonCreated{ID: id, Name: name, Role: role}}, nil
}

// Holder returns the person as the holder of a new token, which they or an admin may issue.
func (p *Person) Holder(by Principal) (Holder, error) {
	if p.ID == "" || !by.Sees(p.Audience()) {
		return Holder{}, fault.NotFound("person")
	}
	return Holder{ID: string(p.ID), Kind: KindPerson, Person: p.ID}, nil
}
