package buildout

import (
	"slices"
	"strconv"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/tool"
)

// A Finding is something that a person must look into before a version is published.
type Finding struct {
	ID       string  `json:"id"`
	Kind     Concern `json:"kind" enum:"review,tool_added,tool_changed,source_changed,approver_changed,policy_loosened,threshold_lowered,case_dropped,no_abuse_case"`
	Text     string  `json:"text"`
	Resolved bool    `json:"resolved,omitzero"`
	Note     string  `json:"note,omitempty"`
}

const (
	maxFindings    = 500
	maxFindingText = 4 << 10
)

// A filed finding is one as its version holds it.
type filed struct {
	Finding
	order    int    // among all the buildout's findings
	digest   Digest // of the bundle at the time
	resolver access.PersonID
}

// carries reports whether f is a reviewer's finding on an earlier version, passed on.
func (f filed) carries(earlier filed) bool {
	return f.Kind == Review && earlier.Kind == Review && f.order > earlier.order && f.Text == earlier.Text
}

func (v Version) finding(id string) int {
	return slices.IndexFunc(v.findings, func(f filed) bool { return f.ID == id })
}

// settled reports whether a finding is resolved by someone whose word counts. Whoever resolved it may have gone on
// to write the version, or the workspace may have asked for a separate promoter since.
func (v Version) settled(f filed, on Conditions) bool { return f.Resolved && !on.bars(f.resolver, v) }

// OpenFinding is for any builder, until the version is published. It blocks the later versions too, and returns the finding's id.
func (b *Buildout) OpenFinding(by access.Principal, number int, text string) (string, []event.Event, error) {
	v, err := b.buildable(by, number, QA, Building, Planning)
	if err != nil {
		return "", nil, err
	}
	var c fault.Check
	c.Required("text", text)
	if c.Size("text", len(text), maxFindingText); len(v.findings) >= maxFindings {
		c.Fail("text", "would be one finding more than the %d that a version holds", maxFindings)
	}
	if err := c.Err(); err != nil {
		return "", nil, err
	}
	d := b.draft()
	d.review(number)
	id := d.open(number, Finding{Kind: Review, Text: text})
	for _, later := range b.versions[number:] {
		d.review(later.Number)
	}
	return id, d.events, nil
}

// ResolveFinding is for any builder who could promote the version. It also resolves the finding on the later
// versions that it has passed to, apart from those that they could not promote.
func (b *Buildout) ResolveFinding(by access.Principal, number int, id, note string, on Conditions) ([]event.Event, error) {
	if _, err := b.buildable(by, number); err != nil {
		return nil, err
	}
	d := b.draft()
	v := d.review(number)
	i := v.finding(id)
	var c fault.Check
	switch c.Size("note", len(note), maxFindingText); {
	case i < 0:
		return nil, fault.NotFound("finding")
	case c.Err() != nil || v.settled(v.findings[i], on):
		return nil, c.Err()
	case on.bars(by.Person, v):
		return nil, fault.Denied("This workspace requires that a version's findings are resolved by someone who did not write it.")
	}
	for _, later := range b.versions[number:] {
		for _, f := range d.review(later.Number).findings {
			if f.carries(v.findings[i]) && !f.Resolved && !on.bars(by.Person, later) {
				d.emit(FindingResolved{About: About{later.Number}, ID: f.ID, Note: note, Person: by.Person})
			}
		}
	}
	d.emit(FindingResolved{About: About{number}, ID: id, Note: note, Person: by.Person})
	return d.events, nil
}

// review opens the findings that a version should have and lacks, and returns the version.
func (d *draft) review(number int) Version {
	v := d.versions[number-1]
	if v.Discarded {
		return v
	}
	if v.Stage != Publishing {
		for _, f := range d.inherited(number) {
			d.open(number, f.Finding)
		}
	}
	if v.Stage == QA {
		for _, f := range d.concerns(v) {
			if _, raised := v.raised(f); raised {
				continue
			}
			id := d.open(number, f)
			if earlier, accepted := d.accepted(f, v); accepted {
				d.emit(FindingResolved{About: About{number}, ID: id, Note: earlier.Note, Person: earlier.resolver})
			}
		}
	}
	return d.versions[number-1]
}

// raised returns the version's finding that says the same as f, about the bundle that it has now.
func (v Version) raised(f Finding) (filed, bool) {
	for _, had := range v.findings {
		if had.Kind == f.Kind && had.Text == f.Text && had.digest == v.Digest {
			return had, true
		}
	}
	return filed{}, false
}

// accepted returns the finding in which someone has accepted this very weakening of this very suite, on an earlier version.
// Each push from CI makes a new version, so without it none could pass until one was published.
func (b *Buildout) accepted(f Finding, v Version) (filed, bool) {
	for _, earlier := range slices.Backward(b.versions[:v.Number-1]) {
		had, _ := earlier.raised(f)
		if had.Resolved && f.Kind.WeakensSuite() && tool.Digest(earlier.Bundle.Evals) == tool.Digest(v.Bundle.Evals) {
			return had, true
		}
	}
	return filed{}, false
}

func (d *draft) open(number int, f Finding) (id string) {
	f.ID = strconv.Itoa(len(d.versions[number-1].findings) + 1)
	d.emit(FindingOpened{About: About{number}, Finding: f})
	return f.ID
}

// inherited returns the reviewers' findings that are open on earlier versions, and have yet to pass to this one.
// A finding passes from version to version until it reaches one on which it is resolved.
func (b *Buildout) inherited(number int) (passing []filed) {
	for _, v := range b.versions[:number] {
		passing = slices.DeleteFunc(passing, func(earlier filed) bool {
			return slices.ContainsFunc(v.findings, func(f filed) bool { return f.carries(earlier) })
		})
		for _, f := range v.findings {
			if f.Kind == Review && !f.Resolved && v.Number < number {
				passing = append(passing, f)
			}
		}
	}
	return passing
}
