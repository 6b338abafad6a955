package access

import (
	"crypto/rand"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

const newWording = `{"op":"edit_text","folio_id":"$block","text":"$unique"}`

// everyRoute has a good request for each route, about things that the builder made, and the status for each of:
// admin, owner, builder, viewer, outsider, a coworker granted a folio of the document, and one granted nothing.
var everyRoute = []struct{ statuses, request, body string }{
	{"200 200 200 200 200 200 200", "GET /me", ""},
	{"200 200 200 200 200 200 200", "GET /people", ""},
	{"201 403 403 403 403 403 403", "POST /people", `{"name":"Test person"}`},
	{"201 404 201 404 404 404 404", "POST /people/$builder/tokens", `{"name":"laptop"}`},
	{"201 404 201 404 404 404 404", "POST /people/$builder/sign-in-links", ""},
	{"200 404 403 404 404 404 404", "PUT /people/$builder/email", `{"email":"$unique@example.com"}`},
	{"200 404 403 404 404 404 404", "PATCH /people/$builder", `{"name":"$unique"}`},
	{"200 404 404 404 404 404 404", "POST /people/$spare/handover", `{"to":"$builder"}`},
	{"200 404 404 404 404 404 404", "POST /people/$spare/disable", ""},
	{"200 404 404 404 404 404 404", "POST /people/$spare/enable", ""},
	{"204 204 204 204 204 403 403", "POST /session", ""},
	{"204 204 204 204 204 204 204", "DELETE /session", ""},
	{"200 200 200 200 200 200 200", "GET /tokens", ""},
	{"200 404 200 404 404 404 404", "DELETE /tokens/$newToken", ""},
	{"200 200 200 200 200 200 200", "GET /workspaces", ""},
	{"201 403 403 403 403 403 403", "POST /workspaces", `{"name":"Another"}`},
	{"200 200 200 200 404 404 404", "GET /workspaces/$workspace", ""},
	{"200 200 403 403 404 404 404", "PATCH /workspaces/$workspace", `{"guide":"$unique"}`},
	{"200 200 200 200 404 404 404", "GET /workspaces/$workspace/members", ""},
	{"200 200 403 403 404 404 404", "PUT /workspaces/$workspace/members/$spare", `{"role":"viewer"}`},
	{"200 200 403 403 404 404 404", "DELETE /workspaces/$workspace/members/$spare", ""},
	{"200 200 200 200 200 200 200", "GET /projects", ""},
	{"201 201 201 403 404 403 403", "POST /projects", `{"name":"Deals","workspace_id":"$workspace"}`},
	{"200 200 200 200 404 404 404", "GET /projects/$project", ""},
	{"200 200 200 403 404 404 404", "PATCH /projects/$project", `{"guide":"$unique"}`},

	{"200 200 200 200 200 200 200", "GET /bots", ""},
	{"201 201 201 403 404 403 403", "POST /bots", `{"name":"A","title":"B","role_description":"C","workspace_id":"$workspace"}`},
	{"200 200 200 200 404 404 404", "GET /bots/$public", ""},
	{"200 404 200 404 404 404 404", "GET /bots/$private", ""},
	{"200 404 200 404 404 404 404", "GET /bots/$private?as_of=2999-01-01", ""},
	{"200 200 200 200 200 404 404", "GET /bots/$shipped", ""},
	{"200 403 200 403 404 404 404", "PATCH /bots/$public", `{"title":"$unique"}`},
	{"200 404 200 404 404 404 404", "PATCH /bots/$private", `{"title":"$unique"}`},
	{"200 403 200 403 404 404 404", "DELETE /bots/$newBot", ""},
	{"201 201 201 403 404 404 404", "POST /bots/$public/duplicate", `{"name":"Copy"}`},
	{"201 404 201 404 404 404 404", "POST /bots/$private/duplicate", `{"name":"Copy"}`},
	{"201 403 201 403 404 404 404", "POST /bots/$public/tokens", `{"name":"host"}`},
	{"201 404 201 404 404 403 404", "POST /bots/$granted/tokens", `{"name":"host"}`},
	{"200 403 200 403 404 404 404", "POST /bots/$public/grants", `{"kind":"skill","ref":"$skill"}`},
	{"200 403 403 403 404 404 404", "POST /bots/$public/grants", `{"kind":"tool","ref":"crm.find"}`},
	{"200 200 200 403 404 404 404", "POST /bots/$public/grants", `{"kind":"folio","ref":"$block"}`},
	{"200 404 200 404 404 403 404", "POST /bots/$granted/grants", `{"kind":"folio","ref":"$block"}`},
	{"200 403 200 403 404 404 404", "DELETE /bots/$public/grants?kind=tool&ref=crm.find", ""},
	{"200 200 200 200 200 200 200", "GET /skills", ""},
	{"201 201 201 403 404 403 403", "POST /skills", `{"name":"$unique","description":"D","workspace_id":"$workspace"}`},
	{"200 200 200 200 404 404 404", "GET /skills/$skill", ""},

	{"200 200 200 200 200 200 200", "GET /documents", ""},
	{"201 201 201 403 404 404 404", "POST /documents", `{"title":"Notes","project_id":"$project"}`},
	{"200 200 200 200 404 200 404", "GET /documents/$document", ""},
	{"200 200 200 200 404 403 404", "GET /documents/$document?as_of=2999-01-01", ""},
	{"200 200 200 200 404 404 404", "GET /documents/$otherDocument", ""},
	{"200 200 200 200 404 200 404", "GET /documents/$document/markdown", ""},
	{"200 200 200 200 404 403 404", "GET /documents/$document/blame", ""},
	{"200 200 200 200 404 403 404", "GET /documents/$document/docx", ""},
	{"201 201 201 403 404 403 404", "POST /documents/$document/rounds", ""},
	{"200 200 200 200 404 403 404", "GET /documents/$document/rounds", ""},
	{"404 404 404 404 404 403 404", "GET /documents/$document/rounds/$unique/docx", ""},
	{"404 404 404 404 404 403 404", "GET /documents/$document/rounds/$unique/diff", ""},
	{"200 200 200 403 404 403 404", "POST /documents/$document/changes", `{"change":` + newWording + `}`},
	{"200 200 200 403 404 403 404", "POST /documents/$document/focus", `{"folio_id":"$block"}`},
	{"201 201 201 201 404 403 404", "POST /documents/$document/comments", `{"anchor_id":"$block","text":"Why?"}`},
	{"200 200 200 403 404 403 404", "POST /documents/$document/lock", `{"folio_id":"$block"}`},
	{"200 200 200 403 404 403 404", "POST /documents/$document/unlock", `{"folio_id":"$block"}`},
	{"201 201 201 403 404 403 404", "POST /documents/$document/copy", `{"title":"$unique"}`},
	{"200 200 200 200 200 200 200", "GET /search?q=rent", ""},
	{"200 200 403 403 404 404 404", "PUT /workspaces/$workspace/playbooks", `{"skills":["$skill"]}`},
	{"200 200 200 403 404 404 404", "PUT /projects/$project/playbooks", `{"skills":["$skill"]}`},
	{"200 200 200 200 404 200 404", "GET /documents/$document/thread", ""},
	{"200 200 200 200 404 200 404", "GET /documents/$document/proposals", ""},
	{"201 201 201 403 404 201 404", "POST /documents/$document/proposals", `{"anchor_id":"$block","change":` + newWording + `}`},
	{"200 200 200 200 404 404 404", "GET /documents/$document/proposals/$newProposal", ""},
	{"404 404 404 404 404 404 404", "GET /documents/$otherDocument/proposals/$newProposal", ""},
	{"200 200 200 403 404 403 404", "POST /documents/$document/proposals/$newProposal/accept", `{"reason":"Good"}`},
	{"200 200 200 403 404 403 404", "POST /documents/$document/proposals/$newProposal/reject", `{"reason":"Bad"}`},

	{"200 200 200 200 200 200 200", "GET /board", ""},
	{"201 201 201 403 404 403 403", "POST /buildouts", `{` + buildtest.SmallBundle + `,"workspace_id":"$workspace"}`},
	{"201 201 201 403 404 404 404", "POST /buildouts/$buildout/versions", `{` + buildtest.SmallBundle + `}`},
	{"200 200 200 200 404 404 404", "GET /buildouts/$buildout/versions/$number", ""},
	{"200 200 200 200 404 404 404", "GET /buildouts/$buildout/versions/$number?as_of=2999-01-01", ""},
	{"200 200 200 403 404 404 404", "PUT /buildouts/$buildout/versions/$number", `{` + buildtest.SmallBundle + `}`},
	{"200 200 200 403 404 404 404", "POST /buildouts/$buildout/versions/$second/discard", ""},

	{"200 200 200 403 404 403 404", "POST /documents/$document/archive", ""},
	{"200 200 200 403 404 403 404", "POST /documents/$document/unarchive", ""},
	{"200 200 200 403 404 404 404", "POST /skills/$skill/archive", ""},
	{"200 200 200 403 404 404 404", "POST /skills/$skill/unarchive", ""},
	{"200 200 200 403 404 404 404", "POST /buildouts/$buildout/archive", ""},
	{"200 200 200 403 404 404 404", "POST /buildouts/$buildout/unarchive", ""},
	{"200 200 200 403 404 404 404", "POST /projects/$project/archive", ""},
	{"200 200 200 403 404 404 404", "POST /projects/$project/unarchive", ""},
	{"200 200 403 403 404 404 404", "POST /workspaces/$workspace/archive", ""},
	{"200 200 403 403 404 404 404", "POST /workspaces/$workspace/unarchive", ""},

	{"200 403 403 403 404 403 404", "GET /erasures/preview?stream=document-$document", ""},
	{"422 403 403 403 404 404 404", "POST /erasures", `{"stream":"bot-$public"}`},
	{"200 200 200 200 200 200 200", "GET /erasures", ""},
	{"404 404 404 404 404 404 404", "GET /erasures/$unique", ""},
	{"201 403 403 403 403 403 403", "POST /holds", `{"stream":"document-$otherDocument","reason":"Matter 14"}`},
	{"200 403 403 403 403 403 403", "GET /holds", ""},
	{"200 404 404 404 404 404 404", "DELETE /holds/$newHold", ""},
	{"200 200 200 200 404 404 404", "GET /workspaces/$workspace/retention", ""},
	{"200 200 403 403 404 404 404", "PUT /workspaces/$workspace/retention", `{"conversation_days":90}`},
	{"200 403 403 403 403 403 403", "GET /restored", ""},
	{"409 403 403 403 403 403 403", "POST /restored/confirm", `{}`},

	{"200 200 200 200 200 200 200", "GET /events", ""},
	{"200 200 200 200 404 404 404", "GET /events/$event", ""},
	{"200 200 200 200 404 404 404", "GET /events/$event/why", ""},
	{"200 200 200 200 404 404 404", "GET /events/$event/proof", ""},
	{"200 200 200 200 200 200 200", "GET /events/export", ""},
	{"200 200 200 200 200 403 403", "GET /audit/key", ""},
	{"200 200 200 200 200 403 403", "GET /audit/checkpoint", ""},
	{"200 403 403 403 403 403 403", "GET /audit/status", ""},
	{"200 403 403 403 403 403 403", "GET /audit/export", ""},
	{"400 400 400 400 400 400 400", "GET /live", ""}, // admitted, but no websocket handshake
	{"422 403 403 403 403 403 403", "POST /subscriptions", `{}`},
	{"200 403 403 403 403 403 403", "GET /subscriptions", ""},
	{"404 403 403 403 403 403 403", "POST /subscriptions/$unique/rotate", `{"secret":"hook"}`},
	{"200 403 403 403 403 403 403", "GET /secrets", ""},
	{"200 403 403 403 403 403 403", "PUT /secrets/$unique", `{"value":"$unique","hosts":["example.com"]}`},
	{"404 403 403 403 403 403 403", "DELETE /secrets/$unique", ""},
	{"200 403 403 403 403 403 403", "GET /models", ""},
	{"422 403 403 403 403 403 403", "PUT /models/$unique", `{}`},
	{"404 403 403 403 403 403 403", "POST /models/$unique/try", ""},
	{"404 403 403 403 403 403 403", "DELETE /models/$unique", ""},
	{"200 403 403 403 403 403 403", "GET /tiers", ""},
	{"422 403 403 403 403 403 403", "PUT /tiers/$unique", `{}`},
	{"404 403 403 403 403 403 403", "DELETE /subscriptions/$unique", ""},
	{"200 403 403 403 403 403 403", "GET /projections", ""},
	{"202 403 403 403 403 403 403", "POST /projections/$projection/rebuild", ""},
}

// A stage is a cast with the things that everyRoute names.
type stage struct {
	*cast.Cast
	lease         doctest.Lease
	granted, bare cast.Actor
	props         map[string]string
}

func newStage(t *testing.T, d *harness.Deployment) *stage {
	t.Helper()
	s := &stage{Cast: cast.New(t, d)}
	by := s.Builder
	s.lease = doctest.NewLease(by)
	s.granted, s.bare = s.Coworker(by, s.lease.Rent), s.Coworker(by)
	s.props = map[string]string{
		"workspace": s.Workspace, "builder": by.ID, "granted": s.granted.ID, "document": s.lease.ID, "block": s.lease.Due,
		"shipped": "goldie", "number": "1", "second": "2", "projection": "board",
		"spare":         s.Admin.Post("/people", harness.Obj{"name": "Test spare"}).ID(),
		"project":       by.Get("/projects").Str("items.0.id"),
		"public":        by.Post("/bots", cast.BotProfile("public")).ID(),
		"private":       by.Post("/bots", cast.BotProfile("private")).ID(),
		"skill":         by.Post("/skills", harness.Obj{"name": "Citing", "description": "Cites."}).ID(),
		"otherDocument": by.Post("/documents", harness.Obj{"title": "Other"}).ID(),
		"buildout":      by.Post("/buildouts", harness.RawJSON("{"+buildtest.SmallBundle+"}")).ID(),
		"event":         by.Get("/events?type=document.created").Str("items.0.id"),
	}
	return s
}

// fill replaces each $name. What a request would use up is made afresh.
func (s *stage) fill(template string) string {
	return os.Expand(template, func(name string) string {
		switch name {
		case "unique":
			return rand.Text()
		case "newToken":
			return s.SignIn("/people/", s.Builder.ID).TokenID
		case "newBot":
			return s.Builder.Post("/bots", cast.BotProfile("public")).ID()
		case "newHold":
			return s.Admin.Post("/holds", harness.Obj{"stream": "document-" + s.props["otherDocument"], "reason": "Matter 15"}).ID()
		case "newProposal":
			return s.lease.Propose(s.Builder, s.lease.Due, doctest.TextEdit(s.lease.Due, rand.Text())).OK().ID()
		}
		return s.props[name]
	})
}

var routeParameter = regexp.MustCompile(`\$\w+|\{\w+\}`)

func TestEveryRouteAnswersEachCallerByTheirRights(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		s := newStage(t, d)
		callers := []cast.Actor{s.Admin, s.Owner, s.Builder, s.Viewer, s.Outsider, s.granted, s.bare, {Client: s.Node.As("")}, {Client: s.Node.As("dkt_unknown")}}
		tested := map[string]bool{}
		for _, route := range slices.Concat(everyRoute, everyWorkRoute, everyReleaseRoute, everyLaneRoute) {
			tested[routeParameter.ReplaceAllString(strings.Split(route.request, "?")[0], "*")] = true
		}
		for _, route := range everyRoute {
			method, path, _ := strings.Cut(route.request, " ")
			var statuses []string
			for _, caller := range callers {
				filled, body := s.fill(path), harness.RawJSON(s.fill(route.body))
				before := s.Head()
				reply := caller.Do(method, filled, body)
				if statuses = append(statuses, strconv.Itoa(reply.Status)); reply.Status >= 400 && s.Head() != before {
					t.Errorf("%s stored something and answered %d", route.request, reply.Status)
				}
			}
			expect.Equal(t, route.request+" "+route.body, strings.Join(statuses, " "), route.statuses+" 401 401")
		}
		for path, operations := range s.Admin.Get("//openapi.json").At("paths").Value.(map[string]any) {
			if !strings.HasPrefix(path, "/api/v1") {
				continue // those beside the API have tests of their own
			}
			for method := range operations.(map[string]any) {
				if route := strings.ToUpper(method) + " " + strings.TrimPrefix(path, "/api/v1"); !tested[routeParameter.ReplaceAllString(route, "*")] {
					t.Errorf("%s is missing from everyRoute", route)
				}
			}
		}
	})
}

