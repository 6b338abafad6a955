package prose_test

import (
	"testing"

	"docket/domain/prose"
)

func TestAnExcerptIsOneLineOfAtMostItsLength(t *testing.T) {
	for text, want := range map[string]string{
		" \n":           "",
		" a\n\tb  c \n": "a b c",
		"ééééé":         "ééééé",
		"éééééé":        "éééé…",
		"ab cd e":       "ab c…",
	} {
		if got := prose.Excerpt(text, 5); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}
