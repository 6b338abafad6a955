package cli

import (
	"testing"

	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestCLIMovingOnAcceptsOnlyWhatItHasShown(t *testing.T) {
	t.Parallel()
	u := startWithModel(t)
	elsewhere := u
	u.Env, elsewhere.Env = []string{"XDG_STATE_HOME=" + t.TempDir()}, []string{"XDG_STATE_HOME=" + t.TempDir()}
	doc := u.Typing("# Hire\n\nPay soon.\n\nRow back.\n\nStay dry.\n").ID("doc", "import", "-")
	pay, row, dry := doc+".1", doc+".2", doc+".3"
	ask := func(clause, text string, flags ...string) []string {
		return append([]string{"doc", "ask", clause, `use file_proposal {"memo":"Why","change":{"op":"edit_text","folio_id":"` + clause + `","text":"` + text + `"}}`}, flags...)
	}
	wantStates := func(after string, states ...string) {
		t.Helper()
		expect.List(t, "the proposals after "+after, harness.Column(u.JSON("proposal", "list", doc).List("items"), "state"), states...)
	}

	expect.Contains(t, u.Launch(ask(pay, "Pay late.")...).Exits(0).Stderr(), "Pay [-soon-]{+late+}.", "docket proposal reject "+doc)
	elsewhere.ID("doc", "focus", dry)
	u.ID("doc", "focus", dry, "--seen", "0")
	u.ID("doc", "focus", dry, "--key", "once")
	u.ID("doc", "focus", pay)
	wantStates("another machine's move, --seen 0, a key, and selecting its clause", "pending")
	expect.Contains(t, u.Launch("doc", "edit", dry, "--text", "Stay warm.").Exits(0).Stderr(), "by moving on")
	wantStates("an edit", "accepted")

	u.Run(ask(row, "Row home.", "--json")...)
	u.ID("doc", "focus", dry)
	second := u.JSON("proposal", "list", doc).Str("items.1.id")
	u.JSON("proposal", "show", doc, second)
	if err := harness.Command(t.Context(), u.Env, "proposal", "show", doc, second, "--url", u.URL, "--token", u.Token).Run(); err != nil {
		t.Fatal(err)
	}
	u.ID("doc", "focus", dry)
	wantStates("JSON, and output that was thrown away", "accepted", "pending")

	u.Run("proposal", "show", doc, second)
	elsewhere.Run(ask(pay, "Pay never.")...)
	warning := u.Launch("doc", "focus", dry).Exits(0).Stderr()
	wantStates("one that was shown only elsewhere", "accepted", "pending", "pending")
	expect.Contains(t, u.Run(clitest.Offered(t, warning, "proposal show")...), "{+never+}")
	expect.Contains(t, u.Launch("doc", "ask", dry, "Thanks.").Exits(0).Stderr(), "Accepted proposal "+second)
	wantStates("asking again", "accepted", "accepted", "accepted")
}
