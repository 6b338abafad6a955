// Command reference writes docs/openapi.json and docs/events.md from the code. Run it from the repository's root.
package main

import (
	"log"
	"os"
	"path/filepath"
	"reflect"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/transport/api"
)

func main() {
	files, err := generate(".")
	if err != nil {
		log.Fatal(err)
	}
	for path, content := range files {
		if err := os.WriteFile(path, content, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generate returns each file's content by its path.
func generate(root string) (map[string][]byte, error) {
	events, err := eventTypes(root)
	if err != nil {
		return nil, err
	}
	schemas := huma.NewMapRegistry(schemaPrefix, schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[any]())
	spec := api.Describe(schemas)
	describeEvents(schemas, events)
	describeFrames(schemas)
	matchTheWire(spec)
	if err := addExamples(spec, events); err != nil {
		return nil, err
	}
	document, err := json.Marshal(spec, jsontext.WithIndent("  "))
	return map[string][]byte{
		filepath.Join(root, "docs", "openapi.json"): append(document, '\n'),
		filepath.Join(root, "docs", "events.md"):    eventsPage(schemas, events),
	}, err
}
