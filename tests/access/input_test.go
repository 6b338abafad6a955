package access

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
)

// wantRefused checks that a reply is a problem with a status, that names a field unless field is empty.
func wantRefused(t *testing.T, what string, r harness.Reply, status int, field string) {
	t.Helper()
	if r.Status != status || r.Header.Get("Content-Type") != "application/problem+json" || r.Str("code") == "" || r.Str("detail") == "" ||
		field != "" && !strings.Contains(r.Str("errors.0.field"), field) {
		t.Errorf("%.200q: want a %d problem about %q, got %d: %.400s", what, status, field, r.Status, r.Text)
	}
}

// looksUpAnID leaves out the routes whose parameter is a name to be checked, and so refused with 422.
func looksUpAnID(request string) bool {
	return strings.Contains(request, "$") && !regexp.MustCompile(`^PUT /(secrets|models|tiers)/|\?stream=`).MatchString(request)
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
		head := s.Head()
		for _, at := range stringMember.FindAllStringSubmatchIndex(body, -1) {
			for _, value := range values {
				bad := body[:at[4]] + value + body[at[5]:]
				check(route.request+" "+bad, body[at[2]:at[3]], s.Admin.Do(method, path, harness.RawJSON(bad)))
			}
		}
		if s.Head() != head {
			s.Admin.T.Errorf("%s stored bad input", route.request)
		}
	}
}

