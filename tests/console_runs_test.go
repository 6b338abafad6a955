package tests

import (
	"testing"

	"docket/tests/browser"
	"docket/tests/harness"
	"docket/tests/mcptest"
)

func TestInChromiumADecidedCardKeepsItsPlace(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	l := newLease(w.builder)
	var approvals []harness.JSON
	for range 3 {
		approvals = append(approvals, w.pending(w.say("box.write"), "tool"))
	}
	first := l.propose(w.builder, l.due, textEdit(l.due, "Rent is due weekly.")).OK().ID()
	last := l.propose(w.builder, l.roof, textEdit(l.roof, "The tenant mends the roof.")).OK().ID()
	inbox, canvas := browser.SignIn(w.builder.Client, "/"), browser.SignIn(w.builder.Client, "/dashboard"+l.path)

	// wantStill has a colleague decide a card, and checks that no other button has moved once it has gone.
	wantStill := func(card string, decide func(), tabs ...*browser.Tab) {
		t.Helper()
		const places = `[...document.querySelectorAll(".decide .primary")].filter((b) => !b.closest(%s)).map((b) => Math.round(b.getBoundingClientRect().y))`
		var before []string
		for _, tab := range tabs {
			tab.Live()
			tab.Wait(`document.querySelector(%s) && !document.body.matches(".loading")`, card)
			before = append(before, tab.Eval(places, card).String())
		}
		decide()
		for i, tab := range tabs {
			tab.Gone(card)
			tab.See(".vacated", "This has been decided")
			wantEqual(t, "the buttons after "+card, tab.Eval(places, card).String(), before[i])
		}
	}
	for _, i := range []int{0, 2, 1} { // the last takes its section with it
		wantStill(`[id="approval-`+approvals[i].ID()+`"]`, func() { workDecide(w.admin, approvals[i], "deny").OK() }, inbox)
		if i == 0 {
			inbox.Look("inbox-decided")
		}
	}
	wantStill("#proposal-"+first, func() { w.owner.Post(l.path+"/proposals/"+first+"/reject", nil) }, inbox, canvas)
	canvas.Look("canvas-decided")
	w.wantCalls(0)

	inbox.Click("#proposal-" + last + " .primary")
	inbox.See(".empty", "Nothing waits for you")
	inbox.Gone(".vacated")
	canvas.Gone(".vacated")
}

func TestInChromiumAConnectorIsEdited(t *testing.T) {
	t.Parallel()
	w, elsewhere := policyWorkshop(t, harness.SQLite(t))
	tab := browser.SignIn(w.admin.Client, "/dashboard/settings/connectors")
	tab.Click(".edit-connector summary")
	tab.Fill(".edit-connector [name=url]", elsewhere.URL)
	tab.Click(".edit-connector button")
	tab.See("#connector-box header", elsewhere.URL)
	tab.Look("connector-edited")
	w.wantPolicies("deny", "approve-dual", "auto")
	w.wantGrants("box.drop", "box.pay", "box.read")
}

func TestInChromiumSendingAFailedTurnAgainResumesIt(t *testing.T) {
	t.Parallel()
	w, mended := failingAfterItsTool(t, harness.SQLite(t), cutOffReply)
	l, conversation := newLease(w.builder), talkOpen(w.builder, w.bot)
	run := w.await(talkSend(w.builder, conversation, "box.send"), "failed").ID()
	w.await(talkTurn(w.builder, l.path, l.due, "Rent is due weekly."), "failed")
	mended.Store(true)

	tab := browser.SignIn(w.builder.Client, "/dashboard/runs/"+run)
	tab.See("#output", "Partial output")
	tab.Click(".reasoning summary")
	tab.See(".reasoning", cutOffReply.Reasoning)
	tab.Look("run-partial")
	for name, page := range map[string]string{"chat": conversation, "thread": l.path} {
		tab.Go("/dashboard" + page)
		tab.See(".partial", cutOffReply.Text)
		tab.Look(name + "-partial")
		tab.Click("button", "Send it again")
		tab.See(".prose", "It is sent.")
		tab.Gone(".resume")
	}
	w.wantCalls(1)
	wantEqual(t, "Goldie's proposals", len(w.builder.All(l.path+"/proposals")), 1)
}
