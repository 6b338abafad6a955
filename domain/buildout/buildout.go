// Package buildout holds the rules for versioned agents and their way across the board:
// a version is frozen when it is built, and published only through a gate that its evals must clear.
package buildout

import (
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/suite"
)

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

// Stages lists them, in order.
var Stages = []Stage{Planning, Building, QA, Publishing}

// Arrival returns the stage in which an event puts its version, if it moves it.
func Arrival(e event.Event) (Stage, bool) {
	switch e.(type) {
	case VersionCreated, BuildFailed, BuildCancelled:
		return Planning, true
	case BuildStarted:
		return Building, true
	case BuildFinished:
		return QA, true
	case VersionPromoted:
		return Publishing, true
	}
	return "", false
}

// A Version is one card on the board.
type Version struct {
	Number int
	Owner  access.PersonID
	Stage  Stage
	Digest Digest
	Bundle Bundle

	Build      BuildStarted // the latest
	Results    []Result     // of that build, in the order of grading
	Failure    string       // why that build did not finish
	Listed     bool
	Deprecated bool
	Discarded  bool

	authors  []access.PersonID
	findings []filed
}

// A Buildout is an agent and all its versions.
type Buildout struct {
	audience  access.Audience
	versions  []Version
	builds    int
	findings  int
	published int // the highest number that has been promoted

	// What a later suite must answer for, though it was never published.
	setbacks []setback
	saved    []savedCase
}

// Audience says who may see the buildout.
func (b *Buildout) Audience() access.Audience { return b.audience }

// Footprint estimates the bytes that the buildout takes in memory.
func (b *Buildout) Footprint() (size int) {
	for _, v := range b.versions {
		size += 8<<10 + 2<<10*len(v.Bundle.Evals)
	}
	return size
}

// Evolve implements event.State.
func (b *Buildout) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case Created:
		b.audience = e.Audience()
	case VersionCreated:
		original, _ := b.Version(e.Continues) // most continue none
		authors := append(slices.Clip(original.authors), e.Owner)
		b.versions = append(b.versions, Version{Number: e.Number, Owner: e.Owner, Digest: e.Digest, Bundle: e.Bundle, authors: authors})
		b.noteSaved(e.Number, e.Bundle)
	case VersionRevised:
		b.noteSaved(e.Number, e.Bundle)
	case BuildStarted:
		b.builds = e.Build
	case CaseGraded:
		b.noteResult(b.versions[e.Number-1], e.Result)
	case FindingOpened:
		v := &b.versions[e.Number-1]
		b.findings++
		v.findings = append(slices.Clip(v.findings), filed{Finding: e.Finding, order: b.findings, digest: v.Digest})
	case VersionPromoted:
		b.published = max(b.published, e.Number)
	}
	if about, ok := e.(interface{ VersionNumber() int }); ok {
		b.versions[about.VersionNumber()-1].evolve(e)
	}
}

func (b *Buildout) noteSaved(number int, bundle Bundle) {
	for _, c := range bundle.Evals {
		if run := c.SavedFrom(); run != "" && !slices.ContainsFunc(b.saved, func(s savedCase) bool { return s.SavedFrom() == run }) {
			b.saved = append(b.saved, savedCase{Case: c, number: number, builds: b.builds})
		}
	}
}

func (b *Buildout) noteResult(v Version, r Result) {
	if r.Pass {
		return
	}
	i := slices.IndexFunc(b.setbacks, func(s setback) bool { return s.build == v.Build.Build })
	if i < 0 {
		i, b.setbacks = len(b.setbacks), append(b.setbacks, setback{build: v.Build.Build, number: v.Number, bundle: v.Bundle})
	}
	b.setbacks[i].failed = append(b.setbacks[i].failed, v.Bundle.Evals[r.Case])
}

func (v *Version) evolve(e event.Event) {
	if stage, moved := Arrival(e); moved {
		v.Stage = stage
	}
	switch e := e.(type) {
	case VersionRevised:
		v.Digest, v.Bundle, v.authors, v.Failure = e.Digest, e.Bundle, append(v.authors, e.Author), ""
	case BuildStarted:
		v.Build, v.Results, v.Failure = e, nil, ""
	case CaseGraded:
		v.Results = append(v.Results, e.Result)
	case BuildFailed:
		v.Results, v.Failure = nil, e.Reason
	case BuildCancelled:
		v.Results, v.Failure = nil, Cancelled
	case FindingResolved:
		v.findings = slices.Clone(v.findings) // a copy of the version may be in use
		f := &v.findings[v.finding(e.ID)]
		f.Resolved, f.Note, f.resolver = true, e.Note, e.Person
	case VersionDiscarded:
		v.Discarded = true
	case VersionHandedOver:
		v.Owner = e.Owner
	case ListingSet:
		v.Listed = e.Listed
	case VersionDeprecated:
		v.Listed, v.Deprecated = false, true
	}
}

