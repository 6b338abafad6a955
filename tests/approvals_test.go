package tests

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
)

// pending waits until a run waits, and returns what for.
func (w *workshop) pending(run, kind string) harness.JSON {
	w.t.Helper()
	w.await(run, "waiting")
	approval := w.admin.Get("/approvals?state=pending&run_id=" + run).At("items.0")
	wantEqual(w.t, "the kind of approval", approval.Str("kind"), kind)
	return approval
}

func workDecide(by actor, approval harness.JSON, verb string) harness.Reply {
	by.T.Helper()
	return by.Do(http.MethodPost, "/approvals/"+approval.ID()+"/"+verb, harness.Obj{"hash": approval.Str("hash")})
}

func TestAnApprovalCoversExactBytesOnceAndOnlyTheEntitledDecide(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		w := workStart(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})
		feed := w.builder.Live("topics=approvals")
		const args = `{"amount":9007199254740993}`
		run := w.say("box.write " + args)
		wantEqual(t, "the feed", feed.Next().Str("type"), "approval.requested")
		approval := w.pending(run, "tool")
		wantEqual(t, "the arguments are shown", strings.Contains(w.builder.Get("/approvals/"+approval.ID()).Text, args), true)

		for _, other := range []actor{w.owner, w.viewer, w.outsider, w.signIn("/bots/", w.bot)} {
			workDecide(other, approval, "approve").Problem(404, "not_found")
			workDecide(other, approval, "deny").Problem(404, "not_found")
			wantEqual(t, "another's inbox", len(other.All("/approvals")), 0)
		}
		w.builder.Do(http.MethodPost, "/approvals/"+approval.ID()+"/approve", harness.Obj{"hash": "sha256:0"}).Problem(409, "hash_mismatch")
		w.wantCalls(0)
		workDecide(w.builder, approval, "approve").OK()
		w.wantOutcome(run, "ok")
		wantEqual(t, "the arguments sent", w.box.Calls()[0].Arguments, args)
		workDecide(w.admin, approval, "approve").Problem(409, "approval_decided")

		run = w.say("box.write " + args)
		workDecide(w.admin, w.pending(run, "tool"), "deny").OK()
		w.wantOutcome(run, "denied")
		w.wantCalls(1)
	})
}

func TestDualApprovalTakesTwoDifferentPeople(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	w.rule("approve-dual", "box.write")
	run := w.say("box.write")
	approval := w.pending(run, "tool")
	workDecide(w.builder, approval, "approve").OK()
	workDecide(w.signIn("/people/", w.builder.id), approval, "approve").Problem(409, "already_approved")
	wantEqual(t, "approved by", w.pending(run, "tool").Str("approved_by.0"), w.builder.id)
	w.wantCalls(0)
	workDecide(w.admin, approval, "approve").OK()
	w.wantOutcome(run, "ok")
}

func TestAChangedToolNeedsApprovalAgain(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	w.rule("auto", "box.write")
	w.box.Set(mcptest.Tool{Name: "write", Input: `{"type":"object","title":"second"}`})
	run := w.say("box.write")
	first := w.pending(run, "tool")

	third := mcptest.Tool{Name: "write", Input: `{"type":"object","title":"third"}`}
	w.box.Set(third)
	workDecide(w.builder, first, "approve").OK()
	second := w.pending(run, "tool")

	w.admin.Do(http.MethodPatch, "/connectors/box", harness.Obj{"url": w.box.URL + "/elsewhere"}).OK()
	workDecide(w.builder, second, "approve").OK()
	last := w.pending(run, "tool")
	w.wantCalls(0)
	workDecide(w.builder, last, "approve").OK()
	w.wantOutcome(run, "ok")
}

func TestRightsAreCheckedAtTheMomentOfTheCall(t *testing.T) {
	t.Parallel()
	var (
		w       *workshop
		stall   atomic.Bool
		stalled = make(chan struct{})
	)
	slow := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if stall.Swap(false) {
			stalled <- struct{}{}
			<-stalled
		}
		w.box.ServeHTTP(rw, r)
	}))
	t.Cleanup(slow.Close)
	defer close(stalled)
	d := harness.SQLite(t)
	d.Flags = []string{"--allow-host", slow.Listener.Addr().String()}
	w = workStart(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})

	w.admin.Post("/connectors", harness.Obj{"name": "slow", "url": slow.URL})
	w.grant("slow.write")
	w.rule("auto", "slow.write")
	stall.Store(true)
	run := w.say("slow.write")
	<-stalled
	w.revoke("slow.write")
	stalled <- struct{}{}
	w.wantOutcome(run, "not_granted")

	run = w.say("box.write")
	approval := w.pending(run, "tool")
	w.revoke("box.write")
	workDecide(w.builder, approval, "approve").OK()
	w.wantOutcome(run, "not_granted")
	w.wantCalls(0)
}

func TestAnApprovalExpiresAndTheRunGoesOnWithout(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), workSettings("approval_seconds", 1), mcptest.Tool{Name: "write"})
	w.wantOutcome(w.say("box.write"), "denied")
	workDecide(w.builder, w.builder.Get("/approvals?state=expired").At("items.0"), "approve").Problem(409, "approval_decided")
	w.wantCalls(0)
}
