package main

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"docket/domain/event"
)

const schemaPrefix = "#/components/schemas/"

// qualifiers go before the names of some packages' types, which say too little, or clash, without their package.
var qualifiers = map[string]string{
	"lane": "Lane", "run": "Run", "suite": "Eval", "buildout": "Buildout", "tool": "Connector", "seal": "Seal", "projector": "Projection",
	"delivery": "Subscription", "fault": "Problem", "live": "Live", "eventstore": "Event",
}

// renamed are the types whose names a qualifier would not mend.
var renamed = map[string]string{
	"api.NewProposal": "Filing", "tool.AddressEdit": "ConnectorEdit",
	"folio.Folio": "StoredFolio", "tool.Definition": "ToolDefinition", "projections.Entry": "ThreadEntry",
	"lane.LeaseStatus": "LaneStanding", "lane.Renewal": "Renewal", "run.LaneTerms": "RunErrand",
	"lane.Asked": "LaneApprovalRequested", "lane.Answered": "LaneApprovalClosed", "approval.Verdict": "Verdict",
}

func schemaName(t reflect.Type, hint string) string {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if e, ok := reflect.TypeAssert[event.Event](reflect.New(t)); ok {
		return payloadName(e)
	}
	if name, ok := renamed[t.String()]; ok {
		return name
	}
	if strings.HasPrefix(t.Name(), "List[") {
		items, _ := t.FieldByName("Items")
		return schemaName(items.Type.Elem(), hint) + "List"
	}
	name := huma.DefaultSchemaNamer(t, hint)
	qualifier := qualifiers[path.Base(t.PkgPath())]
	return qualifier + strings.TrimPrefix(name, qualifier)
}

// payloadName comes from the stored name, which never changes: folio.text_edited gives FolioTextEdited.
func payloadName(e event.Event) (name string) {
	if name, ok := renamed[reflect.Indirect(reflect.ValueOf(e)).Type().String()]; ok {
		return name
	}
	for word := range strings.FieldsFuncSeq(e.EventType(), func(r rune) bool { return r == '.' || r == '_' }) {
		name += capital(word)
	}
	return name
}

func capital(s string) string { return strings.ToUpper(s[:1]) + s[1:] }

func ref(name string) *huma.Schema { return &huma.Schema{Ref: schemaPrefix + name} }

func nameOf(s *huma.Schema) string { return strings.TrimPrefix(s.Ref, schemaPrefix) }

// variant is one of the shapes that are told apart by their field "type". All of its fields are required.
func variant(typeName, description string, fields map[string]*huma.Schema) *huma.Schema {
	fields["type"] = &huma.Schema{Type: huma.TypeString, Const: typeName}
	return &huma.Schema{Type: huma.TypeObject, Description: description, Properties: fields, Required: slices.Sorted(maps.Keys(fields))}
}

// describeFrames parts the feed's one struct into the frames that are sent.
func describeFrames(schemas huma.Registry) {
	all := schemas.Map()
	fields, frame := all["LiveFrame"].Properties, new(huma.Schema)
	add := func(typeName, description string, names ...string) {
		own, name := map[string]*huma.Schema{}, "Live"+capital(typeName)+"Frame"
		for _, field := range names {
			own[field] = fields[field]
		}
		all[name] = variant(typeName, description, own)
		frame.OneOf = append(frame.OneOf, ref(name))
	}
	add("ready", "The first frame. The feed starts after its position.", "position")
	add("events", "Events in order, with no gap and no repeat.", "events")
	add("delta", "A model's words as they come. They are not stored or replayed.", "run_id", "text")
	all["LiveFrame"] = frame
}

// matchTheWire mends what huma assumes of encoding/json, and is not so of this API.
func matchTheWire(spec *huma.OpenAPI) {
	schemas := spec.Components.Schemas
	taken := map[*huma.Schema]bool{}
	var take func(*huma.Schema)
	take = func(s *huma.Schema) {
		if s == nil || taken[s] {
			return
		}
		taken[s] = true
		take(schemas.SchemaFromRef(s.Ref))
		take(s.Items)
		for _, field := range s.Properties {
			take(field)
		}
	}
	for _, op := range operations(spec) {
		if op.RequestBody != nil {
			for _, content := range op.RequestBody.Content {
				take(content.Schema)
			}
		}
	}

	for _, s := range schemas.Map() {
		// A request may have no unknown field, except in promptfoo's shapes. An answer may gain fields.
		if _, keepsOthers := s.Properties["Other"]; keepsOthers {
			delete(s.Properties, "Other")
			s.AdditionalProperties = true
		} else if !taken[s] {
			s.AdditionalProperties = nil
		}
		// An empty list is [], and an optional field that has no value is left out.
		for field, f := range s.Properties {
			f.Nullable = f.Nullable && f.Type != huma.TypeArray && slices.Contains(s.Required, field)
			if values, ok := f.AdditionalProperties.(*huma.Schema); ok {
				values.Nullable = false
			}
		}
	}
}

func operations(spec *huma.OpenAPI) (all []*huma.Operation) {
	for _, item := range spec.Paths {
		all = append(all, item.Get, item.Post, item.Put, item.Patch, item.Delete)
	}
	return slices.DeleteFunc(all, func(op *huma.Operation) bool { return op == nil })
}
