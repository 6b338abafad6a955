package roster

import (
	"cmp"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/secret"
)

// A Visibility says whether a coworker is seen beyond its owner.
type Visibility string

// The visibilities.
const (
	Private Visibility = "private"
	Public  Visibility = "public"
)

// A Kind says where a coworker runs.
type Kind string

// The kinds of coworker.
const (
	BuiltIn   Kind = "built_in" // in Docket, on its instruction
	Remote    Kind = "remote"   // at its own endpoint
	Installed Kind = "buildout" // in Docket, on the steps of a published version
)

// A Tier says how strong a model a coworker runs on.
type Tier string

// The tiers.
const (
	Cheap    Tier = "cheap"
	Mid      Tier = "mid"
	Powerful Tier = "powerful"
)

// Tiers lists them, weakest first.
var Tiers = []Tier{Cheap, Mid, Powerful}

// A Profile is what a person says about a coworker.
type Profile struct {
	Name            string     `json:"name" example:"Terms Checker"`
	Title           string     `json:"title" example:"Reviews payment terms"`
	RoleDescription string     `json:"role_description" doc:"For a built-in coworker, also the instruction that it runs on." example:"You review payment clauses."`
	Visibility      Visibility `json:"visibility,omitempty" enum:"private,public"`
	Endpoint        string     `json:"endpoint,omitempty" doc:"The address of a remote coworker."`
	Secret          string     `json:"secret,omitempty" doc:"The name of a stored secret or of a DOCKET_SECRET_* variable on the server, whose value is sent to the endpoint in the Authorization header. Only an admin sets it."`
	Tier            Tier       `json:"tier,omitempty" enum:"cheap,mid,powerful" doc:"By default, mid."`
}

// Kind follows from whether there is somewhere else to send the coworker's turns.
func (p Profile) Kind() Kind {
	if p.Endpoint != "" {
		return Remote
	}
	return BuiltIn
}

// Instruction returns what a model is told. It is derived, never stored, so it cannot fall behind the
// profile. Only a package's coworker has a system prompt, and a remote coworker is told nothing.
func (p Profile) Instruction(systemPrompt string) string {
	if p.Kind() == Remote {
		return ""
	}
	return cmp.Or(systemPrompt, p.RoleDescription)
}

func (p Profile) check(c *fault.Check, prefix string) {
	c.Line(prefix+"name", p.Name)
	c.Line(prefix+"title", p.Title)
	c.Required(prefix+"role_description", p.RoleDescription)
	c.Prose(prefix+"role_description", p.RoleDescription)
	fault.OneOf(c, prefix+"visibility", p.Visibility, Private, Public)
	fault.OneOf(c, prefix+"tier", cmp.Or(p.Tier, Mid), Tiers...)
	if p.Endpoint != "" {
		c.URL(prefix+"endpoint", p.Endpoint)
	}
	switch {
	case p.Secret == "":
	case !secret.IsName(p.Secret):
		c.Fail(prefix+"secret", secret.NameRule)
	case p.Endpoint == "":
		c.Fail(prefix+"secret", "needs an endpoint to be sent to")
	}
}

// mayLend lets only an admin decide where one of the server's secrets is sent.
func (p Profile) mayLend(by access.Principal, before Profile) error {
	if p.Secret == "" || by.Admin || p.Secret == before.Secret && p.Endpoint == before.Endpoint {
		return nil
	}
	return fault.Denied("Only an admin may give a coworker a secret, or change the endpoint of one that has a secret.")
}

// A ProfileEdit changes the parts of a profile that it names.
type ProfileEdit struct {
	Name            *string     `json:"name,omitzero"`
	Title           *string     `json:"title,omitzero" example:"Reviews payment and notice terms"`
	RoleDescription *string     `json:"role_description,omitzero"`
	Visibility      *Visibility `json:"visibility,omitzero" enum:"private,public"`
	Endpoint        *string     `json:"endpoint,omitzero"`
	Secret          *string     `json:"secret,omitzero"`
	Tier            *Tier       `json:"tier,omitzero" enum:"cheap,mid,powerful"`
}

func (e ProfileEdit) on(p Profile) Profile {
	p.Name = *cmp.Or(e.Name, &p.Name)
	p.Title = *cmp.Or(e.Title, &p.Title)
	p.RoleDescription = *cmp.Or(e.RoleDescription, &p.RoleDescription)
	p.Visibility = *cmp.Or(e.Visibility, &p.Visibility)
	p.Endpoint = *cmp.Or(e.Endpoint, &p.Endpoint)
	p.Secret = *cmp.Or(e.Secret, &p.Secret)
	p.Tier = *cmp.Or(e.Tier, &p.Tier)
	return p
}
