package tests

import (
	"strings"
	"testing"

	"docket/tests/harness"
)

func TestAWriteThatGoesSilentIsLoggedAndLeftToAPerson(t *testing.T) {
	t.Parallel()
	held, _ := workHeld()
	w := workStart(t, harness.SQLite(t), workSettings("silence_seconds", 2), held)
	run := w.midCall()
	workDecide(w.builder, w.pending(run, "outcome_unknown"), "deny").OK()
	w.wantOutcome(run, "outcome_unknown")
	w.wantCalls(1)
	wantEqual(t, "the server's log says so", strings.Contains(w.node.Log(), "a connector has gone silent"), true)
}

func TestCallsThatHangHoldUpNoOtherCoworker(t *testing.T) {
	t.Parallel()
	const places = 32
	held, _ := workHeld()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, held)
	w.rule("auto", "box.held")
	for _, hanging := range []string{"box.held", "hang"} {
		for range places + 2 {
			w.say(hanging)
		}
		w.bot = w.builder.Post("/bots", botProfile("private")).ID()
	}
	w.await(w.say("hello"), "succeeded")
	wantEqual(t, "runs that still hang", len(w.admin.All("/runs?state=running")), 2*places)
	wantEqual(t, "runs that wait for them", len(w.admin.All("/runs?state=queued")), 4)
}
