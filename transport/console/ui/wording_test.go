package ui

import (
	"strings"
	"testing"
)

func TestAnExcerptIsOneShortLineThatReordersNothing(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "",
		"two \n\tlines":          "two lines",
		"a\u202eb":               "ab",
		strings.Repeat("é", 90):  strings.Repeat("é", 90),
		strings.Repeat("é", 900): strings.Repeat("é", 89) + "…",
	} {
		if got := Excerpt(text); got != want {
			t.Errorf("%.20q: got %q, want %q", text, got, want)
		}
	}
}
