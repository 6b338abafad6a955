package tests

import (
	"net/http"
	"slices"
	"strings"
	"testing"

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
			wantInvalid(t, admin.Do(method, path+"?q=rent", nil), "q")
			for _, p := range talkWhere(harness.JSON{Value: operation}.List("parameters"), "in", "query") {
				name := p.Str("name")
				wantInvalid(t, admin.Do(method, path+"?"+name+"=1&"+name+"=2", nil), name)
				if len(p.List("schema.enum")) > 0 || method == http.MethodGet && slices.Contains([]string{"workspace_id", "project_id", "buildout_id"}, name) {
					wantInvalid(t, admin.Do(method, path+"?"+name+"=nonesuch", nil), name)
				}
			}
		}
	}
	_, status, _ := admin.Dial("topic=roster", nil)
	wantEqual(t, "a websocket's handshake", status, http.StatusUnprocessableEntity)
	wantEqual(t, "the log's head", admin.Get("/workspaces").Str("position"), before)

	other := admin.Post("/workspaces", harness.Obj{"name": "Other"}).ID()
	wantEqual(t, "a workspace in the query", admin.Get("/bots/"+admin.Post("/bots?workspace_id="+other, botProfile("public")).ID()).Str("workspace_id"), other)
	wantInvalid(t, admin.Do(http.MethodPost, "/projects?workspace_id="+other, harness.Obj{"name": "P", "workspace_id": "another"}), "workspace_id")

	// A list that is read whole is paged as any other.
	whole, first := harness.Column(admin.Get("/projections").List("items"), "name"), admin.Get("/projections?limit=2")
	rest := admin.Get("/projections?after=" + first.Str("next"))
	wantEqual(t, "the first page", len(first.List("items")), 2)
	wantList(t, "both pages", harness.Column(append(first.List("items"), rest.List("items")...), "name"), whole...)
}

func TestTheHistoryTakesAWildcardAWorkspaceAndAnOrder(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		newRelease(c.builder, echoBundle("", 1, soundCases...)).publish()
		newRelease(c.outsider, echoBundle("", 1, soundCases...))
		all := c.admin.All("/events")
		where := func(keep func(harness.JSON) bool) []string {
			return harness.Column(slices.DeleteFunc(slices.Clone(all), func(e harness.JSON) bool { return !keep(e) }), "id")
		}
		ofVersions := func(e harness.JSON) bool { return strings.HasPrefix(e.Str("type"), "version.") }
		elsewhere := func(e harness.JSON) bool { return e.Str("workspace_id") == c.elsewhere }
		for query, want := range map[string][]string{
			"type=*": harness.Column(all, "id"), "type=version.*": where(ofVersions), "workspace_id=" + c.elsewhere: where(elsewhere),
			"type=version.*&workspace_id=" + c.elsewhere: where(func(e harness.JSON) bool { return ofVersions(e) && elsewhere(e) }),
		} {
			wantList(t, query, harness.Column(c.admin.All("/events?"+query), "id"), want...)
			var newestFirst []string
			for page := c.admin.Get("/events?order=desc&limit=7&" + query); ; page = c.admin.Get("/events?order=desc&limit=7&after=" + page.Str("next") + "&" + query) {
				if newestFirst = append(newestFirst, harness.Column(page.List("items"), "id")...); page.Str("next") == "" {
					break
				}
			}
			slices.Reverse(newestFirst)
			wantList(t, query+", newest first", newestFirst, want...)
			wantEqual(t, query+" matches something", len(want) > 0, true)
		}
		wantEqual(t, "another's workspace", len(c.builder.All("/events?workspace_id="+c.elsewhere)), 0)

		want := where(func(e harness.JSON) bool { return ofVersions(e) && !elsewhere(e) })
		slices.Reverse(want)
		user, flags := cliUser{t: t, url: c.node.URL, token: c.admin.Token}, []string{"--type", "version.*", "--workspace", c.workspace, "--order", "desc"}
		wantList(t, "the CLI's list", harness.Column(user.json(append([]string{"events", "list"}, flags...)...).List("items"), "id"), want...)
		var exported []string
		for _, e := range cliParse(t, user.run(append([]string{"events", "export", "--format", "cloudevents"}, flags...)...)).Value.([]any) {
			exported = append(exported, harness.JSON{Value: e}.ID())
		}
		wantList(t, "the CLI's export", exported, want...)
		page := c.admin.Get("//dashboard/history?type=version.*&order=asc&workspace_id=" + c.workspace).Text
		talkWantInOrder(t, "the console", page, "event-"+want[len(want)-1], "event-"+want[0])
		wantEqual(t, "its lines", strings.Count(page, `id="event-`), len(want))

		for _, query := range []string{"type=version.craeted", "type=vrsion.*", "order=newest", "stream=documnet-1", "q=rent"} {
			name, _, _ := strings.Cut(query, "=")
			wantInvalid(t, c.viewer.Do(http.MethodGet, "/events?"+query, nil), name)
			wantInvalid(t, c.viewer.Do(http.MethodGet, "/events/export?"+query, nil), name)
			cliHas(t, c.viewer.Get("//dashboard/history?"+query).Text, `role="alert">`+name+" ")
		}
	})
}
