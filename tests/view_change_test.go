package tests

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/tests/browser"
	"docket/tests/harness"
)

func TestTheFeedClosesWhenWhatItsReaderMaySeeChanges(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		l := newLease(c.builder)
		bot, scout := c.coworker(c.builder), "/bots/"+c.builder.Post("/bots", botProfile("private")).ID()
		readers := map[string]actor{"admin": c.admin, "builder": c.builder, "viewer": c.viewer, "outsider": c.outsider, "bot": bot}
		for _, step := range []struct {
			method, path string
			body         any
			affected     string
		}{
			{http.MethodPut, "/workspaces/" + c.elsewhere + "/members/" + c.builder.id, harness.Obj{"role": "viewer"}, "builder bot"},
			{http.MethodPut, "/workspaces/" + c.elsewhere + "/members/" + c.builder.id, harness.Obj{"role": "builder"}, ""},
			{http.MethodDelete, "/workspaces/" + c.elsewhere + "/members/" + c.builder.id, nil, "builder bot"},
			{http.MethodPatch, scout, harness.Obj{"visibility": "public"}, "viewer"},
			{http.MethodPatch, scout, harness.Obj{"title": "Still public"}, ""},
			{http.MethodPatch, scout, harness.Obj{"visibility": "private"}, "viewer"},
			{http.MethodPost, "/bots/" + bot.id + "/grants", harness.Obj{"kind": "folio", "ref": l.rent}, "bot"},
			{http.MethodDelete, "/bots/" + bot.id + "/grants?kind=folio&ref=" + l.rent, nil, "bot"},
		} {
			connected := map[string]*harness.Feed{}
			for name, reader := range readers {
				connected[name] = reader.Live("")
			}
			c.admin.Do(step.method, step.path, step.body).OK()
			for name, reader := range readers {
				feeds := []*harness.Feed{connected[name], reader.Live("after=" + connected[name].Ready)}
				if slices.Contains(strings.Fields(step.affected), name) {
					for _, feed := range feeds {
						_, code := feed.Closed()
						wantEqual(t, name+" after "+step.method+" "+step.path, code, 4409)
					}
					feeds = nil
				}
				// Whoever has read their lists again, or replays everything, hears what comes next.
				feeds = append(feeds, reader.Live("after="+reader.Get("/bots").Str("position")), reader.Live("after=0"))
				next := "/people/" + reader.id + "/tokens"
				if name == "bot" {
					next = "/bots/" + bot.id + "/grants"
				}
				position := c.admin.Post(next, map[bool]harness.Obj{true: {"kind": "tool", "ref": "t" + c.head()}, false: {}}[name == "bot"]).Str("position")
				for _, feed := range feeds {
					feed.Until(position)
					_ = feed.Conn.Close()
				}
			}
		}
	})
}

func TestATailGoesOnPastChangesOfViewWithNoGapAndNoRepeat(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	l, scout := newLease(c.builder), "/bots/"+c.builder.Post("/bots", botProfile("public")).ID()
	start := c.head()
	var want []string
	flip := func(visibility string) {
		want = append(want, c.builder.Post(l.path+"/comments", harness.Obj{"anchor_id": l.due, "text": "Before."}).Str("position"))
		c.builder.Do(http.MethodPatch, scout, harness.Obj{"visibility": visibility}).OK()
	}
	flip("private")
	flip("public")
	tail := cliUser{t: t, url: c.node.URL, token: c.viewer.Token}.launch("events", "tail", "--json", "--topics", "document:"+l.id, "--after", start, "--count", "5").following()
	flip("private")
	flip("public")
	harness.Eventually(t, "it says why", func() bool { return strings.Contains(tail.stderr(), "What you may see has changed") })
	flip("private")
	wantList(t, "the events", cliPositions(t, tail.exits(0).stdout()), want...)
}

func TestInChromiumAListFollowsWhatItsReaderMaySee(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	scout := "/bots/" + c.builder.Post("/bots", botProfile("public")).ID()
	c.outsider.Post("/bots", harness.Obj{"name": "Ranger", "title": "T", "role_description": "R", "visibility": "public"})
	tab := browser.SignIn(c.viewer.Client, "/dashboard/bots")
	tab.See("main", "Scout")
	tab.Live()
	c.builder.Do(http.MethodPatch, scout, harness.Obj{"visibility": "private"}).OK()
	tab.Wait(`!document.querySelector("main").innerText.includes("Scout")`)
	c.admin.Do(http.MethodPut, "/workspaces/"+c.elsewhere+"/members/"+c.viewer.id, harness.Obj{"role": "viewer"}).OK()
	tab.See("main", "Ranger")

	tab.Go("/dashboard/history")
	tab.Fill("[name=type]", "workspace.*")
	tab.Fill("[name=workspace_id]", c.elsewhere)
	tab.Fill("[name=order]", "asc")
	tab.Click("#filters button")
	tab.See("#following", "Oldest first")
	tab.See(".lines li:first-child", "Elsewhere")
	tab.Look("history-filtered")
}