func TestListsHoldOnlyWhatTheCallerMaySee(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		s := newStage(t, d)
		for path, want := range map[string]string{ // admin, owner, builder, viewer, outsider, granted, bare
			"/people": "6 1 1 1 1 0 0", "/tokens": "8 1 3 1 1 0 0", "/workspaces": "2 1 1 1 1 0 0", "/projects": "1 1 1 1 0 0 0",
			"/bots": "6 3 6 3 2 1 1", "/skills": "2 2 2 2 1 0 0", "/documents": "2 2 2 2 0 1 0", "/board": "1 1 1 1 0 0 0",
			"/documents?workspace_id=" + s.Workspace: "2 2 2 2 0 1 0", "/events?stream=document-" + s.lease.ID: "3 3 3 3 0 0 0",
		} {
			var counts []string
			for _, caller := range []cast.Actor{s.Admin, s.Owner, s.Builder, s.Viewer, s.Outsider, s.granted, s.bare} {
				counts = append(counts, strconv.Itoa(len(caller.All(path))))
			}
			expect.Equal(t, path, strings.Join(counts, " "), want)
		}
	})
}

func TestHistoryAndTheFeedShowTheSameEventsByPresentRights(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		s := newStage(t, d)
		callers := map[string]cast.Actor{
			"admin": s.Admin, "owner": s.Owner, "builder": s.Builder, "viewer": s.Viewer, "outsider": s.Outsider, "granted": s.granted, "bare": s.bare,
		}
		// Each caller's last event is one that they can see, so a feed that shows too much is caught before its end.
		compare := func(feeds map[string]*harness.Feed) {
			t.Helper()
			s.Outsider.Post("/projects", harness.Obj{"name": "Last"})
			for _, bot := range []cast.Actor{s.granted, s.bare} {
				s.Builder.Do(http.MethodPatch, "/bots/"+bot.ID, harness.Obj{"title": rand.Text()}).OK()
			}
			s.Owner.Do(http.MethodPatch, "/workspaces/"+s.Workspace, harness.Obj{"guide": rand.Text()}).OK()
			for name, caller := range callers {
				feed := feeds[name]
				if feed == nil {
					feed = caller.Live("after=0")
				}
				history := harness.Column(caller.All("/events"), "position")
				history = slices.DeleteFunc(history, func(position string) bool { return position <= feed.Ready })
				expect.List(t, name, harness.Column(feed.Until(history[len(history)-1]), "position"), history...)
			}
		}
		feeds := map[string]*harness.Feed{}
		for name, caller := range callers {
			feeds[name] = caller.Live("")
		}
		bot := s.Builder.Post("/bots", cast.BotProfile("public")).ID()
		s.Coworker(s.Owner)
		s.Coworker(s.Outsider)
		doctest.NewLease(s.Builder)
		s.lease.Change(s.Builder, doctest.TextEdit(s.lease.Roof, "Nobody mends the roof."))
		compare(feeds)

		for _, step := range []struct {
			visibility     string
			status, events int
		}{{"private", 404, 0}, {"public", 200, 2}} {
			s.Builder.Do(http.MethodPatch, "/bots/"+bot, harness.Obj{"visibility": step.visibility}).OK()
			expect.Equal(t, step.visibility, s.Viewer.Do(http.MethodGet, "/bots/"+bot, nil).Status, step.status)
			expect.Equal(t, step.visibility+" events", len(s.Viewer.All("/events?stream=bot-"+bot)), step.events)
			compare(nil)
		}

		s.Builder.Do(http.MethodDelete, "/bots/"+s.granted.ID+"/grants?kind=folio&ref="+s.lease.Rent, nil).OK()
		s.Admin.Do(http.MethodPut, "/workspaces/"+s.Elsewhere+"/members/"+s.Viewer.ID, harness.Obj{"role": "viewer"}).OK()
		s.Leave(s.Workspace, s.Viewer)
		for _, caller := range []cast.Actor{s.granted, s.Viewer} {
			expect.Equal(t, "events of a document that is no longer theirs", len(caller.All("/events?type=document.created")), 0)
		}
		compare(nil)
	})
}

