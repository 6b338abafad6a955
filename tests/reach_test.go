package tests

import (
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
)

// beforeReach returns the part of what a model was told that is its coworker's own.
func beforeReach(system string) string {
	own, _, _ := strings.Cut(system, "\n\n# What you can reach")
	return own
}

func TestACoworkerIsToldWhatItCanReach(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "find"}, mcptest.Tool{Name: "drop"})
	told := func(run string) string {
		w.await(run, "succeeded")
		return talkLastRequest(w.model).System
	}
	w.rule("deny", "box.drop")
	w.grant("gone.tool")
	talkWantInOrder(t, "with a tool", told(w.say("hello")), "Finds sources.", "they were: box.find. You have been granted no document.")

	w.revoke("box.find")
	talkWantInOrder(t, "with grants that reach nothing", told(w.say("hello")), "Finds sources.", "Nothing. You have been granted no tool and no document.")

	l := newLease(w.builder)
	w.bot = w.coworker(w.builder, l.due).id
	talkWantInOrder(t, "with a folio", told(w.say("hello")), "read_folio", `You can read these documents: "Lease"`)
	talkWantInOrder(t, "Goldie", told(talkTurn(w.builder, l.path, l.due, "hello")), "file_proposal", "You can read the document that this turn is about.")
}
