package history

import (
	"strings"
	"testing"

	"docket/projections"
	"docket/transport/console/ui"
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

func TestAGistIsOneShortLineThatReordersNothing(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "",
		"two \n\tlines":          "two lines",
		"a\u202eb":               "ab",
		strings.Repeat("é", 90):  strings.Repeat("é", 90),
		strings.Repeat("é", 900): strings.Repeat("é", 90) + "…",
	} {
		if got := ui.Excerpt(text); got != want {
			t.Errorf("%.20q: got %q, want %q", text, got, want)
		}
	}
}
