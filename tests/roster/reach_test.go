package roster

import (
	"testing"

	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
)

func TestACoworkerIsToldWhatItCanReach(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "find"}, mcptest.Tool{Name: "drop"})
	told := func(run string) string {
		w.Await(run, "succeeded")
		return runtest.LastRequest(w.Model).System
	}
	w.Rule("deny", "box.drop")
	w.Grant("gone.tool")
	expect.InOrder(t, "with a tool", told(w.Say("hello")), "Finds sources.", "they were: box.find. You have been granted no document.")

	w.Revoke("box.find")
	expect.InOrder(t, "with grants that reach nothing", told(w.Say("hello")), "Finds sources.", "Nothing. You have been granted no tool and no document.")

	l := doctest.NewLease(w.Builder)
	w.Bot = w.Coworker(w.Builder, l.Due).ID
	expect.InOrder(t, "with a folio", told(w.Say("hello")), "read_folio", `You can read these documents: "Lease"`)
	expect.InOrder(t, "Goldie", told(doctest.Turn(w.Builder, l.Path, l.Due, "hello")), "file_proposal", "You can read the document that this turn is about.")
}
