// Package numbering reads the numbers of clauses and the references to them, and keeps both right when clauses come, go or move.
package numbering

import (
	"regexp"
	"strings"
	"unicode"
)

// A Class is a way of counting clauses.
type Class int

// The classes.
const (
	Uncounted Class = iota
	Numbered        // 3.  3.1  A1-3.  Section 3
	Bracketed       // (3)
	Lettered        // c.  (c)
	Roman           // iii.  (iii)
)

// A Style is what sibling clauses have in common.
type Style struct {
	Class Class
	Depth int    // of a number: 2 for 3.1, and 0 for "Article 3"
	Form  string // its punctuation, word or emphasis
	Upper bool
}

// A Marker is the bullet or number that opens a clause.
type Marker struct {
	Style
	Bullet bool
	Label  string // as a reader sees it: "(c)"
	Number string // "c"
	Rest   string // what follows it

	at, end int // of the label, as it is written
}

const (
	openers = `((?:<[^>]+>|[*_]){0,8})`
	ordinal = `[0-9]{1,9}|[a-zA-Z]|[ivxl]{2,7}|[IVXL]{2,7}|aa|bb|cc|dd|ee|ff|gg|hh`
	closers = `(?:</\w+>|[*_])*(?:[\s\x{a0}]+|$)`
)

// Tag matches an HTML tag.
var Tag = regexp.MustCompile(`</?[a-zA-Z][^>]*>`)

var (
	bullet      = regexp.MustCompile(`^[-*+•][ \t]+`)
	ruleLine    = regexp.MustCompile(`^[-* \t]+$`)
	countMarker = regexp.MustCompile(`^` + openers + `(` +
		`((?:[0-9]{1,3}\.|[A-Z][0-9]{0,3}[-.])[0-9]{1,3}(?:\.[0-9]{1,3})*)\.?` + // 3: dotted
		`|(\\?\()?(` + ordinal + `)\\?([.)])` + // 4 to 6: simple
		`|((?i:section|article|clause)|§)[ \x{a0}]([0-9]{1,3}(?:\.[0-9]{1,3})*|[IVXL]{1,7})([.:])?` + // 7 to 9: worded
		`)` + closers)
)

// MarkerReach is enough bytes for any marker and a clause's title.
const MarkerReach = 400

// MarkerOf reads the marker at the start of a text, which has no indentation.
func MarkerOf(content string) Marker {
	m := Marker{Rest: content[:min(len(content), MarkerReach)]}
	if mark := bullet.FindString(m.Rest); mark != "" && !ruleLine.MatchString(m.Rest) {
		m.Bullet, m.Rest = true, m.Rest[len(mark):]
	}
	if isProse(m.Rest) {
		return m
	}
	parts := countMarker.FindStringSubmatch(m.Rest)
	if parts == nil {
		return m
	}
	emphasised := strings.ContainsAny(Tag.ReplaceAllString(parts[1], ""), "*_")
	switch {
	case parts[3] != "":
		m.Number = parts[3]
		m.Style = Style{Class: Numbered, Depth: 1 + strings.Count(m.Number, ".") + strings.Count(m.Number, "-")}
	case parts[5] != "":
		m.Number = parts[5]
		m.Style = simpleStyle(m.Number, parts[4] != "", parts[6], emphasised)
	case emphasised || parts[9] != "": // otherwise it is a sentence that begins "Section 3 applies"
		m.Number = parts[8]
		m.Style = Style{Class: Numbered, Form: strings.ToLower(parts[7])}
		if dots := strings.Count(m.Number, "."); dots > 0 {
			m.Style = Style{Class: Numbered, Depth: 1 + dots}
		}
	default:
		return m
	}
	m.at = min(len(content), MarkerReach) - len(m.Rest) + len(parts[1])
	m.end = m.at + len(parts[2])
	m.Label, m.Rest = strings.ReplaceAll(parts[2], `\`, ""), m.Rest[len(parts[0]):]
	if emphasised && !strings.ContainsAny(parts[0][len(parts[1]):], "*_") {
		m.Rest = "**" + m.Rest // the emphasis runs on over the clause's title
	}
	return m
}

// isProse spares most lines the cost of countMarker: no marker is a plain word that no number follows.
func isProse(text string) bool {
	rest := strings.TrimLeftFunc(text, unicode.IsLetter)
	return rest == "" || len(rest) > 1 && rest[0] == ' ' && !strings.ContainsAny(rest[1:2], "0123456789IVXL")
}

func simpleStyle(number string, bracket bool, punctuation string, emphasised bool) Style {
	s := Style{Form: punctuation, Upper: unicode.IsUpper(rune(number[0]))}
	if bracket {
		s.Form = "()"
	}
	switch digits := unicode.IsDigit(rune(number[0])); {
	case digits && bracket:
		s.Class = Bracketed
	case digits && emphasised:
		s.Class, s.Depth, s.Form = Numbered, 1, "**"
	case digits:
		s.Class, s.Depth = Numbered, 1
	case strings.Trim(strings.ToLower(number), "ivxl") == "" && !strings.EqualFold(number, "l"):
		s.Class = Roman // (i), (v) and (x) may yet prove to be letters
	default:
		s.Class = Lettered
	}
	return s
}

// BulletOf returns the bullet that opens a text, with the space after it, or "".
func BulletOf(text string) string { return bullet.FindString(text) }

// Found reports whether there is a bullet or a number.
func (m Marker) Found() bool { return m.Bullet || m.Class != Uncounted }

// First reports whether the marker is the first of its series.
func (m Marker) First() bool {
	last := strings.ToLower(m.Number[strings.LastIndexAny(m.Number, ".-")+1:])
	return last == "1" || last == "a" || last == "i"
}

// Follows reports whether the marker is plainly the one after a number: c after b, or 2.4 after 2.3.
func (m Marker) Follows(number string) bool {
	last := len(number) - 1
	return last >= 0 && m.Number == number[:last]+string(number[last]+1)
}

// Heads reports whether the clause goes on over the unmarked paragraphs that follow it.
// A numbered paragraph does; an item of a list ends where the list does.
func (m Marker) Heads() bool {
	return !m.Bullet && m.Class == Numbered && (m.Depth != 1 || m.Form == "**")
}
