package main

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"docket/projections"
)

const pageOpening = `# Events

Every type of event, by the stream that holds it. [API](api.md#history) has the envelope round each, and [openapi.json](openapi.json) a whole
example. The fields are those of its ` + "`data`" + `: text unless a type is given, and left out when empty if marked with ?.
` + "`make generate`" + ` writes this page from the code.
`

// eventsPage returns docs/events.md.
func eventsPage(schemas huma.Registry, events []*eventType) []byte {
	p := &page{schemas: schemas}
	p.WriteString(pageOpening)
	for _, category := range projections.Categories {
		p.section("`"+category.Name+"-ID`", events, func(in []string) bool {
			return len(in) < len(projections.Categories) && slices.Contains(in, category.Name)
		})
	}
	p.section("Any stream", events, func(in []string) bool { return len(in) == len(projections.Categories) })

	rows := map[string]string{}
	for i := 0; i < len(p.shapes); i++ { // a shape may name more
		rows[p.shapes[i]] = p.fields(p.shapes[i])
	}
	p.WriteString("\n## Shapes within events\n\n| Shape | Fields |\n|---|---|\n")
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		fmt.Fprintf(p, "| %s | %s |\n", name, rows[name])
	}
	return p.Bytes()
}

type page struct {
	bytes.Buffer
	schemas huma.Registry
	shapes  []string // that fields have named so far
}

func (p *page) section(title string, events []*eventType, holds func(categories []string) bool) {
	fmt.Fprintf(p, "\n## %s\n\n| Type | Meaning | Schema | Fields |\n|---|---|---|---|\n", title)
	for _, e := range events {
		if holds(e.categories) {
			fmt.Fprintf(p, "| `%s` | %s | %d | %s |\n", e.EventType(), e.meaning, e.schema, p.fields(payloadName(e.Event)))
		}
	}
}

func (p *page) fields(name string) string {
	s := p.schemas.Map()[name]
	var words []string
	for _, field := range slices.Sorted(maps.Keys(s.Properties)) {
		word := "`" + field + "`"
		if !slices.Contains(s.Required, field) {
			word += "?"
		}
		if kind := p.kind(s.Properties[field]); kind != "text" {
			word += " (" + kind + ")"
		}
		words = append(words, word)
	}
	return cmp.Or(strings.Join(words, ", "), "None")
}

func (p *page) kind(s *huma.Schema) string {
	switch values, _ := s.AdditionalProperties.(*huma.Schema); {
	case s.Ref != "":
		if !slices.Contains(p.shapes, nameOf(s)) {
			p.shapes = append(p.shapes, nameOf(s))
		}
		return nameOf(s)
	case s.Items != nil:
		return "list of " + p.kind(s.Items)
	case values != nil:
		return "map of " + p.kind(values)
	case s.Enum != nil:
		return strings.Join(strings.Fields(strings.Trim(fmt.Sprint(s.Enum), "[]")), " / ")
	case s.Format == "date-time":
		return "time"
	case s.Type == huma.TypeString:
		return "text"
	}
	return cmp.Or(s.Type, "any JSON")
}
