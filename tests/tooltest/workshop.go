// Package tooltest sets up coworkers that call tools, and outside agents that call Docket's.
package tooltest

import (
	"encoding/json"
	"net/http"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"docket/eventstore"
	"docket/eventstore/sqlite"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

// A Workshop is a cast whose builder has a coworker, with the tools of a scripted connector called box.
type Workshop struct {
	*cast.Cast
	T          *testing.T
	Deployment *harness.Deployment
	Model      *modeltest.Server
	Box        *mcptest.Server
	Bot        string
}

func (w *Workshop) Grant(tool string) {
	w.T.Helper()
	w.Admin.Post("/bots/"+w.Bot+"/grants", harness.Obj{"kind": "tool", "ref": tool})
}

func (w *Workshop) Revoke(tool string) {
	w.T.Helper()
	w.Admin.Do(http.MethodDelete, "/bots/"+w.Bot+"/grants?kind=tool&ref="+tool, nil).OK()
}

func (w *Workshop) Rule(policy string, tools ...string) {
	w.T.Helper()
	for _, tool := range tools {
		w.Admin.Do(http.MethodPut, "/tools/"+tool+"/policy", harness.Obj{"policy": policy}).OK()
	}
}

// Say begins a conversation, and returns its run.
func (w *Workshop) Say(text string) string {
	w.T.Helper()
	conversation := w.Builder.Post("/bots/"+w.Bot+"/conversations", harness.Obj{}).ID()
	return w.Builder.Post("/conversations/"+conversation+"/turns", harness.Obj{"text": text}).Str("run_id")
}

func (w *Workshop) Await(id, state string) (run harness.Reply) {
	w.T.Helper()
	harness.Eventually(w.T, "the run is "+state, func() bool {
		w.T.Helper()
		run = w.Admin.Get("/runs/" + id)
		if got := run.Str("state"); got != state && (got == "succeeded" || got == "failed" || got == "cancelled") {
			w.T.Fatalf("want the run %s, got %s", state, run.Text)
		}
		return run.Str("state") == state
	})
	return run
}

// WantOutcome waits for a run of one call, and returns what its model was told.
func (w *Workshop) WantOutcome(id, outcome string) string {
	w.T.Helper()
	run := w.Await(id, "succeeded")
	expect.Equal(w.T, run.Str("text")+": "+run.Str("output"), Outcomes(run), outcome)
	return run.Str("output")
}

func (w *Workshop) WantCalls(count int) {
	w.T.Helper()
	expect.Equal(w.T, "calls that reached the tool", len(w.Box.Calls()), count)
}

// Pending waits until a run waits, and returns what for.
func (w *Workshop) Pending(run, kind string) harness.JSON {
	w.T.Helper()
	w.Await(run, "waiting")
	approval := w.Admin.Get("/approvals?state=pending&run_id=" + run).At("items.0")
	expect.Equal(w.T, "the kind of approval", approval.Str("kind"), kind)
	return approval
}

func (w *Workshop) WantPolicies(want ...string) {
	w.T.Helper()
	expect.List(w.T, "policies", harness.Column(w.Admin.Get("/connectors").List("items.0.tools"), "policy"), want...)
}

func (w *Workshop) WantGrants(want ...string) {
	w.T.Helper()
	expect.List(w.T, "grants", harness.Column(w.Admin.Get("/bots/"+w.Bot).List("grants"), "ref"), want...)
}

// StoreBehindItsBack stops the node, appends events as type, data, type, data, and starts it again.
// That is how a log looks if the command that stored them went no further.
func (w *Workshop) StoreBehindItsBack(stream string, events ...string) {
	w.T.Helper()
	version := int64(len(w.Admin.All("/events?stream=" + stream)))
	w.Node.Stop()
	log, err := sqlite.Open(w.T.Context(), filepath.Join(w.Deployment.Data, "log.db"))
	if err != nil {
		w.T.Fatal(err)
	}
	var stored []eventstore.Event
	for i := 0; i < len(events); i += 2 {
		stored = append(stored, eventstore.Event{
			ID: uuid.NewString(), Type: events[i], Time: time.Now(), Data: []byte(events[i+1]),
			Metadata: eventstore.Metadata{Schema: 1, Actor: eventstore.Actor{ID: w.Admin.ID, Kind: "person"}},
		})
	}
	if _, err := log.Append(w.T.Context(), stream, version, stored); err != nil || log.Close() != nil {
		w.T.Fatal(err)
	}
	w.MoveTo(w.Deployment.Start(w.T))
}

// MidCall returns a run whose call has reached the held tool.
func (w *Workshop) MidCall() string {
	w.T.Helper()
	w.Rule("auto", "box.held")
	before, run := len(w.Box.Calls()), w.Say("box.held")
	harness.Eventually(w.T, "the tool is called", func() bool { return len(w.Box.Calls()) > before })
	return run
}

// MidThought returns a run whose model does not answer.
func (w *Workshop) MidThought() string {
	w.T.Helper()
	before, run := len(w.Model.Requests()), w.Say("hang")
	harness.Eventually(w.T, "the model is called", func() bool { return len(w.Model.Requests()) > before })
	return run
}

func (w *Workshop) MoveTo(n *harness.Node) {
	w.Node, w.Admin.Client, w.Builder.Client = n, w.Admin.On(n), w.Builder.On(n)
}

var punctuation = regexp.MustCompile(`[^a-z0-9]`)

// Script takes a turn as "TOOL ARGUMENTS", makes that call, and repeats its result. A few other words do as they say.
func Script(r modeltest.Request) modeltest.Reply {
	name, args, _ := strings.Cut(r.Last().Text, " ")
	switch first := r.Messages[0].Text; {
	case strings.HasPrefix(first, "loop"):
		return modeltest.Reply{Calls: []modeltest.Call{{Name: "nothing", Arguments: "{}"}}, NoUsage: first == "loop unmetered"}
	case r.Last().Role == "tool" || name == "hello":
		return modeltest.Say(r.Last().Text)
	case name == "hang":
		<-r.Context.Done()
	}
	for _, offered := range r.Tools {
		if punctuation.ReplaceAllString(offered, "") == punctuation.ReplaceAllString(name, "") {
			return modeltest.Use(offered, args)
		}
	}
	return modeltest.Use(name, args)
}

func Start(t *testing.T, d *harness.Deployment, config harness.Obj, tools ...mcptest.Tool) *Workshop {
	t.Helper()
	w := &Workshop{T: t, Deployment: d, Model: modeltest.Start(t, Script), Box: mcptest.Start(t, tools...)}
	settings, _ := json.Marshal(config)
	d.Env = append(d.Env, "DOCKET_MODEL_URL="+w.Model.OpenAIURL(), "DOCKET_MODEL=scripted")
	d.Flags = append(d.Flags, "--config", harness.TempFile(t, "docket.yaml", string(settings)), "--allow-host", w.Box.Host)
	w.Cast = cast.New(t, d)
	w.Bot = w.Builder.Post("/bots", cast.BotProfile("private")).ID()
	w.Admin.Post("/connectors", harness.Obj{"name": "box", "url": w.Box.URL})
	for _, tool := range tools {
		w.Grant("box." + tool.Name)
	}
	return w
}

func Settings(name string, value int) harness.Obj {
	return harness.Obj{"runs": harness.Obj{name: value}}
}

func Outcomes(run harness.Reply) string {
	return strings.Join(strings.Fields(strings.Join(harness.Column(run.List("steps"), "outcome"), " ")), " ")
}