func TestAccessEndsAtOnce(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		s := newStage(t, d)
		l := s.lease
		if history := s.Admin.Get("/events?limit=1000").Text + s.Admin.Get("/tokens").Text + s.Node.Log(); strings.Contains(history, "dkt_") {
			t.Error("a token can be read back")
		}
		s.Viewer.Do(http.MethodDelete, "/tokens/"+s.Viewer.TokenID, nil).OK()
		s.Viewer.Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
		s.Builder.Do(http.MethodDelete, "/bots/"+s.bare.ID, nil).OK()
		s.bare.Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")

		// A coworker can do no more than its owner.
		s.Owner.Do(http.MethodPut, "/workspaces/"+s.Workspace+"/members/"+s.Builder.ID, harness.Obj{"role": "viewer"}).OK()
		s.granted.Get(l.Path)
		l.Propose(s.granted, l.Due, doctest.TextEdit(l.Due, "Never.")).Problem(403, "forbidden")
		s.Leave(s.Workspace, s.Builder)
		for _, caller := range []cast.Actor{s.Builder, s.granted} {
			caller.Do(http.MethodGet, l.Path, nil).Problem(404, "not_found")
			caller.Do(http.MethodGet, "/bots/"+s.granted.ID, nil).Problem(404, "not_found")
			l.Propose(caller, l.Due, doctest.TextEdit(l.Due, "Never.")).Problem(404, "not_found")
			expect.Equal(t, "events", len(caller.All("/events?type=document.created")), 0)
		}
		s.Outsider.Do(http.MethodDelete, "/workspaces/"+s.Elsewhere+"/members/"+s.Outsider.ID, nil).Problem(409, "last_owner")
	})
}

func TestABodyHeldBackDoesNotOutliveItsToken(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	sender, body := c.SignIn("/people/", c.Admin.ID), `{"name":"Test latecomer","role":"admin"}`
	request := harness.StartUpload(t, sender.Client, "/people", len(body), "Expect: 100-continue\r\n")
	expect.Equal(t, "the request is admitted", request.Status(), http.StatusContinue)
	c.Admin.Do(http.MethodDelete, "/tokens/"+sender.TokenID, nil).OK()
	_, _ = request.Write([]byte(body))
	expect.Equal(t, "its answer", request.Status(), http.StatusUnauthorized)
}
