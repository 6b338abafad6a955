package access

import (
	"net/http"
	"os"
	"strconv"
	"strings"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/runtest"
)

// everyReleaseRoute goes on from everyRoute, for buildouts beyond Planning. Each $stage is a new version in that stage.
var everyReleaseRoute = []struct{ statuses, request, body string }{
	{"200 200 200 200 200 200 200", "GET /buildouts/templates", ""},
	{"200 200 200 200 200 200 200", "POST /buildouts/check", `{"section":"name","bundle":{"name":"n"}}`},
	{"200 200 200 200 200 403 403", "GET /marketplace", ""},
	{"200 200 403 403 404 404 404", "PUT /workspaces/$workspace/rules", `{"separate_promoter":false}`},
	{"200 200 200 403 404 404 404", "PUT /buildouts/$echo/versions/$planning/evals", `[{"vars":{"text":"ok"}}]`},
	{"200 200 200 403 404 404 404", "POST /buildouts/$echo/versions/$planning/build", ""},
	{"409 409 409 403 404 404 404", "POST /buildouts/$echo/versions/$published/cancel", ""},
	{"200 200 200 200 404 404 404", "GET /buildouts/$echo/versions/$published/gate", ""},
	{"200 200 200 200 404 404 404", "GET /buildouts/$echo/versions/$published/bundle", ""},
	{"201 201 201 403 404 404 404", "POST /buildouts/$echo/versions/$reviewed/findings", `{"text":"Why?"}`},
	{"200 200 200 403 404 404 404", "POST /buildouts/$echo/versions/$reviewed/findings/$finding/resolve", ""},
	{"200 200 200 403 404 404 404", "POST /buildouts/$echo/versions/$qa/promote", `{"hash":"$hash"}`},
	{"201 201 201 403 404 404 404", "POST /buildouts/$echo/versions/$published/install", ""},
	{"200 404 200 404 404 404 404", "POST /bots/$installed/upgrade", ""},
	{"200 404 200 404 404 404 404", "POST /bots/$upgraded/rollback", ""},
	{"201 404 201 404 404 404 404", "POST /bots/$installed/runs", `{"input":{"text":"ok"}}`},
	{"201 404 201 404 404 404 404", "POST /runs/$run/case", ""},
	{"200 200 200 403 404 404 404", "PUT /buildouts/$echo/versions/$published/listing", `{"listed":false}`},
	{"200 200 200 403 404 404 404", "POST /buildouts/$echo/versions/$published/deprecate", ""},
}

func TestEveryReleaseRouteAnswersEachCallerByTheirRights(t *testing.T) {
	t.Parallel()
	s := newStage(t, harness.SQLite(t))
	bundle := buildtest.EchoBundle("", 1, buildtest.SoundCases...)
	published := buildtest.NewRelease(s.Builder, bundle).Publish()
	install := func() string { return published.Post(published.Path+"/install", nil).ID() }
	s.props["echo"], s.props["published"], s.props["finding"], s.props["installed"] = published.Buildout, "1", "1", install()
	s.props["run"] = runtest.RunWith(s.Builder, s.props["installed"], harness.Obj{"text": "ok"}).ID()
	s.props["reviewed"] = strconv.Itoa(published.Next(bundle).Build().Int("number"))

	var latest buildtest.Release
	fill := func(template string) string {
		return os.Expand(template, func(name string) string {
			switch name {
			case "planning", "qa":
				if latest = published.Next(bundle); name == "qa" {
					latest.Build()
				}
				return strconv.Itoa(latest.Get(latest.Path).Int("number"))
			case "hash":
				return latest.Get(latest.Path + "/gate").Str("hash")
			case "upgraded":
				bot := install()
				published.Do(http.MethodPost, "/bots/"+bot+"/upgrade", nil).OK()
				return bot
			}
			return s.props[name]
		})
	}
	for _, route := range everyReleaseRoute {
		method, path, _ := strings.Cut(route.request, " ")
		var statuses []string
		for _, caller := range []cast.Actor{s.Admin, s.Owner, s.Builder, s.Viewer, s.Outsider, s.granted, s.bare, {Client: s.Node.As("")}} {
			statuses = append(statuses, strconv.Itoa(caller.Do(method, fill(path), harness.RawJSON(fill(route.body))).Status))
		}
		expect.Equal(t, route.request, strings.Join(statuses, " "), route.statuses+" 401")
	}
}
