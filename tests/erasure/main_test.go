// Package erasure tests erasure, legal holds, retention and restores, through the built binary.
package erasure

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/erasetest"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

type obj = harness.Obj

// marker is in all that a test means to erase, and bystander in what it means to keep. Neither changes when it is stemmed.
const marker, bystander = "zq7xk9wv3", "bj4hn8fp2"

// script has a coworker call the tool that a turn names, as in `call read_folio {...}`, and repeat the result. Any other turn is echoed.
func script(r modeltest.Request) modeltest.Reply {
	if call, ok := strings.CutPrefix(r.Last().Text, "call "); ok && r.Last().Role == "user" {
		name, arguments, _ := strings.Cut(call, " ")
		return modeltest.Use(name, arguments)
	}
	reply := runtest.Echo(r)
	reply.Reasoning = "They said: " + r.Last().Text
	return reply
}

// A site is a cast whose coworkers follow that script.
type site struct {
	*cast.Cast
	t       *testing.T
	d       *harness.Deployment
	model   *modeltest.Server
	auditor logtest.Auditor
}

func newSite(t *testing.T, d *harness.Deployment) *site {
	t.Helper()
	s := &site{t: t, d: d, model: modeltest.Start(t, script)}
	d.UseModel(s.model.OpenAIURL())
	s.Cast = cast.New(t, d)
	s.auditor = logtest.NewAuditor(t, s.Admin.Client)
	return s
}

// chat returns the path of a new conversation of the builder's, once its turns are answered.
func (s *site) chat(bot string, turns ...string) string {
	s.t.Helper()
	conversation := runtest.Open(s.Builder, bot)
	for _, text := range turns {
		runtest.Ask(s.Builder, conversation, text)
	}
	return conversation
}

// streamOf turns a path such as /conversations/ID into its stream.
func streamOf(path string) string {
	return strings.Replace(strings.TrimPrefix(path, "/"), "s/", "-", 1)
}

var lists = []string{"/people", "/tokens", "/bots", "/documents", "/conversations", "/runs", "/approvals", "/board", "/jobs", "/hosts", "/learnings", "/erasures", "/events"}

// shown returns what an admin can be shown, and the export.
func shown(admin *harness.Client) map[string]string {
	places := map[string]string{"export": admin.Get("/audit/export").Text, "csv": admin.Get("/events/export?format=csv").Text}
	for _, list := range lists {
		places[list] = fmt.Sprint(admin.All(list))
	}
	places["frames"] = fmt.Sprint(admin.Live("after=0").Until(admin.Get("/workspaces").Str("position")))
	return places
}

// wantGone looks for the marker everywhere, and checks that the bystander and the proof stand.
func (s *site) wantGone(kept string) {
	s.t.Helper()
	stored, answers := erasetest.Stored(s.t, s.d), shown(s.Admin.Client)
	for _, place := range append(erasetest.Holding(stored, marker), erasetest.Holding(answers, marker)...) {
		s.t.Errorf("the marker is in %q", place)
	}
	if erasetest.Holding(stored, bystander) == nil || !strings.Contains(answers["frames"], bystander) {
		s.t.Error("the bystander is gone too")
	}
	s.auditor.Verify(answers["export"], "--since", harness.TempFile(s.t, "kept", kept)).Exits(0)
}

// wantRebuiltAlike compares the lists as the purge left them with a rebuild.
func (s *site) wantRebuiltAlike() {
	s.t.Helper()
	read := func() (answers []string) {
		for _, reader := range []cast.Actor{s.Admin, s.Viewer} {
			for _, list := range lists {
				for _, item := range reader.All(list) {
					answers = append(answers, item.String())
				}
			}
		}
		return answers
	}
	read() // an admin's first reading is itself recorded
	before := read()
	for _, projection := range s.Admin.Get("/projections").List("items") {
		s.Admin.Post("/projections/"+projection.Str("name")+"/rebuild", nil)
	}
	harness.AwaitLiveProjections(s.t, s.Admin.Client)
	logtest.WantSameAnswers(s.t, before, read())
}

func order(by cast.Actor, stream string, copies bool) harness.Reply {
	return by.Do(http.MethodPost, "/erasures", obj{"stream": stream, "reason": "It was asked for.", "copies": copies})
}
