package projections

import (
	"reflect"
	"strings"
	"testing"

	"docket/domain/event"
)

func TestEveryKindOfEventHasASentence(t *testing.T) {
	t.Parallel()
	for _, category := range Categories {
		for example := range category.Events() {
			empty, _ := reflect.TypeAssert[event.Event](reflect.Zero(reflect.TypeOf(example)))
			for _, e := range []event.Event{example, empty} {
				if said := category.Sentence(e, func(id string) string { return id }); said == "" || strings.Contains(said, "%!") {
					t.Errorf("%s in a %s's stream reads %q", e.EventType(), category.Name, said)
				}
			}
		}
	}
}
