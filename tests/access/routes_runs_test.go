package access

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

// everyWorkRoute goes on from everyRoute, for the routes that set runs going: the log is not still between them.
var everyWorkRoute = []struct{ statuses, request, body string }{
	{"201 201 201 403 404 404 404", "POST /bots/$public/conversations", ""},
	{"201 404 201 404 404 404 404", "POST /bots/$private/conversations", ""},
	{"201 201 201 403 404 404 404", "POST /bots/$shipped/conversations", `{"workspace_id":"$workspace"}`},
	{"200 200 200 200 200 200 200", "GET /conversations", ""},
	{"200 404 200 404 404 404 404", "GET /conversations/$conversation", ""},
	{"403 404 201 404 404 404 404", "POST /conversations/$conversation/turns", `{"text":"Hello"}`},
	{"200 404 200 404 404 404 404", "POST /conversations/$conversation/archive", ""},
	{"200 404 200 404 404 404 404", "POST /conversations/$conversation/unarchive", ""},
	{"201 201 201 403 404 403 404", "POST /documents/$document/turns", `{"anchor_id":"$block","text":"Shorter"}`},
	{"409 409 409 403 404 403 404", "POST /documents/$document/reviews", `{}`}, // it has no playbook
	{"200 200 200 200 200 200 200", "GET /runs", ""},
	{"200 404 200 404 404 404 404", "GET /runs/$waitingRun", ""},
	{"200 404 200 404 404 404 404", "POST /runs/$waitingRun/cancel", ""},
	{"403 404 409 404 404 404 404", "POST /runs/$waitingRun/resume", ""},

	{"200 200 200 200 200 200 200", "GET /approvals", ""},
	{"200 404 200 404 404 404 404", "GET /approvals/$approval", ""},
	{"200 404 200 404 404 404 404", "POST /approvals/$approval/approve", `{"hash":"$hash"}`},
	{"200 404 200 404 404 404 404", "POST /approvals/$approval/deny", `{"hash":"$hash"}`},

	{"200 403 403 403 403 403 403", "GET /connectors", ""},
	{"201 403 403 403 403 403 403", "POST /connectors", `{"name":"$unique","url":"$server"}`},
	{"200 403 403 403 403 403 403", "PATCH /connectors/$connector", `{"url":"$server"}`},
	{"200 403 403 403 403 403 403", "POST /connectors/$connector/refresh", ""},
	{"200 403 403 403 403 403 403", "PUT /tools/$tool/policy", `{"policy":"approve"}`},
	{"200 403 403 403 403 403 403", "DELETE /connectors/$connector", ""},

	{"200 403 403 403 403 403 403", "GET /work", ""},
	{"200 403 403 403 404 404 404", "POST /bots/$public/pause", ""},
	{"200 403 403 403 404 404 404", "POST /bots/$public/resume", ""},
	{"200 403 403 403 403 403 403", "POST /work/pause", ""},
	{"200 403 403 403 403 403 403", "POST /work/resume", ""},
}

func TestEveryWorkRouteAnswersEachCallerByTheirRights(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
			if r.Last().Text == "Send it." {
				return modeltest.Use("crm__send", nil)
			}
			return modeltest.Say("Done.")
		})
		server := mcptest.Start(t, mcptest.Tool{Name: "send"})
		d.UseModel(model.OpenAIURL())
		d.Flags = []string{"--allow-host", server.Host}
		s := newStage(t, d)
		s.Admin.Post("/connectors", harness.Obj{"name": "crm", "url": server.URL})
		s.Admin.Post(s.fill("/bots/$public/grants"), harness.Obj{"kind": "tool", "ref": "crm.send"})
		s.props["conversation"] = s.Builder.Post(s.fill("/bots/$public/conversations"), nil).ID()
		s.props["connector"], s.props["tool"], s.props["server"] = "crm", "crm.send", server.URL

		var pending harness.JSON
		fill := func(template string) string {
			return os.Expand(template, func(name string) string {
				if name != "approval" && name != "waitingRun" && name != "hash" {
					return s.fill("$" + name)
				}
				if pending.Value == nil || s.Builder.Get("/approvals/"+pending.ID()).Str("state") != "pending" {
					conversation := s.Builder.Post(s.fill("/bots/$public/conversations"), nil).ID()
					run := s.Builder.Post("/conversations/"+conversation+"/turns", harness.Obj{"text": "Send it."}).Str("run_id")
					harness.Eventually(t, "the run waits", func() bool {
						pending = s.Builder.Get("/approvals?run_id=" + run).At("items.0")
						return pending.Value != nil
					})
				}
				return pending.Str(map[string]string{"approval": "id", "waitingRun": "run_id", "hash": "hash"}[name])
			})
		}
		for _, route := range everyWorkRoute {
			method, path, _ := strings.Cut(route.request, " ")
			var statuses []string
			for _, caller := range []cast.Actor{s.Admin, s.Owner, s.Builder, s.Viewer, s.Outsider, s.granted, s.bare, {Client: s.Node.As("")}} {
				statuses = append(statuses, strconv.Itoa(caller.Do(method, fill(path), harness.RawJSON(fill(route.body))).Status))
			}
			expect.Equal(t, route.request, strings.Join(statuses, " "), route.statuses+" 401")
		}
		for _, list := range []string{"/conversations", "/runs", "/approvals"} {
			for _, caller := range []cast.Actor{s.Owner, s.Viewer, s.Outsider, s.granted} {
				for _, item := range caller.All(list) {
					expect.Equal(t, "whose "+list+" a caller sees", item.Str("person_id"), caller.ID)
				}
			}
		}
		logtest.WantProjectionsLive(t, s.Admin)
	})
}
