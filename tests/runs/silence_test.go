package runs

import (
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/tooltest"
)

func TestAWriteThatGoesSilentIsLoggedAndLeftToAPerson(t *testing.T) {
	t.Parallel()
	held, _ := tooltest.Held()
	w := tooltest.Start(t, harness.SQLite(t), tooltest.Settings("silence_seconds", 2), held)
	run := w.MidCall()
	cast.Decide(w.Builder, w.Pending(run, "outcome_unknown"), "deny").OK()
	w.WantOutcome(run, "outcome_unknown")
	w.WantCalls(1)
	expect.Equal(t, "the server's log says so", strings.Contains(w.Node.Log(), "a connector has gone silent"), true)
}

func TestCallsThatHangHoldUpNoOtherCoworker(t *testing.T) {
	t.Parallel()
	const places = 32
	held, _ := tooltest.Held()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, held)
	w.Rule("auto", "box.held")
	for _, hanging := range []string{"box.held", "hang"} {
		for range places + 2 {
			w.Say(hanging)
		}
		w.Bot = w.Builder.Post("/bots", cast.BotProfile("private")).ID()
	}
	harness.Eventually(t, "both coworkers have all their slots", func() bool { return len(w.Admin.All("/runs?state=running")) >= 2*places })
	w.Await(w.Say("hello"), "succeeded")
	expect.Equal(t, "runs that still hang", len(w.Admin.All("/runs?state=running")), 2*places)
	expect.Equal(t, "runs that wait for them", len(w.Admin.All("/runs?state=queued")), 4)
}