// A draft is a copy of a buildout on which a decision tries its events, as they may lead to findings.
type draft struct {
	Buildout
	events []event.Event
}

func (b *Buildout) draft() *draft {
	d := &draft{Buildout: *b}
	d.versions, d.setbacks, d.saved = slices.Clone(b.versions), slices.Clone(b.setbacks), slices.Clip(b.saved)
	return d
}

func (d *draft) emit(e event.Event) {
	d.Evolve(e, 0)
	d.events = append(d.events, e)
}

// Version returns the version with the given number, counting from 1. Later events do not change the copy.
func (b *Buildout) Version(number int) (Version, error) {
	if number < 1 || number > len(b.versions) {
		return Version{}, fault.NotFound("version")
	}
	return b.versions[number-1], nil
}

// buildable returns a version for a builder to act on, if it is in one of the given stages.
func (b *Buildout) buildable(by access.Principal, number int, stages ...Stage) (Version, error) {
	if err := by.May(access.Builder, "buildout", b.audience); err != nil {
		return Version{}, err
	}
	v, err := b.Version(number)
	switch {
	case v.Discarded:
		return v, fault.New(fault.Conflict, "version_discarded", "Version %d has been discarded. Start a new version.", number)
	case err != nil || len(stages) == 0 || slices.Contains(stages, v.Stage):
		return v, err
	case stages[0] == Planning:
		return v, errFrozen(number)
	}
	return v, fault.New(fault.Conflict, "wrong_stage", "Version %d is in %s, and this needs it to be in %s.", number, v.Stage, stages[0])
}

func errFrozen(number int) error {
	return fault.New(fault.Conflict, "version_frozen", "Version %d has left Planning, and is frozen. Start a new version.", number)
}

// Create opens a buildout in a workspace where the caller has been found to be a builder.
func Create(by access.Principal, id ID, in access.WorkspaceID, bundle Bundle) ([]event.Event, error) {
	first, err := newVersion(by, 1, bundle)
	if err != nil {
		return nil, err
	}
	return []event.Event{Created{ID: id, Workspace: in}, first}, nil
}

func newVersion(by access.Principal, number int, bundle Bundle) (VersionCreated, error) {
	digest, err := validate(bundle)
	return VersionCreated{About: About{number}, Owner: by.Person, Digest: digest, Bundle: bundle}, err
}

// AddVersion starts the next version, and returns its number.
func (b *Buildout) AddVersion(by access.Principal, bundle Bundle) (int, []event.Event, error) {
	if err := by.May(access.Builder, "buildout", b.audience); err != nil {
		return 0, nil, err
	}
	return b.next(by, bundle, false)
}

// Revise replaces the bundle of a version in Planning.
func (b *Buildout) Revise(by access.Principal, number int, bundle Bundle) ([]event.Event, error) {
	version, err := b.buildable(by, number, Planning)
	if err != nil {
		return nil, err
	}
	digest, err := validate(bundle)
	if err != nil || digest == version.Digest {
		return nil, err
	}
	return []event.Event{VersionRevised{About: About{number}, Author: by.Person, Digest: digest, Bundle: bundle}}, nil
}

// SetEvals replaces the suite of a version in Planning, apart from the cases that were saved from runs.
func (b *Buildout) SetEvals(by access.Principal, number int, cases []suite.Case) ([]event.Event, error) {
	version, err := b.buildable(by, number, Planning)
	if err != nil {
		return nil, err
	}
	version.Bundle.Evals = suite.KeepSaved(cases, version.Bundle.Evals)
	return b.Revise(by, number, version.Bundle)
}

// AddCase gives the next version one more case, and returns that version's number. If the latest version is frozen, it starts the next from it.
func (b *Buildout) AddCase(by access.Principal, c suite.Case) (int, []event.Event, error) {
	latest, err := b.buildable(by, b.latest())
	if err != nil {
		return 0, nil, err
	}
	latest.Bundle.Evals = append(slices.Clip(latest.Bundle.Evals), c)
	if latest.Stage == Planning {
		events, err := b.Revise(by, latest.Number, latest.Bundle)
		return latest.Number, events, err
	}
	return b.next(by, latest.Bundle, true)
}

// next starts the version after the latest. One that is still under review cannot be rid of its reviewers' findings
// that way, nor, by being copied, of its authors.
func (b *Buildout) next(by access.Principal, bundle Bundle, copied bool) (int, []event.Event, error) {
	created, err := newVersion(by, len(b.versions)+1, bundle)
	if err != nil {
		return 0, nil, err
	}
	v := b.versions[len(b.versions)-1]
	if copied || created.Digest != v.Digest {
		v = b.versions[b.latest()-1]
	}
	if v.Stage != Publishing && (copied || created.Digest == v.Digest) {
		created.Continues = v.Number
	}
	d := b.draft()
	d.emit(created)
	d.review(created.Number)
	return created.Number, d.events, nil
}
