package clause

import (
	"bufio"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/yuin/goldmark/ast"
	tables "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	markdowntext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"docket/domain/folio/markdown"
	"docket/transport/console/ui"
)

// A Setting says how a text is to be read.
type Setting struct {
	Word    bool   // it is a paragraph of a Word file
	Heading bool   // it is a module's name, which is plain text
	Label   string // its number, if that is no part of it
	Note    bool   // the label is a footnote's
}

func (s Setting) read(source string) (blocks []block) {
	var plain text
	plain.add(look{}, source)
	switch {
	case source == "":
		return nil
	case s.Heading:
		blocks = []block{{tag: "h2", text: plain}}
	case ui.Tangled(source):
		blocks = []block{{tag: "p", text: plain}}
	case s.Word:
		blocks = []block{{tag: "p", text: paragraph(source)}}
	default:
		blocks = (&reader{source: []byte(source)}).blocks(ui.ParseMarkdown([]byte(source)))
	}
	if s.Label != "" && len(blocks) > 0 {
		blocks[0].number, blocks[0].note = text{{words: s.Label}}, s.Note
		return blocks
	}
	hang(blocks)
	return blocks
}

var inlineParser = parser.NewParser(
	parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 0)), parser.WithInlineParsers(parser.DefaultInlineParsers()...))

// paragraph reads one of a Word file. It has no blocks, and each of its lines stands by itself.
func paragraph(source string) (t text) {
	for line := range strings.Lines(source) {
		words := strings.TrimSpace(line)
		start := strings.Index(line, words)
		r := reader{source: []byte(words)}
		t.add(look{}, line[:start])
		r.inline(&t, inlineParser.Parse(markdowntext.NewReader(r.source)), look{})
		t.add(look{}, line[start+len(words):])
	}
	return t.tidied()
}

const bullet = "•"

// Number returns the one that a text opens with, as it is typed, or nothing. "Section 4" is too long to hang, and is not one.
func Number(words string) string {
	number, _, _ := strings.Cut(markdown.NameOf(words), " ")
	if !strings.ContainsAny(number, "0123456789.)") {
		return ""
	}
	return number
}

// hang moves each paragraph's typed number out of its text. It takes the place of a bullet.
func hang(blocks []block) {
	for i := range blocks {
		b := &blocks[i]
		if b.tag == "div" || b.tag == "blockquote" {
			hang(b.inside)
		}
		if len(b.text) == 0 || b.tag == "pre" || len(b.number) > 0 && b.number.String() != bullet {
			continue
		}
		words := b.text.String()
		if b.text[0].style == reference && strings.HasPrefix(words[len(b.text[0].words):], ":") { // a footnote, in Markdown
			b.number = text{{words: b.text.take(len(b.text[0].words)).String()}}
			b.note = true
			b.text.take(len(":"))
		} else if number := Number(words); number != "" && strings.HasPrefix(words, number) {
			b.number = b.text.take(len(number))
		} else {
			continue
		}
		words = b.text.String()
		b.text.take(len(words) - len(strings.TrimLeft(words, " \t\u00a0")))
	}
}

type reader struct {
	source []byte
	tagged style   // by the tags that are open
	spans  []style // what was so before each span that is open
}

