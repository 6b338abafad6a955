package runs

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/mcptest"
	"docket/tests/tooltest"
)

// historyOf returns the types of a run's events.
func historyOf(w *tooltest.Workshop, run string) (types []string) {
	for _, e := range w.Admin.All("/events?stream=run-" + run) {
		types = append(types, e.Str("type"))
	}
	return types
}

func TestAPendingApprovalSurvivesAKillAndResumesOnAnotherNode(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.Postgres(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	run := w.Say("box.write")
	before := w.Pending(run, "tool")
	w.Node.Kill()
	w.MoveTo(w.Deployment.Start(t))
	expect.Equal(t, "the approval", w.Pending(run, "tool").String(), before.String())
	cast.Decide(w.Builder, before, "approve").OK()
	w.WantOutcome(run, "ok")
	w.WantCalls(1)
	expect.Equal(t, "calls of the model", len(w.Model.Requests()), 2)
}

func TestAKillDuringACallIsRepeatedOnlyIfAPersonSaysSo(t *testing.T) {
	t.Parallel()
	held, release := tooltest.Held()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, held)
	repeated, dropped := w.MidCall(), w.MidCall()
	w.Node.Kill()
	close(release)
	w.MoveTo(w.Deployment.Start(t))

	cast.Decide(w.Builder, w.Pending(dropped, "outcome_unknown"), "deny").OK()
	w.WantOutcome(dropped, "outcome_unknown")
	approval := w.Pending(repeated, "outcome_unknown")
	w.WantCalls(2)
	cast.Decide(w.Builder, approval, "approve").OK()
	w.WantOutcome(repeated, "ok")
	w.WantCalls(3)
	expect.Equal(t, "calls of the model", len(w.Model.Requests()), 4)
}

func TestABrokenStreamLeavesTheOutcomeUnknownEachTime(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, tooltest.Answering("write", mcptest.Answer{Break: true}))
	run := w.Say("box.write")
	cast.Decide(w.Builder, w.Pending(run, "tool"), "approve").OK()
	cast.Decide(w.Builder, w.Pending(run, "outcome_unknown"), "approve").OK()
	cast.Decide(w.Builder, w.Pending(run, "outcome_unknown"), "deny").OK()
	w.WantOutcome(run, "outcome_unknown")
	w.WantCalls(2)
}

func TestASlowCallKeepsItsLeaseAndAFrozenNodeLosesIt(t *testing.T) {
	t.Parallel()
	held, release := tooltest.Held()
	w := tooltest.Start(t, harness.Postgres(t), tooltest.Settings("lease_seconds", 2), held)
	run, frozen := w.MidCall(), w.Node
	w.MoveTo(w.Deployment.Start(t))
	// A lease is renewed at each third, so these outlast its first term.
	renewed := len(historyOf(w, run)) + 4
	harness.Eventually(t, "the lease is renewed", func() bool { return len(historyOf(w, run)) >= renewed })
	expect.Equal(t, "the slow call's run", w.Admin.Get("/runs/"+run).Str("state"), "running")

	_ = frozen.Process.Signal(syscall.SIGSTOP)
	approval := w.Pending(run, "outcome_unknown")
	before := historyOf(w, run)
	close(release)
	_ = frozen.Process.Signal(syscall.SIGCONT)
	frozen.Stop()
	expect.List(t, "the run after its old worker woke", historyOf(w, run), before...)
	cast.Decide(w.Builder, approval, "deny").OK()
	w.WantOutcome(run, "outcome_unknown")
	w.WantCalls(1)
}

func TestAStoppingNodeFinishesItsCallsAndHandsRunsBack(t *testing.T) {
	t.Parallel()
	held, release := tooltest.Held()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, held)
	calling, thinking := w.MidCall(), w.MidThought()
	go func() {
		<-w.Model.Requests()[1].Context.Done()
		close(release)
	}()
	w.Node.Stop()
	w.MoveTo(w.Deployment.Start(t))
	w.WantOutcome(calling, "ok")
	w.WantCalls(1)
	expect.Equal(t, "handed back", slices.Contains(historyOf(w, thinking), "run.released"), true)
}

func TestWaitingRunsHoldNoGoroutines(t *testing.T) {
	t.Parallel()
	const runs = 30
	w := tooltest.Start(t, harness.SQLite(t), tooltest.Settings("concurrency", 1), mcptest.Tool{Name: "write"})
	w.Await(w.Say("box.write"), "waiting")
	before := harness.Goroutines(w.Admin.Client)
	for range runs {
		w.Await(w.Say("box.write"), "waiting")
	}
	harness.Eventually(t, "the workers have gone", func() bool { return harness.Goroutines(w.Admin.Client) < before+runs/2 })
}

