package ui

import (
	"context"
	"fmt"
	"html"
	"io"
	"strings"
	"unicode"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"
)

// Exact shows text that someone is to decide on, with a mark for each character that would hide itself or reorder others.
// Put it in an element of the class "exact", which keeps its spaces and line ends.
func Exact(text string) templ.Component {
	var out strings.Builder
	for _, r := range text {
		if hides(r) {
			fmt.Fprintf(&out, `<span class="unseen">U+%04X</span>`, r)
		} else {
			out.WriteString(html.EscapeString(string(r)))
		}
	}
	return templ.Raw(out.String())
}

func hides(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' ' && r != '\n' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// Indented returns a value as JSON for people to read.
func Indented(v any) string {
	data, err := json.Marshal(v, json.Deterministic(true), jsontext.WithIndent("  "))
	if err != nil {
		return err.Error()
	}
	return string(data)
}

var markdown = goldmark.New(
	goldmark.WithExtensions(extension.NewTable(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)), extension.Strikethrough),
	goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(inert{}, 0))),
)

// Markdown shows text for reading. Put it in an element of the class "prose". What a person decides on is shown Exact instead.
func Markdown(text string) templ.Component {
	return templ.ComponentFunc(func(_ context.Context, w io.Writer) error { return markdown.Convert([]byte(text), w) })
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
