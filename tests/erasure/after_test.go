package erasure

import (
	"net/http"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/erasetest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/runtest"
)

// asking is an input on which a coworker from buildtest.InstallAsking asks its approver.
var asking = obj{"text": "ok", "send": true}

func TestAStepThatNamesAnErasedLeaverAsksTheirSuccessor(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	leaver := c.Member(c.Workspace, "viewer")
	bot := buildtest.InstallAsking(c.Builder, leaver.ID)
	c.Admin.Post("/people/"+leaver.ID+"/handover", obj{"to": c.Viewer.ID})
	erasetest.Erase(c.Admin.Client, "person-"+leaver.ID, false)
	run := runtest.RunWith(c.Builder, bot, asking).ID()
	cast.DecideOnly(c.Viewer, "human", "approve", "")
	runtest.Await(c.Builder, run, "succeeded")
}

func TestWhatAnErasedPersonLeftCanStillBeHandedOver(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	leaver := c.Member(c.Workspace, "builder")
	public := leaver.Post("/bots", cast.BotProfile("public")).ID()
	run := runtest.RunWith(c.Builder, buildtest.InstallAsking(c.Builder, leaver.ID), asking).ID()
	erasetest.Erase(c.Admin.Client, "person-"+leaver.ID, false)

	path := "/people/" + leaver.ID + "/handover"
	c.Owner.Do(http.MethodPost, path, obj{"to": c.Owner.ID}).Problem(404, "not_found")
	c.Admin.Do(http.MethodPost, path, obj{"to": c.Viewer.ID}).Problem(409, "role_needed")
	c.Admin.Post(path, obj{"to": c.Owner.ID})
	expect.Equal(t, "the coworker's owner", c.Owner.Get("/bots/"+public).Str("owner_id"), c.Owner.ID)
	cast.DecideOnly(c.Owner, "human", "approve", "")
	runtest.Await(c.Builder, run, "succeeded")
}

func TestACoworkerSaysThatItsBuildoutWasErased(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	bot := "/bots/" + buildtest.InstallAsking(c.Builder, c.Viewer.ID)
	run := c.Builder.Post(bot+"/runs", obj{"input": asking}).Str("run_id")
	runtest.Await(c.Builder, run, "waiting")
	erasetest.Erase(c.Admin.Client, "buildout-"+c.Builder.Get(bot).Str("installation.buildout_id"), false)
	c.Builder.Do(http.MethodPost, bot+"/runs", obj{"input": asking}).Problem(409, "buildout_erased")
	cast.Decide(c.Viewer, c.Viewer.All("/approvals?state=pending")[0], "approve").OK()
	expect.Contains(t, runtest.Await(c.Builder, run, "failed").Str("error"), "has been erased")
}

func TestAnErasedCoworkerIsNoLongerPaused(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	bot := c.Builder.Post("/bots", cast.BotProfile("public")).ID()
	c.Admin.Post("/bots/"+bot+"/pause", nil)
	expect.Contains(t, c.Admin.Get("/work").Text, bot)
	erasetest.Erase(c.Admin.Client, "bot-"+bot, false)
	expect.Lacks(t, c.Admin.Get("/work").Text, bot)
}
