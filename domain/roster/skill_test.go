package roster

import (
	"testing"

	"docket/domain/access"
	dt "docket/domain/domaintest"
)

var triage = SkillText{Name: "Ticket Triage", Description: "Sorts tickets.", Instructions: "Sort.\n\n---\nStop."}

func TestParseSkill(t *testing.T) {
	for _, head := range []string{
		"---\nname: Ticket Triage\ndescription: Sorts tickets.\n---\n",
		"\ufeff\r\n---\r\nName: Ticket Triage\r\ndescription: >\r\n  Sorts\r\n  tickets.\r\n---\r\n\r\n",
		"---\nname: Ticket Triage\ndescription: Sorts tickets.\nallowed-tools: [Bash]\ninstructions: [theirs]\n---\n",
	} {
		if got, err := ParseSkill([]byte(head + triage.Instructions + "\n")); err != nil || got != triage {
			t.Errorf("%q: got %+v, %v", head, got, err)
		}
	}
	for file, want := range map[string]string{
		"# Triage":                      "invalid file",
		"---\nname: a\n":                "invalid file",
		"---\nname: [a]\n---\n":         "invalid name",
		"---\ndescription: a: b\n---\n": "invalid file",
	} {
		if _, err := ParseSkill([]byte(file)); dt.Refusal(err) != want {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestASlugKeepsANamesAccentsHoweverTheyWereTyped(t *testing.T) {
	for name, want := range map[string]Slug{"Caf\u00e9 Menu": "café-menu", "Cafe\u0301 Menu": "café-menu", "हिंदी": "हिंदी"} {
		if got := (SkillText{Name: name}).Slug(); got != want {
			t.Errorf("%q gives %q, want %q", name, got, want)
		}
	}
}

func TestSavingASkill(t *testing.T) {
	saves := func(by access.Principal, text SkillText) func(*Skill) (events, error) {
		return func(s *Skill) (events, error) { return s.Save(by, dt.Workspace, text) }
	}
	saved := func(text SkillText) events {
		return events{SkillSaved{Slug: "ticket-triage", Workspace: dt.Workspace, Author: "builder", Text: text}}
	}
	revised := SkillText{Name: "ticket-triage", Description: "Ranks tickets."}
	dt.Run(t, Skills, nil, []dt.Example[Skill]{
		{Name: "new", When: saves(dt.Builder, triage), Then: saved(triage)},
		{Name: "no slug and no description", When: saves(dt.Builder, SkillText{Name: "!"}), Refused: "invalid name description"},
		{Name: "the same again", Given: saved(triage), When: saves(dt.Colleague, triage)},
		{Name: "its author revises", Given: saved(triage), When: saves(dt.Builder, revised), Then: saved(revised)},
		{Name: "an owner revises", Given: saved(triage), When: saves(dt.Owner, revised), Then: saved(revised)},
		{Name: "a colleague revises", Given: saved(triage), When: saves(dt.Colleague, revised), Refused: "name_taken"},
	})
}
