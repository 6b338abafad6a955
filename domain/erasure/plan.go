package erasure

import (
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
)

// wholes are the categories of what can be erased by name. Any other stream goes with the whole that it is part of.
var wholes = []event.Category{run.Conversations, folio.Documents, lane.Jobs, roster.Bots, buildout.Buildouts, access.People}

// Subject splits a stream's name into its category and its id.
func Subject(stream string) (category, id string) {
	category, id, _ = strings.Cut(stream, "-")
	return category, id
}

func among(stream string, categories ...event.Category) bool {
	name, id := Subject(stream)
	return id != "" && slices.ContainsFunc(categories, func(c event.Category) bool { return c.Name == name })
}

// CheckStream refuses the name of anything that cannot be erased by itself.
func CheckStream(stream string) error {
	var c fault.Check
	if c.Line("stream", stream); c.Err() == nil && !among(stream, wholes...) {
		c.Fail("stream", "must be conversation-ID, document-ID, job-ID, bot-ID, buildout-ID or person-ID; a run goes with its conversation")
	}
	return c.Err()
}

// IsWhole reports whether the target could be erased by name.
func (t Target) IsWhole() bool { return among(t.Stream, wholes...) }

// Audience says who could see the target.
func (t Target) Audience() access.Audience {
	_, id := Subject(t.Stream)
	return access.Audience{Resource: id, Reach: t.Reach, Workspace: t.Workspace, Owner: t.Owner}
}

func (t Target) isConversationOf(by access.Principal) bool {
	return among(t.Stream, run.Conversations) && t.Owner == by.Person
}

// Streams returns the targets' names.
func Streams(targets []Target) []string {
	streams := make([]string, len(targets))
	for i, t := range targets {
		streams[i] = t.Stream
	}
	return streams
}

// A Copying is how something came to hold a part of another's text.
type Copying string

// The ways.
const (
	Read       Copying = "read"       // a run was shown it
	Saved      Copying = "saved"      // a run was saved as an eval case
	Drafted    Copying = "drafted"    // a coworker's card was drafted in an interview
	Duplicated Copying = "duplicated" // a coworker or a document was made from another, or a coworker installed from a buildout
	Proposed   Copying = "proposed"   // a run filed a proposal
	Learnt     Copying = "learnt"     // a job was given another's learning
	Sent       Copying = "sent"       // a webhook was sent its events
)

// A Copy is something that holds text of what is to be erased.
type Copy struct {
	Stream   string  `json:"stream" example:"buildout-019cadf8-12a0-7be3-9c41-7d20e5f6a381"`
	How      Copying `json:"how" enum:"read,saved,drafted,duplicated,proposed,learnt,sent"`
	Run      run.ID  `json:"run_id,omitempty" doc:"The first of its runs that holds some, if a run does."`
	URL      string  `json:"url,omitempty" doc:"Of a webhook's receiver. Only admins are told."`
	Erasable bool    `json:"erasable" doc:"Docket holds it, and can erase it too, whole."`
}

// Spreads reports whether a copy's own copies are taken to hold the same text. Those of a document, a job or a buildout are not:
// these are shared work, of which the copied text is a small part.
func (c Copy) Spreads() bool { return among(c.Stream, run.Conversations, roster.Bots) }

// A Plan is what erasing one thing would take.
type Plan struct {
	// Own are the thing itself, and then its parts. Copied are its erasable copies and their parts.
	Own, Copied []Target
	Copies      []Copy
	// Successor is that of a person, whose own stream will no longer say.
	Successor access.PersonID
}

// Targets returns what would go, with the thing itself first, and then its copies.
func (p Plan) Targets(withCopies bool) []Target {
	if !withCopies {
		return p.Own
	}
	named := map[string]bool{p.Own[0].Stream: true}
	for _, c := range p.Copies {
		named[c.Stream] = true
	}
	var first, parts []Target
	for _, t := range slices.Concat(p.Own, p.Copied) {
		if named[t.Stream] {
			first = append(first, t)
		} else {
			parts = append(parts, t)
		}
	}
	return append(first, parts...)
}

// AllowedTo says whether someone may preview the erasure, and order it.
func (p Plan) AllowedTo(by access.Principal) error { return p.Own[0].ErasableBy(by) }

// ErasableBy lets a person erase their own conversation, and an admin anything but the package's coworkers.
func (t Target) ErasableBy(by access.Principal) error {
	switch category, _ := Subject(t.Stream); {
	case !by.Sees(t.Audience()):
		return fault.NotFound(category)
	case t.Reach == access.ReachEveryone:
		return roster.ErrProtected
	case t.isConversationOf(by) && !by.Confined():
		return nil
	}
	return by.RequireAdmin()
}
