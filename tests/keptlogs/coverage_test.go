package keptlogs

import (
	"slices"
	"testing"

	"docket/domain/access"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/domain/file"
	"docket/domain/restore"
	"docket/projections"
	"docket/tests/harness"
)

// A shape is one way in which an event is stored.
type shape struct {
	category, eventType string
	schema              int
}

func shapeOf(category, eventType string, schema int) shape {
	if eventType == (event.Noted{}).EventType() || eventType == (event.Erased{}).EventType() {
		category = "any" // every category has the same one
	}
	return shape{category, eventType, schema}
}

func TestTheKeptLogsHoldEveryTypeOfEvent(t *testing.T) {
	t.Parallel()
	kept, commanded := map[shape]bool{}, map[string]bool{}
	for _, log := range keptLogs(t) {
		for _, e := range log.events(t) {
			kept[shapeOf(categoryOf(e.Stream), e.Type, e.Schema)] = true
		}
		for _, command := range jsonLines[exchange](t, log.file(keptCommands)) {
			if command.Status/100 == 2 {
				commanded[categoryOf(command.Stream)] = true
			}
		}
	}
	// No command names an audit's stream. An upload needs a lease, which no kept log has, so downloads read the other two.
	// No route names an erasure to change it, and each restore has a stream of its own.
	uncommanded := []string{access.Audits.Name, file.Catalogs.Name, file.Files.Name, erasure.Erasures.Name, restore.Restores.Name}
	for _, category := range projections.Categories {
		if !commanded[category.Name] && !slices.Contains(uncommanded, category.Name) {
			t.Errorf("no kept command succeeds on a %s stream; see CONTRIBUTING.md", category.Name)
		}
		for e := range category.Events() {
			schema, _, err := category.Encode(e)
			if err != nil {
				t.Fatal(err)
			}
			if !kept[shapeOf(category.Name, e.EventType(), schema)] {
				t.Errorf("no kept log has %s at schema %d in a %s stream; see CONTRIBUTING.md", e.EventType(), schema, category.Name)
			}
		}
	}
}

// Decoding passes over a field that it does not know, so one that is renamed would be lost unnoticed wherever no answer shows it.
func TestEveryKeptEventIsReadWhole(t *testing.T) {
	t.Parallel()
	for _, log := range keptLogs(t) {
		for _, e := range log.events(t) {
			if e.Data == nil { // it was erased
				continue
			}
			what := log.name() + ": " + e.Type + " " + e.ID
			i := slices.IndexFunc(projections.Categories, func(c event.Category) bool { return c.Name == categoryOf(e.Stream) })
			if i < 0 {
				t.Fatalf("%s: the category of %s is gone", what, e.Stream)
			}
			category := projections.Categories[i]
			read, err := category.Decode(e.Type, e.Schema, []byte(e.Data))
			if err != nil {
				t.Fatalf("%s: %v", what, err)
			}
			schema, written, err := category.Encode(read)
			if err != nil {
				t.Fatalf("%s: %v", what, err)
			}
			if schema == e.Schema { // an upcast may change anything
				wantKept(t, what, "data", harness.Parse(t, string(e.Data)).Value, harness.Parse(t, string(written)).Value)
			}
		}
	}
}
