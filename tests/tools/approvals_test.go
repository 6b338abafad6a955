package tools

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/tooltest"
)

func TestAnApprovalCoversExactBytesOnceAndOnlyTheEntitledDecide(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		w := tooltest.Start(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})
		feed := w.Builder.Live("topics=approvals")
		const args = `{"amount":9007199254740993}`
		run := w.Say("box.write " + args)
		expect.Equal(t, "the feed", feed.Next().Str("type"), "approval.requested")
		approval := w.Pending(run, "tool")
		expect.Equal(t, "the arguments are shown", strings.Contains(w.Builder.Get("/approvals/"+approval.ID()).Text, args), true)

		for _, other := range []cast.Actor{w.Owner, w.Viewer, w.Outsider, w.SignIn("/bots/", w.Bot)} {
			cast.Decide(other, approval, "approve").Problem(404, "not_found")
			cast.Decide(other, approval, "deny").Problem(404, "not_found")
			expect.Equal(t, "another's inbox", len(other.All("/approvals")), 0)
		}
		w.Builder.Do(http.MethodPost, "/approvals/"+approval.ID()+"/approve", harness.Obj{"hash": "sha256:0"}).Problem(409, "hash_mismatch")
		w.WantCalls(0)
		cast.Decide(w.Builder, approval, "approve").OK()
		w.WantOutcome(run, "ok")
		expect.Equal(t, "the arguments sent", w.Box.Calls()[0].Arguments, args)
		cast.Decide(w.Admin, approval, "approve").Problem(409, "approval_decided")

		run = w.Say("box.write " + args)
		cast.Decide(w.Admin, w.Pending(run, "tool"), "deny").OK()
		w.WantOutcome(run, "denied")
		w.WantCalls(1)
	})
}

func TestDualApprovalTakesTwoDifferentPeople(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	w.Rule("approve-dual", "box.write")
	run := w.Say("box.write")
	approval := w.Pending(run, "tool")
	cast.Decide(w.Builder, approval, "approve").OK()
	cast.Decide(w.SignIn("/people/", w.Builder.ID), approval, "approve").Problem(409, "already_approved")
	expect.Equal(t, "approved by", w.Pending(run, "tool").Str("approved_by.0"), w.Builder.ID)
	w.WantCalls(0)
	cast.Decide(w.Admin, approval, "approve").OK()
	w.WantOutcome(run, "ok")
}

func TestAChangedToolNeedsApprovalAgain(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	w.Rule("auto", "box.write")
	w.Box.Set(mcptest.Tool{Name: "write", Input: `{"type":"object","title":"second"}`})
	run := w.Say("box.write")
	first := w.Pending(run, "tool")

	third := mcptest.Tool{Name: "write", Input: `{"type":"object","title":"third"}`}
	w.Box.Set(third)
	cast.Decide(w.Builder, first, "approve").OK()
	second := w.Pending(run, "tool")

	w.Admin.Do(http.MethodPatch, "/connectors/box", harness.Obj{"url": w.Box.URL + "/elsewhere"}).OK()
	cast.Decide(w.Builder, second, "approve").OK()
	last := w.Pending(run, "tool")
	w.WantCalls(0)
	cast.Decide(w.Builder, last, "approve").OK()
	w.WantOutcome(run, "ok")
}

func TestRightsAreCheckedAtTheMomentOfTheCall(t *testing.T) {
	t.Parallel()
	var (
		w       *tooltest.Workshop
		stall   atomic.Bool
		stalled = make(chan struct{})
	)
	slow := httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		if stall.Swap(false) {
			stalled <- struct{}{}
			<-stalled
		}
		w.Box.ServeHTTP(rw, r)
	}))
	t.Cleanup(slow.Close)
	defer close(stalled)
	d := harness.SQLite(t)
	d.Flags = []string{"--allow-host", slow.Listener.Addr().String()}
	w = tooltest.Start(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})

	w.Admin.Post("/connectors", harness.Obj{"name": "slow", "url": slow.URL})
	w.Grant("slow.write")
	w.Rule("auto", "slow.write")
	stall.Store(true)
	run := w.Say("slow.write")
	<-stalled
	w.Revoke("slow.write")
	stalled <- struct{}{}
	w.WantOutcome(run, "not_granted")

	run = w.Say("box.write")
	approval := w.Pending(run, "tool")
	w.Revoke("box.write")
	cast.Decide(w.Builder, approval, "approve").OK()
	w.WantOutcome(run, "not_granted")
	w.WantCalls(0)
}

func TestAnApprovalExpiresAndTheRunGoesOnWithout(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), tooltest.Settings("approval_seconds", 1), mcptest.Tool{Name: "write"})
	w.WantOutcome(w.Say("box.write"), "denied")
	cast.Decide(w.Builder, w.Builder.Get("/approvals?state=expired").At("items.0"), "approve").Problem(409, "approval_decided")
	w.WantCalls(0)
}
