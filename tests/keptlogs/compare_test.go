package keptlogs

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"docket/tests/expect"
	"docket/tests/harness"
)

// departures says where some JSON lacks or changes what was kept. A field that it adds is no departure.
func departures(at string, kept, got any) (found []string) {
	switch kept := kept.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			for _, name := range slices.Sorted(maps.Keys(kept)) {
				if value, ok := got[name]; ok {
					found = append(found, departures(at+"."+name, kept[name], value)...)
				} else {
					found = append(found, at+"."+name+" is gone")
				}
			}
			return found
		}
	case []any:
		if got, ok := got.([]any); ok {
			if len(got) != len(kept) {
				return []string{fmt.Sprintf("%s has %d items, and had %d", at, len(got), len(kept))}
			}
			for i := range kept {
				found = append(found, departures(fmt.Sprint(at, ".", i), kept[i], got[i])...)
			}
			return found
		}
	default:
		if kept == got {
			return nil
		}
	}
	return []string{fmt.Sprintf("%s is %.300s, and was %.300s", at, harness.JSON{Value: got}, harness.JSON{Value: kept})}
}

func wantKept(t *testing.T, what, at string, kept, got any) {
	t.Helper()
	if found := departures(at, kept, got); found != nil {
		t.Errorf("%s: %s (differences in all: %d)", what, found[0], len(found))
	}
}

func TestAKeptAnswerMayOnlyGainFields(t *testing.T) {
	t.Parallel()
	kept := harness.Parse(t, `{"items": [{"n": 1, "note": null}]}`).Value
	for got, want := range map[string][]string{
		`{"items": [{"n": 1, "note": null, "more": 2}], "more": 3}`: nil,
		`{"items": [{"n": 1}]}`:                   {"answer.items.0.note is gone"},
		`{"items": [{"n": "1", "note": []}]}`:     {`answer.items.0.n is "1", and was 1`, "answer.items.0.note is [], and was null"},
		`{"items": [{"n": 1, "note": null}, {}]}`: {"answer.items has 2 items, and had 1"},
		`{"items": [7]}`:                          {`answer.items.0 is 7, and was {"n":1,"note":null}`},
		`{"items": null}`:                         {`answer.items is null, and was [{"n":1,"note":null}]`},
	} {
		expect.List(t, got, departures("answer", kept, harness.Parse(t, got).Value), want...)
	}
}
