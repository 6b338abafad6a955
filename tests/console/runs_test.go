package console

import (
	"testing"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
)

func TestInChromiumADecidedCardKeepsItsPlace(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	l := doctest.NewLease(w.Builder)
	var approvals []harness.JSON
	for range 3 {
		approvals = append(approvals, w.Pending(w.Say("box.write"), "tool"))
	}
	first := l.Propose(w.Builder, l.Due, doctest.TextEdit(l.Due, "Rent is due weekly.")).OK().ID()
	last := l.Propose(w.Builder, l.Roof, doctest.TextEdit(l.Roof, "The tenant mends the roof.")).OK().ID()
	inbox, canvas := browser.SignIn(w.Builder.Client, "/"), browser.SignIn(w.Builder.Client, "/dashboard"+l.Path)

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
			expect.Equal(t, "the buttons after "+card, tab.Eval(places, card).String(), before[i])
		}
	}
	for _, i := range []int{0, 2, 1} { // the last takes its section with it
		wantStill(`[id="approval-`+approvals[i].ID()+`"]`, func() { cast.Decide(w.Admin, approvals[i], "deny").OK() }, inbox)
		if i == 0 {
			inbox.Look("inbox-decided")
		}
	}
	wantStill("#proposal-"+first, func() { w.Owner.Post(l.Path+"/proposals/"+first+"/reject", nil) }, inbox, canvas)
	canvas.Look("canvas-decided")
	w.WantCalls(0)

	inbox.Click("#proposal-" + last + " .primary")
	inbox.See(".empty", "Nothing waits for you")
	inbox.Gone(".vacated")
	canvas.Gone(".vacated")
}

func TestInChromiumAConnectorIsEdited(t *testing.T) {
	t.Parallel()
	w, elsewhere := tooltest.PolicyWorkshop(t, harness.SQLite(t))
	tab := browser.SignIn(w.Admin.Client, "/dashboard/settings/connectors")
	tab.Click(".edit-connector summary")
	tab.Fill(".edit-connector [name=url]", elsewhere.URL)
	tab.Click(".edit-connector button")
	tab.See("#connector-box header", elsewhere.URL)
	tab.Look("connector-edited")
	w.WantPolicies("deny", "approve-dual", "auto")
	w.WantGrants("box.drop", "box.pay", "box.read")
}

func TestInChromiumSendingAFailedTurnAgainResumesIt(t *testing.T) {
	t.Parallel()
	w, mended := tooltest.FailingAfterItsTool(t, harness.SQLite(t), tooltest.CutOffReply)
	l, conversation := doctest.NewLease(w.Builder), runtest.Open(w.Builder, w.Bot)
	run := w.Await(runtest.Send(w.Builder, conversation, "box.send"), "failed").ID()
	w.Await(doctest.Turn(w.Builder, l.Path, l.Due, "Rent is due weekly."), "failed")
	mended.Store(true)

	tab := browser.SignIn(w.Builder.Client, "/dashboard/runs/"+run)
	tab.See("#output", "Partial output")
	tab.Click(".reasoning summary")
	tab.See(".reasoning", tooltest.CutOffReply.Reasoning)
	tab.Look("run-partial")
	for name, page := range map[string]string{"chat": conversation, "thread": l.Path} {
		tab.Go("/dashboard" + page)
		tab.See(".partial", tooltest.CutOffReply.Text)
		tab.Look(name + "-partial")
		tab.Click("button", "Send it again")
		tab.See(".prose", "It is sent.")
		tab.Gone(".resume")
	}
	w.WantCalls(1)
	expect.Equal(t, "Goldie's proposals", len(w.Builder.All(l.Path+"/proposals")), 1)
}
