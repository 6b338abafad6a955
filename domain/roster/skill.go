package roster

import (
	"fmt"
	"iter"
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// Skills is the category of skills' streams.
var Skills = event.NewCategory("skill", event.On(event.RosterTopic),
	event.Of(SkillSaved{Slug: "clause-review"}, func(e SkillSaved) string { return "Saved the skill " + string(e.Slug) }),
	event.Of(SkillWithdrawn{}, "Withdrew the skill"),
).WithArchiving()

// A Slug is a skill's id within its workspace, or within the package.
type Slug string

// SkillID derives the id of a skill's stream, which is what makes a slug unique.
// The package's skills have no workspace.
func SkillID(in access.WorkspaceID, slug Slug) string {
	if in == "" {
		return "package." + string(slug)
	}
	return string(in) + "." + string(slug)
}

const (
	maxSlug         = 64
	maxNamesakes    = 100
	maxDescription  = 4 << 10
	maxInstructions = 256 << 10
)

// SkillText is what a SKILL.md says. Any other key in the file, allowed-tools included, grants nothing.
type SkillText struct {
	Name         string `json:"name" example:"clause-review"`
	Description  string `json:"description" example:"Review one clause of a contract."`
	Instructions string `json:"instructions" required:"false" example:"Quote the clause, then say what it risks."`
}

var (
	notInSlug  = regexp.MustCompile(`[^\pL\pM\pN]+`)
	wordBreaks = regexp.MustCompile(`[\s\pZ\p{Pd}_]+`)
)

// hyphenated returns the name in lower case, with one hyphen for each gap.
func (s SkillText) hyphenated(gaps *regexp.Regexp) string {
	return strings.Trim(gaps.ReplaceAllString(norm.NFC.String(strings.ToLower(s.Name)), "-"), "-")
}

// Slug derives from the name, less its punctuation.
func (s SkillText) Slug() Slug { return Slug(s.hyphenated(notInSlug)) }

// Slugs yields the ids that the skill may have, best first. "C++ review" and "C# review" are two skills with one Slug,
// so whichever comes second is c-review-2.
func (s SkillText) Slugs() iter.Seq[Slug] {
	return func(yield func(Slug) bool) {
		for n, slug := 1, s.Slug(); n <= maxNamesakes && yield(slug); n++ {
			slug = Slug(fmt.Sprintf("%s-%d", s.Slug(), n+1))
		}
	}
}

// Check validates the text.
func (s SkillText) Check() error {
	var c fault.Check
	c.Line("name", s.Name)
	if n := len([]rune(s.Slug())); s.Name != "" && (n == 0 || n > maxSlug) {
		c.Fail("name", "must have from 1 to %d letters, digits and hyphens", maxSlug)
	}
	c.Required("description", s.Description)
	c.Size("description", len(s.Description), maxDescription)
	c.Size("instructions", len(s.Instructions), maxInstructions)
	return c.Err()
}

type (
	// SkillSaved adds a skill, or replaces its text.
	SkillSaved struct {
		Slug      Slug               `json:"slug"`
		Workspace access.WorkspaceID `json:"workspace_id,omitempty"`
		Author    access.PersonID    `json:"author_id,omitempty"`
		Text      SkillText          `json:"skill"`
	}
	// SkillWithdrawn says that the package no longer ships a skill.
	SkillWithdrawn struct{}
)

func (SkillSaved) EventType() string     { return "skill.saved" }
func (SkillWithdrawn) EventType() string { return "skill.withdrawn" }

// Audience implements access.Founding.
func (e SkillSaved) Audience() access.Audience {
	a := access.Audience{Resource: SkillID(e.Workspace, e.Slug), Reach: access.ReachWorkspace, Workspace: e.Workspace, Owner: e.Author}
	if e.Workspace == "" {
		a.Reach = access.ReachEveryone
	}
	return a
}

// A Skill is know-how that a coworker can be granted.
type Skill struct {
	SkillSaved
	Active bool
}

// Evolve implements event.State.
func (s *Skill) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case SkillSaved:
		*s = Skill{SkillSaved: e, Active: true}
	case SkillWithdrawn:
		s.Active = false
	}
}

// Fits reports whether a text belongs in this skill's place: it is free, or has the same name.
// "Ticket Triage" and "ticket-triage" are the same name.
func (s *Skill) Fits(text SkillText) bool {
	return !s.Active || s.Text.hyphenated(wordBreaks) == text.hyphenated(wordBreaks)
}

// ErrSlugTaken refuses a skill that would take the place of one with another name.
var ErrSlugTaken = fault.New(fault.Conflict, "name_taken", "Another skill's name differs from this one only in its punctuation. Choose another name.")

// A SkillUpload asks for a skill to be saved.
type SkillUpload struct {
	Workspace access.WorkspaceID
	Text      SkillText
	// Replace says that the caller means to replace a colleague's skill, and has not just hit on its name.
	Replace bool
}

// Save adds or replaces a skill. Replacing one changes every coworker that holds it,
// so that is for its author, and for a workspace's owner who asks to.
func (s *Skill) Save(by access.Principal, slug Slug, upload SkillUpload) ([]event.Event, error) {
	saved := SkillSaved{Slug: slug, Workspace: upload.Workspace, Author: s.Author, Text: upload.Text}
	switch err := upload.Text.Check(); {
	case err != nil:
		return nil, err
	case !s.Active:
		saved.Author = by.Person
	case !s.Fits(upload.Text):
		return nil, ErrSlugTaken
	case upload.Text == s.Text:
		return nil, nil
	case by.Person == s.Author:
	case !by.Holds(access.Owner, upload.Workspace):
		return nil, fault.New(fault.Conflict, "name_taken", "Someone else's skill is called %s. Choose another name.", s.Slug)
	case !upload.Replace:
		return nil, fault.New(fault.Conflict, "name_taken", "Someone else's skill is called %s. Choose another name, or ask to replace theirs.", s.Slug)
	}
	return []event.Event{saved}, nil
}

// ArchivableBy admits whoever could replace the skill.
func (s *Skill) ArchivableBy(by access.Principal) error {
	switch {
	case !s.Active || !by.Sees(s.Audience()):
		return fault.NotFound("skill")
	case s.Workspace == "":
		return ErrProtected
	case by.Person == s.Author:
		return by.Require(access.Builder, s.Workspace)
	}
	return by.Require(access.Owner, s.Workspace)
}

// Ship brings a skill into line with the package.
func (s *Skill) Ship(text SkillText) []event.Event {
	if s.Active && text == s.Text {
		return nil
	}
	return []event.Event{SkillSaved{Slug: text.Slug(), Text: text}}
}

// Withdraw removes a skill that has left the package.
func (s *Skill) Withdraw() []event.Event {
	if !s.Active {
		return nil
	}
	return []event.Event{SkillWithdrawn{}}
}
