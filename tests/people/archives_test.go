package people

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

// A thing can be read at one path, listed at another, and changed with a POST to a third.
type thing struct {
	id, path, read, list, change string
	body                         any
}

// wantArchived checks all that archiving means, or that none of it holds.
func (x thing) wantArchived(by cast.Actor, archived bool) {
	t := by.T.(*testing.T)
	t.Helper()
	listed := func(query string) bool {
		items := by.All(x.list + query)
		return slices.Contains(slices.Concat(harness.Column(items, "id"), harness.Column(items, "buildout_id")), x.id)
	}
	expect.Equal(t, x.path+" is listed", listed(""), !archived)
	expect.Equal(t, x.path+" is listed as archived", listed("?archived=true"), archived)
	expect.Equal(t, x.path+" is listed among all", listed("?archived=all"), true)
	expect.Equal(t, x.path+" says so", by.Get(x.read).At("archived").Value == true, archived)
	if reply := by.Do(http.MethodPost, x.change, x.body); archived {
		reply.Problem(409, "archived")
	} else {
		reply.OK()
	}
}

func TestWhatIsArchivedIsUnlistedAndReadOnlyUntilItIsBroughtBack(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		d.UseModel(modeltest.Start(t, runtest.Echo).OpenAIURL())
		c := cast.New(t, d)
		by, bundle := c.Owner, buildtest.EchoBundle("", 1, buildtest.SoundCases...)
		lease, release, text := doctest.NewLease(by), buildtest.NewRelease(by, bundle).Publish(), harness.Obj{"name": "citing", "description": "Cites."}
		by.Post("/skills", text)
		by.Do(http.MethodPut, release.Path+"/listing", harness.Obj{"listed": true}).OK()
		one := func(kind, id, change string, body any) thing {
			own := "/" + kind + "/" + id
			return thing{id, own, own, "/" + kind, strings.Replace(change, "~", own, 1), body}
		}
		projectID := by.Get("/projects").Str("items.0.id")
		var (
			document     = one("documents", lease.ID, "~/comments", harness.Obj{"anchor_id": lease.Due, "text": "Hm."})
			conversation = one("conversations", path.Base(runtest.Open(by, "general-assistant")), "~/turns", harness.Obj{"text": "Hello"})
			skill        = one("skills", "citing", "/skills", text)
			buildout     = one("buildouts", release.Buildout, "~/versions", bundle)
			project      = one("projects", projectID, "/documents", harness.Obj{"title": "New", "project_id": projectID})
			workspace    = one("workspaces", c.Workspace, "/bots", cast.BotProfile("public"))
		)
		buildout.read, buildout.list = release.Path, "/board"
		all := []thing{document, conversation, skill, buildout, project, workspace}
		for _, x := range all {
			by.Post(x.path+"/archive", nil)
			by.Post(x.path+"/archive", nil)
			x.wantArchived(by, true)
			by.Post(x.path+"/unarchive", nil)
			x.wantArchived(by, false)
		}

		by.Post(project.path+"/archive", nil)
		document.wantArchived(by, true)
		skill.wantArchived(by, false)
		by.Do(http.MethodPost, document.path+"/unarchive", nil).Problem(409, "archived")
		by.Post(project.path+"/unarchive", nil)

		bot := c.Coworker(by, lease.Rent)
		by.Post(skill.path+"/archive", nil)
		by.Do(http.MethodPost, "/bots/"+bot.ID+"/grants", harness.Obj{"kind": "skill", "ref": "citing"}).Problem(409, "archived")
		by.Post(buildout.path+"/archive", nil)
		by.Do(http.MethodPost, release.Path+"/install", nil).Problem(409, "archived")
		expect.Equal(t, "the marketplace", len(c.Outsider.All("/marketplace")), 0)
		by.Post(buildout.path+"/unarchive", nil)

		feed := c.Viewer.Live("topics=board")
		by.Post(workspace.path+"/archive", nil)
		_, code := feed.Closed()
		expect.Equal(t, "how a feed closes", code, 4409)
		for _, x := range all {
			x.wantArchived(by, true)
		}
		expect.Equal(t, "the marketplace", len(c.Outsider.All("/marketplace")), 0)
		expect.List(t, "coworkers", harness.Column(by.All("/bots"), "origin"), "package", "package")
		lease.Propose(bot, lease.Due, doctest.TextEdit(lease.Due, "Never.")).Problem(409, "archived")
		c.Outsider.Do(http.MethodPost, document.change, document.body).Problem(404, "not_found")
		by.Do(http.MethodDelete, "/bots/"+bot.ID+"/grants?kind=folio&ref="+lease.Rent, nil).OK()
		c.Leave(c.Workspace, c.Viewer)

		by.Post(workspace.path+"/unarchive", nil)
		document.wantArchived(by, false)
		skill.wantArchived(by, true)
	})
}

