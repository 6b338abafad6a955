package markdown

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

const (
	maxTitle = 80 // characters

	capitalised = `\p{Lu}[\pL\pN'’/-]*`
	minorWord   = `a|an|and|as|at|by|for|from|in|of|on|or|the|to|with|&`
)

var (
	tag = regexp.MustCompile(`</?[a-zA-Z][^>]*>`)
	// A title is set apart by emphasis or a span,
	markedTitle = regexp.MustCompile(`^(?:(?:<[^>]+>)?(?:\*+([^*]+)\*+|_+([^_]+)_+)|<span[^>]*>([^<]+\.)</span>)`)
	// or by its capitals, or by being a few words with no stop and nothing after them.
	plainTitle = regexp.MustCompile(`^(` + capitalised + `(?:,? (?:` + capitalised + `|` + minorWord + `)){0,7})(?:[.:]\s|[.:]?\s*$)` +
		`|^(` + capitalised + `(?: [\pL&-]+){1,3})\s*$`)
	runsOn = regexp.MustCompile(`^\s*\p{Ll}`)
)

// nameOf returns a clause's number, and its title if it opens with one.
func nameOf(text string) string {
	m := markerOf(text)
	if m.class == uncounted {
		return ""
	}
	return strings.TrimSpace(m.label + " " + titleOf(m.rest))
}

func titleOf(text string) string {
	parts := markedTitle.FindStringSubmatch(text)
	if parts == nil {
		text = tag.ReplaceAllString(text, "")
		if parts = plainTitle.FindStringSubmatch(text); parts == nil {
			return ""
		}
	}
	title := tag.ReplaceAllString(strings.Join(parts[1:], ""), "")
	// Words that a sentence runs on from are its subject, unless they are a term that it defines.
	subject := runsOn.MatchString(text[len(parts[0]):]) && !strings.ContainsAny(title, `"“`)
	if subject || utf8.RuneCountInString(title) > maxTitle {
		return ""
	}
	return strings.TrimRight(strings.Join(strings.Fields(title), " "), ".:")
}
