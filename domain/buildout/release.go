package buildout

import (
	"cmp"
	"maps"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/roster"
)

var errDeprecated = fault.New(fault.Conflict, "version_deprecated", "This version is deprecated. Choose another.")

// SetListing offers a published version to other workspaces, which can then see its manifest and install it, or stops doing so.
func (b *Buildout) SetListing(by access.Principal, number int, listed bool) ([]event.Event, error) {
	v, err := b.buildable(by, number, Publishing)
	switch {
	case err != nil || v.Listed == listed:
		return nil, err
	case v.Deprecated:
		return nil, errDeprecated
	}
	return []event.Event{ListingSet{About: About{number}, Listed: listed}}, nil
}

// Deprecate ends new installs of a published version.
func (b *Buildout) Deprecate(by access.Principal, number int, reason string) ([]event.Event, error) {
	v, err := b.buildable(by, number, Publishing)
	var c fault.Check
	c.Prose("reason", reason)
	if err = cmp.Or(err, c.Err()); err != nil || v.Deprecated {
		return nil, err
	}
	return []event.Event{VersionDeprecated{About: About{number}, Reason: reason}}, nil
}

// Installable returns a published version that the caller may install in a workspace: one of its own, or listed.
// With number 0, it is the latest such.
func (b *Buildout) Installable(by access.Principal, in access.WorkspaceID, number int) (Version, error) {
	inside := by.Finds(b.audience) && in == b.audience.Workspace
	offered := func(v Version) bool { return v.Stage == Publishing && !v.Deprecated && (inside || v.Listed) }
	for _, v := range slices.Backward(b.versions) {
		if number == 0 && offered(v) {
			number = v.Number
		}
	}
	v, err := b.Version(number)
	switch {
	case err != nil || !inside && (!offered(v) || by.Confined()):
		return Version{}, fault.NotFound("published version")
	case v.Deprecated:
		return v, errDeprecated
	case !offered(v):
		return v, fault.New(fault.Conflict, "wrong_stage", "Version %d is in %s. Only a published version can be installed.", number, v.Stage)
	}
	return v, nil
}

// Bind returns a copy of the bundle whose sources and approvers are an install's. A binding's key is a
// source's name or a human step's id, or the id that the bundle has there.
func (b Bundle) Bind(bindings map[string]string) Bundle {
	b.Manifest.Sources, b.Body.Steps = slices.Clone(b.Manifest.Sources), slices.Clone(b.Body.Steps)
	for i, s := range b.Manifest.Sources {
		b.Manifest.Sources[i].Document = folio.DocumentID(cmp.Or(bindings[s.Name], bindings[string(s.Document)], string(s.Document)))
	}
	for i, s := range b.Body.Steps {
		if s.Type == HumanStep {
			b.Body.Steps[i].Approver = access.PersonID(cmp.Or(bindings[s.ID], bindings[string(s.Approver)], string(s.Approver)))
		}
	}
	return b
}

// CheckBindings refuses a binding that would change nothing, which is most likely a slip.
func (b Bundle) CheckBindings(bindings map[string]string) error {
	var keys []string
	for _, s := range b.Manifest.Sources {
		keys = append(keys, s.Name, string(s.Document))
	}
	for _, s := range b.Body.Steps {
		if s.Type == HumanStep {
			keys = append(keys, s.ID, string(s.Approver))
		}
	}
	var c fault.Check
	for _, key := range slices.Sorted(maps.Keys(bindings)) {
		if c.Line("bindings."+key, bindings[key]); !slices.Contains(keys, key) {
			c.Fail("bindings."+key, "is neither a source's name nor a human step's id")
		}
	}
	return c.Err()
}

// Install returns what pins a coworker to the version. It lists what the manifest asks for, and grants none of it.
// Bindings that are kept from an earlier version need not all apply; those that are given must.
func (v Version) Install(id ID, kept, given map[string]string) (roster.Installation, error) {
	in := roster.Installation{Buildout: string(id), Number: v.Number, Digest: string(v.Digest), Bindings: map[string]string{}}
	maps.Copy(in.Bindings, kept)
	maps.Copy(in.Bindings, given)
	bound := v.Bundle.Bind(in.Bindings)
	for _, t := range bound.Manifest.Tools {
		in.Asks = append(in.Asks, roster.Grant{Kind: roster.GrantTool, Ref: t.Name})
	}
	for _, s := range bound.Manifest.Sources {
		in.Asks = append(in.Asks, roster.Grant{Kind: roster.GrantFolio, Ref: string(s.Document.Folio(0))})
	}
	return in, v.Bundle.CheckBindings(given)
}

// Profile returns the profile that a coworker installed from the version starts with.
func (v Version) Profile() roster.Profile {
	return roster.Profile{Name: v.Bundle.Name, Title: "Installed from a buildout", RoleDescription: cmp.Or(v.Bundle.Manifest.Description, v.Bundle.Name)}
}
