package tests

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/tests/harness"
)

// wantRefused checks that a reply is a problem with a status, that names a field unless field is empty.
func wantRefused(t *testing.T, what string, r harness.Reply, status int, field string) {
	t.Helper()
	if r.Status != status || r.Header.Get("Content-Type") != "application/problem+json" || r.Str("code") == "" || r.Str("detail") == "" ||
		field != "" && !strings.Contains(r.Str("errors.0.field"), field) {
		t.Errorf("%.200q: want a %d problem about %q, got %d: %.400s", what, status, field, r.Status, r.Text)
	}
}

func wantProjectionsLive(t *testing.T, admin actor) {
	t.Helper()
	for _, list := range []string{"/events?limit=1", "/bots", "/documents", "/board"} {
		admin.Get(list)
	}
	wantList(t, "states", slices.Compact(harness.Column(admin.All("/projections"), "state")), "live")
}

var stringMember = regexp.MustCompile(`"(\w+)":("[^"]*")`)

// eachValue tries every route that takes a body with each of its strings replaced in turn.
func (s *stage) eachValue(values []string, check func(what, field string, r harness.Reply)) {
	for _, route := range everyRoute {
		if route.body == "" {
			continue
		}
		method, path, _ := strings.Cut(s.fill(route.request), " ")
		body := s.fill(route.body)
		head := s.head()
		for _, at := range stringMember.FindAllStringSubmatchIndex(body, -1) {
			for _, value := range values {
				bad := body[:at[4]] + value + body[at[5]:]
				check(route.request+" "+bad, body[at[2]:at[3]], s.admin.Do(method, path, rawJSON(bad)))
			}
		}
		if s.head() != head {
			s.admin.T.Errorf("%s stored bad input", route.request)
		}
	}
}

func TestTextThatNoDatabaseCouldStoreIsRefusedAtTheCommand(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		s := newStage(t, d)
		unstorable := []string{`"a\u0000b"`, `"a\ud800b"`, `"\udc00"`, "\"a\xffb\"", "\"\xed\xa0\x80\""}
		s.eachValue(unstorable, func(what, field string, r harness.Reply) { wantRefused(t, what, r, 422, field) })

		head := s.head()
		refused := func(status int, field, path string, body harness.File, headers ...string) {
			t.Helper()
			wantRefused(t, path+" "+body.Content, s.admin.Do(http.MethodPost, path, body, headers...), status, field)
		}
		for _, bad := range unstorable {
			for _, fields := range []string{`{"a":[` + bad + `]}`, `{` + bad + `:1}`} {
				refused(422, "change.fields", s.lease.path+"/changes",
					rawJSON(`{"change":{"op":"edit_fields","folio_id":"`+s.lease.figures+`","fields":`+fields+`}}`))
			}
			refused(422, "", "/bots", rawJSON(`{`+bad+`:1}`))
			refused(422, "", "/buildouts", rawJSON(`{`+smallBundle+`,"evals":[{`+bad+`:1}]}`))
		}
		for _, bad := range []string{`"a\0b"`, `"a\x00b"`, `"a\u0000b"`, "a\x00b", "a\xffb"} {
			refused(422, "", "/buildouts", harness.YAML(`{`+smallBundle+`, "evals": [{"vars": {"a": `+bad+`}}]}`))
			refused(422, "", "/skills", harness.Markdown("---\nname: a\ndescription: "+bad+"\n---\n"))
		}
		for _, bad := range []string{`"a\ud800b"`, `"\U00110000"`} {
			for path, file := range map[string]harness.File{
				"/buildouts": harness.YAML(`{` + smallBundle + `, "evals": [{"description": ` + bad + `}]}`),
				"/skills":    harness.Markdown("---\nname: a\ndescription: " + bad + "\n---\n"),
			} {
				if r := s.admin.Do(http.MethodPost, path, file); r.Status != 400 && r.Status != 422 {
					t.Errorf("%s with %s: got %d: %s", path, bad, r.Status, r.Text)
				}
			}
		}
		for _, bad := range []string{"\x00", "\xff", "\xed\xa0\x80"} {
			escaped := url.QueryEscape(bad)
			refused(422, "file", "/documents", harness.Markdown("# Title\n\na"+bad))
			refused(422, "title", "/documents?title="+escaped, harness.Markdown("Text."))
			for _, route := range everyRoute {
				if method, path, _ := strings.Cut(route.request, " "); strings.Contains(path, "$") {
					wantRefused(t, route.request, s.admin.Do(method, routeParameter.ReplaceAllString(path, escaped), nil), 404, "")
				}
			}
			wantRefused(t, "type", s.admin.Do(http.MethodGet, "/events?type="+escaped, nil), 422, "type")
			wantRefused(t, "name", s.admin.Do(http.MethodGet, "/events?"+escaped+"="+escaped, nil), 422, "")
		}
		refused(422, "X-Correlation-Id", "/people", rawJSON(`{"name":"A"}`), "X-Correlation-Id", "\xff")
		refused(401, "", "/people", rawJSON(`{"name":"A"}`), "Authorization", "Bearer \xff")
		wantEqual(t, "the log's head", s.head(), head)

		// Awkward, but text: it comes back as it went in.
		const awkward = "\\u0000 \U0001F600 \uFFFF \u2028 \x01 ' \" ? $1 {folios} %"
		s.admin.Post(s.lease.path+"/changes", harness.Obj{"change": textEdit(s.lease.due, awkward)}, "Idempotency-Key", "\xff")
		wantEqual(t, "text", s.admin.Get(s.lease.path).Str("folios.2.text"), awkward)
		bot := "/bots/" + s.admin.Post("/bots", harness.Obj{"name": "A", "title": "B", "role_description": awkward}).ID()
		wantEqual(t, "instruction", s.admin.Get(bot).Str("instruction"), awkward)
		s.admin.Post("/documents", harness.Markdown("---\ntitle: \"a\\0b\"\n---\n\n# A &#0; B &#xD800;\n\nText."))
		wantProjectionsLive(t, s.admin)
	})
}

