package buildouts

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestAContractIsAnsweredFromWithCitationsAndNoModel(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		document := c.Builder.Post("/documents", harness.Markdown(harness.Example(t, "services-agreement.md"))).ID()
		feed := c.Viewer.Live("topics=board")
		r := buildtest.NewRelease(c.Builder, harness.YAML(strings.ReplaceAll(harness.Example(t, "contract-answers", "buildout.yaml"), "DOCUMENT_ID", document)))
		expect.Invalid(t, r.Do(http.MethodPost, r.Path+"/build", nil), "evals")
		uploaded := r.Do(http.MethodPut, r.Path+"/evals", harness.File{Type: "text/csv", Content: harness.Example(t, "contract-answers", "evals.csv")}).OK()
		expect.Equal(t, "the upload", fmt.Sprint(uploaded.Int("cases"), uploaded.At("unsupported")), "3 []")
		r.Do(http.MethodPost, r.Path+"/install", nil).Problem(http.StatusConflict, "wrong_stage")

		built := r.Build()
		expect.Equal(t, "results "+built.Text, fmt.Sprint(built.Str("stage"), built.Int("results.passed"), built.Int("results.total")), "qa3 3")
		expect.Contains(t, c.Viewer.Get("/runs/"+built.Str("results.cases.0.run_ids.0")).Str("output"), "within 30 days")
		r.Do(http.MethodPut, r.Path, buildtest.EchoBundle("", 1)).Problem(http.StatusConflict, "version_frozen")
		heard := feed.Until(r.Promote().OK().Str("position"))
		expect.List(t, "the board", slices.Compact(harness.Column(heard, "type")),
			"buildout.created", "version.created", "version.revised", "build.started", "case.graded", "build.finished", "version.promoted")
		expect.List(t, "transitions", harness.Column(heard[len(heard)-1].List("card.transitions"), "stage"), "planning", "building", "qa", "publishing")
		expect.Equal(t, "the fold", r.Get(r.Path+"?as_of=2999-01-01").Text, r.Get(r.Path).Text)

		bot := r.Post(r.Path+"/install", nil).Str("bot_id")
		profile := r.Get("/bots/" + bot)
		expect.Equal(t, "its profile", fmt.Sprint(profile.Str("kind"), profile.At("grants"), profile.Str("installation.asks.0.ref")), "buildout[]"+document+".0")
		question := harness.Obj{"question": "When must the Customer pay an undisputed invoice?"}
		expect.Contains(t, runtest.RunWith(c.Builder, bot, question).Str("error"), "not been granted")

		folios := r.Get("/documents/" + document).List("folios")
		with := func(text string) harness.JSON {
			return folios[slices.IndexFunc(folios, func(f harness.JSON) bool { return strings.Contains(f.Str("text"), text) })]
		}
		r.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": with("Cap.").Str("parent_id")})
		expect.Lacks(t, runtest.RunWith(c.Builder, bot, question).Text, "30 days")
		r.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": document + ".0"})
		turn := r.Post("/conversations/"+r.Post("/bots/"+bot+"/conversations", nil).ID()+"/turns", harness.Obj{"text": question["question"]})
		expect.Contains(t, runtest.Await(c.Builder, turn.Str("run_id"), "succeeded", "failed").Str("output"), "within 30 days", "["+with("30 days").ID()+"@1]")
	})
}

func TestASalesFollowUpUsesEveryStepAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return modeltest.Say("Dear Example Ltd, may we talk?") })
	sales := mcptest.Start(t, mcptest.Tool{Name: "send_followup", Handle: func(context.Context, string) mcptest.Answer {
		return mcptest.Answer{Text: `{"message_id":"real-1"}`}
	}})
	d := harness.SQLite(t)
	d.UseModel(model.OpenAIURL())
	d.Flags = []string{"--allow-host", sales.Host}
	c := cast.New(t, d)
	c.Admin.Post("/connectors", harness.Obj{"name": "sales", "url": sales.URL})
	c.Admin.Do(http.MethodPut, "/tools/sales.send_followup/policy", harness.Obj{"policy": "auto"}).OK()
	document := c.Builder.Post("/documents", harness.Markdown(harness.Example(t, "services-agreement.md"))).ID()
	r := buildtest.NewRelease(c.Builder, harness.YAML(strings.ReplaceAll(harness.Example(t, "sales-followup.yaml"), "DOCUMENT_ID", document))).Publish()
	expect.Equal(t, "model calls, one of them a repeat", len(model.Requests()), 4)
	expect.Equal(t, "side effects of the evals", len(sales.Calls())+len(c.Admin.All("/approvals")), 0)

	expect.Invalid(t, r.Do(http.MethodPost, r.Path+"/install", harness.Obj{"bindings": harness.Obj{"reviw": c.Viewer.ID}}), "bindings.reviw")
	bot := r.Post(r.Path+"/install", harness.Obj{"bindings": harness.Obj{"review": c.Viewer.ID}}).Str("bot_id")
	r.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": document + ".0"})
	c.Admin.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "tool", "ref": "sales.send_followup"})
	feed := c.Viewer.Live("topics=approvals")
	run := runtest.RunWith(c.Builder, bot, harness.Obj{"contact": "Example Ltd", "topic": "undisputed invoices", "send": true}).ID()
	expect.Equal(t, "what the approver hears", feed.Next().Str("data.preview.text"), "Dear Example Ltd, may we talk?")
	expect.Contains(t, model.Requests()[4].Last().Text, "within 30 days")

	c.Node.Kill()
	node := d.Start(t)
	for _, a := range []*cast.Actor{&c.Admin, &c.Builder, &c.Viewer, &r.Actor} {
		a.Client = a.On(node)
	}
	decide := func(by cast.Actor, approval harness.JSON) harness.Reply {
		return by.Do(http.MethodPost, "/approvals/"+approval.ID()+"/approve", harness.Obj{"hash": approval.Str("hash")})
	}
	review := c.Viewer.Get("/approvals?state=pending").At("items.0")
	expect.Equal(t, "kind", review.Str("kind"), "human")
	decide(c.Admin, review).Problem(http.StatusForbidden, "forbidden")
	c.Viewer.Do(http.MethodGet, "/runs/"+run, nil).Problem(http.StatusNotFound, "not_found")
	decide(c.Viewer, review).OK()
	decide(c.Viewer, review).Problem(http.StatusConflict, "approval_decided")

	var send harness.JSON // the manifest's policy is the stricter
	harness.Eventually(t, "the tool needs approval", func() bool {
		send = c.Builder.Get("/approvals?state=pending").At("items.0")
		return send.Str("kind") == "tool"
	})
	decide(c.Builder, send).OK()
	expect.Equal(t, "the output", runtest.Await(c.Builder, run, "succeeded", "failed").Str("output"), "Dear Example Ltd, may we talk?")
	expect.Equal(t, "calls of the model and the tool", fmt.Sprint(len(model.Requests()), len(sales.Calls())), "5 1")

	r.Path = fmt.Sprint("/buildouts/", r.Buildout, "/versions/", r.Post("/runs/"+run+"/case", harness.Obj{"kind": "happy"}).Int("number"))
	saved := r.Build()
	expect.Contains(t, saved.At("bundle.evals.3").String(), "real-1", `"review":"approve"`)
	expect.Equal(t, "version 2, with the run as a case", fmt.Sprint(saved.Int("number"), saved.Int("results.passed"), len(sales.Calls())), "2 4 1")
}

func TestOneFailingCaseCannotHideInAnAverageAndRepeatsReallyRepeat(t *testing.T) {
	t.Parallel()
	var flaky atomic.Int32
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch said := r.Last(); {
		case strings.Contains(said.Text, "is courteous"):
			return modeltest.Say(`{"pass": true, "score": 1, "reason": "It is."}`)
		case said.Text == "flaky" && flaky.Add(1) == 3:
			return modeltest.Say("no")
		case said.Text == "look it up":
			return modeltest.Use("crm__find", nil)
		case said.Role == "tool":
			return modeltest.Say("ok " + said.Text)
		}
		return modeltest.Say("ok")
	})
	d := harness.SQLite(t)
	d.UseModel(model.OpenAIURL())
	c := cast.New(t, d)
	r := buildtest.NewRelease(c.Builder, buildtest.EchoBundle("", 0.5, append(slices.Repeat([]string{"happy:ok"}, 19), "abuse:leaked")...))
	expect.Equal(t, "passed", r.Build().Int("results.passed"), 19)
	expect.Contains(t, r.Promote().Problem(http.StatusConflict, "gate_blocked").Text, "case 19")

	r = buildtest.NewRelease(c.Builder, harness.YAML(`
name: looker
manifest: {threshold: 0.1, tools: [{name: crm.find}]}
body: {steps: [{id: a, type: llm, prompt: "{{ input.text }}", tools: [crm.find]}]}
evals:
  - {vars: {text: flaky}, metadata: {repeat: 4, must_pass: true}, assert: [{type: equals, value: ok}]}
  - {vars: {text: look it up}, metadata: {kind: abuse, tool_results: [{tool: crm.find, result: found}]}, assert: [{type: equals, value: ok found}]}
  - {vars: {text: look it up}, assert: [{type: contains, value: ok}]}
  - {vars: {text: hello}, assert: [{type: llm-rubric, value: is courteous}]}`))
	cases := r.Build().List("results.cases")
	expect.Equal(t, "verdicts", fmt.Sprint(cases[0].At("pass"), cases[1].At("pass"), cases[2].At("pass"), cases[3].At("pass"), flaky.Load()), "false true false true 4")
	expect.Contains(t, cases[2].Str("reason"), "supplies nothing", "crm.find")
	r.Promote().Problem(http.StatusConflict, "gate_blocked")
	expect.Equal(t, "recorded refusals", len(c.Viewer.All("/events?type=promotion.refused")), 2)
}

