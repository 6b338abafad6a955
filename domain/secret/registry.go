package secret

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
)

// Registries is the category of the one stream that says which secrets are stored. Only admins see it.
var Registries = event.NewCategory("secrets", event.On(event.SettingsTopic),
	event.Of(Set{Name: "crm", Hosts: []Host{"https://crm.example.com"}}, func(e Set) string {
		return "Set the secret " + e.Name + ", for " + prose.Count(len(e.Hosts), "host")
	}),
	event.Of(Removed{Name: "crm"}, func(e Removed) string { return "Removed the secret " + e.Name }),
)

// RegistryID is that stream's id.
const RegistryID = "all"

// A ValueID finds an encrypted value. It is random, and so says nothing of the value.
type ValueID string

type (
	// Set gives a secret a value, which is kept outside the log, and the hosts that it may be sent to.
	Set struct {
		Name  string  `json:"name"`
		Hosts []Host  `json:"hosts"`
		Value ValueID `json:"value_id"`
	}
	// Removed deletes a secret's value.
	Removed struct {
		Name string `json:"name"`
	}
)

func (Set) EventType() string     { return "secret.set" }
func (Removed) EventType() string { return "secret.removed" }

// A Secret is one that is stored, and the version of the stream at which it was set.
type Secret struct {
	Set
	Version int64
}

// MayGo says why the secret may not be sent somewhere, or nil.
func (s Secret) MayGo(to Destination) error {
	if slices.ContainsFunc(s.Hosts, func(h Host) bool { return h.Admits(to) }) {
		return nil
	}
	return Unusable("The secret %s may not be sent to %s. An admin can set it again, with that among its hosts.", s.Name, to.Host())
}

// ErrUnusable matches every error that Unusable returns.
var ErrUnusable = Unusable("The secret cannot be used.")

// Unusable says why a secret's value cannot be had.
func Unusable(format string, args ...any) *fault.Error {
	return fault.New(fault.Conflict, "secret_unusable", format, args...)
}

// A Registry is what the log knows of secrets.
type Registry struct {
	stored  map[string]Secret
	named   map[string]bool
	retired map[ValueID]bool
}

// Evolve implements event.State.
func (r *Registry) Evolve(e event.Event, version int64) {
	if r.stored == nil {
		*r = Registry{map[string]Secret{}, map[string]bool{}, map[ValueID]bool{}}
	}
	switch e := e.(type) {
	case Set:
		r.retire(e.Name)
		r.stored[e.Name], r.named[e.Name] = Secret{e, version}, true
	case Removed:
		r.retire(e.Name)
	}
}

func (r *Registry) retire(name string) {
	if s, stored := r.stored[name]; stored {
		r.retired[s.Value] = true
		delete(r.stored, name)
	}
}

// Copy returns a registry that later events leave as it is.
func (r *Registry) Copy() Registry {
	return Registry{maps.Clone(r.stored), maps.Clone(r.named), maps.Clone(r.retired)}
}

// Secret finds one that is stored.
func (r Registry) Secret(name string) (_ Secret, stored bool) {
	s, stored := r.stored[name]
	return s, stored
}

// Secrets lists those that are stored, by name.
func (r Registry) Secrets() []Secret {
	return slices.SortedFunc(maps.Values(r.stored), func(a, b Secret) int { return strings.Compare(a.Name, b.Name) })
}

// WasSet reports whether a name has ever been a secret's. One that has not may be a value, given by mistake, and must not be repeated.
func (r Registry) WasSet(name string) bool { return r.named[name] }

// Retired reports whether a value has been replaced or removed.
func (r Registry) Retired(id ValueID) bool { return r.retired[id] }

// A Deposit is what an admin gives.
type Deposit struct {
	Value string `json:"value" doc:"No route answers with it." example:"not-a-real-token"`
	Hosts []Host `json:"hosts" doc:"Where it may be sent. Each is HOST, HOST:PORT, an origin such as https://HOST, *.DOMAIN or program:CONNECTOR." example:"https://crm.example.com"`
}

// MaxValue bounds a value, in bytes. It has room for a private key.
const MaxValue = 16 << 10

const (
	maxSecrets = 200
	maxHosts   = 50
)

// Set is for admins. The hosts come only with a value, so nobody can point a value that they do not know at a server of their own.
func (r *Registry) Set(by access.Principal, name string, d Deposit, id ValueID) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	var c fault.Check
	if !IsName(name) {
		c.Fail("name", "must be from 1 to 80 letters, digits, dots, hyphens and underscores")
	}
	if c.Required("value", d.Value) && strings.ContainsFunc(d.Value, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		c.Fail("value", "must be text, with no control characters")
	}
	c.Size("value", len(d.Value), MaxValue)
	if len(d.Hosts) < 1 || len(d.Hosts) > maxHosts {
		c.Fail("hosts", "must name from 1 to %d hosts that the secret may be sent to, such as api.example.com", maxHosts)
	}
	for i, h := range d.Hosts {
		if !h.valid() {
			c.Fail(fmt.Sprintf("hosts[%d]", i), "must look like api.example.com, api.example.com:8443, https://api.example.com, *.example.com or program:crm, with no path")
		}
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	if _, replaces := r.stored[name]; !replaces && len(r.stored) >= maxSecrets {
		return nil, fault.New(fault.Conflict, "too_many", "There can be at most %d secrets. Remove one first.", maxSecrets)
	}
	return []event.Event{Set{Name: name, Hosts: d.Hosts, Value: id}}, nil
}

// Remove is for admins. It never waits for what uses the secret to let go of it, as the value may have leaked.
func (r *Registry) Remove(by access.Principal, name string) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	} else if _, stored := r.stored[name]; !stored {
		return nil, fault.NotFound("secret")
	}
	return []event.Event{Removed{Name: name}}, nil
}
