// Package expect holds the assertions that the tests of every area use.
package expect

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
)

// Equal checks that two values are equal.
func Equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %.600s, want %.600s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// List checks that a list has exactly some items, in order.
func List(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %.80q\nwant %.80q", what, got, want)
	}
}

// Invalid checks that a reply is a 422 that names exactly some fields.
func Invalid(t *testing.T, r harness.Reply, fields ...string) {
	t.Helper()
	List(t, r.Str("detail"), harness.Column(r.Problem(422, "invalid").List("errors"), "field"), fields...)
}

// Contains checks that a text holds each of some parts.
func Contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// Lacks checks that a text holds none of some parts.
func Lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("want no %q in:\n%q", part, text)
		}
	}
}

// SameText checks that two values print alike, whatever their types.
func SameText(t *testing.T, got, want any) {
	t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// InOrder checks that a text holds some parts, one after another.
func InOrder(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Errorf("%s lacks %.200q, or has it out of order:\n%.3000s", what, part, text)
			return
		}
	}
}