func TestBadInputGetsAProblemThatNamesTheField(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		s := newStage(t, d)
		s.eachValue([]string{`7`, `1e999`, `true`, `["a"]`, `{}`}, func(what, field string, r harness.Reply) { wantRefused(t, what, r, 422, field) })
		for _, route := range everyRoute {
			if route.body == "" {
				continue
			}
			method, path, _ := strings.Cut(s.fill(route.request), " ")
			head := s.head()
			for _, bad := range []struct {
				body   harness.File
				status int
				field  string
			}{
				{rawJSON(`{"na`), 400, ""}, {rawJSON(`{} {}`), 400, ""}, {rawJSON("\xff"), 400, ""},
				{rawJSON(`[]`), 422, "input"}, {rawJSON(`"text"`), 422, "input"},
				{rawJSON(`{"surprise":1}`), 422, "surprise"}, {rawJSON(`{"deep":` + strings.Repeat("[", 20_000)), 422, "deep"},
				{harness.File{Type: "application/xml", Content: "<a/>"}, 415, ""},
			} {
				wantRefused(t, route.request+" "+bad.body.Content, s.admin.Do(method, path, bad.body), bad.status, bad.field)
			}
			wantEqual(t, "the log's head", s.head(), head)
		}

		head := s.head()
		for _, list := range []string{"/people", "/tokens", "/workspaces", "/projects", "/bots", "/skills", "/documents", "/board", "/events",
			"/workspaces/$workspace/members", "/documents/$document/thread", "/documents/$document/proposals"} {
			for _, query := range []string{"limit=0", "limit=-1", "limit=1001", "limit=ten", "limit=99999999999999999999", "limit=1&limit=2", "after=x"} {
				wantRefused(t, list+"?"+query, s.admin.Do(http.MethodGet, s.fill(list)+"?"+query, nil), 422, strings.Split(query, "=")[0])
			}
		}
		for path, field := range map[string]string{
			"/events?from=soon": "from", "/events?to=2026-13-01": "to", "/board?stage=done": "stage", "/bots/$public?as_of=then": "as_of",
			"/documents/$document/proposals?state=open": "state", "/live?topics=gossip": "topics", "/live?topics=document:": "topics",
			"/live?after=x": "after", "/live?after=-1": "after", "/live?after=7fffffffffffffff": "after",
		} {
			wantRefused(t, path, s.admin.Do(http.MethodGet, s.fill(path), nil), 422, field)
		}
		for _, number := range []string{"0", "-1", "2", "one", "2147483648", "99999999999999999999"} {
			path := s.fill("/buildouts/$buildout/versions/") + number
			wantRefused(t, path, s.admin.Do(http.MethodGet, path, nil), 404, "")
			wantRefused(t, path, s.admin.Do(http.MethodPut, path, rawJSON("{"+smallBundle+"}")), 404, "")
		}
		for _, route := range everyRoute {
			if method, path, _ := strings.Cut(route.request, " "); strings.Contains(path, "$") {
				path = routeParameter.ReplaceAllString(path, strings.Repeat("x", 9000))
				wantRefused(t, route.request, s.admin.Do(method, path, rawJSON(s.fill(route.body))), 404, "")
			}
		}
		wantInvalid(t, s.admin.Do(http.MethodPost, s.lease.path+"/focus", rawJSON(`{"seen":99999999999999999999}`)), "seen")
		for _, body := range []string{``, `null`, `{"name":null}`, `{"name":"a","name":"b"}`} {
			wantInvalid(t, s.admin.Do(http.MethodPost, "/people", rawJSON(body)), "name")
		}
		s.admin.Do(http.MethodGet, "/events?type=%zz", nil).Problem(400, "malformed")
		s.admin.Do(http.MethodGet, "/nothing", nil).Problem(404, "not_found")
		s.admin.Do(http.MethodPut, "/bots", nil).Problem(405, "method_not_allowed")
		wantEqual(t, "the log's head", s.head(), head)

		// A user's own JSON may hold numbers that no float can.
		s.admin.Post(s.lease.path+"/changes", rawJSON(`{"change":{"op":"edit_fields","folio_id":"`+s.lease.figures+`","fields":{"n":12345678901234567890123}}}`))
		wantEqual(t, "a long number is kept", strings.Contains(s.admin.Get(s.lease.path).Text, "12345678901234567890123"), true)
		if r := s.admin.Do(http.MethodPost, "/buildouts", rawJSON(`{`+smallBundle+`,"evals":[{"vars":{"n":1e999}}]}`)); r.Status >= 500 {
			t.Errorf("a huge number in a bundle: %s", r.Text)
		}
		wantProjectionsLive(t, s.admin)
	})
}

