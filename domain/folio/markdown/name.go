package markdown

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"docket/domain/folio/numbering"

	"docket/domain/folio"
)

const (
	maxTitle = 80 // characters

	capitalised = `\p{Lu}[\pL\pN'’/-]*`
	minorWord   = `a|an|and|as|at|by|for|from|in|of|on|or|the|to|with|&`
)

var (
	// A title is set apart by emphasis or a span,
	markedTitle = regexp.MustCompile(`^(?:(?:<[^>]+>)?(?:\*+([^*]+)\*+|_+([^_]+)_+)|<span[^>]*>([^<]+\.)</span>)`)
	// or by its capitals, or by being a few words with no stop and nothing after them.
	plainTitle = regexp.MustCompile(`^(` + capitalised + `(?:,? (?:` + capitalised + `|` + minorWord + `)){0,7})(?:[.:]\s|[.:]?\s*$)` +
		`|^(` + capitalised + `(?: [\pL&-]+){1,3})\s*$`)
	runsOn = regexp.MustCompile(`^\s*\p{Ll}`)
)

// NameOf returns a clause's number, and its title if it opens with one.
func NameOf(text string) string {
	m := numbering.MarkerOf(text)
	if m.Class == numbering.Uncounted {
		return ""
	}
	return strings.TrimSpace(m.Label + " " + titleOf(m.Rest))
}

// OpensWith reports whether a module's first child is all the heading that it needs, so that its name is not shown as well.
func OpensWith(module, first folio.Folio) bool {
	if module.Kind != folio.Module || first.Kind != folio.Content || module.Name != "" && module.Layout != nil && module.Layout.Block > 0 {
		return false
	}
	text := tidy(first.Text)
	if module.Name == "" || module.Name == NameOf(text) {
		return true
	}
	// The first clause of a series may well have the title of its section.
	m := numbering.MarkerOf(text)
	setApart := m.Found() && !m.First() || strings.IndexAny(text, "*_#") == 0
	return setApart && module.Name == titleOf(strings.TrimLeft(m.Rest, "# "))
}

func titleOf(text string) string {
	parts := markedTitle.FindStringSubmatch(text)
	if parts == nil {
		text = numbering.Tag.ReplaceAllString(text, "")
		if parts = plainTitle.FindStringSubmatch(text); parts == nil {
			return ""
		}
	}
	title := numbering.Tag.ReplaceAllString(strings.Join(parts[1:], ""), "")
	// Words that a sentence runs on from are its subject, unless they are a term that it defines.
	subject := runsOn.MatchString(text[len(parts[0]):]) && !strings.ContainsAny(title, `"“`)
	if subject || utf8.RuneCountInString(title) > maxTitle {
		return ""
	}
	return strings.TrimRight(strings.Join(strings.Fields(title), " "), ".:")
}

var markup = strings.NewReplacer("*", "", "_", "", `\`, "")

// Heading returns the name of a clause that is nothing but a number and a title, and "" for any other text.
func Heading(text string) string {
	if strings.Contains(text, "\n") || len(text) > numbering.MarkerReach {
		return ""
	}
	name := NameOf(text)
	plain := func(s string) string {
		return strings.TrimRight(strings.Join(strings.Fields(markup.Replace(numbering.Tag.ReplaceAllString(s, ""))), " "), ".: ")
	}
	if name == "" || plain(name) != plain(strings.TrimPrefix(text, numbering.BulletOf(text))) {
		return ""
	}
	return name
}

// nameInHeading reads the name in what headingFor wrote.
func nameInHeading(text string) string {
	if name := Heading(text); name != "" {
		return name
	}
	if inner, bold := strings.CutPrefix(text, "**"); bold {
		text = strings.TrimSuffix(inner, "**")
	}
	return strings.Join(strings.Fields(text), " ")
}

// headingFor writes a module's name as a line among clauses, if it can in the markup of the line that it was imported from.
func headingFor(name, source string) string {
	if source != "" && nameInHeading(source) == name {
		return source
	}
	m := numbering.MarkerOf(name)
	if m.Class == numbering.Uncounted || m.Bullet {
		return "**" + name + "**"
	}
	label, title := m.Label, strings.TrimSpace(strings.TrimPrefix(name, m.Label))
	wasLabel, wasTitle := numbering.MarkerOf(source).Label, titleOf(numbering.MarkerOf(source).Rest)
	for _, line := range []string{replaceWords(replaceWords(source, wasTitle, title), wasLabel, label), name, label + " **" + title + "**"} {
		if Heading(line) == name {
			return line
		}
	}
	return name
}

// replaceWords replaces the first occurrence of some words that is outside any tag.
func replaceWords(text, old, words string) string {
	masked := numbering.Tag.ReplaceAllStringFunc(text, func(t string) string { return strings.Repeat("\x00", len(t)) })
	if i := strings.Index(masked, old); i >= 0 && old != "" {
		return text[:i] + words + text[i+len(old):]
	}
	return text
}