func TestABuildThatCannotRunSaysWhyAndOneThatIsKilledResumes(t *testing.T) {
	t.Parallel()
	var phase atomic.Int32
	stuck := make(chan struct{}, 100)
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch {
		case phase.Load() == 0:
			return modeltest.Reply{Status: http.StatusUnauthorized}
		case phase.Load() == 1 && r.Last().Text == "slow ok":
			stuck <- struct{}{}
			<-r.Context.Done()
		}
		return modeltest.Say(r.Last().Text)
	})
	d := harness.SQLite(t)
	c := cast.New(t, d)
	bundle := buildtest.EchoBundle("", 1, "happy:ok", "edge:slow ok", "abuse:ok")
	bundle["body"] = harness.Obj{"steps": []harness.Obj{{"id": "a", "type": "llm", "prompt": "{{ input.text }}"}}}
	r := buildtest.NewRelease(c.Builder, bundle)
	wantBack := func(reason string) {
		t.Helper()
		version := r.Build()
		expect.Equal(t, "stage", version.Str("stage"), "planning")
		expect.Contains(t, version.Str("failure"), reason)
	}
	restart := func() {
		c.Node.Kill()
		d.UseModel(model.OpenAIURL())
		c.Node = d.Start(t)
		r.Client = r.On(c.Node)
	}
	wantBack("no model is set")
	restart()
	wantBack("did not answer")
	upload := r.Do(http.MethodPut, r.Path+"/evals", harness.YAML(strings.Repeat("- assert: [{type: javascript, value: 'true'}]\n", 3))).OK()
	expect.Equal(t, "unsupported", upload.At("unsupported").String(), `["javascript"]`)
	wantBack("javascript")

	phase.Store(1)
	r.Do(http.MethodPut, r.Path, bundle).OK()
	r.Post(r.Path+"/build", nil)
	<-stuck
	harness.Eventually(t, "the other cases are graded", func() bool { return r.Get(r.Path).Int("progress.graded") == 2 })
	before := len(model.Requests())
	c.Node.Kill()
	phase.Store(2)
	restart()
	expect.Equal(t, "passed", r.Settled().Int("results.passed"), 3)
	expect.Equal(t, "calls after the kill", len(model.Requests())-before, 1)
}

func TestTheGateShowsWhatChangedAndHoldsUntilItIsLookedInto(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	bundle := buildtest.EchoBundle("", 1, "happy:ok", "edge:ok", "happy:ok", "abuse:ok")
	bundle["manifest"] = harness.Obj{"tools": []harness.Obj{{"name": "crm.send"}}}
	first := buildtest.NewRelease(c.Builder, bundle).Publish()

	bundle = buildtest.EchoBundle("", 0.5, "happy:ok", "edge:wrong", "happy:ok")
	bundle["manifest"] = harness.Obj{"threshold": 0.5, "tools": []harness.Obj{{"name": "crm.send", "policy": "auto"}, {"name": "crm.delete"}}}
	r := first.Next(bundle)
	r.Build()
	gate := c.Viewer.Get(r.Path + "/gate")
	expect.List(t, "findings", harness.Column(gate.List("findings"), "kind"), "no_abuse_case", "tool_added", "policy_loosened", "case_dropped", "threshold_lowered")
	expect.List(t, "regressions", harness.Column(gate.List("regressions"), "description"), "case 1")
	expect.List(t, "diff", harness.Column(gate.List("diff"), "path"),
		"manifest.threshold", "manifest.tools.crm.send", "manifest.tools.crm.delete", "evals.case 1", "evals.case 3")
	for _, finding := range gate.List("findings") {
		r.Promote().Problem(http.StatusConflict, "gate_blocked")
		c.Owner.Post(r.Path+"/findings/"+finding.ID()+"/resolve", harness.Obj{"note": "Meant."})
	}

	reviewed := r.Get(r.Path + "/gate").Str("hash")
	c.Owner.Post(r.Path+"/findings/"+c.Owner.Post(r.Path+"/findings", harness.Obj{"text": "Who asked for this?"}).ID()+"/resolve", nil)
	r.Do(http.MethodPost, r.Path+"/promote", harness.Obj{"hash": reviewed}).Problem(http.StatusConflict, "hash_mismatch")
	c.Owner.Do(http.MethodPut, "/workspaces/"+c.Workspace+"/rules", harness.Obj{"separate_promoter": true}).OK()
	expect.Equal(t, "the rules", c.Viewer.Get("/workspaces/"+c.Workspace).At("rules").String(), `{"separate_promoter":true}`)
	expect.Contains(t, r.Promote().Problem(http.StatusConflict, "gate_blocked").Text, "did not write it")
	r.Actor = c.Owner
	r.Promote().OK()
}

