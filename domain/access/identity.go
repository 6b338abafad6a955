package access

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/event"
	"docket/domain/fault"
)

// An Identity is an account of an identity provider. Unlike an address, it is never given to someone else.
type Identity struct {
	Issuer  string `json:"issuer"`
	Subject string `json:"subject"`
}

// An Arrival is someone for whom the provider has just vouched.
type Arrival struct {
	Identity
	Name string
	// Email is empty unless the provider has verified it.
	Email Email
}

// ErrNotLetIn refuses an arrival, and does not tell them whether their address is known here.
var ErrNotLetIn = fault.New(fault.Forbidden, "not_let_in",
	"Your account is not let in here. Ask an admin to add you, with the verified email address that your provider has for you.")

// Arrive is the rule for who is let in. A person is, if the account is the one that they signed in with before; or if
// they have none yet, and an admin gave them its address. Nobody else is, unless their address is in one of the open
// domains: they then become a member under the given id, in no workspace.
func (p *Person) Arrive(a Arrival, id PersonID, openDomains []string) ([]event.Event, error) {
	linked := IdentityLinked{a.Identity}
	domain := string(a.Email[strings.LastIndex(string(a.Email), "@")+1:])
	switch {
	case p.disabled:
	case p.ID != "" && p.identity == a.Identity:
		return nil, nil
	case a.Email == "":
	case p.ID != "" && p.identity.Issuer != a.Issuer && p.Email == a.Email:
		return []event.Event{linked}, nil
	case p.ID == "" && slices.ContainsFunc(openDomains, func(open string) bool { return string(Email(open).Normal()) == domain }):
		var c fault.Check
		if c.Line("name", a.Name); c.Err() != nil {
			a.Name = ""
		}
		events, err := CreatePerson(System, PersonCreated{ID: id, Name: cmp.Or(a.Name, string(a.Email)), Email: a.Email})
		if err == nil {
			return append(events, linked), nil
		}
	}
	return nil, ErrNotLetIn
}
