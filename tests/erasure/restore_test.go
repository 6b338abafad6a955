package erasure

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/erasetest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/mcptest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
)

// eventsIn reads the number off an export's checkpoint.
func eventsIn(t *testing.T, export string) string {
	lines := harness.Lines(export)
	return harness.Lines(harness.Parse(t, lines[len(lines)-1]).Str("checkpoint"))[1]
}

func TestIncrementalExportsVerifyAndRestoreAsAChain(t *testing.T) {
	t.Parallel()
	s := newSite(t, harness.SQLite(t))
	for range 260 { // past the seal's first tile
		s.Builder.Post("/bots", cast.BotProfile("public"))
	}
	admin := clitest.User{T: t, URL: s.Admin.URL, Token: s.Admin.Token}
	conversation := s.chat("general-assistant", marker)
	full := admin.Run("audit", "export")
	other := s.chat("general-assistant", bystander)
	second := admin.Run("audit", "export", "--since", eventsIn(t, full))
	erasetest.Erase(s.Builder.Client, streamOf(conversation), false)
	third := admin.Run("audit", "export", "--since", eventsIn(t, second))
	expect.Lacks(t, second+third, marker)
	s.Admin.Do(http.MethodGet, "/audit/export?since=99999", nil).Problem(422, "invalid")

	secondFile, thirdFile := harness.TempFile(t, "second.jsonl", second), harness.TempFile(t, "third.jsonl", third)
	expect.Contains(t, s.auditor.Verify(full, secondFile, thirdFile).Exits(0).Stdout(), "Verified "+eventsIn(t, third)+" events")
	expect.Contains(t, s.auditor.Verify(full, thirdFile).Exits(1).Stderr(), "third.jsonl", "should come next")
	expect.Contains(t, s.auditor.Verify(second).Exits(1).Stderr(), "full export first")

	list := harness.TempFile(t, "erasures.json", admin.Run("erasure", "list", "--json"))
	for name, more := range map[string][]string{
		"the chain": {secondFile, thirdFile}, "a later export's erasures": {secondFile, "--erasures", thirdFile}, "a list of erasures": {secondFile, "--erasures", list},
	} {
		t.Run(name, func(t *testing.T) {
			d := harness.SQLite(t)
			logtest.Restore(t, d, full, more...).Exits(0)
			expect.List(t, "where the marker is", erasetest.Holding(erasetest.Stored(t, d), marker))
			restored := d.Start(t).Admin()
			harness.AwaitReady(t, restored)
			erasetest.Await(restored, restored.All("/erasures")[0].ID())
			restored.Do(http.MethodGet, conversation, nil).Problem(410, "erased")
			expect.Contains(t, restored.Get(other).Text, bystander)
			logtest.NewAuditor(t, restored).Verify(restored.Get("/audit/export").Text).Exits(0)
		})
	}
	expect.Contains(t, logtest.Restore(t, harness.SQLite(t), full, "--erasures", harness.TempFile(t, "bots.json", s.Admin.Get("/bots").Text)).Exits(1).Stderr(), "neither an export nor")
}

func TestRestoredTokensAndApprovalsNeedConfirmingAgain(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), nil, mcptest.Tool{Name: "pay"})
	leaked := w.SignIn("/people/", w.Builder.ID)
	w.Rule("approve", "box.pay")
	approved, pending := w.Say("box.pay {}"), w.Say("box.pay {}")
	approvalOf := func(by *harness.Client, run string) harness.JSON {
		runtest.Await(cast.Actor{Client: by}, run, "waiting")
		return by.Get("/approvals?state=pending&run_id=" + run).At("items.0")
	}
	first, open := approvalOf(w.Builder.Client, approved), approvalOf(w.Builder.Client, pending)
	w.Admin.Post("/work/pause", nil)
	cast.Decide(w.Builder, first, "approve").OK()
	export := w.Admin.Get("/audit/export").Text

	d := harness.SQLite(t)
	d.Flags, d.Env = w.Deployment.Flags, w.Deployment.Env
	w.Node.Stop()
	expect.Contains(t, logtest.Restore(t, &harness.Deployment{Data: d.Data}, export).Exits(0).Stdout(), "docket restored list")
	node := d.Start(t)
	admin, builder := node.Admin(), cast.Actor{Client: w.Builder.On(node)}
	harness.AwaitReady(t, admin)
	for _, old := range []cast.Actor{w.Admin, w.Builder, leaked} {
		expect.Contains(t, old.On(node).Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated").Text, "restored from a backup")
	}
	user := clitest.User{T: t, URL: node.URL, Token: admin.Token}
	expect.Contains(t, user.Run("restored", "list"), leaked.TokenID, open.ID())
	user.Run("restored", "confirm", w.Builder.TokenID)
	admin.Do(http.MethodPost, "/restored/confirm", obj{"token_ids": []string{"none"}}).Problem(422, "invalid")
	cast.Decide(builder, open, "approve").Problem(409, "unconfirmed")

	// The call that had been approved may have been made after the backup.
	admin.Post("/work/resume", nil)
	harness.Eventually(t, "the approved call is asked about", func() bool { return len(admin.All("/approvals?run_id="+approved)) == 2 })
	again := approvalOf(builder.Client, approved)
	expect.Equal(t, "what is asked", fmt.Sprint(again.Str("kind"), len(w.Box.Calls())), "outcome_unknown0")
	cast.Decide(builder, again, "approve").OK()
	runtest.Answered(builder, approved)

	node.Stop()
	node = d.Start(t)
	user.URL, builder.Client = node.URL, builder.On(node)
	user.Run("restored", "confirm", "--all-approvals")
	cast.Decide(builder, open, "approve").OK()
	runtest.Answered(builder, pending)
	expect.Equal(t, "calls", len(w.Box.Calls()), 2)
	leaked.On(node).Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
	expect.Equal(t, "what is left", strings.Contains(user.Run("restored", "list"), w.Builder.TokenID), false)
}
