package word

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

type emphasis struct{ bold, italic bool }

// A span is some text that is set in one way.
type span struct {
	text string
	emphasis
	link string
}

func plain(spans []span) string {
	var out strings.Builder
	for _, s := range spans {
		out.WriteString(s.text)
	}
	return out.String()
}

// trimmed drops the space round some spans.
func trimmed(spans []span) []span {
	spans = slices.Clone(spans)
	for ; len(spans) > 0; spans = spans[1:] {
		if spans[0].text = strings.TrimLeftFunc(spans[0].text, unicode.IsSpace); spans[0].text != "" {
			break
		}
	}
	for last := len(spans) - 1; last >= 0; last, spans = last-1, spans[:last] {
		if spans[last].text = strings.TrimRightFunc(spans[last].text, unicode.IsSpace); spans[last].text != "" {
			break
		}
	}
	return spans
}

// joined makes one span of neighbours that look the same. Space looks like anything.
func joined(spans []span) (all []span) {
	for from := 0; from < len(spans); {
		like, to := spans[from], from+1
		for ; to < len(spans); to++ {
			if s := spans[to]; strings.TrimSpace(like.text) == "" {
				like = s
			} else if strings.TrimSpace(s.text) != "" && (s.emphasis != like.emphasis || s.link != like.link) {
				break
			}
		}
		like.text = plain(spans[from:to])
		all, from = append(all, like), to
	}
	return all
}

func sameSpans(a, b []span) bool {
	return plain(a) == plain(b) && slices.EqualFunc(joined(a), joined(b), func(a, b span) bool {
		return a.emphasis == b.emphasis && a.link == b.link && strings.TrimSpace(a.text) == strings.TrimSpace(b.text)
	})
}

// margins cuts a text into the space before it, itself, and the space after it.
func margins(text string) (before, core, after string) {
	core = strings.TrimLeftFunc(text, unicode.IsSpace)
	before, after = text[:len(text)-len(core)], core
	core = strings.TrimRightFunc(core, unicode.IsSpace)
	return before, core, after[len(core):]
}

const markup = "\\*_`[<&"

var (
	escaper  = strings.NewReplacer(`\`, `\\`, "*", `\*`, "_", `\_`, "`", "\\`", "[", `\[`, "<", `\<`)
	entity   = regexp.MustCompile(`&(#?\w+;)`)
	tagLike  = regexp.MustCompile(`<[/!?\pL]`)
	asterisk = map[emphasis][2]string{{bold: true}: {"**", "**"}, {italic: true}: {"*", "*"}, {true, true}: {"***", "***"}}
	tags     = map[emphasis][2]string{{bold: true}: {"<b>", "</b>"}, {italic: true}: {"<i>", "</i>"}, {true, true}: {"<b><i>", "</i></b>"}}
)

// markdownOf writes spans in the plainest Markdown that reads back as them.
func markdownOf(spans []span) (markdown string) {
	spans = joined(spans)
	whole := plain(spans)
	if !strings.ContainsAny(whole, markup) && !slices.ContainsFunc(spans, func(s span) bool { return s.emphasis != emphasis{} }) {
		return whole
	}
	for _, form := range []struct {
		marks   map[emphasis][2]string
		escaped bool
	}{{asterisk, false}, {asterisk, true}, {tags, false}, {tags, true}} {
		if !form.escaped && tagLike.MatchString(whole) {
			continue
		}
		var out strings.Builder
		for _, s := range spans {
			for row := range strings.Lines(s.text) {
				before, core, after := margins(row)
				if form.escaped {
					core = entity.ReplaceAllString(escaper.Replace(core), "&amp;$1")
				}
				if core != "" {
					core = form.marks[s.emphasis][0] + core + form.marks[s.emphasis][1]
				}
				out.WriteString(before + core + after)
			}
		}
		if markdown = out.String(); sameSpans(spansOf(markdown), spans) {
			break
		}
	}
	return markdown
}

var inlineParser = parser.NewParser(parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)), parser.WithInlineParsers(parser.DefaultInlineParsers()...))

// aside matches what Markdown hides from its reader, and the escapes and code in which nothing is hidden.
var aside = regexp.MustCompile("(?ms)\\\\.|^ *```.*?^ *```|`[^`\\n]*`|" + `<!--.*?(?:-->|\z)|^ *\[[^\]\n]*\]: +(?:#|<>) [^\n]*`)

// withoutAsides drops an author's notes, which may run over several lines or paragraphs.
func withoutAsides(markdown string) string {
	if !strings.Contains(markdown, "<!--") && !strings.Contains(markdown, "]: ") {
		return markdown
	}
	return aside.ReplaceAllStringFunc(markdown, func(found string) string {
		if strings.HasSuffix(found, "-->") || strings.HasPrefix(strings.TrimLeft(found, " "), "[") {
			return ""
		}
		return found
	})
}

// spansOf reads the text of a Word paragraph's folio. It has no blocks, and each of its line ends is a break.
func spansOf(markdown string) (spans []span) {
	for row := range strings.Lines(strings.TrimSpace(withoutAsides(strings.ReplaceAll(markdown, "\r", "")))) {
		before, core, after := margins(row)
		if spans = append(spans, span{text: before}); strings.ContainsAny(core, markup) {
			source := []byte(core)
			spans = append(spans, inlines(inlineParser.Parse(text.NewReader(source)), source)...)
		} else {
			spans = append(spans, span{text: core})
		}
		spans = append(spans, span{text: after})
	}
	return trimmed(spans)
}

var htmlTag = regexp.MustCompile(`(?i)^<(?:(/?)(b|strong|i|em|br|a|u|s|p|span|div|sup|sub|small|ins|del|mark|font|center|img)[\s/>]|!--)`)

// inlines returns the spans beneath a node. A tag that is none of HTML's, such as <Customer>, is text.
func inlines(node ast.Node, source []byte) (spans []span) {
	var (
		bold, italic int
		link         string
	)
	say := func(text string) { spans = append(spans, span{text, emphasis{bold > 0, italic > 0}, link}) }
	_ = ast.Walk(node, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		step := map[bool]int{true: 1, false: -1}[entering]
		switch n := n.(type) {
		case *ast.Emphasis:
			bold, italic = bold+step*(n.Level-1), italic+step*(2-n.Level)
		case *ast.Link:
			if link = ""; entering {
				link = string(n.Destination)
			}
		}
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := n.(type) {
		case *ast.Text:
			value := n.Value(source)
			if !n.IsRaw() {
				value = util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(value)))
			}
			if say(string(value)); n.HardLineBreak() {
				say("\n")
			} else if n.SoftLineBreak() {
				say(" ")
			}
		case *ast.AutoLink:
			spans = append(spans, span{text: string(n.Label(source)), link: string(n.URL(source))})
		case *ast.RawHTML:
			written := string(n.Segments.Value(source))
			tag := htmlTag.FindStringSubmatch(written)
			if tag == nil {
				say(written)
				break
			}
			switch step -= 2 * len(tag[1]); strings.ToLower(tag[2]) {
			case "b", "strong":
				bold += step
			case "i", "em":
				italic += step
			case "br":
				say("\n")
			}
		}
		return ast.WalkContinue, nil
	})
	return spans
}
