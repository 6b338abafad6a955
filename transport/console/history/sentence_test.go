package history

import (
	"strings"
	"testing"

	"docket/projections"
)

func TestEveryKindOfEventHasASentence(t *testing.T) {
	for _, category := range projections.Categories {
		for e := range category.Events() {
			if said := sentence(e, func(id string) string { return id }); said == "" || strings.Contains(said, "%!") {
				t.Errorf("%s in a %s's stream reads %q", e.EventType(), category.Name, said)
			}
		}
	}
}
