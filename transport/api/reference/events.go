package main

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"

	"docket/domain/event"
	"docket/projections"
)

// An eventType is what the code says of one.
type eventType struct {
	event.Event
	categories []string // of the streams that it appears in
	schema     int
	example    values // the fields that its declared example sets
	comment
}

type comment struct {
	meaning string
	at      token.Pos
}

// eventTypes returns them in the order of their source, as one's comment may build on the last.
func eventTypes(root string) ([]*eventType, error) {
	comments, err := typeComments(root)
	if err != nil {
		return nil, err
	}
	var all []*eventType
	for _, category := range projections.Categories {
		for e := range category.Events() {
			if i := slices.IndexFunc(all, func(known *eventType) bool { return reflect.TypeOf(known.Event) == reflect.TypeOf(e) }); i >= 0 {
				all[i].categories = append(all[i].categories, category.Name)
				continue
			}
			t := reflect.TypeOf(e)
			said := comments[t.String()]
			rest, ok := strings.CutPrefix(said.meaning, t.Name()+" ")
			if !ok {
				return nil, fmt.Errorf("%s needs a doc comment that begins with its name", t)
			}
			said.meaning = capital(strings.TrimPrefix(rest, "is "))
			var example values
			schema, _, err := category.Encode(e)
			set, _ := json.Marshal(e, json.OmitZeroStructFields(true)) // which fails only if Encode does
			if err := cmp.Or(err, json.Unmarshal(set, &example)); err != nil {
				return nil, err
			}
			all = append(all, &eventType{e, []string{category.Name}, schema, example, said})
		}
	}
	slices.SortFunc(all, func(a, b *eventType) int { return cmp.Compare(a.at, b.at) })
	return all, nil
}

// typeComments returns the doc comments of the domain's types, by names such as roster.BotCreated.
func typeComments(root string) (map[string]comment, error) {
	paths, err := filepath.Glob(filepath.Join(root, "domain", "*", "*.go"))
	comments, files := map[string]comment{}, token.NewFileSet()
	for _, path := range paths {
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		var group *ast.CommentGroup
		for node := range ast.Preorder(file) {
			switch node := node.(type) {
			case *ast.GenDecl:
				group = node.Doc
			case *ast.TypeSpec:
				comments[file.Name.Name+"."+node.Name.Name] = comment{strings.Join(strings.Fields(cmp.Or(node.Doc, group).Text()), " "), node.Pos()}
			}
		}
	}
	return comments, err
}

func (e *eventType) variantName() string { return payloadName(e.Event) + "Event" }

// describeEvents makes an event a union, so that a client that has checked its type knows its data.
// It is no oneOf, as a run and a job share the types of their approvals' events.
func describeEvents(schemas huma.Registry, events []*eventType) {
	all := schemas.Map()
	fact := &huma.Schema{Description: "An event's type and its data. One that was stored under an earlier schema number keeps that shape."}
	for _, e := range events {
		all[e.variantName()] = variant(e.EventType(), e.meaning, map[string]*huma.Schema{"data": schemas.Schema(reflect.TypeOf(e.Event), true, "")})
		fact.AnyOf = append(fact.AnyOf, ref(e.variantName()))
	}
	all["Fact"] = fact
	for _, envelope := range []*huma.Schema{all["Event"], all["LiveEvent"]} {
		envelope.AllOf = []*huma.Schema{ref("Fact")}
		envelope.Required = append(envelope.Required, "position") // only an event that is not yet stored has none
	}
}
