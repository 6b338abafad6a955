// Package tooltest sets up coworkers that call tools, and outside agents that call Docket's.
package tooltest

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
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

// Start starts a node with some configuration, and grants the coworker every tool.
func Start(t *testing.T, d *harness.Deployment, config harness.Obj, tools ...mcptest.Tool) *Workshop {
	t.Helper()
	w := &Workshop{T: t, Deployment: d, Model: modeltest.Start(t, Script), Box: mcptest.Start(t, tools...)}
	harness.Configure(t, d, config)
	d.UseModel(w.Model.OpenAIURL())
	d.Flags = append(d.Flags, "--allow-host", w.Box.Host)
	w.Cast = cast.New(t, d)
	w.Bot = w.Builder.Post("/bots", cast.BotProfile("private")).ID()
	w.Admin.Post("/connectors", harness.Obj{"name": "box", "url": w.Box.URL})
	for _, tool := range tools {
		w.Grant("box." + tool.Name)
	}
	return w
}

// Settings returns a configuration with one of the settings for runs.
func Settings(name string, value int) harness.Obj {
	return harness.Obj{"runs": harness.Obj{name: value}}
}

// Grant gives the coworker a tool.
func (w *Workshop) Grant(tool string) {
	w.T.Helper()
	w.Admin.Post("/bots/"+w.Bot+"/grants", harness.Obj{"kind": "tool", "ref": tool})
}

// Revoke takes a tool from the coworker.
func (w *Workshop) Revoke(tool string) {
	w.T.Helper()
	w.Admin.Do(http.MethodDelete, "/bots/"+w.Bot+"/grants?kind=tool&ref="+tool, nil).OK()
}

// Rule sets the policy of some tools.
func (w *Workshop) Rule(policy string, tools ...string) {
	w.T.Helper()
	for _, tool := range tools {
		w.Admin.Do(http.MethodPut, "/tools/"+tool+"/policy", harness.Obj{"policy": policy}).OK()
	}
}

// Say begins a conversation, and returns its run.
func (w *Workshop) Say(text string) string {
	w.T.Helper()
	return runtest.Send(w.Builder, runtest.Open(w.Builder, w.Bot), text)
}

// Await returns a run once it is in some state, and fails at once if it ends in another.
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

// WantCalls checks how many calls have reached the connector.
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

// WantPolicies checks the policy of each of the connector's tools.
func (w *Workshop) WantPolicies(want ...string) {
	w.T.Helper()
	expect.List(w.T, "policies", harness.Column(w.Admin.Get("/connectors").List("items.0.tools"), "policy"), want...)
}

// WantGrants checks what the coworker is granted.
func (w *Workshop) WantGrants(want ...string) {
	w.T.Helper()
	expect.List(w.T, "grants", harness.Column(w.Admin.Get("/bots/"+w.Bot).List("grants"), "ref"), want...)
}

// MoveTo has the admin and the builder use another node.
func (w *Workshop) MoveTo(n *harness.Node) {
	w.Node, w.Admin.Client, w.Builder.Client = n, w.Admin.On(n), w.Builder.On(n)
}

// Outcomes returns how each of a run's calls ended, with spaces between.
func Outcomes(run harness.Reply) string {
	return strings.Join(strings.Fields(strings.Join(harness.Column(run.List("steps"), "outcome"), " ")), " ")
}
