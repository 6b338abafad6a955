package tests

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
)

func workSettings(name string, value int) harness.Obj {
	return harness.Obj{"runs": harness.Obj{name: value}}
}

// workHeld returns a tool, "held", that answers once the channel is closed.
func workHeld() (mcptest.Tool, chan struct{}) {
	release := make(chan struct{})
	return mcptest.Tool{Name: "held", Handle: func(ctx context.Context, _ string) mcptest.Answer {
		select {
		case <-release:
		case <-ctx.Done():
		}
		return mcptest.Answer{Text: "done"}
	}}, release
}

// midCall returns a run whose call has reached the held tool.
func (w *workshop) midCall() string {
	w.t.Helper()
	w.rule("auto", "box.held")
	before, run := len(w.box.Calls()), w.say("box.held")
	harness.Eventually(w.t, "the tool is called", func() bool { return len(w.box.Calls()) > before })
	return run
}

// midThought returns a run whose model does not answer.
func (w *workshop) midThought() string {
	w.t.Helper()
	before, run := len(w.model.Requests()), w.say("hang")
	harness.Eventually(w.t, "the model is called", func() bool { return len(w.model.Requests()) > before })
	return run
}

func (w *workshop) moveTo(n *harness.Node) {
	w.node, w.admin.Client, w.builder.Client = n, w.admin.On(n), w.builder.On(n)
}

// history returns the types of a run's events.
func (w *workshop) history(run string) (types []string) {
	for _, e := range w.admin.All("/events?stream=run-" + run) {
		types = append(types, e.Str("type"))
	}
	return types
}

func TestAPendingApprovalSurvivesAKillAndResumesOnAnotherNode(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.Postgres(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	run := w.say("box.write")
	before := w.pending(run, "tool")
	w.node.Kill()
	w.moveTo(w.deployment.Start(t))
	wantEqual(t, "the approval", w.pending(run, "tool").String(), before.String())
	workDecide(w.builder, before, "approve").OK()
	w.wantOutcome(run, "ok")
	w.wantCalls(1)
	wantEqual(t, "calls of the model", len(w.model.Requests()), 2)
}

func TestAKillDuringACallIsRepeatedOnlyIfAPersonSaysSo(t *testing.T) {
	t.Parallel()
	held, release := workHeld()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, held)
	repeated, dropped := w.midCall(), w.midCall()
	w.node.Kill()
	close(release)
	w.moveTo(w.deployment.Start(t))

	workDecide(w.builder, w.pending(dropped, "outcome_unknown"), "deny").OK()
	w.wantOutcome(dropped, "outcome_unknown")
	approval := w.pending(repeated, "outcome_unknown")
	w.wantCalls(2)
	workDecide(w.builder, approval, "approve").OK()
	w.wantOutcome(repeated, "ok")
	w.wantCalls(3)
	wantEqual(t, "calls of the model", len(w.model.Requests()), 4)
}

func TestABrokenStreamLeavesTheOutcomeUnknownEachTime(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, workAnswering("write", mcptest.Answer{Break: true}))
	run := w.say("box.write")
	workDecide(w.builder, w.pending(run, "tool"), "approve").OK()
	workDecide(w.builder, w.pending(run, "outcome_unknown"), "approve").OK()
	workDecide(w.builder, w.pending(run, "outcome_unknown"), "deny").OK()
	w.wantOutcome(run, "outcome_unknown")
	w.wantCalls(2)
}

func TestASlowCallKeepsItsLeaseAndAFrozenNodeLosesIt(t *testing.T) {
	t.Parallel()
	held, release := workHeld()
	w := workStart(t, harness.Postgres(t), workSettings("lease_seconds", 2), held)
	run, frozen := w.midCall(), w.node
	w.moveTo(w.deployment.Start(t))
	// A lease is renewed at each third, so these outlast its first term.
	renewed := len(w.history(run)) + 4
	harness.Eventually(t, "the lease is renewed", func() bool { return len(w.history(run)) >= renewed })
	wantEqual(t, "the slow call's run", w.admin.Get("/runs/"+run).Str("state"), "running")

	_ = frozen.Process.Signal(syscall.SIGSTOP)
	approval := w.pending(run, "outcome_unknown")
	before := w.history(run)
	close(release)
	_ = frozen.Process.Signal(syscall.SIGCONT)
	frozen.Stop()
	wantList(t, "the run after its old worker woke", w.history(run), before...)
	workDecide(w.builder, approval, "deny").OK()
	w.wantOutcome(run, "outcome_unknown")
	w.wantCalls(1)
}

func TestAStoppingNodeFinishesItsCallsAndHandsRunsBack(t *testing.T) {
	t.Parallel()
	held, release := workHeld()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, held)
	calling, thinking := w.midCall(), w.midThought()
	go func() {
		<-w.model.Requests()[1].Context.Done()
		close(release)
	}()
	w.node.Stop()
	w.moveTo(w.deployment.Start(t))
	w.wantOutcome(calling, "ok")
	w.wantCalls(1)
	wantEqual(t, "handed back", slices.Contains(w.history(thinking), "run.released"), true)
}

