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
		"# Triage":               "invalid file",
		"---\nname: a\n":         "invalid file",
		"---\nname:\n- a\n---\n": "invalid name",
		"---\ndescription: a: b\nat the margin\n---\n":  "invalid file",
		"---\ndescription: a: b\ndescription: c\n---\n": "invalid file",
	} {
		if _, err := ParseSkill([]byte(file)); dt.Refusal(err) != want {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestASkillsFrontMatterMayBeTypedAsProse(t *testing.T) {
	for front, want := range map[string]string{
		"description: Checks terms. Use when: a contract renews.":                   "Checks terms. Use when: a contract renews.",
		"description: Use it for:":                                                  "Use it for:",
		"description: Checks terms.\n  Use when: one renews, as in #4.":             "Checks terms. Use when: one renews, as in #4.",
		"description:\n  Checks terms, and\n  dates. Use when: one renews.":         "Checks terms, and dates. Use when: one renews.",
		"description:\n  Checks terms. Use when: one renews.":                       "Checks terms. Use when: one renews.",
		`description: "Renewal" checks: notice in C:\terms`:                         `"Renewal" checks: notice in C:\terms`,
		"description: `check` terms":                                                "`check` terms",
		"description: 'Use when: it renews'\nargument-hint: [contract] [year]":      "Use when: it renews",
		"description: |\n  One: a\n  Two: b\nwhen: asked: twice\nmetadata:\n  a: b": "One: a\nTwo: b",
	} {
		got, err := ParseSkill([]byte("---\nname: renewals\n" + front + "\nlicense: MIT\n---\nCheck."))
		if err != nil || got != (SkillText{Name: "renewals", Description: want, Instructions: "Check."}) {
			t.Errorf("%q: got %+v, %v", front, got, err)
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
		return func(s *Skill) (events, error) {
			return s.Save(by, "ticket-triage", SkillUpload{Workspace: dt.Workspace, Text: text})
		}
	}
	replaces := func(by access.Principal, text SkillText) func(*Skill) (events, error) {
		return func(s *Skill) (events, error) {
			return s.Save(by, "ticket-triage", SkillUpload{Workspace: dt.Workspace, Text: text, Replace: true})
		}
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
		{Name: "an owner hits on its name", Given: saved(triage), When: saves(dt.Owner, revised), Refused: "name_taken"},
		{Name: "an owner replaces it", Given: saved(triage), When: replaces(dt.Owner, revised), Then: saved(revised)},
		{Name: "a colleague replaces it", Given: saved(triage), When: replaces(dt.Colleague, revised), Refused: "name_taken"},
		{Name: "another name with its slug", Given: saved(triage), When: saves(dt.Builder, SkillText{Name: "Ticket++ triage", Description: "D"}), Refused: "name_taken"},
	})
}
