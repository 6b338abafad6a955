package clause

import (
	"context"
	"html"
	"io"
	"regexp"
	"strings"

	"github.com/a-h/templ"

	"docket/transport/console/ui"
)

// Text sets a text for reading. Put it, or a Redline, in an element of the class "wording".
func (s Setting) Text(source string) templ.Component { return templ.Raw(write(s.read(source), false)) }

// Render writes it as something to decide on, in which no character can hide.
func (r Redline) Render(_ context.Context, w io.Writer) error {
	_, err := io.WriteString(w, write(r.blocks, true))
	return err
}

type writer struct {
	strings.Builder
	exact bool
}

func write(blocks []block, exact bool) string {
	w := writer{exact: exact}
	w.blocks(blocks)
	return w.String()
}

func (w *writer) attribute(name, value string) {
	if value != "" {
		w.WriteString(" " + name + `="` + html.EscapeString(value) + `"`)
	}
}

func (w *writer) blocks(blocks []block) {
	for _, b := range blocks {
		w.WriteString("<" + b.tag)
		w.attribute("data-align", strings.TrimPrefix(b.align, "none"))
		w.attribute("data-mark", string(b.mark))
		if len(b.number) > 0 {
			w.attribute("class", "numbered")
		}
		if b.note {
			w.attribute("id", "note-"+b.number.String())
		}
		if w.WriteString(">"); b.tag == "hr" {
			continue
		}
		if len(b.number) > 0 {
			w.WriteString(`<span class="number">`)
			w.text(b.number)
			w.WriteString(" </span>")
		}
		w.text(b.text)
		w.blocks(b.inside)
		w.WriteString("</" + b.tag + ">")
	}
}

// text puts one mark round each stretch of changed runs.
func (w *writer) text(t text) {
	for i, r := range t {
		if r.mark != kept && (i == 0 || t[i-1].mark != r.mark) {
			w.WriteString("<" + string(r.mark))
			if strings.TrimSpace(r.words) == "" && strings.Contains(r.words, "\n") {
				w.attribute("class", "break") // a line end has no width to tint
			}
			w.WriteString(">")
		}
		w.run(r)
		var next look
		if i+1 < len(t) {
			next = t[i+1].look
		}
		if r.mark != kept && r.link != "" && r.link != r.words && (next.link != r.link || next.mark != r.mark) {
			w.run(run{look{style: markup}, " (" + strings.TrimSpace(r.link+" "+r.title) + ")"})
		}
		if r.mark != kept && next.mark != r.mark {
			w.WriteString("</" + string(r.mark) + ">")
		}
	}
}

var elements = []struct {
	style      style
	tag, class string
}{
	{bold, "strong", ""}, {italic, "em", ""}, {underlined, "u", ""}, {struck, "s", ""},
	{raised | reference, "sup", ""}, {lowered, "sub", ""}, {code, "code", ""}, {markup, "span", "markup"},
}

var followable = regexp.MustCompile(`^(?i:https?://|mailto:|#)`)

func (w *writer) run(r run) {
	var closing string
	for _, e := range elements {
		if r.style&e.style != 0 {
			w.WriteString("<" + e.tag)
			w.attribute("class", e.class)
			w.WriteString(">")
			closing = "</" + e.tag + ">" + closing
		}
	}
	if r.style == reference {
		w.WriteString(`<a href="#note-` + html.EscapeString(r.words) + `">`)
		closing = "</a>" + closing
	} else if r.link != "" {
		if w.WriteString("<a"); followable.MatchString(r.link) {
			w.attribute("href", r.link)
		}
		w.attribute("title", strings.TrimSpace(r.link+" "+r.title))
		w.WriteString(">")
		closing = "</a>" + closing
	}
	if w.exact {
		_ = ui.Exact(r.words).Render(context.Background(), w) // a builder cannot fail
	} else {
		w.WriteString(html.EscapeString(r.words))
	}
	w.WriteString(closing)
}