func TestListsArePagedWithNoGapAndNoRepeat(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		s := newStage(t, d)
		for _, list := range []string{"/people", "/tokens", "/workspaces", "/bots", "/skills", "/documents", "/events", "/workspaces/$workspace/members"} {
			path := s.fill(list)
			for limit := 1; limit <= 2; limit++ {
				var paged []harness.JSON
				for after, more := "", true; more; more = after != "" {
					page := s.admin.Get(fmt.Sprintf("%s?limit=%d&after=%s", path, limit, after))
					if n := len(page.List("items")); n == 0 || n > limit {
						t.Fatalf("%s has a page of %d", path, n)
					}
					paged, after = append(paged, page.List("items")...), page.Str("next")
				}
				wantList(t, path, harness.Column(paged, "id"), harness.Column(s.admin.All(path), "id")...)
			}
		}
		wantEqual(t, "an empty list", s.outsider.Get("/board").At("items").String(), "[]")

		first := s.admin.Post("/people", harness.Obj{"name": "A"}, "X-Correlation-Id", "hiring").Str("position")
		second := s.admin.Post("/people", harness.Obj{"name": "B"}).Str("position")
		at := s.admin.Get("/events?from=" + second).Str("items.0.time")
		for query, want := range map[string][]string{
			"correlation=hiring": {first}, "from=" + first: {first, second}, "from=" + first + "&to=" + first: {first}, "from=" + at: {second}, "to=2001-01-01": nil,
		} {
			wantList(t, query, harness.Column(s.admin.All("/events?"+query), "position"), want...)
		}
	})
}

func TestIfMatchHoldsACommandToAVersion(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		path := "/bots/" + c.builder.Post("/bots", botProfile("public")).ID()
		for _, step := range []struct {
			by     actor
			match  string
			status int
		}{
			{c.builder, `"2"`, 412}, {c.builder, `"1"`, 200}, {c.builder, `"1"`, 412}, {c.builder, `*`, 200}, {c.builder, `soon`, 422},
			{c.outsider, `"1"`, 404}, {c.viewer, `"1"`, 403}, {c.builder, `"3"`, 200},
		} {
			wantEqual(t, step.match, step.by.Do(http.MethodPatch, path, harness.Obj{"title": "Title " + step.match}, "If-Match", step.match).Status, step.status)
		}
		wantEqual(t, "version", c.builder.Get(path).Int("version"), 4)
	})
}