func TestARunCanBeCancelledUntilItIsOver(t *testing.T) {
	t.Parallel()
	held, _ := tooltest.Held()
	w := tooltest.Start(t, harness.SQLite(t), tooltest.Settings("concurrency", 2), held, mcptest.Tool{Name: "write"})
	waiting := w.Say("box.write")
	approval := w.Pending(waiting, "tool")
	calling, thinking := w.MidCall(), w.MidThought()
	queued := w.Say("hello")

	for _, run := range []string{queued, waiting, calling, thinking} {
		w.Owner.Do(http.MethodPost, "/runs/"+run+"/cancel", nil).Problem(404, "not_found")
		w.Builder.Post("/runs/"+run+"/cancel", nil)
		w.Await(run, "cancelled")
	}
	expect.Equal(t, "the call that was cut short", tooltest.Outcomes(w.Await(calling, "cancelled")), "outcome_unknown")
	expect.Equal(t, "the approval", w.Builder.Get("/approvals/"+approval.ID()).Str("state"), "cancelled")
	cast.Decide(w.Builder, approval, "approve").Problem(409, "approval_decided")

	w.MidThought() // both workers are free again
	over := w.Say("hello")
	w.Await(over, "succeeded")
	w.Builder.Do(http.MethodPost, "/runs/"+over+"/cancel", nil).Problem(409, "run_over")
	w.WantCalls(1)
}

func TestAnAdminPausesOneCoworkerOrAll(t *testing.T) {
	t.Parallel()
	held, release := tooltest.Held()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, held)
	run, paused := w.MidCall(), w.Bot
	w.Builder.Do(http.MethodPost, "/bots/"+paused+"/pause", nil).Problem(403, "forbidden")
	w.Admin.Post("/bots/"+paused+"/pause", nil)
	close(release)
	expect.Equal(t, "the call that was under way", tooltest.Outcomes(w.Await(run, "queued")), "ok")

	w.Bot = w.Builder.Post("/bots", cast.BotProfile("private")).ID()
	w.MidThought()
	w.Admin.Post("/work/pause", nil)
	other := w.Say("hello")
	w.Await(other, "queued")
	w.Admin.Post("/work/resume", nil)
	w.Await(other, "succeeded")
	w.Await(run, "queued")
	w.Admin.Post("/bots/"+paused+"/resume", nil)
	w.WantOutcome(run, "ok")
	w.WantCalls(1)
}

func TestRunsStayPausedAfterARestoreUntilAnAdminResumes(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	w.Admin.Post("/work/pause", nil)
	w.Admin.Post("/work/resume", nil)
	run := w.Say("box.write")
	approval := w.Pending(run, "tool")

	copied := harness.SQLite(t)
	logtest.Restore(t, copied, w.Admin.Get("/audit/export").Text).Exits(0)
	copied.Flags, copied.Env = w.Deployment.Flags, w.Deployment.Env
	w.MoveTo(logtest.StartConfirmed(t, copied))
	cast.Decide(w.Builder, approval, "approve").OK()
	w.Node.Stop()
	w.MoveTo(copied.Start(t))
	expect.Equal(t, "pauses", w.Admin.Get("/work").String(), `{"all":true,"bots":[],"restored":true}`)
	w.Await(run, "queued")
	w.WantCalls(0)
	w.Admin.Post("/work/resume", nil)
	w.WantOutcome(run, "ok")
}

func TestStepsTokensAndTimeAreCapped(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		config         harness.Obj
		turn, code     string
		outcomes       string
		usageEstimated bool
	}{
		"steps by default":    {harness.Obj{}, "loop", "step_limit", strings.Repeat(" not_granted", 25)[1:], false},
		"tokens":              {tooltest.Settings("max_tokens", 200), "loop", "token_limit", "not_granted", false},
		"tokens not reported": {tooltest.Settings("max_tokens", 10), "loop unmetered", "token_limit", "", true},
		"time in a model":     {tooltest.Settings("max_seconds", 1), "hang", "time_limit", "", false},
		"time in a tool":      {tooltest.Settings("max_seconds", 2), "box.held", "time_limit", "outcome_unknown", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			held, _ := tooltest.Held()
			w := tooltest.Start(t, harness.SQLite(t), c.config, held)
			w.Rule("auto", "box.held")
			run := w.Await(w.Say(c.turn), "failed")
			expect.Equal(t, "the failure", run.Str("error_code"), c.code)
			expect.Equal(t, "outcomes", tooltest.Outcomes(run), c.outcomes)
			expect.Equal(t, "usage is estimated", run.At("usage.estimated").Value == true, c.usageEstimated)
		})
	}
}
