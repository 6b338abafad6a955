package ui

import (
	"fmt"
	"html"
	"strings"
	"unicode"

	"github.com/a-h/templ"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/prose"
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

// Readable indents a text if it is JSON, which neither a model nor a tool need send.
func Readable(text string) string {
	if value := jsontext.Value(text); value.IsValid() {
		return Indented(value)
	}
	return text
}

// Excerpt is as much of a text as suits a title.
func Excerpt(text string) string { return prose.Short(text) }

// Words turns a slug into them.
func Words[T ~string](slug T) string { return prose.Words(slug) }

// Figure writes a count with commas.
func Figure[N int | int64](n N) string { return prose.Figure(n) }

// Count writes how many there are of something whose plural ends in s.
func Count[N int | int64](n N, noun string) string { return prose.Count(n, noun) }

// Listed writes names with commas between them.
func Listed[T ~string](names []T) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}
	return strings.Join(texts, ", ")
}
