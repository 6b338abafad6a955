package main

import (
	"cmp"
	_ "embed" // for examples.yaml
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"docket/domain/input"
)

//go:embed examples.yaml
var exampleTable string

type values = map[string]any

// An exampler puts examples together, from what is declared with events, fields and routes, and from the tables of examples.yaml.
type exampler struct {
	Fields values            `json:"fields"`
	Shapes map[string]values `json:"shapes"`
	Files  map[string]values `json:"files"`

	schemas huma.Registry
	events  []*eventType
	lacking map[string]bool
}

// addExamples gives one to every body, response, event and frame, and to each parameter that must be given.
func addExamples(spec *huma.OpenAPI, events []*eventType) error {
	x := &exampler{schemas: spec.Components.Schemas, events: events, lacking: map[string]bool{}}
	if err := input.YAML(exampleTable, x); err != nil {
		return fmt.Errorf("examples.yaml: %w", err)
	}
	all := x.schemas.Map()
	for _, e := range events {
		all[e.variantName()].Examples = []any{x.event(e)}
	}
	for _, frame := range all["LiveFrame"].OneOf {
		all[nameOf(frame)].Examples = []any{x.of(frame, "", "")}
	}
	x.fill(spec.Components.Responses["Problem"].Content, "", "")
	known := map[string]bool{}
	for _, op := range operations(spec) {
		x.operation(op)
		known[op.OperationID] = true
	}
	for names := range x.Shapes {
		for name := range strings.FieldsSeq(names) {
			if all[name] == nil && !known[name] {
				return fmt.Errorf("examples.yaml names %s, which is no schema or operation", name)
			}
		}
	}
	if len(x.lacking) > 0 {
		return fmt.Errorf("these need an example, as the tag example:\"...\" on a field or in a route's examples: %s", strings.Join(slices.Sorted(maps.Keys(x.lacking)), ", "))
	}
	return nil
}

func (x *exampler) operation(op *huma.Operation) {
	subject := strings.TrimSuffix(strings.Replace(op.Tags[0], "people", "person", 1), "s") + "_id"
	for _, p := range op.Parameters {
		if p.Required && p.Example == nil {
			field := map[string]string{"id": subject, "pid": "proposal_id", "person": "person_id", "finding": "finding_id"}[p.Name]
			p.Example = x.of(p.Schema, op.OperationID, cmp.Or(field, p.Name))
		}
	}
	if op.RequestBody != nil {
		x.fill(op.RequestBody.Content, op.OperationID, "")
	}
	for _, response := range op.Responses {
		x.fill(response.Content, op.OperationID, subject)
	}
}

// fill gives each media type its example. subject names the id that a command answers with, and is empty for a request.
func (x *exampler) fill(content map[string]*huma.MediaType, operation, subject string) {
	for mediaType, c := range content {
		switch name := nameOf(c.Schema); {
		case name == "":
			if c.Example = rows(x.Files, operation)[mediaType]; c.Example == nil {
				x.lacking[operation+" "+mediaType] = true
			}
		case name == "Answer":
			given := rows(x.Shapes, operation)
			if given["id"] == nil {
				given["id"] = x.of(&huma.Schema{Type: huma.TypeString}, name, subject)
			}
			c.Example = x.object(name, given)
		case subject != "":
			c.Example = x.object(name, rows(x.Shapes, operation))
		default:
			c.Example = x.object(name, values{})
		}
	}
}

// rows returns the values of all of a table's rows that name a schema or an operation.
func rows(table map[string]values, name string) values {
	all := values{}
	for _, names := range slices.Sorted(maps.Keys(table)) {
		if slices.Contains(strings.Fields(names), name) {
			maps.Copy(all, table[names])
		}
	}
	return all
}

// object has a schema's required fields, and those of the others that are given a value.
func (x *exampler) object(name string, given values) values {
	s, object, own := x.schemas.Map()[name], values{}, rows(x.Shapes, name)
	if s.OneOf != nil {
		return x.object(nameOf(s.OneOf[0]), given)
	} else if s.AllOf != nil && given["type"] == nil { // an event, of no type in particular
		return x.event(x.events[slices.IndexFunc(x.events, func(e *eventType) bool { return e.EventType() == own["type"] })])
	}
	maps.Copy(own, given)
	for field, f := range s.Properties {
		value, isGiven := own[field]
		switch part, isObject := value.(values); {
		case isObject && f.Ref != "":
			object[field] = x.object(nameOf(f), part)
		case value != nil:
			object[field] = value
		case isGiven || f.Examples != nil || slices.Contains(s.Required, field):
			object[field] = x.of(f, name, field)
		}
	}
	return object
}

func (x *exampler) event(e *eventType) values {
	id := x.of(&huma.Schema{Type: huma.TypeString}, "", e.categories[0]+"_id")
	return x.object("Event", values{
		"type": e.EventType(), "schema": e.schema, "stream": fmt.Sprint(e.categories[0], "-", id), "data": x.object(payloadName(e.Event), e.example),
	})
}

// of returns a value for a field of the schema named owner.
func (x *exampler) of(s *huma.Schema, owner, field string) any {
	if field == "id" {
		field = strings.ToLower(owner) + "_id"
	}
	value := x.Fields[field]
	switch {
	case s.Examples != nil:
		return s.Examples[0]
	case s.Ref != "":
		return x.object(nameOf(s), nil)
	case s.Const != nil:
		return s.Const
	case s.Enum != nil && !slices.Contains(s.Enum, value):
		return s.Enum[0]
	case value != nil:
		return value
	case s.Items != nil:
		return []any{x.of(s.Items, owner, strings.TrimSuffix(field, "s"))}
	case s.Format == "date-time":
		return x.Fields["time"]
	case s.Type == huma.TypeBoolean:
		return false
	case s.Type == huma.TypeInteger, s.Type == huma.TypeNumber:
		return 1
	case strings.HasSuffix(field, "_id"):
		return uuid.NewSHA1(uuid.NameSpaceOID, []byte(field)).String()
	}
	x.lacking[owner+"."+field] = true
	return nil
}
