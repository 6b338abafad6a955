package access

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestEveryRouteRefusesAParameterThatItWouldNotHeed(t *testing.T) {
	t.Parallel()
	admin := harness.SQLite(t).Start(t).Admin()
	before := admin.Get("/workspaces").Str("position")
	for path, operations := range admin.Get("//openapi.json").At("paths").Value.(map[string]any) {
		if strings.HasPrefix(path, "/sso/") {
			continue // OAuth has its own rule, which is to ignore them
		}
		path = "/" + routeParameter.ReplaceAllString(path, "1")
		for method, operation := range operations.(map[string]any) {
			method = strings.ToUpper(method)
			expect.Invalid(t, admin.Do(method, path+"?query=rent", nil), "query")
			for _, p := range harness.Where(harness.JSON{Value: operation}.List("parameters"), "in", "query") {
				name := p.Str("name")
				expect.Invalid(t, admin.Do(method, path+"?"+name+"=1&"+name+"=2", nil), name)
				if len(p.List("schema.enum")) > 0 || method == http.MethodGet && slices.Contains([]string{"workspace_id", "project_id", "buildout_id"}, name) {
					expect.Invalid(t, admin.Do(method, path+"?"+name+"=nonesuch", nil), name)
				}
			}
		}
	}
	_, status, _ := admin.Dial("topic=roster", nil)
	expect.Equal(t, "a websocket's handshake", status, http.StatusUnprocessableEntity)
	expect.Equal(t, "the log's head", admin.Get("/workspaces").Str("position"), before)

	other := admin.Post("/workspaces", harness.Obj{"name": "Other"}).ID()
	expect.Equal(t, "a workspace in the query", admin.Get("/bots/"+admin.Post("/bots?workspace_id="+other, cast.BotProfile("public")).ID()).Str("workspace_id"), other)
	expect.Invalid(t, admin.Do(http.MethodPost, "/projects?workspace_id="+other, harness.Obj{"name": "P", "workspace_id": "another"}), "workspace_id")

	// A list that is read whole is paged as any other.
	whole, first := harness.Column(admin.Get("/projections").List("items"), "name"), admin.Get("/projections?limit=2")
	rest := admin.Get("/projections?after=" + first.Str("next"))
	expect.Equal(t, "the first page", len(first.List("items")), 2)
	expect.List(t, "both pages", harness.Column(append(first.List("items"), rest.List("items")...), "name"), whole...)
}

func TestTheHistoryTakesAWildcardAWorkspaceAndAnOrder(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		buildtest.NewRelease(c.Builder, buildtest.EchoBundle("", 1, buildtest.SoundCases...)).Publish()
		buildtest.NewRelease(c.Outsider, buildtest.EchoBundle("", 1, buildtest.SoundCases...))
		all := c.Admin.All("/events")
		where := func(keep func(harness.JSON) bool) []string {
			return harness.Column(slices.DeleteFunc(slices.Clone(all), func(e harness.JSON) bool { return !keep(e) }), "id")
		}
		ofVersions := func(e harness.JSON) bool { return strings.HasPrefix(e.Str("type"), "version.") }
		elsewhere := func(e harness.JSON) bool { return e.Str("workspace_id") == c.Elsewhere }
		for query, want := range map[string][]string{
			"type=*": harness.Column(all, "id"), "type=version.*": where(ofVersions), "workspace_id=" + c.Elsewhere: where(elsewhere),
			"type=version.*&workspace_id=" + c.Elsewhere: where(func(e harness.JSON) bool { return ofVersions(e) && elsewhere(e) }),
		} {
			expect.List(t, query, harness.Column(c.Admin.All("/events?"+query), "id"), want...)
			var newestFirst []string
			for page := c.Admin.Get("/events?order=desc&limit=7&" + query); ; page = c.Admin.Get("/events?order=desc&limit=7&after=" + page.Str("next") + "&" + query) {
				if newestFirst = append(newestFirst, harness.Column(page.List("items"), "id")...); page.Str("next") == "" {
					break
				}
			}
			slices.Reverse(newestFirst)
			expect.List(t, query+", newest first", newestFirst, want...)
			expect.Equal(t, query+" matches something", len(want) > 0, true)
		}
		expect.Equal(t, "another's workspace", len(c.Builder.All("/events?workspace_id="+c.Elsewhere)), 0)

		want := where(func(e harness.JSON) bool { return ofVersions(e) && !elsewhere(e) })
		slices.Reverse(want)
		user, flags := clitest.User{T: t, URL: c.Node.URL, Token: c.Admin.Token}, []string{"--type", "version.*", "--workspace", c.Workspace, "--order", "desc"}
		expect.List(t, "the CLI's list", harness.Column(user.JSON(append([]string{"events", "list"}, flags...)...).List("items"), "id"), want...)
		var exported []string
		for _, e := range harness.Parse(t, user.Run(append([]string{"events", "export", "--format", "cloudevents"}, flags...)...)).Value.([]any) {
			exported = append(exported, harness.JSON{Value: e}.ID())
		}
		expect.List(t, "the CLI's export", exported, want...)
		page := c.Admin.Get("//dashboard/history?type=version.*&order=asc&workspace_id=" + c.Workspace).Text
		expect.InOrder(t, "the console", page, "event-"+want[len(want)-1], "event-"+want[0])
		expect.Equal(t, "its lines", strings.Count(page, `id="event-`), len(want))

		for _, query := range []string{"type=version.craeted", "type=vrsion.*", "order=newest", "stream=documnet-1", "q=rent"} {
			name, _, _ := strings.Cut(query, "=")
			expect.Invalid(t, c.Viewer.Do(http.MethodGet, "/events?"+query, nil), name)
			expect.Invalid(t, c.Viewer.Do(http.MethodGet, "/events/export?"+query, nil), name)
			expect.Contains(t, c.Viewer.Get("//dashboard/history?"+query).Text, `role="alert">`+name+" ")
		}
	})
}
