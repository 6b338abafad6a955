package live

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestTheFeedClosesWhenWhatItsReaderMaySeeChanges(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		l := doctest.NewLease(c.Builder)
		bot, scout := c.Coworker(c.Builder), "/bots/"+c.Builder.Post("/bots", cast.BotProfile("private")).ID()
		readers := map[string]cast.Actor{"admin": c.Admin, "builder": c.Builder, "viewer": c.Viewer, "outsider": c.Outsider, "bot": bot}
		for _, step := range []struct {
			method, path string
			body         any
			affected     string
		}{
			{http.MethodPut, "/workspaces/" + c.Elsewhere + "/members/" + c.Builder.ID, harness.Obj{"role": "viewer"}, "builder bot"},
			{http.MethodPut, "/workspaces/" + c.Elsewhere + "/members/" + c.Builder.ID, harness.Obj{"role": "builder"}, ""},
			{http.MethodDelete, "/workspaces/" + c.Elsewhere + "/members/" + c.Builder.ID, nil, "builder bot"},
			{http.MethodPatch, scout, harness.Obj{"visibility": "public"}, "viewer"},
			{http.MethodPatch, scout, harness.Obj{"title": "Still public"}, ""},
			{http.MethodPatch, scout, harness.Obj{"visibility": "private"}, "viewer"},
			{http.MethodPost, "/bots/" + bot.ID + "/grants", harness.Obj{"kind": "folio", "ref": l.Rent}, "bot"},
			{http.MethodDelete, "/bots/" + bot.ID + "/grants?kind=folio&ref=" + l.Rent, nil, "bot"},
		} {
			connected := map[string]*harness.Feed{}
			for name, reader := range readers {
				connected[name] = reader.Live("")
			}
			c.Admin.Do(step.method, step.path, step.body).OK()
			for name, reader := range readers {
				feeds := []*harness.Feed{connected[name], reader.Live("after=" + connected[name].Ready)}
				if slices.Contains(strings.Fields(step.affected), name) {
					for _, feed := range feeds {
						_, code := feed.Closed()
						expect.Equal(t, name+" after "+step.method+" "+step.path, code, 4409)
					}
					feeds = nil
				}
				// Whoever has read their lists again, or replays everything, hears what comes next.
				feeds = append(feeds, reader.Live("after="+reader.Get("/bots").Str("position")), reader.Live("after=0"))
				next := "/people/" + reader.ID + "/tokens"
				if name == "bot" {
					next = "/bots/" + bot.ID + "/grants"
				}
				position := c.Admin.Post(next, map[bool]harness.Obj{true: {"kind": "tool", "ref": "t" + c.Head()}, false: {}}[name == "bot"]).Str("position")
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
	c := cast.New(t, harness.SQLite(t))
	l, scout := doctest.NewLease(c.Builder), "/bots/"+c.Builder.Post("/bots", cast.BotProfile("public")).ID()
	start := c.Head()
	var want []string
	flip := func(visibility string) {
		want = append(want, c.Builder.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "Before."}).Str("position"))
		c.Builder.Do(http.MethodPatch, scout, harness.Obj{"visibility": visibility}).OK()
	}
	flip("private")
	flip("public")
	tail := clitest.User{T: t, URL: c.Node.URL, Token: c.Viewer.Token}.Launch("events", "tail", "--json", "--topics", "document:"+l.ID, "--after", start, "--count", "5").Following()
	flip("private")
	flip("public")
	harness.Eventually(t, "it says why", func() bool { return strings.Contains(tail.Stderr(), "What you may see has changed") })
	flip("private")
	expect.List(t, "the events", clitest.Positions(t, tail.Exits(0).Stdout()), want...)
}