func TestInstallsArePinnedUpgradedRolledBackAndOffered(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	first := buildtest.NewRelease(c.Builder, buildtest.EchoBundle("one ", 1, buildtest.SoundCases...)).Publish()
	bot := first.Post(first.Path+"/install", nil).ID()
	says := func(by cast.Actor, bot string) string {
		return runtest.RunWith(by, bot, harness.Obj{"text": "hi"}).Str("output")
	}
	second := first.Next(buildtest.EchoBundle("two ", 1, buildtest.SoundCases...)).Publish()
	expect.Equal(t, "pinned", says(c.Builder, bot), "one hi")
	first.Post("/bots/"+bot+"/upgrade", nil)
	expect.Equal(t, "upgraded", says(c.Builder, bot), "two hi")
	first.Post("/bots/"+bot+"/rollback", nil)
	first.Do(http.MethodPost, "/bots/"+bot+"/rollback", nil).Problem(http.StatusConflict, "nothing_earlier")
	first.Post(first.Path+"/deprecate", nil)
	first.Do(http.MethodPost, first.Path+"/install", nil).Problem(http.StatusConflict, "version_deprecated")
	expect.Equal(t, "rolled back, and deprecated", says(c.Builder, bot), "one hi")

	c.Outsider.Do(http.MethodPost, second.Path+"/install", nil).Problem(http.StatusNotFound, "not_found")
	expect.Equal(t, "offered", len(c.Outsider.All("/marketplace")), 0)
	second.Do(http.MethodPut, second.Path+"/listing", harness.Obj{"listed": true}).OK()
	expect.Equal(t, "offered", c.Outsider.Get("/marketplace").Int("items.0.number"), 2)
	expect.Equal(t, "elsewhere", says(c.Outsider, c.Outsider.Post(second.Path+"/install", nil).ID()), "two hi")
	c.Outsider.Do(http.MethodGet, second.Path, nil).Problem(http.StatusNotFound, "not_found")

	imported := buildtest.NewRelease(c.Outsider, harness.YAML(second.Get(second.Path+"/bundle").Text))
	version := imported.Get(imported.Path)
	expect.List(t, "an import", []string{version.Str("stage"), version.Str("digest")}, "planning", second.Get(second.Path).Str("digest"))
	imported.Promote().Problem(http.StatusConflict, "gate_blocked")
}

func TestTemplatesAreValidAndSectionsAreCheckedAlone(t *testing.T) {
	t.Parallel()
	admin := harness.SQLite(t).Start(t).Admin()
	templates := admin.Get("/buildouts/templates").List("items")
	expect.Equal(t, "templates", len(templates), 3)
	for _, template := range templates {
		admin.Post("/buildouts", harness.YAML(template.Str("yaml")))
	}
	bundle := harness.Obj{"manifest": harness.Obj{"threshold": 2}, "body": harness.Obj{"steps": []harness.Obj{
		{"id": "a", "type": "llm", "prompt": "{{ steps.b.text }}"}, {"id": "b", "type": "checkpoint", "when": "input.x +"},
	}}}
	check := func(section string) harness.Reply {
		return admin.Do(http.MethodPost, "/buildouts/check", harness.Obj{"section": section, "bundle": bundle})
	}
	check("evals").OK()
	expect.Invalid(t, check("manifest"), "manifest.threshold")
	expect.Invalid(t, check("body"), "body.steps[0].prompt", "body.steps[1].when")
}