func TestArchivingEndsTheWorkUnderWay(t *testing.T) {
	t.Parallel()
	var held atomic.Int32
	hang := runtest.HangOnSlow(&held)
	c := cast.New(t, runtest.WithModel(t, func(r modeltest.Request) modeltest.Reply {
		r.Messages[len(r.Messages)-1].Text = "slow"
		return hang(r)
	}))
	by := c.Owner
	conversation, lease := runtest.Open(by, "general-assistant"), doctest.NewLease(by)
	chat, queued, turn := runtest.Send(by, conversation, "One"), runtest.Send(by, conversation, "Two"), doctest.Turn(by, lease.Path, lease.Due, "Shorter")
	spared := runtest.Send(by, runtest.Open(by, "general-assistant"), "Three")
	release := buildtest.NewRelease(by, buildtest.AskingBundle(buildtest.SoundCases...))
	by.Post(release.Path+"/build", nil)
	jobtest.NewHost(by, "claude", jobtest.FullSupport)
	job := by.Post("/jobs", jobtest.OneLane(nil)).ID()

	by.Post(conversation+"/archive", nil)
	by.Post("/projects/"+by.Get("/projects").Str("items.0.id")+"/archive", nil)
	by.Post("/buildouts/"+release.Buildout+"/archive", nil)
	for _, run := range []string{chat, queued, turn} {
		expect.Equal(t, "a run", by.Get("/runs/"+run).Str("state"), "cancelled")
	}
	expect.Equal(t, "the version", by.Get(release.Path).Str("stage"), "planning")
	expect.Equal(t, "other work goes on", by.Get("/runs/"+spared).Str("state") != "cancelled" && by.Get("/jobs/"+job).Str("state") == "queued", true)

	by.Post("/workspaces/"+c.Workspace+"/archive", nil)
	expect.List(t, "with the workspace", []string{by.Get("/runs/" + spared).Str("state"), by.Get("/jobs/" + job).Str("state")}, "cancelled", "cancelled")
	expect.Equal(t, "jobs", len(by.All("/jobs")), 0)
	by.Do(http.MethodPost, "/jobs/"+job+"/retry", nil).Problem(409, "archived")
}

func TestADiscardedVersionLeavesTheBoardButNotItsFindings(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	by, bundle := c.Builder, buildtest.EchoBundle("", 1, buildtest.SoundCases...)
	first := buildtest.NewRelease(by, bundle)
	by.Do(http.MethodPost, first.Path+"/discard", nil).Problem(409, "last_version")
	first.Publish()
	by.Do(http.MethodPost, first.Path+"/discard", nil).Problem(409, "wrong_stage")

	second := first.Next(bundle)
	second.Build()
	by.Post(second.Path+"/findings", harness.Obj{"text": "It leaks."})
	by.Post(second.Path+"/discard", nil)
	expect.Equal(t, "cards", len(by.All("/board")), 1)
	expect.Equal(t, "what it says", by.Get(second.Path).Str("release"), "discarded")
	second.Promote().Problem(409, "version_discarded")

	third := first.Next(bundle)
	expect.Equal(t, "the next number", third.Build().Int("number"), 3)
	expect.List(t, "its findings", harness.Column(by.Get(third.Path+"/gate").List("findings"), "text"), "It leaks.")
}

func TestTheCLIArchivesAndHandsOver(t *testing.T) {
	u, admin := clitest.Start(t)
	doc := u.ID("doc", "create", "--title", "Old lease")
	u.Run("doc", "archive", doc)
	expect.Lacks(t, u.Run("doc", "list"), doc)
	expect.Contains(t, u.Run("doc", "list", "--archived"), doc)
	expect.Contains(t, u.Run("doc", "show", doc), "Archived:")
	expect.Contains(t, u.Fails("doc", "comment", doc+".0", "Hm."), "Unarchive it first")
	expect.Contains(t, u.Run("__complete", "doc", "unarchive", ""), doc+"\tOld lease")
	u.Run("doc", "unarchive", doc)
	expect.Contains(t, u.Run("doc", "list"), doc)

	heir, bot := u.ID("person", "create", "--name", "Test heir"), admin.Post("/bots", cast.BotProfile("private")).ID()
	u.Run("person", "edit", heir, "--name", "Test deputy", "--role", "admin")
	u.Run("person", "handover", admin.Get("/me").ID(), "--to", heir)
	expect.Equal(t, "the owner", admin.Get("/bots/"+bot).Str("owner_id"), heir)
	expect.Contains(t, u.Run("person", "list"), "Test deputy")
}
