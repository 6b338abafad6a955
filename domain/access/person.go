package access

import (
	"cmp"
	"net/mail"
	"slices"
	"strings"
	"unicode"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
)

// People is the category of people's streams.
var People = event.NewCategory("person", event.On(event.SettingsTopic),
	event.Of(PersonCreated{Name: "Legal Lead"}, func(e PersonCreated) string { return "Added " + prose.Short(e.Name) + " as " + string(e.Role) }),
	event.Of(EmailSet{Email: "legal@example.com"}, "Set the person's email address"),
	event.Of(IdentityLinked{Identity{Issuer: "https://id.example.com", Subject: "248289761001"}}, func(e IdentityLinked) string {
		return "Signed in for the first time through " + prose.Short(e.Issuer)
	}),
	event.Of(IdentityUnlinked{}, "Unlinked the person's account"),
	event.Of(PersonRenamed{Name: "Head of Legal"}, func(e PersonRenamed) string { return "Renamed the person to " + prose.Short(e.Name) }),
	event.Of(RoleChanged{Role: Auditor}, func(e RoleChanged) string { return "Gave the person the role of " + string(e.Role) }),
	event.Of(SuccessorNamed{}, func(e SuccessorNamed, name event.Namer) string {
		return "Handed the person's work to " + name(string(e.To))
	}),
	event.Of(PersonDisabled{}, "Disabled the person"),
	event.Of(PersonEnabled{}, "Enabled the person again"),
)

// A PersonID identifies a person.
type PersonID string

// A DeploymentRole is a person's role in the whole deployment.
type DeploymentRole string

// The deployment roles.
const (
	Admin  DeploymentRole = "admin"
	Member DeploymentRole = "member"
	// An Auditor reads and exports the whole history. In any workspace they are at most a viewer.
	Auditor DeploymentRole = "auditor"
)

// DeploymentRoles lists them.
var DeploymentRoles = []DeploymentRole{Member, Admin, Auditor}

// An Email is an address in lower case.
type Email string

type (
	// PersonCreated adds someone to the deployment.
	PersonCreated struct {
		ID    PersonID       `json:"person_id"`
		Name  string         `json:"name"`
		Role  DeploymentRole `json:"role" enum:"admin,member,auditor"`
		Email Email          `json:"email,omitempty"`
	}
	// EmailSet says by which address single sign-on may find a person.
	EmailSet struct {
		Email Email `json:"email"`
	}
	// IdentityLinked ties a person to one account of the identity provider.
	IdentityLinked struct{ Identity }
	// IdentityUnlinked forgets a person's account of the identity provider, and ends their sessions.
	IdentityUnlinked struct{}
	// PersonDisabled ends a person's tokens, their coworkers' and their hosts', and all their rights.
	PersonDisabled struct{}
	// PersonEnabled gives a disabled person their rights back, but none of their tokens.
	PersonEnabled struct{}
)

func (PersonCreated) EventType() string    { return "person.created" }
func (EmailSet) EventType() string         { return "person.email_set" }
func (IdentityLinked) EventType() string   { return "person.identity_linked" }
func (IdentityUnlinked) EventType() string { return "person.identity_unlinked" }
func (PersonDisabled) EventType() string   { return "person.disabled" }
func (PersonEnabled) EventType() string    { return "person.enabled" }

// Audience implements Founding.
func (e PersonCreated) Audience() Audience {
	return Audience{Resource: string(e.ID), Reach: ReachOwner, Owner: e.ID}
}

// A Person is someone who can hold tokens and decide things.
type Person struct {
	PersonCreated
	// Successor is who was last handed their work, unless they have been enabled since.
	Successor PersonID

	identity Identity
	disabled bool
	version  int64
}

// Evolve implements event.State.
func (p *Person) Evolve(e event.Event, version int64) {
	p.version = version
	switch e := e.(type) {
	case PersonRenamed:
		p.Name = e.Name
	case RoleChanged:
		p.Role = e.Role
	case SuccessorNamed:
		p.Successor = e.To
	case PersonCreated:
		p.PersonCreated = e
	case EmailSet:
		p.Email = e.Email
	case IdentityUnlinked:
		p.identity = Identity{}
	case IdentityLinked:
		p.identity = e.Identity
	case PersonDisabled:
		p.disabled = true
	case PersonEnabled:
		p.disabled, p.Successor = false, ""
	}
}

// CreatePerson is for admins. The new person belongs to no workspace.
func CreatePerson(by Principal, p PersonCreated) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	var c fault.Check
	p.Role, p.Email = cmp.Or(p.Role, Member), p.Email.checked(&c)
	c.Line("name", p.Name)
	fault.OneOf(&c, "role", p.Role, DeploymentRoles...)
	if err := c.Err(); err != nil {
		return nil, err
	}
	return []event.Event{p}, nil
}

// Normal returns the address as it is stored. Only ASCII is folded, as a few other letters would fold into it, and so into another's address.
func (e Email) Normal() Email {
	return Email(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return r
		}
		return unicode.ToLower(r)
	}, strings.TrimSpace(string(e))))
}

func (e Email) checked(c *fault.Check) Email {
	e = e.Normal()
	c.OptionalLine("email", string(e))
	if parsed, err := mail.ParseAddress(string(e)); e != "" && (err != nil || parsed.Address != string(e)) {
		c.Fail("email", "must be a bare address, such as name@example.com")
	}
	return e
}

func (p *Person) visibleTo(by Principal) error {
	if p.ID == "" || !by.Sees(p.Audience()) {
		return fault.NotFound("person")
	}
	return nil
}

// SetEmail is for admins, as it decides who can sign in as the person. Even the same address unlinks their account.
func (p *Person) SetEmail(by Principal, email Email) (events []event.Event, _ error) {
	var c fault.Check
	email = email.checked(&c)
	if err := cmp.Or(p.visibleTo(by), by.RequireAdmin(), c.Err()); err != nil {
		return nil, err
	}
	if p.identity != (Identity{}) {
		events = append(events, IdentityUnlinked{})
	}
	if email != p.Email {
		events = append(events, EmailSet{email})
	}
	return events, nil
}

// Disable shuts a person out, or lets them back in.
func (p *Person) Disable(by Principal, disable bool) ([]event.Event, error) {
	switch err := cmp.Or(p.visibleTo(by), by.RequireAdmin()); {
	case err != nil || disable == p.disabled:
		return nil, err
	case !disable:
		return []event.Event{PersonEnabled{}}, nil
	case by.Person == p.ID:
		return nil, fault.Denied("Nobody can disable themselves. Ask another admin.")
	}
	return []event.Event{PersonDisabled{}}, nil
}

// ErrDisabled refuses a token for someone who could not use it.
var ErrDisabled = fault.New(fault.Conflict, "person_disabled", "The person is disabled. An admin can enable them again.")

// Holder returns the person as the holder of a new token, which they or an admin may issue.
func (p *Person) Holder(by Principal) (Holder, error) {
	if err := p.visibleTo(by); err != nil {
		return Holder{}, err
	} else if p.disabled {
		return Holder{}, ErrDisabled
	}
	return Holder{ID: string(p.ID), Kind: KindPerson, Person: p.ID}, nil
}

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
