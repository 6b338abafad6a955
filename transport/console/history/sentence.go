package history

import (
	"reflect"

	"docket/domain/event"
	"docket/domain/prose"
	"docket/domain/run"
	"docket/eventstore"
	"docket/projections"
)

// decode returns nil for an event that this release cannot read, which the history must still show.
func decode(e eventstore.Event) event.Event {
	name, _ := e.Subject()
	category, _ := projections.CategoryNamed(name)
	if body, err := category.Decode(e.Type, e.Schema, e.Data); err == nil {
		return body
	}
	return nil
}

func sentence(e event.Event, name event.Namer) string {
	for _, category := range projections.Categories {
		for example := range category.Events() {
			if reflect.TypeOf(example) == reflect.TypeOf(e) {
				return category.Sentence(e, name)
			}
		}
	}
	return ""
}

var quoted, callOf = prose.Quoted, run.Callee
