package roster

import (
	"regexp"
	"strings"

	"golang.org/x/text/unicode/norm"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/input"
)

// Skills is the category of skills' streams.
var Skills = event.NewCategory("skill", event.Of[SkillSaved](), event.Of[SkillWithdrawn]())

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
	maxDescription  = 4 << 10
	maxInstructions = 256 << 10
)

// SkillText is what a SKILL.md says. Any other key in the file, allowed-tools included, grants nothing.
type SkillText struct {
	Name         string `json:"name"`
	Description  string `json:"description"`
	Instructions string `json:"instructions" required:"false"`
}

// ParseSkill reads a SKILL.md.
func ParseSkill(file []byte) (SkillText, error) {
	text, err := input.Text(file)
	if err != nil {
		return SkillText{}, err
	}
	front, body, found := input.FrontMatter(text)
	if !found {
		return SkillText{}, fault.InField("file", "must begin with name and description between two --- lines")
	}
	var head struct {
		Name        string `json:"name"`
		Description string `json:"description"`
	}
	if err := input.OpenYAML(front, &head); err != nil {
		return SkillText{}, err
	}
	return SkillText{Name: strings.TrimSpace(head.Name), Description: strings.TrimSpace(head.Description), Instructions: strings.TrimSpace(body)}, nil
}

var notInSlug = regexp.MustCompile(`[^\pL\pM\pN]+`)

// Slug derives from the name: "Ticket Triage" and "ticket-triage" are one skill.
func (s SkillText) Slug() Slug {
	return Slug(strings.Trim(notInSlug.ReplaceAllString(norm.NFC.String(strings.ToLower(s.Name)), "-"), "-"))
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

// Save adds or replaces a skill. Replacing one changes every coworker that holds it,
// so that is for its author and the workspace's owners.
func (s *Skill) Save(by access.Principal, in access.WorkspaceID, text SkillText) ([]event.Event, error) {
	saved := SkillSaved{Slug: text.Slug(), Workspace: in, Author: by.Person, Text: text}
	if err := text.Check(); err != nil {
		return nil, err
	}
	if s.Active {
		if text == s.Text {
			return nil, nil
		}
		if by.Person != s.Author && !by.Holds(access.Owner, in) {
			return nil, fault.New(fault.Conflict, "name_taken", "Someone else's skill is called %s. Choose another name.", s.Slug)
		}
		saved.Author = s.Author
	}
	return []event.Event{saved}, nil
}

// Withdraw removes a skill that has left the package.
func (s *Skill) Withdraw() []event.Event {
	if !s.Active {
		return nil
	}
	return []event.Event{SkillWithdrawn{}}
}