func TestWaitingRunsHoldNoGoroutines(t *testing.T) {
	t.Parallel()
	const runs = 30
	w := workStart(t, harness.SQLite(t), workSettings("concurrency", 1), mcptest.Tool{Name: "write"})
	w.await(w.say("box.write"), "waiting")
	before := goroutines(w.admin.Client)
	for range runs {
		w.await(w.say("box.write"), "waiting")
	}
	harness.Eventually(t, "the workers have gone", func() bool { return goroutines(w.admin.Client) < before+runs/2 })
}

func TestARunCanBeCancelledUntilItIsOver(t *testing.T) {
	t.Parallel()
	held, _ := workHeld()
	w := workStart(t, harness.SQLite(t), workSettings("concurrency", 2), held, mcptest.Tool{Name: "write"})
	waiting := w.say("box.write")
	approval := w.pending(waiting, "tool")
	calling, thinking := w.midCall(), w.midThought()
	queued := w.say("hello")

	for _, run := range []string{queued, waiting, calling, thinking} {
		w.owner.Do(http.MethodPost, "/runs/"+run+"/cancel", nil).Problem(404, "not_found")
		w.builder.Post("/runs/"+run+"/cancel", nil)
		w.await(run, "cancelled")
	}
	wantEqual(t, "the call that was cut short", workOutcomes(w.await(calling, "cancelled")), "outcome_unknown")
	wantEqual(t, "the approval", w.builder.Get("/approvals/"+approval.ID()).Str("state"), "cancelled")
	workDecide(w.builder, approval, "approve").Problem(409, "approval_decided")

	w.midThought() // both workers are free again
	over := w.say("hello")
	w.await(over, "succeeded")
	w.builder.Do(http.MethodPost, "/runs/"+over+"/cancel", nil).Problem(409, "run_over")
	w.wantCalls(1)
}

func TestAnAdminPausesOneCoworkerOrAll(t *testing.T) {
	t.Parallel()
	held, release := workHeld()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, held)
	run, paused := w.midCall(), w.bot
	w.builder.Do(http.MethodPost, "/bots/"+paused+"/pause", nil).Problem(403, "forbidden")
	w.admin.Post("/bots/"+paused+"/pause", nil)
	close(release)
	wantEqual(t, "the call that was under way", workOutcomes(w.await(run, "queued")), "ok")

	w.bot = w.builder.Post("/bots", botProfile("private")).ID()
	w.midThought()
	w.admin.Post("/work/pause", nil)
	other := w.say("hello")
	w.await(other, "queued")
	w.admin.Post("/work/resume", nil)
	w.await(other, "succeeded")
	w.await(run, "queued")
	w.admin.Post("/bots/"+paused+"/resume", nil)
	w.wantOutcome(run, "ok")
	w.wantCalls(1)
}

func TestRunsStayPausedAfterARestoreUntilAnAdminResumes(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	w.admin.Post("/work/pause", nil)
	w.admin.Post("/work/resume", nil)
	run := w.say("box.write")
	approval := w.pending(run, "tool")

	copied := harness.SQLite(t)
	restore(t, copied, w.admin.Get("/audit/export").Text).exits(0)
	copied.Flags, copied.Env = w.deployment.Flags, w.deployment.Env
	w.moveTo(copied.Start(t))
	workDecide(w.builder, approval, "approve").OK()
	w.node.Stop()
	w.moveTo(copied.Start(t))
	wantEqual(t, "pauses", w.admin.Get("/work").String(), `{"all":true,"bots":[],"restored":true}`)
	w.await(run, "queued")
	w.wantCalls(0)
	w.admin.Post("/work/resume", nil)
	w.wantOutcome(run, "ok")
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
		"tokens":              {workSettings("max_tokens", 200), "loop", "token_limit", "not_granted", false},
		"tokens not reported": {workSettings("max_tokens", 10), "loop unmetered", "token_limit", "", true},
		"time in a model":     {workSettings("max_seconds", 1), "hang", "time_limit", "", false},
		"time in a tool":      {workSettings("max_seconds", 2), "box.held", "time_limit", "outcome_unknown", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			held, _ := workHeld()
			w := workStart(t, harness.SQLite(t), c.config, held)
			w.rule("auto", "box.held")
			run := w.await(w.say(c.turn), "failed")
			wantEqual(t, "the failure", run.Str("error_code"), c.code)
			wantEqual(t, "outcomes", workOutcomes(run), c.outcomes)
			wantEqual(t, "usage is estimated", run.At("usage.estimated").Value == true, c.usageEstimated)
		})
	}
}
