package console

import (
	"testing"

	"docket/tests/browser"
	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/runtest"
)

func TestInChromiumThingsAreArchivedAndBroughtBack(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	by, bundle := c.Owner, buildtest.EchoBundle("", 1, buildtest.SoundCases...)
	lease, release := doctest.NewLease(by), buildtest.NewRelease(by, bundle).Next(bundle)
	by.Post("/skills", harness.Obj{"name": "citing", "description": "Cites."})

	tab := browser.SignIn(by.Client, "/dashboard"+release.Path)
	tab.Click("#discard button")
	tab.See("#stage-planning .count", "1")
	for _, x := range []struct{ name, page, list, item string }{
		{"document", "/documents/" + lease.ID, "/documents", "#shelf a"},
		{"buildout", "/buildouts/" + release.Buildout, "/buildouts", "#board article"},
		{"skill", "/skills/citing", "/skills", "#skills a"},
		{"conversation", runtest.Open(by, "general-assistant"), "/conversations", "#conversations a"},
	} {
		tab.Go("/dashboard" + x.page)
		tab.Click(".archive button", "Archive")
		tab.See("#archived", "is archived")
		tab.Gone("#tools, #composer, #edit-skill")
		tab.Look("archived-" + x.name)
		tab.Go("/dashboard" + x.list)
		tab.Click("#archived-link a")
		tab.See("#archived-list", "archived")
		tab.See(x.item, "")
		tab.Go("/dashboard" + x.page)
		tab.Click(".archive button", "Unarchive")
		tab.Gone("#archived")
	}
	for page, rows := range map[string]string{"/documents/projects": "#projects", "/settings/members": "#workspace-" + c.Workspace} {
		tab.Go("/dashboard" + page)
		tab.Click(".archive button", "Archive")
		tab.Gone(rows)
		tab.Click("#archived-link a")
		tab.See(rows, "Unarchive")
		tab.Look("archived-" + rows[1:8])
		tab.Click(".archive button", "Unarchive")
		tab.See(".empty", "No archived")
	}
}

func TestInChromiumAViewerCommentsAndAnAdminHandsOver(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	lease, bot := doctest.NewLease(c.Builder), c.Coworker(c.Builder)
	tab := browser.SignIn(c.Viewer.Client, "/dashboard/documents/"+lease.ID)
	tab.Fill("#composer textarea", "Is this final?")
	tab.Click("#composer button", "Comment")
	tab.See("main", "commented")
	tab.See("main", "Is this final?")
	tab.Look("viewer-comments")

	admin := browser.SignIn(c.Admin.Client, "/dashboard/settings/people")
	row := "#person-" + c.Outsider.ID
	admin.Click(row + " summary")
	admin.Fill(row+" [name=name]", "Test examiner")
	admin.Fill(row+" [name=role]", "auditor")
	admin.Click(row+" button", "Save")
	admin.See(row+" .badge", "auditor")
	admin.Fill("#handover [name=from]", c.Builder.ID)
	admin.Fill("#handover [name=to]", c.Owner.ID)
	admin.Click("#handover button")
	admin.See("#handover .done", "Handed over")
	admin.Look("handover")
	expect.Equal(t, "the owner", c.Owner.Get("/bots/"+bot.ID).Str("owner_id"), c.Owner.ID)

	auditor := browser.SignIn(c.Outsider.Client, "/dashboard/history")
	auditor.See("main", "Handed the coworker to Test owner")
	auditor.See("[name=workspace_id]", "Main")
	auditor.See("main", "document Lease")
	auditor.Look("auditor-history")
	auditor.Go("/dashboard/history/seal")
	auditor.See("#export", "Download the audit export")
}