func TestTextThatNoDatabaseCouldStoreIsRefusedAtTheCommand(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		s := newStage(t, d)
		unstorable := []string{`"a\u0000b"`, `"a\ud800b"`, `"\udc00"`, "\"a\xffb\"", "\"\xed\xa0\x80\""}
		s.eachValue(unstorable, func(what, field string, r harness.Reply) { wantRefused(t, what, r, 422, field) })

		head := s.Head()
		refused := func(status int, field, path string, body harness.File, headers ...string) {
			t.Helper()
			wantRefused(t, path+" "+body.Content, s.Admin.Do(http.MethodPost, path, body, headers...), status, field)
		}
		for _, bad := range unstorable {
			for _, fields := range []string{`{"a":[` + bad + `]}`, `{` + bad + `:1}`} {
				refused(422, "change.fields", s.lease.Path+"/changes",
					harness.RawJSON(`{"change":{"op":"edit_fields","folio_id":"`+s.lease.Figures+`","fields":`+fields+`}}`))
			}
			refused(422, "", "/bots", harness.RawJSON(`{`+bad+`:1}`))
			refused(422, "", "/buildouts", harness.RawJSON(`{`+buildtest.SmallBundle+`,"evals":[{`+bad+`:1}]}`))
		}
		for _, bad := range []string{`"a\0b"`, `"a\x00b"`, `"a\u0000b"`, "a\x00b", "a\xffb"} {
			refused(422, "", "/buildouts", harness.YAML(`{`+buildtest.SmallBundle+`, "evals": [{"vars": {"a": `+bad+`}}]}`))
			refused(422, "", "/skills", harness.Markdown("---\nname: a\ndescription: "+bad+"\n---\n"))
		}
		for _, bad := range []string{`"a\ud800b"`, `"\U00110000"`} {
			for path, file := range map[string]harness.File{
				"/buildouts": harness.YAML(`{` + buildtest.SmallBundle + `, "evals": [{"description": ` + bad + `}]}`),
				"/skills":    harness.Markdown("---\nname: a\ndescription: " + bad + "\n---\n"),
			} {
				if r := s.Admin.Do(http.MethodPost, path, file); r.Status != 400 && r.Status != 422 {
					t.Errorf("%s with %s: got %d: %s", path, bad, r.Status, r.Text)
				}
			}
		}
		for _, bad := range []string{"\x00", "\xff", "\xed\xa0\x80"} {
			escaped := url.QueryEscape(bad)
			refused(422, "file", "/documents", harness.Markdown("# Title\n\na"+bad))
			refused(422, "title", "/documents?title="+escaped, harness.Markdown("Text."))
			for _, route := range everyRoute {
				if method, path, _ := strings.Cut(route.request, " "); looksUpAnID(route.request) {
					wantRefused(t, route.request, s.Admin.Do(method, routeParameter.ReplaceAllString(path, escaped), nil), 404, "")
				}
			}
			wantRefused(t, "type", s.Admin.Do(http.MethodGet, "/events?type="+escaped, nil), 422, "type")
			wantRefused(t, "name", s.Admin.Do(http.MethodGet, "/events?"+escaped+"="+escaped, nil), 422, "")
		}
		refused(422, "X-Correlation-Id", "/people", harness.RawJSON(`{"name":"A"}`), "X-Correlation-Id", "\xff")
		refused(401, "", "/people", harness.RawJSON(`{"name":"A"}`), "Authorization", "Bearer \xff")
		expect.Equal(t, "the log's head", s.Head(), head)

		// Awkward, but text: it comes back as it went in.
		const awkward = "\\u0000 \U0001F600 \uFFFF \u2028 \x01 ' \" ? $1 {folios} %"
		s.Admin.Post(s.lease.Path+"/changes", harness.Obj{"change": doctest.TextEdit(s.lease.Due, awkward)}, "Idempotency-Key", "\xff")
		expect.Equal(t, "text", s.Admin.Get(s.lease.Path).Str("folios.2.text"), awkward)
		bot := "/bots/" + s.Admin.Post("/bots", harness.Obj{"name": "A", "title": "B", "role_description": awkward}).ID()
		expect.Equal(t, "instruction", s.Admin.Get(bot).Str("instruction"), awkward)
		s.Admin.Post("/documents", harness.Markdown("---\ntitle: \"a\\0b\"\n---\n\n# A &#0; B &#xD800;\n\nText."))
		logtest.WantProjectionsLive(t, s.Admin)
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
			head := s.Head()
			for _, bad := range []struct {
				body   harness.File
				status int
				field  string
			}{
				{harness.RawJSON(`{"na`), 400, ""}, {harness.RawJSON(`{} {}`), 400, ""}, {harness.RawJSON("\xff"), 400, ""},
				{harness.RawJSON(`[]`), 422, "input"}, {harness.RawJSON(`"text"`), 422, "input"},
				{harness.RawJSON(`{"surprise":1}`), 422, "surprise"}, {harness.RawJSON(`{"deep":` + strings.Repeat("[", 20_000)), 422, "deep"},
				{harness.File{Type: "application/xml", Content: "<a/>"}, 415, ""},
			} {
				wantRefused(t, route.request+" "+bad.body.Content, s.Admin.Do(method, path, bad.body), bad.status, bad.field)
			}
			expect.Equal(t, "the log's head", s.Head(), head)
		}

		head := s.Head()
		for _, list := range []string{"/people", "/tokens", "/workspaces", "/projects", "/bots", "/skills", "/documents", "/board", "/events",
			"/workspaces/$workspace/members", "/documents/$document/thread", "/documents/$document/proposals"} {
			for _, query := range []string{"limit=0", "limit=-1", "limit=1001", "limit=ten", "limit=99999999999999999999", "limit=1&limit=2", "after=x"} {
				wantRefused(t, list+"?"+query, s.Admin.Do(http.MethodGet, s.fill(list)+"?"+query, nil), 422, strings.Split(query, "=")[0])
			}
		}
		for path, field := range map[string]string{
			"/events?from=soon": "from", "/events?to=2026-13-01": "to", "/board?stage=done": "stage", "/bots/$public?as_of=then": "as_of",
			"/documents/$document/proposals?state=open": "state", "/live?topics=gossip": "topics", "/live?topics=document:": "topics",
			"/live?after=x": "after", "/live?after=-1": "after", "/live?after=7fffffffffffffff": "after",
		} {
			wantRefused(t, path, s.Admin.Do(http.MethodGet, s.fill(path), nil), 422, field)
		}
		for _, number := range []string{"0", "-1", "2", "one", "2147483648", "99999999999999999999"} {
			path := s.fill("/buildouts/$buildout/versions/") + number
			wantRefused(t, path, s.Admin.Do(http.MethodGet, path, nil), 404, "")
			wantRefused(t, path, s.Admin.Do(http.MethodPut, path, harness.RawJSON("{"+buildtest.SmallBundle+"}")), 404, "")
		}
		for _, route := range everyRoute {
			if method, path, _ := strings.Cut(route.request, " "); looksUpAnID(route.request) {
				path = routeParameter.ReplaceAllString(path, strings.Repeat("x", 9000))
				wantRefused(t, route.request, s.Admin.Do(method, path, harness.RawJSON(s.fill(route.body))), 404, "")
			}
		}
		expect.Invalid(t, s.Admin.Do(http.MethodPost, s.lease.Path+"/focus", harness.RawJSON(`{"seen":99999999999999999999}`)), "seen")
		for _, body := range []string{``, `null`, `{"name":null}`, `{"name":"a","name":"b"}`} {
			expect.Invalid(t, s.Admin.Do(http.MethodPost, "/people", harness.RawJSON(body)), "name")
		}
		s.Admin.Do(http.MethodGet, "/events?type=%zz", nil).Problem(400, "malformed")
		s.Admin.Do(http.MethodGet, "/nothing", nil).Problem(404, "not_found")
		s.Admin.Do(http.MethodPut, "/bots", nil).Problem(405, "method_not_allowed")
		expect.Equal(t, "the log's head", s.Head(), head)

		// A user's own JSON may hold numbers that no float can.
		s.Admin.Post(s.lease.Path+"/changes", harness.RawJSON(`{"change":{"op":"edit_fields","folio_id":"`+s.lease.Figures+`","fields":{"n":12345678901234567890123}}}`))
		expect.Equal(t, "a long number is kept", strings.Contains(s.Admin.Get(s.lease.Path).Text, "12345678901234567890123"), true)
		if r := s.Admin.Do(http.MethodPost, "/buildouts", harness.RawJSON(`{`+buildtest.SmallBundle+`,"evals":[{"vars":{"n":1e999}}]}`)); r.Status >= 500 {
			t.Errorf("a huge number in a bundle: %s", r.Text)
		}
		logtest.WantProjectionsLive(t, s.Admin)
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
					page := s.Admin.Get(fmt.Sprintf("%s?limit=%d&after=%s", path, limit, after))
					if n := len(page.List("items")); n == 0 || n > limit {
						t.Fatalf("%s has a page of %d", path, n)
					}
					paged, after = append(paged, page.List("items")...), page.Str("next")
				}
				expect.List(t, path, harness.Column(paged, "id"), harness.Column(s.Admin.All(path), "id")...)
			}
		}
		expect.Equal(t, "an empty list", s.Outsider.Get("/board").At("items").String(), "[]")

		first := s.Admin.Post("/people", harness.Obj{"name": "A"}, "X-Correlation-Id", "hiring").Str("position")
		second := s.Admin.Post("/people", harness.Obj{"name": "B"}).Str("position")
		at := s.Admin.Get("/events?from=" + second).Str("items.0.time")
		for query, want := range map[string][]string{
			"correlation=hiring": {first}, "from=" + first: {first, second}, "from=" + first + "&to=" + first: {first}, "from=" + at: {second}, "to=2001-01-01": nil,
		} {
			expect.List(t, query, harness.Column(s.Admin.All("/events?"+query), "position"), want...)
		}
	})
}

