package console

import (
	"testing"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/runtest"
)

func TestInChromiumAConversationIsHeldAndThenErased(t *testing.T) {
	t.Parallel()
	c := cast.New(t, runtest.WithModel(t, runtest.Echo))
	conversation := runtest.Open(c.Builder, "general-assistant")
	runtest.Ask(c.Builder, conversation, "My password is hunter2.")
	page := "/dashboard" + conversation
	admin, builder := browser.SignIn(c.Admin.Client, page), browser.SignIn(c.Builder.Client, page)
	admin.Click("a", "Erase…")
	admin.Click("#hold summary")
	admin.Fill("#hold [name=reason]", "Matter "+hostile)
	admin.Look("erase")
	admin.Click("button", "Place the hold")
	admin.See("#held", "Matter")
	builder.Click("a", "Erase…")
	builder.See("#on-hold", "legal hold")

	admin.Click("#held button", "Release")
	admin.Gone("#held")
	builder.Reload()
	builder.See("#going", "1 conversation, 1 run")
	builder.Fill("#erase [name=reason]", "A password was pasted.")
	builder.Click("button", "Erase for good")
	builder.See("#erasures", "done")
	admin.See("#erasures", "A password was pasted.")
	admin.Look("erasures")
	builder.Click("#erasures a")
	builder.See("main", "has been erased")
	builder.Look("erased-history")
	builder.Go(page)
	builder.See("main", "cannot be brought back")

	admin.Go("/dashboard/settings/members")
	admin.Click("#retention-" + c.Workspace + " summary")
	admin.Fill("#retention-"+c.Workspace+" [name=conversation_days]", "30")
	admin.Click("#retention-"+c.Workspace+" button", "Save the retention")
	admin.See("#workspace-"+c.Workspace, "erased 30 days after")
	admin.Look("retention")
}

func TestInChromiumAnAdminConfirmsWhatARestoreBroughtBack(t *testing.T) {
	t.Parallel()
	c, d := cast.New(t, harness.SQLite(t)), harness.SQLite(t)
	logtest.Restore(t, d, c.Admin.Get("/audit/export").Text).Exits(0)
	node := d.Start(t)
	harness.AwaitReady(t, node.Admin())
	tab := browser.SignIn(node.Admin(), "/dashboard/settings")
	tab.Click(".tabs a", "Restored")
	tab.See("#restored-tokens", "Test builder")
	tab.Look("restored")
	tab.Click("#restored-"+c.Builder.TokenID+" button", "Confirm")
	tab.Gone("#restored-" + c.Builder.TokenID)
	c.Builder.On(node).Get("/me")
	tab.Click("button", "Confirm all")
	tab.See(".empty", "Nothing waits")
	c.Viewer.On(node).Get("/me")
}
