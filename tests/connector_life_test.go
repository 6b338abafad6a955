package tests

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"docket/eventstore"
	"docket/eventstore/sqlite"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/npmtest"
)

// policyWorkshop has three tools, which are denied, need two people, and need nobody.
func policyWorkshop(t *testing.T, d *harness.Deployment) (w *workshop, elsewhere *mcptest.Server) {
	tools := []mcptest.Tool{{Name: "drop"}, {Name: "pay"}, {Name: "read"}}
	elsewhere = mcptest.Start(t, tools...)
	d.Flags = append(d.Flags, "--allow-host", elsewhere.Host)
	w = workStart(t, d, harness.Obj{}, tools...)
	w.rule("deny", "box.drop")
	w.rule("approve-dual", "box.pay")
	w.rule("auto", "box.read")
	return w, elsewhere
}

func (w *workshop) wantPolicies(want ...string) {
	w.t.Helper()
	wantList(w.t, "policies", harness.Column(w.admin.Get("/connectors").List("items.0.tools"), "policy"), want...)
}

func (w *workshop) wantGrants(want ...string) {
	w.t.Helper()
	wantList(w.t, "grants", harness.Column(w.admin.Get("/bots/"+w.bot).List("grants"), "ref"), want...)
}

func TestEditingAConnectorKeepsEverythingAndRemovingItLoosensNothing(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		w, elsewhere := policyWorkshop(t, d)
		w.grant("box2.read")
		wantInvalid(t, w.admin.Do(http.MethodPatch, "/connectors/box", harness.Obj{"url": ""}), "url")
		wantInvalid(t, w.admin.Do(http.MethodPatch, "/connectors/box", harness.Obj{"url": mcptest.Start(t).URL}), "url")
		wantInvalid(t, w.admin.Do(http.MethodPatch, "/connectors/box", harness.Obj{"secret": "hunter2"}), "secret")
		w.admin.Do(http.MethodPatch, "/connectors/none", harness.Obj{"url": elsewhere.URL}).Problem(404, "not_found")
		wantEqual(t, "the address", w.admin.Get("/connectors").Str("items.0.url"), w.box.URL)

		cliUser{t: t, url: w.admin.URL, token: w.admin.Token}.run("connector", "edit", "box", "--address", elsewhere.URL)
		w.wantPolicies("deny", "approve-dual", "auto")
		w.wantOutcome(w.say("box.read"), "ok")
		wantEqual(t, "calls at the new address", len(elsewhere.Calls()), 1)

		waiting := w.say("box.pay")
		approval := w.pending(waiting, "tool")
		w.admin.Do(http.MethodDelete, "/connectors/box", nil).OK()
		w.wantGrants("box2.read")
		w.admin.Post("/connectors", harness.Obj{"name": "box", "url": w.box.URL})
		w.wantPolicies("deny", "approve-dual", "approve")
		workDecide(w.builder, approval, "approve").OK()
		workDecide(w.admin, approval, "approve").OK()
		w.wantOutcome(waiting, "not_granted")

		w.grant("box.drop")
		w.grant("box.pay")
		w.wantOutcome(w.say("box.drop"), "denied")
		wantEqual(t, "people needed", w.pending(w.say("box.pay"), "tool").Int("needs"), 2)
		w.wantCalls(0)
	})
}

// storeBehindItsBack stops the node, appends events as type, data, type, data, and starts it again.
// That is how a log looks if the command that stored them went no further.
func (w *workshop) storeBehindItsBack(stream string, events ...string) {
	w.t.Helper()
	version := int64(len(w.admin.All("/events?stream=" + stream)))
	w.node.Stop()
	log, err := sqlite.Open(w.t.Context(), filepath.Join(w.deployment.Data, "log.db"))
	if err != nil {
		w.t.Fatal(err)
	}
	var stored []eventstore.Event
	for i := 0; i < len(events); i += 2 {
		stored = append(stored, eventstore.Event{
			ID: uuid.NewString(), Type: events[i], Time: time.Now(), Data: []byte(events[i+1]),
			Metadata: eventstore.Metadata{Schema: 1, Actor: eventstore.Actor{ID: w.admin.id, Kind: "person"}},
		})
	}
	if _, err := log.Append(w.t.Context(), stream, version, stored); err != nil || log.Close() != nil {
		w.t.Fatal(err)
	}
	w.moveTo(w.deployment.Start(w.t))
}

