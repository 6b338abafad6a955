// Package buildout holds the rules for versioned agents and their way across the board.
package buildout

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// Buildouts is the category of buildouts' streams, which hold all their versions.
var Buildouts = event.NewCategory("buildout", event.Of[Created](), event.Of[VersionCreated](), event.Of[VersionRevised]())

// An ID identifies a buildout.
type ID string

// A Stage is a column of the board.
type Stage string

// The stages, in order.
const (
	Planning   Stage = "planning"
	Building   Stage = "building"
	QA         Stage = "qa"
	Publishing Stage = "publishing"
)

type (
	// Created opens a buildout. Its first version follows in the same append.
	Created struct {
		ID        ID                 `json:"buildout_id"`
		Workspace access.WorkspaceID `json:"workspace_id"`
	}
	// VersionCreated puts a new card in Planning.
	VersionCreated struct {
		Number int             `json:"number"`
		Owner  access.PersonID `json:"owner_id"`
		Digest Digest          `json:"digest"`
		Bundle Bundle          `json:"bundle"`
	}
	// VersionRevised replaces the bundle of a version that is still in Planning.
	VersionRevised struct {
		Number int    `json:"number"`
		Digest Digest `json:"digest"`
		Bundle Bundle `json:"bundle"`
	}
)

func (Created) EventType() string        { return "buildout.created" }
func (VersionCreated) EventType() string { return "version.created" }
func (VersionRevised) EventType() string { return "version.revised" }

// Audience implements access.Founding.
func (e Created) Audience() access.Audience {
	return access.Audience{Resource: string(e.ID), Reach: access.ReachWorkspace, Workspace: e.Workspace}
}

// A Version is one card on the board.
type Version struct {
	Number int
	Owner  access.PersonID
	Stage  Stage
	Digest Digest
}

// A Buildout is an agent and all its versions.
type Buildout struct {
	audience access.Audience
	versions []Version
}

// Audience says who may see the buildout.
func (b *Buildout) Audience() access.Audience { return b.audience }

// Evolve implements event.State.
func (b *Buildout) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case Created:
		b.audience = e.Audience()
	case VersionCreated:
		b.versions = append(b.versions, Version{Number: e.Number, Owner: e.Owner, Stage: Planning, Digest: e.Digest})
	case VersionRevised:
		b.versions[e.Number-1].Digest = e.Digest
	}
}

// Version returns the version with the given number, counting from 1.
func (b *Buildout) Version(number int) (Version, error) {
	if number < 1 || number > len(b.versions) {
		return Version{}, fault.NotFound("version")
	}
	return b.versions[number-1], nil
}

// Create opens a buildout in a workspace where the caller has been found to be a builder.
func Create(by access.Principal, id ID, in access.WorkspaceID, bundle Bundle) ([]event.Event, error) {
	digest, err := validate(bundle)
	if err != nil {
		return nil, err
	}
	return []event.Event{Created{ID: id, Workspace: in}, VersionCreated{Number: 1, Owner: by.Person, Digest: digest, Bundle: bundle}}, nil
}

// AddVersion starts the next version, and returns its number.
func (b *Buildout) AddVersion(by access.Principal, bundle Bundle) (int, []event.Event, error) {
	if err := by.May(access.Builder, "buildout", b.audience); err != nil {
		return 0, nil, err
	}
	digest, err := validate(bundle)
	if err != nil {
		return 0, nil, err
	}
	number := len(b.versions) + 1
	return number, []event.Event{VersionCreated{Number: number, Owner: by.Person, Digest: digest, Bundle: bundle}}, nil
}

// Revise replaces a version's bundle.
func (b *Buildout) Revise(by access.Principal, number int, bundle Bundle) ([]event.Event, error) {
	if err := by.May(access.Builder, "buildout", b.audience); err != nil {
		return nil, err
	}
	version, err := b.Version(number)
	if err != nil {
		return nil, err
	}
	digest, err := validate(bundle)
	if err != nil || digest == version.Digest {
		return nil, err
	}
	return []event.Event{VersionRevised{Number: number, Digest: digest, Bundle: bundle}}, nil
}