func (r *reader) blocks(parent ast.Node) (blocks []block) {
	for n := range children(parent) {
		var b block
		switch n := n.(type) {
		case *ast.List:
			blocks = append(blocks, r.items(n)...)
			continue
		case *ast.Heading:
			b = block{tag: "h3", text: r.text(n)}
		case *ast.Blockquote:
			b = block{tag: "blockquote", inside: r.blocks(n)}
		case *ast.ThematicBreak:
			b = block{tag: "hr"}
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			b.tag = "pre"
			b.text.add(look{style: code}, strings.TrimSuffix(string(n.Lines().Value(r.source)), "\n"))
		case *ast.HTMLBlock:
			source := string(n.Lines().Value(r.source))
			if n.HasClosure() {
				source += string(n.ClosureLine.Value(r.source))
			}
			b.tag = "p"
			b.text.add(look{style: markup}, strings.TrimSuffix(source, "\n"))
		case *tables.Table:
			b = block{tag: "table", inside: r.blocks(n)}
		case *tables.TableHeader, *tables.TableRow:
			b = block{tag: "tr", inside: r.blocks(n)}
		case *tables.TableCell:
			if b = (block{tag: "td", align: n.Alignment.String(), text: r.text(n)}); parent.Kind() == tables.KindTableHeader {
				b.tag = "th"
			}
		default:
			b = block{tag: "p", text: r.text(n)}
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func children(parent ast.Node) func(func(ast.Node) bool) {
	return func(yield func(ast.Node) bool) {
		for n := parent.FirstChild(); n != nil && yield(n); {
			n = n.NextSibling()
		}
	}
}

// items gives each item of a list as a numbered paragraph, and whatever else it holds as an indented block.
func (r *reader) items(list *ast.List) (blocks []block) {
	count := list.Start
	for item := range children(list) {
		inside, number := r.blocks(item), bullet
		if list.IsOrdered() {
			number, count = strconv.Itoa(count)+string(list.Marker), count+1
		}
		if len(inside) == 0 || len(inside[0].text) == 0 || len(inside[0].number) > 0 {
			inside = append([]block{{tag: "p"}}, inside...)
		}
		inside[0].number = text{{words: number}}
		if blocks = append(blocks, inside[0]); len(inside) > 1 {
			blocks = append(blocks, block{tag: "div", inside: inside[1:]})
		}
	}
	return blocks
}

func (r *reader) text(parent ast.Node) (t text) {
	r.tagged, r.spans = 0, nil
	r.inline(&t, parent, look{})
	return t.tidied()
}

func (r *reader) inline(t *text, parent ast.Node, outer look) {
	for n := range children(parent) {
		l := outer
		add := func(s style, words string) {
			t.add(look{style: l.style | r.tagged | s, link: l.link, title: l.title}, words)
		}
		switch n := n.(type) {
		case *ast.Text:
			if n.IsRaw() {
				add(0, string(n.Value(r.source)))
			} else {
				add(0, unescaped(n.Value(r.source)))
			}
			if n.HardLineBreak() {
				add(0, "\n")
			} else if n.SoftLineBreak() {
				add(0, " ")
			}
		case *ast.RawHTML:
			if tag := string(n.Segments.Value(r.source)); lineBreak.FindString(tag) == tag {
				add(0, "\n")
			} else if !r.obey(tag) {
				add(markup, tag)
			}
		case *ast.Image:
			add(markup, "[image: "+string(n.Destination)+"] ")
		case *ast.AutoLink:
			l.link = string(n.URL(r.source))
			add(0, string(n.Label(r.source)))
		case *ast.Link:
			l.link, l.title = unescaped(n.Destination), unescaped(n.Title)
		case *ast.CodeSpan:
			l.style |= code
		case *ast.Emphasis:
			l.style |= [...]style{italic, bold}[n.Level-1]
		case *tables.Strikethrough:
			l.style |= struck
		}
		r.inline(t, n, l)
	}
}

var (
	lineBreak = regexp.MustCompile(`<br ?/?>`)
	// Published contracts put a span round every title and defined term. One that says more than its class and id is shown.
	plainTag  = regexp.MustCompile(`<(/?)(b|strong|i|em|u|sup|sub|span)>|<span(?: (?:class|id)="[\w .-]{0,60}"){1,2}>`)
	tagStyles = map[string]style{"b": bold, "strong": bold, "i": italic, "em": italic, "u": underlined, "sup": raised, "sub": lowered}
)

// obey reports whether a tag only says how words look.
func (r *reader) obey(tag string) bool {
	parts := plainTag.FindStringSubmatch(tag)
	if parts == nil || parts[0] != tag {
		return false
	}
	switch closes, s := parts[1] != "", tagStyles[parts[2]]; {
	case s != 0 && closes:
		r.tagged &^= s
	case s != 0:
		r.tagged |= s
	case !closes:
		if r.spans = append(r.spans, r.tagged); strings.Contains(tag, `class="head`) {
			r.tagged |= bold
		}
	case len(r.spans) > 0:
		r.tagged, r.spans = r.spans[len(r.spans)-1], r.spans[:len(r.spans)-1]
	}
	return true
}

// unescaped resolves backslashes and entities as a Markdown renderer does.
func unescaped(source []byte) string {
	if words := string(source); !strings.ContainsAny(words, `\&`) {
		return words
	}
	var escaped strings.Builder
	w := bufio.NewWriterSize(&escaped, len(source))
	markdownhtml.DefaultWriter.Write(w, source)
	_ = w.Flush() // a builder cannot fail
	return html.UnescapeString(escaped.String())
}