func TestARetryUnderAKeyGetsTheFirstAnswer(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		const key = "Idempotency-Key"
		s := newStage(t, d)
		for i, route := range everyRoute {
			if strings.HasPrefix(route.request, "GET") || strings.Contains(route.request, "/projections") || strings.HasSuffix(route.request, " /session") ||
				route.statuses[0] != '2' {
				continue
			}
			method, path, _ := strings.Cut(s.fill(route.request), " ")
			body := s.fill(route.body)
			first := s.admin.Do(method, path, rawJSON(body), key, fmt.Sprint(i)).OK()
			head := s.head()
			again := s.admin.Do(method, path, rawJSON(strings.ReplaceAll(body, ":", ": ")), key, fmt.Sprint(i), "If-Match", `"999"`)
			delete(first.Value.(map[string]any), "token")
			wantEqual(t, route.request, fmt.Sprint(again.Status, again.JSON), fmt.Sprint(first.Status, first.JSON))
			if at := stringMember.FindStringSubmatchIndex(body); at != nil {
				s.admin.Do(method, path, rawJSON(body[:at[4]]+`"other"`+body[at[5]:]), key, fmt.Sprint(i)).Problem(422, "idempotency_key_reused")
			}
			wantEqual(t, "the log's head after "+route.request, s.head(), head)
		}

		// A command that changed nothing must not, when retried, undo what came after it.
		bot := s.fill("/bots/$public")
		s.builder.Do(http.MethodPatch, bot, harness.Obj{"name": "Scout"}, key, "same").OK()
		s.builder.Do(http.MethodPatch, bot, harness.Obj{"name": "Ranger"}).OK()
		s.builder.Do(http.MethodPatch, bot, harness.Obj{"name": "Scout"}, key, "same").OK()
		wantEqual(t, "name", s.builder.Get(bot).Str("name"), "Ranger")

		for range 2 {
			s.lease.propose(s.builder, s.lease.due, textEdit(s.lease.roof, "No."), key, "same").Problem(422, "out_of_scope")
		}
		wantEqual(t, "refusals", len(s.builder.All("/events?type=proposal.refused")), 1)

		s.builder.Do(http.MethodPost, "/bots", harness.Obj{}, key, "same").Problem(422, "invalid") // malformed, so the key is still free
		if s.builder.Post("/bots", botProfile("public"), key, "same").ID() == s.owner.Post("/bots", botProfile("public"), key, "same").ID() {
			t.Error("two people share a key")
		}

		for path, body := range map[string]harness.Obj{
			"/bots": botProfile("public"), "/skills": {"name": "Racing", "description": "Races."}, s.lease.path + "/comments": {"anchor_id": s.lease.due, "text": "Once."},
		} {
			var retries sync.WaitGroup
			head, answers := s.head(), make([]string, 8)
			for i := range answers {
				retries.Go(func() {
					reply, err := s.builder.Try(http.MethodPost, path, body, key, "race")
					answers[i] = fmt.Sprint(reply.Status, reply.Text, err)
				})
			}
			retries.Wait()
			wantEqual(t, "different answers from "+path, len(slices.Compact(answers)), 1)
			wantEqual(t, "events from "+path, len(s.admin.Get("/events?after="+head).List("items")), 1)
		}
	})
}

func TestEachTokenHasItsOwnRateLimit(t *testing.T) {
	t.Parallel()
	node := harness.SQLite(t).Start(t, "--rate-limit", "3")
	admin := node.Admin()
	other := node.As(admin.Post("/people/"+admin.Get("/me").ID()+"/tokens", nil).Str("token"))
	var reply harness.Reply
	harness.Eventually(t, "the limit is met", func() bool {
		reply = admin.Do(http.MethodGet, "/me", nil)
		return reply.Status != 200
	})
	wantEqual(t, "Retry-After", reply.Problem(429, "rate_limited").Header.Get("Retry-After"), "1")
	other.Get("/me")
	admin.Get("//healthz")
	harness.Eventually(t, "the token is served again", func() bool { return admin.Do(http.MethodGet, "/me", nil).Status == 200 })
}

func TestANodeDescribesItselfWithoutAToken(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		node := d.Start(t)
		anyone := node.As("")
		anyone.Get("//healthz")
		harness.Eventually(t, "the node is ready", func() bool { return anyone.Do(http.MethodGet, "//readyz", nil).Status == 200 })

		spec := anyone.Get("//openapi.json")
		refs := regexp.MustCompile(`"\$ref":"#/([^"]*)"`).FindAllStringSubmatch(spec.Text, -1)
		wantEqual(t, "references", len(refs), max(1, strings.Count(spec.Text, `"$ref"`)))
		for _, ref := range refs {
			if spec.At(strings.ReplaceAll(ref[1], "/", ".")).Value == nil {
				t.Errorf("%s does not resolve", ref[1])
			}
		}
		for field := range node.Admin().Get("/events").At("items.0").Value.(map[string]any) {
			if spec.At("components.schemas.Event.properties."+field).Value == nil {
				t.Errorf("an event's %s is not documented", field)
			}
		}

		node.Admin().Get("/bots/goldie")
		anyone.Do(http.MethodGet, "/goldie", nil)
		metrics := anyone.Get("//metrics").Text
		for text, want := range map[string]bool{
			`docket_projection_lag{projection="roster"} 0`: true, `docket_projection_state{projection="board",state="live"} 1`: true,
			`docket_database_up 1`: true, `docket_live_sockets 0`: true, `route="GET /api/v1/events",status="200"`: true, "goldie": false,
		} {
			wantEqual(t, "metrics have "+text, strings.Contains(metrics, text), want)
		}
	})
}
