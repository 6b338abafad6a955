package tests

import (
	"fmt"
	"net/http"
	"slices"
	"testing"

	"docket/tests/harness"
)

// pagesOf follows a list's cursors, two items at a time.
func pagesOf(by actor, path string) (ids []string) {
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
		c := newCast(t, d)
		c.admin.Do(http.MethodPut, "/workspaces/"+c.elsewhere+"/members/"+c.builder.id, harness.Obj{"role": "builder"}).OK()
		builtIn := pagesOf(c.builder, "/bots?")
		seen, seenElsewhere := slices.Clone(builtIn), slices.Clone(builtIn)
		for range 3 {
			for _, visibility := range []string{"private", "public"} {
				here, there := "/bots?workspace_id="+c.workspace, "/bots?workspace_id="+c.elsewhere
				seenElsewhere = append(seenElsewhere, c.builder.Post(there, botProfile(visibility)).ID())
				c.outsider.Post(there, botProfile("private"))
				seen = append(seen, seenElsewhere[len(seenElsewhere)-1], c.builder.Post(here, botProfile(visibility)).ID())
			}
		}
		wantList(t, "the roster", pagesOf(c.builder, "/bots?"), seen...)
		wantList(t, "one workspace's", pagesOf(c.builder, "/bots?workspace_id="+c.elsewhere+"&"), seenElsewhere...)
		wantList(t, "a workspace that they are not in", pagesOf(c.viewer, "/bots?workspace_id="+c.elsewhere+"&"), builtIn...)

		// Past some number of workspaces a list is found in another way.
		for i := range 32 {
			crowd := c.admin.Post("/workspaces", harness.Obj{"name": fmt.Sprint("Team ", i)}).ID()
			c.admin.Do(http.MethodPut, "/workspaces/"+crowd+"/members/"+c.builder.id, harness.Obj{"role": "viewer"}).OK()
		}
		wantList(t, "the roster of a member of many", pagesOf(c.builder, "/bots?"), seen...)
	})
}

func TestAPageOfTheBoardIsAlwaysTheCallersOwnAndCurrent(t *testing.T) {
	source := harness.YAML(harness.Read(t, harness.Root("examples", "sales-followup.yaml")))
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		wantCards := func(who string, by actor, query string, want int) {
			t.Helper()
			for range 2 {
				wantEqual(t, who+"'s cards at "+query, len(by.Get("/board?"+query).List("items")), want)
			}
		}
		buildout := c.builder.Post("/buildouts", source).ID()
		wantCards("the viewer", c.viewer, "", 1)
		wantCards("the viewer", c.viewer, "stage=qa", 0)
		wantCards("the outsider", c.outsider, "", 0)

		c.builder.Post("/buildouts/"+buildout+"/versions", source)
		wantCards("the viewer", c.viewer, "", 2)

		unrelated := c.builder.Post("/bots", botProfile("private")).Str("position")
		wantEqual(t, "the position after a change elsewhere", c.viewer.Get("/board?").Str("position"), unrelated)

		before := c.viewer.Get("/board").List("items")
		c.admin.Post("/projections/board/rebuild", nil)
		awaitLiveProjections(t, c.admin.Client)
		wantEqual(t, "the same once rebuilt", slices.EqualFunc(before, c.viewer.Get("/board").List("items"), func(a, b harness.JSON) bool {
			return a.String() == b.String()
		}), true)

		c.leave(c.workspace, c.viewer)
		wantCards("a former viewer", c.viewer, "", 0)
	})
}
