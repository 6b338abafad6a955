package tools

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/npmtest"
	"docket/tests/tooltest"
)

func TestEditingAConnectorKeepsEverythingAndRemovingItLoosensNothing(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		w, elsewhere := tooltest.PolicyWorkshop(t, d)
		w.Grant("box2.read")
		expect.Invalid(t, w.Admin.Do(http.MethodPatch, "/connectors/box", harness.Obj{"url": ""}), "url")
		expect.Invalid(t, w.Admin.Do(http.MethodPatch, "/connectors/box", harness.Obj{"url": mcptest.Start(t).URL}), "url")
		expect.Invalid(t, w.Admin.Do(http.MethodPatch, "/connectors/box", harness.Obj{"secret": "hunter2"}), "secret")
		w.Admin.Do(http.MethodPatch, "/connectors/none", harness.Obj{"url": elsewhere.URL}).Problem(404, "not_found")
		expect.Equal(t, "the address", w.Admin.Get("/connectors").Str("items.0.url"), w.Box.URL)

		clitest.User{T: t, URL: w.Admin.URL, Token: w.Admin.Token}.Run("connector", "edit", "box", "--address", elsewhere.URL)
		w.WantPolicies("deny", "approve-dual", "auto")
		w.WantOutcome(w.Say("box.read"), "ok")
		expect.Equal(t, "calls at the new address", len(elsewhere.Calls()), 1)

		waiting := w.Say("box.pay")
		approval := w.Pending(waiting, "tool")
		w.Admin.Do(http.MethodDelete, "/connectors/box", nil).OK()
		w.WantGrants("box2.read")
		w.Admin.Post("/connectors", harness.Obj{"name": "box", "url": w.Box.URL})
		w.WantPolicies("deny", "approve-dual", "approve")
		cast.Decide(w.Builder, approval, "approve").OK()
		cast.Decide(w.Admin, approval, "approve").OK()
		w.WantOutcome(waiting, "not_granted")

		w.Grant("box.drop")
		w.Grant("box.pay")
		w.WantOutcome(w.Say("box.drop"), "denied")
		expect.Equal(t, "people needed", w.Pending(w.Say("box.pay"), "tool").Int("needs"), 2)
		w.WantCalls(0)
	})
}

func TestALogInWhichAConnectorWasRemovedAndAddedAgainIsNoLooserForIt(t *testing.T) {
	t.Parallel()
	w, elsewhere := tooltest.PolicyWorkshop(t, harness.SQLite(t))
	w.StoreBehindItsBack("connector-box", "connector.removed", `{}`, "connector.added", `{"name":"box","url":"`+elsewhere.URL+`"}`)
	w.WantOutcome(w.Say("box.read"), "not_granted")
	w.WantGrants()
	w.Admin.Post("/connectors/box/refresh", nil)
	w.WantPolicies("deny", "approve-dual", "approve")
}

func TestAProgramsGrantsAwaitItsReturnAndPassToNoOtherServer(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	w := tooltest.Start(t, d, harness.Obj{"connectors": harness.Obj{"local": harness.Obj{"command": npmtest.Everything(t)}}})
	w.Grant("local.echo")
	w.Admin.Do(http.MethodPatch, "/connectors/local", harness.Obj{"url": w.Box.URL}).Problem(403, "protected")
	restart := func(connectors int, flags ...string) {
		w.Node.Stop()
		w.MoveTo(d.Start(t, flags...))
		harness.Eventually(t, "the connectors follow the configuration", func() bool { return len(w.Admin.All("/connectors")) == connectors })
	}
	without := []string{"--config", harness.TempFile(t, "none.yaml", "{}")}
	restart(1, without...)
	restart(2)
	w.Pending(w.Say(`local.echo {"message":"hi"}`), "tool")
	restart(1, without...)
	w.Admin.Post("/connectors", harness.Obj{"name": "local", "url": w.Box.URL})
	w.WantGrants()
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
		tools = append(tools, tooltest.Answering(e.name, e.answer))
		tools[len(tools)-1].Output = e.schema
	}
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, tools...)
	for _, e := range examples {
		w.Rule("auto", "box."+e.name)
		told := w.Await(w.Say("box."+e.name), "succeeded").Str("output")
		if e.name == "long" {
			told = told[len(told)-len(e.want):]
		}
		expect.Equal(t, e.name, told, e.want)
	}
}
