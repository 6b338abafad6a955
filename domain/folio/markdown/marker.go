package markdown

import (
	"regexp"
	"strings"
	"unicode"
)

// A class is a way of counting clauses.
type class int

const (
	uncounted class = iota
	numbered        // 3.  3.1  A1-3.  Section 3
	bracketed       // (3)
	lettered        // c.  (c)
	roman           // iii.  (iii)
)

// A style is what sibling clauses have in common.
type style struct {
	class class
	depth int    // of a number: 2 for 3.1, and 0 for "Article 3"
	form  string // its punctuation, word or emphasis
	upper bool
}

// A marker is the bullet or number that opens a clause.
type marker struct {
	style
	bullet bool
	label  string // as a reader sees it: "(c)"
	number string // "c"
	rest   string // what follows it
}

const (
	openers = `((?:<[^>]+>|[*_]){0,8})`
	ordinal = `[0-9]{1,9}|[a-zA-Z]|[ivxl]{2,7}|[IVXL]{2,7}|aa|bb|cc|dd|ee|ff|gg|hh`
	closers = `(?:</\w+>|[*_])*(?:[\s\x{a0}]+|$)`
)

var (
	bullet      = regexp.MustCompile(`^[-*+•][ \t]+`)
	ruleLine    = regexp.MustCompile(`^[-* \t]+$`)
	countMarker = regexp.MustCompile(`^` + openers + `(` +
		`((?:[0-9]{1,3}\.|[A-Z][0-9]{0,3}[-.])[0-9]{1,3}(?:\.[0-9]{1,3})*)\.?` + // 3: dotted
		`|(\\?\()?(` + ordinal + `)\\?([.)])` + // 4 to 6: simple
		`|((?i:section|article|clause)|§)[ \x{a0}]([0-9]{1,3}(?:\.[0-9]{1,3})*|[IVXL]{1,7})([.:])?` + // 7 to 9: worded
		`)` + closers)
)

// markerReach is enough bytes for any marker and a clause's title.
const markerReach = 400

// markerOf reads the marker at the start of a text, which has no indentation.
func markerOf(content string) marker {
	m := marker{rest: content[:min(len(content), markerReach)]}
	if mark := bullet.FindString(m.rest); mark != "" && !ruleLine.MatchString(m.rest) {
		m.bullet, m.rest = true, m.rest[len(mark):]
	}
	if isProse(m.rest) {
		return m
	}
	parts := countMarker.FindStringSubmatch(m.rest)
	if parts == nil {
		return m
	}
	emphasised := strings.ContainsAny(tag.ReplaceAllString(parts[1], ""), "*_")
	switch {
	case parts[3] != "":
		m.number = parts[3]
		m.style = style{class: numbered, depth: 1 + strings.Count(m.number, ".") + strings.Count(m.number, "-")}
	case parts[5] != "":
		m.number = parts[5]
		m.style = simpleStyle(m.number, parts[4] != "", parts[6], emphasised)
	case emphasised || parts[9] != "": // otherwise it is a sentence that begins "Section 3 applies"
		m.number = parts[8]
		m.style = style{class: numbered, form: strings.ToLower(parts[7])}
		if dots := strings.Count(m.number, "."); dots > 0 {
			m.style = style{class: numbered, depth: 1 + dots}
		}
	default:
		return m
	}
	m.label, m.rest = strings.ReplaceAll(parts[2], `\`, ""), m.rest[len(parts[0]):]
	if emphasised && !strings.ContainsAny(parts[0][len(parts[1]):], "*_") {
		m.rest = "**" + m.rest // the emphasis runs on over the clause's title
	}
	return m
}

// isProse spares most lines the cost of countMarker: no marker is a plain word that no number follows.
func isProse(text string) bool {
	rest := strings.TrimLeftFunc(text, unicode.IsLetter)
	return rest == "" || len(rest) > 1 && rest[0] == ' ' && !strings.ContainsAny(rest[1:2], "0123456789IVXL")
}

func simpleStyle(number string, bracket bool, punctuation string, emphasised bool) style {
	s := style{form: punctuation, upper: unicode.IsUpper(rune(number[0]))}
	if bracket {
		s.form = "()"
	}
	switch digits := unicode.IsDigit(rune(number[0])); {
	case digits && bracket:
		s.class = bracketed
	case digits && emphasised:
		s.class, s.depth, s.form = numbered, 1, "**"
	case digits:
		s.class, s.depth = numbered, 1
	case strings.Trim(strings.ToLower(number), "ivxl") == "" && !strings.EqualFold(number, "l"):
		s.class = roman // (i), (v) and (x) may yet prove to be letters
	default:
		s.class = lettered
	}
	return s
}

func (m marker) found() bool { return m.bullet || m.class != uncounted }

// first reports whether the marker is the first of its series.
func (m marker) first() bool {
	last := strings.ToLower(m.number[strings.LastIndexAny(m.number, ".-")+1:])
	return last == "1" || last == "a" || last == "i"
}

// follows reports whether the marker is plainly the one after a number: c after b, or 2.4 after 2.3.
func (m marker) follows(number string) bool {
	last := len(number) - 1
	return last >= 0 && m.number == number[:last]+string(number[last]+1)
}

// heads reports whether the clause goes on over the unmarked paragraphs that follow it.
// A numbered paragraph does; an item of a list ends where the list does.
func (m marker) heads() bool {
	return !m.bullet && m.class == numbered && (m.depth != 1 || m.form == "**")
}
