package logtest

import (
	"fmt"
	"slices"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
)

// Answers returns every answer that the API gives an admin.
func Answers(admin *harness.Client) (answers []string) {
	list := func(path string) []harness.JSON {
		items := admin.All(path)
		answers = append(answers, fmt.Sprint(path, items))
		return items
	}
	for _, path := range []string{"/people", "/tokens", "/workspaces", "/projects", "/bots", "/skills", "/board", "/events"} {
		list(path)
	}
	for _, document := range list("/documents") {
		path := "/documents/" + document.ID()
		answers = append(answers, admin.Get(path).Text, admin.Get(path+"/markdown").Text, admin.Get(path+"/blame").At("items").String())
		list(path + "/thread")
	}
	return answers
}

// WantSameAnswers compares two results of Answers.
func WantSameAnswers(t *testing.T, before, after []string) {
	t.Helper()
	if len(before) != len(after) {
		t.Fatalf("%d answers became %d", len(before), len(after))
	}
	for i := range before {
		if before[i] != after[i] {
			t.Fatalf("before: %.2000s\nafter:  %.2000s", before[i], after[i])
		}
	}
}

// WantProjectionsLive checks that the main lists answer, and that no projection has stopped.
func WantProjectionsLive(t *testing.T, admin cast.Actor) {
	t.Helper()
	for _, list := range []string{"/events?limit=1", "/bots", "/documents", "/board"} {
		admin.Get(list)
	}
	expect.List(t, "states", slices.Compact(harness.Column(admin.All("/projections"), "state")), "live")
}
