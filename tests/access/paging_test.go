package access

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
)

// pagesOf follows a list's cursors, two items at a time.
func pagesOf(by cast.Actor, path string) (ids []string) {
	for after := ""; ; {
		page := by.Get(path + "limit=2&after=" + after)
		ids = append(ids, harness.Column(page.List("items"), "id")...)
		if after = page.Str("next"); after == "" {
			return ids
		}
	}
}

func TestAMembersPagesInterleaveAllThatTheySee(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		c.Admin.Do(http.MethodPut, "/workspaces/"+c.Elsewhere+"/members/"+c.Builder.ID, harness.Obj{"role": "builder"}).OK()
		builtIn := pagesOf(c.Builder, "/bots?")
		seen, seenElsewhere := slices.Clone(builtIn), slices.Clone(builtIn)
		for range 3 {
			for _, visibility := range []string{"private", "public"} {
				here, there := "/bots?workspace_id="+c.Workspace, "/bots?workspace_id="+c.Elsewhere
				seenElsewhere = append(seenElsewhere, c.Builder.Post(there, cast.BotProfile(visibility)).ID())
				c.Outsider.Post(there, cast.BotProfile("private"))
				seen = append(seen, seenElsewhere[len(seenElsewhere)-1], c.Builder.Post(here, cast.BotProfile(visibility)).ID())
			}
		}
		expect.List(t, "the roster", pagesOf(c.Builder, "/bots?"), seen...)
		expect.List(t, "one workspace's", pagesOf(c.Builder, "/bots?workspace_id="+c.Elsewhere+"&"), seenElsewhere...)
		expect.List(t, "a workspace that they are not in", pagesOf(c.Viewer, "/bots?workspace_id="+c.Elsewhere+"&"), builtIn...)

		// Past some number of workspaces a list is found in another way.
		for i := range 32 {
			crowd := c.Admin.Post("/workspaces", harness.Obj{"name": fmt.Sprint("Team ", i)}).ID()
			c.Admin.Do(http.MethodPut, "/workspaces/"+crowd+"/members/"+c.Builder.ID, harness.Obj{"role": "viewer"}).OK()
		}
		expect.List(t, "the roster of a member of many", pagesOf(c.Builder, "/bots?"), seen...)
	})
}

func TestAPageOfTheBoardIsAlwaysTheCallersOwnAndCurrent(t *testing.T) {
	source := harness.YAML(harness.Read(t, harness.Root("examples", "sales-followup.yaml")))
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		wantCards := func(who string, by cast.Actor, query string, want int) {
			t.Helper()
			for range 2 {
				expect.Equal(t, who+"'s cards at "+query, len(by.Get("/board?"+query).List("items")), want)
			}
		}
		buildout := c.Builder.Post("/buildouts", source).ID()
		wantCards("the viewer", c.Viewer, "", 1)
		wantCards("the viewer", c.Viewer, "stage=qa", 0)
		wantCards("the outsider", c.Outsider, "", 0)

		c.Builder.Post("/buildouts/"+buildout+"/versions", source)
		wantCards("the viewer", c.Viewer, "", 2)

		unrelated := c.Builder.Post("/bots", cast.BotProfile("private")).Str("position")
		expect.Equal(t, "the position after a change elsewhere", c.Viewer.Get("/board?").Str("position"), unrelated)

		before := c.Viewer.Get("/board").List("items")
		c.Admin.Post("/projections/board/rebuild", nil)
		harness.AwaitLiveProjections(t, c.Admin.Client)
		expect.Equal(t, "the same once rebuilt", slices.EqualFunc(before, c.Viewer.Get("/board").List("items"), func(a, b harness.JSON) bool {
			return a.String() == b.String()
		}), true)

		c.Leave(c.Workspace, c.Viewer)
		wantCards("a former viewer", c.Viewer, "", 0)
	})
}
