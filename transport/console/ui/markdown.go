package ui

import (
	"context"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/a-h/templ"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

var markdown = goldmark.New(
	// Link definitions are left as text: each would vanish from the page, and be repeated in full at every use.
	goldmark.WithParser(parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...))),
	goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough),
	goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{}, 0))),
)

// Markdown shows text for reading. Put it in an element of the class "prose". What a person decides on is shown Exact instead.
func Markdown(text string) templ.Component {
	if Tangled(text) {
		return templ.Raw(`<p class="exact">` + html.EscapeString(text) + "</p>")
	}
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error { return markdown.Convert([]byte(text), w) })
}

// ParseMarkdown returns the tree of a text that is not Tangled.
func ParseMarkdown(source []byte) ast.Node { return markdown.Parser().Parse(text.NewReader(source)) }

// The parser's time grows with the square of each of these, and it cannot be interrupted.
const (
	maxIndent   = 100  // bytes of white space, quote marks and list markers that open a line
	maxBrackets = 250  // between two blank lines
	maxMarks    = 2000 // of emphasis and code, likewise
)

var indent = regexp.MustCompile(`^(?:[ \t>]|[-+*][ \t]|\d+[.)][ \t])*`)

// Tangled reports whether a text could take far longer to render than its length deserves.
func Tangled(text string) bool {
	var lines, widest, brackets, marks int
	for line := range strings.Lines(text) {
		if strings.Trim(line, " \t\r\n") == "" {
			brackets, marks = 0, 0
		}
		brackets += strings.Count(line, "[")
		marks += strings.Count(line, "*") + strings.Count(line, "_") + strings.Count(line, "~") + strings.Count(line, "`")
		depth := len(indent.FindString(line))
		if depth > maxIndent || brackets > maxBrackets || marks > maxMarks {
			return true
		}
		lines, widest = lines+1, max(widest, depth, strings.Count(line, "|"))
	}
	// Even an empty line costs a step for each list that is open, and a short row one for each of its table's columns.
	return lines*widest > 2*len(text)+1024
}

// inert shows HTML as the text that it is, and an image as its address, so that nothing runs and nothing is fetched.
type inert struct{}

func (inert) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	show := func(element string, text func(ast.Node, []byte) []byte) renderer.NodeRendererFunc {
		return func(w util.BufWriter, source []byte, n ast.Node, entering bool) (_ ast.WalkStatus, err error) {
			if entering {
				_, err = fmt.Fprintf(w, `<%s class="markup">%s</%[1]s>`, element, util.EscapeHTML(text(n, source)))
			}
			return ast.WalkContinue, err
		}
	}
	r.Register(ast.KindRawHTML, show("span", func(n ast.Node, source []byte) []byte { return n.(*ast.RawHTML).Segments.Value(source) }))
	r.Register(ast.KindImage, show("span", func(n ast.Node, _ []byte) []byte { return fmt.Appendf(nil, "[image: %s] ", n.(*ast.Image).Destination) }))
	r.Register(ast.KindHTMLBlock, show("p", func(n ast.Node, source []byte) []byte {
		block := n.(*ast.HTMLBlock)
		text := block.Lines().Value(source)
		if block.HasClosure() {
			text = append(text, block.ClosureLine.Value(source)...)
		}
		return text
	}))
}
