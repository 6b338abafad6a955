package main

import (
	"bytes"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"docket/docs"
	"docket/projections"
)

func TestTheCommittedReferenceIsWhatTheCodeSays(t *testing.T) {
	t.Parallel()
	files, err := generate("../../..")
	if err != nil {
		t.Fatal(err)
	}
	for path, want := range files {
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date: run make generate, and commit what it writes", path)
		}
	}
}

func TestEventsThatShareANameHaveASchemaEach(t *testing.T) {
	t.Parallel()
	events, err := eventTypes("../../..")
	if err != nil {
		t.Fatal(err)
	}
	taken := map[string]*eventType{}
	for _, e := range events {
		if other := taken[e.variantName()]; other != nil {
			t.Errorf("%T and %T are both described as %s", other.Event, e.Event, e.variantName())
		}
		taken[e.variantName()] = e
	}
}

func TestEveryExampleFitsItsSchema(t *testing.T) {
	t.Parallel()
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(docs.OpenAPI))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	if err := compiler.AddResource("urn:openapi", document); err != nil {
		t.Fatal(err)
	}
	check := func(pointer string, example any) {
		schema, err := compiler.Compile("urn:openapi#" + pointer)
		if err == nil {
			err = schema.Validate(example)
		}
		if err != nil || example == nil {
			t.Errorf("%s: %.300v: %.600v", pointer, example, err)
		}
	}

	events, escape := map[any]bool{}, strings.NewReplacer("/", "~1", " ", "%20", "{", "%7B", "}", "%7D")
	var walk func(pointer, parent string, node any)
	walk = func(pointer, parent string, node any) {
		object, _ := node.(map[string]any)
		examples, _ := object["examples"].([]any)
		switch {
		case object["schema"] != nil && (strings.HasSuffix(parent, "/content") || object["required"] == true):
			check(pointer+"/schema", object["example"])
		case examples != nil:
			check(pointer, examples[0])
			if strings.HasSuffix(pointer, "Event") {
				check("/components/schemas/Event", examples[0])
				events[examples[0].(map[string]any)["type"]] = true
			}
		default:
			for key, child := range object {
				walk(pointer+"/"+escape.Replace(key), pointer, child)
			}
			list, _ := node.([]any)
			for i, child := range list {
				walk(pointer+"/"+strconv.Itoa(i), pointer, child)
			}
		}
	}
	walk("", "", document)
	if want := len(projections.EventTypes()); len(events) != want {
		t.Errorf("%d of %d types of event have an example", len(events), want)
	}
}