func TestIfMatchHoldsACommandToAVersion(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		path := "/bots/" + c.Builder.Post("/bots", cast.BotProfile("public")).ID()
		for _, step := range []struct {
			by     cast.Actor
			match  string
			status int
		}{
			{c.Builder, `"2"`, 412}, {c.Builder, `"1"`, 200}, {c.Builder, `"1"`, 412}, {c.Builder, `*`, 200}, {c.Builder, `soon`, 422},
			{c.Outsider, `"1"`, 404}, {c.Viewer, `"1"`, 403}, {c.Builder, `"3"`, 200},
		} {
			expect.Equal(t, step.match, step.by.Do(http.MethodPatch, path, harness.Obj{"title": "Title " + step.match}, "If-Match", step.match).Status, step.status)
		}
		expect.Equal(t, "version", c.Builder.Get(path).Int("version"), 4)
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
			first := s.Admin.Do(method, path, harness.RawJSON(body), key, fmt.Sprint(i)).OK()
			head := s.Head()
			again := s.Admin.Do(method, path, harness.RawJSON(strings.ReplaceAll(body, ":", ": ")), key, fmt.Sprint(i), "If-Match", `"999"`)
			delete(first.Value.(map[string]any), "token")
			expect.Equal(t, route.request, fmt.Sprint(again.Status, again.JSON), fmt.Sprint(first.Status, first.JSON))
			if at := stringMember.FindStringSubmatchIndex(body); at != nil {
				s.Admin.Do(method, path, harness.RawJSON(body[:at[4]]+`"other"`+body[at[5]:]), key, fmt.Sprint(i)).Problem(422, "idempotency_key_reused")
			}
			expect.Equal(t, "the log's head after "+route.request, s.Head(), head)
		}

		// A command that changed nothing must not, when retried, undo what came after it.
		bot := s.fill("/bots/$public")
		s.Builder.Do(http.MethodPatch, bot, harness.Obj{"name": "Scout"}, key, "same").OK()
		s.Builder.Do(http.MethodPatch, bot, harness.Obj{"name": "Ranger"}).OK()
		s.Builder.Do(http.MethodPatch, bot, harness.Obj{"name": "Scout"}, key, "same").OK()
		expect.Equal(t, "name", s.Builder.Get(bot).Str("name"), "Ranger")

		for range 2 {
			s.lease.Propose(s.Builder, s.lease.Due, doctest.TextEdit(s.lease.Roof, "No."), key, "same").Problem(422, "out_of_scope")
		}
		expect.Equal(t, "refusals", len(s.Builder.All("/events?type=proposal.refused")), 1)

		s.Builder.Do(http.MethodPost, "/bots", harness.Obj{}, key, "same").Problem(422, "invalid") // malformed, so the key is still free
		if s.Builder.Post("/bots", cast.BotProfile("public"), key, "same").ID() == s.Owner.Post("/bots", cast.BotProfile("public"), key, "same").ID() {
			t.Error("two people share a key")
		}

		for path, body := range map[string]harness.Obj{
			"/bots": cast.BotProfile("public"), "/skills": {"name": "Racing", "description": "Races."}, s.lease.Path + "/comments": {"anchor_id": s.lease.Due, "text": "Once."},
		} {
			var retries sync.WaitGroup
			head, answers := s.Head(), make([]string, 8)
			for i := range answers {
				retries.Go(func() {
					reply, err := s.Builder.Try(http.MethodPost, path, body, key, "race")
					answers[i] = fmt.Sprint(reply.Status, reply.Text, err)
				})
			}
			retries.Wait()
			expect.Equal(t, "different answers from "+path, len(slices.Compact(answers)), 1)
			expect.Equal(t, "events from "+path, len(s.Admin.Get("/events?after="+head).List("items")), 1)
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
	expect.Equal(t, "Retry-After", reply.Problem(429, "rate_limited").Header.Get("Retry-After"), "1")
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
		expect.Equal(t, "references", len(refs), max(1, strings.Count(spec.Text, `"$ref"`)))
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
			expect.Equal(t, "metrics have "+text, strings.Contains(metrics, text), want)
		}
	})
}