func TestALogInWhichAConnectorWasRemovedAndAddedAgainIsNoLooserForIt(t *testing.T) {
	t.Parallel()
	w, elsewhere := policyWorkshop(t, harness.SQLite(t))
	w.storeBehindItsBack("connector-box", "connector.removed", `{}`, "connector.added", `{"name":"box","url":"`+elsewhere.URL+`"}`)
	w.wantOutcome(w.say("box.read"), "not_granted")
	w.wantGrants()
	w.admin.Post("/connectors/box/refresh", nil)
	w.wantPolicies("deny", "approve-dual", "approve")
}

func TestAProgramsGrantsAwaitItsReturnAndPassToNoOtherServer(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	w := workStart(t, d, harness.Obj{"connectors": harness.Obj{"local": harness.Obj{"command": npmtest.Everything(t)}}})
	w.grant("local.echo")
	w.admin.Do(http.MethodPatch, "/connectors/local", harness.Obj{"url": w.box.URL}).Problem(403, "protected")
	restart := func(connectors int, flags ...string) {
		w.node.Stop()
		w.moveTo(d.Start(t, flags...))
		harness.Eventually(t, "the connectors follow the configuration", func() bool { return len(w.admin.All("/connectors")) == connectors })
	}
	without := []string{"--config", cliFile(t, "none.yaml", "{}")}
	restart(1, without...)
	restart(2)
	w.pending(w.say(`local.echo {"message":"hi"}`), "tool")
	restart(1, without...)
	w.admin.Post("/connectors", harness.Obj{"name": "local", "url": w.box.URL})
	w.wantGrants()
}

func TestAllOfAToolsResultReachesTheModelAndNothingTwice(t *testing.T) {
	t.Parallel()
	const rows = `{"rows":[9007199254740993]}`
	examples := []struct {
		name, schema string
		answer       mcptest.Answer
		want         string
	}{
		{"embedded", "", mcptest.Answer{Content: `[{"type":"text","text":"Got it."},
			{"type":"resource","resource":{"uri":"repo://a.md","mimeType":"text/markdown","text":"# Terms"}},
			{"type":"resource","resource":{"uri":"repo://b.csv","blob":"YSxi"}},
			{"type":"resource","resource":{"uri":"repo://c.png","mimeType":"image/png","blob":"iVBORw0KGgo="}},
			{"type":"resource_link","uri":"repo://d.go","name":"d.go","description":"The entry point."}]`},
			"Got it.\n[resource: text/markdown repo://a.md]\n# Terms\n[resource: repo://b.csv]\na,b\n" +
				"[not shown: resource image/png repo://c.png]\n[link: repo://d.go] d.go\nThe entry point."},
		{"both", "", mcptest.Answer{Text: "One row.", Structured: rows}, "One row.\n\n" + rows},
		{"typed", `{"type":"object"}`, mcptest.Answer{Text: "One row.", Structured: rows}, "One row.\n\n" + rows},
		{"mirrored", "", mcptest.Answer{Text: `{ "rows": [9007199254740993] }`, Structured: rows}, rows},
		{"wrapped", `{"type":"object"}`, mcptest.Answer{Text: "Hello.", Structured: `{"result":"Hello."}`}, `{"result":"Hello."}`},
		{"failing", "", mcptest.Answer{Text: "No.", Structured: `{"retry":5}`, IsError: true}, `{"error":"failed","detail":"No.\n\n{\"retry\":5}"}`},
		{"long", "", mcptest.Answer{Text: strings.Repeat("x", 70<<10), Structured: rows}, "more bytes]\n\n" + rows},
	}
	var tools []mcptest.Tool
	for _, e := range examples {
		tools = append(tools, workAnswering(e.name, e.answer))
		tools[len(tools)-1].Output = e.schema
	}
	w := workStart(t, harness.SQLite(t), harness.Obj{}, tools...)
	for _, e := range examples {
		w.rule("auto", "box."+e.name)
		told := w.await(w.say("box."+e.name), "succeeded").Str("output")
		if e.name == "long" {
			told = told[len(told)-len(e.want):]
		}
		wantEqual(t, e.name, told, e.want)
	}
}
