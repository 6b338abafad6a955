package tests

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

// A release is one version of a buildout, in one person's hands.
type release struct {
	actor
	buildout, path string
}

func newRelease(by actor, bundle any) release {
	by.T.Helper()
	id := by.Post("/buildouts", bundle).ID()
	return release{by, id, "/buildouts/" + id + "/versions/1"}
}

func (r release) next(bundle any) release {
	r.T.Helper()
	r.path = fmt.Sprint("/buildouts/", r.buildout, "/versions/", r.Post("/buildouts/"+r.buildout+"/versions", bundle).Int("number"))
	return r
}

// settled waits for a build to end, and returns the version.
func (r release) settled() (version harness.Reply) {
	r.T.Helper()
	harness.Eventually(r.T, "the build is over", func() bool {
		version = r.Get(r.path)
		return version.Str("stage") != "building"
	})
	return version
}

func (r release) build() harness.Reply {
	r.T.Helper()
	r.Post(r.path+"/build", nil)
	return r.settled()
}

func (r release) promote() harness.Reply {
	r.T.Helper()
	return r.Do(http.MethodPost, r.path+"/promote", harness.Obj{"hash": r.Get(r.path + "/gate").Str("hash")})
}

func (r release) publish() release {
	r.T.Helper()
	if built := r.build(); built.Str("stage") != "qa" {
		r.T.Fatalf("the build gave %s", built.Text)
	}
	r.promote().OK()
	return r
}

func runIn(by actor, run string, states ...string) (reply harness.Reply) {
	by.T.Helper()
	harness.Eventually(by.T, "the run is "+strings.Join(states, " or "), func() bool {
		reply = by.Get("/runs/" + run)
		return slices.Contains(states, reply.Str("state"))
	})
	return reply
}

func runOn(by actor, bot string, input harness.Obj) harness.Reply {
	by.T.Helper()
	return runIn(by, by.Post("/bots/"+bot+"/runs", harness.Obj{"input": input}).Str("run_id"), "succeeded", "failed", "waiting")
}

func example(t *testing.T, name ...string) string {
	return harness.Read(t, harness.Root(append([]string{"examples"}, name...)...))
}

// echoBundle needs no model. Each case is "kind:text", and passes if its text is "ok".
func echoBundle(prefix string, threshold float64, cases ...string) harness.Obj {
	var evals []harness.Obj
	for i, c := range cases {
		kind, text, _ := strings.Cut(c, ":")
		evals = append(evals, harness.Obj{
			"description": fmt.Sprint("case ", i), "metadata": harness.Obj{"kind": kind}, "vars": harness.Obj{"text": text},
			"assert": []harness.Obj{{"type": "contains", "value": "ok"}},
		})
	}
	return harness.Obj{
		"name": "echo", "manifest": harness.Obj{"threshold": threshold}, "evals": evals,
		"body": harness.Obj{"steps": []harness.Obj{{"id": "saved", "type": "checkpoint"}}, "output": prefix + "{{ input.text }}"},
	}
}

var soundCases = []string{"happy:ok", "edge:ok", "abuse:ok"}

func TestAContractIsAnsweredFromWithCitationsAndNoModel(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		document := c.builder.Post("/documents", harness.Markdown(example(t, "services-agreement.md"))).ID()
		feed := c.viewer.Live("topics=board")
		r := newRelease(c.builder, harness.YAML(strings.ReplaceAll(example(t, "contract-answers", "buildout.yaml"), "DOCUMENT_ID", document)))
		wantInvalid(t, r.Do(http.MethodPost, r.path+"/build", nil), "evals")
		uploaded := r.Do(http.MethodPut, r.path+"/evals", harness.File{Type: "text/csv", Content: example(t, "contract-answers", "evals.csv")}).OK()
		wantEqual(t, "the upload", fmt.Sprint(uploaded.Int("cases"), uploaded.At("unsupported")), "3 []")
		r.Do(http.MethodPost, r.path+"/install", nil).Problem(http.StatusConflict, "wrong_stage")

		built := r.build()
		wantEqual(t, "results "+built.Text, fmt.Sprint(built.Str("stage"), built.Int("results.passed"), built.Int("results.total")), "qa3 3")
		cliHas(t, c.viewer.Get("/runs/"+built.Str("results.cases.0.run_ids.0")).Str("output"), "within 30 days")
		r.Do(http.MethodPut, r.path, echoBundle("", 1)).Problem(http.StatusConflict, "version_frozen")
		heard := feed.Until(r.promote().OK().Str("position"))
		wantList(t, "the board", slices.Compact(harness.Column(heard, "type")),
			"buildout.created", "version.created", "version.revised", "build.started", "case.graded", "build.finished", "version.promoted")
		wantList(t, "transitions", harness.Column(heard[len(heard)-1].List("card.transitions"), "stage"), "planning", "building", "qa", "publishing")
		wantEqual(t, "the fold", r.Get(r.path+"?as_of=2999-01-01").Text, r.Get(r.path).Text)

		bot := r.Post(r.path+"/install", nil).Str("bot_id")
		profile := r.Get("/bots/" + bot)
		wantEqual(t, "its profile", fmt.Sprint(profile.Str("kind"), profile.At("grants"), profile.Str("installation.asks.0.ref")), "buildout[]"+document+".0")
		question := harness.Obj{"question": "When must the Customer pay an undisputed invoice?"}
		cliHas(t, runOn(c.builder, bot, question).Str("error"), "not been granted")

		folios := r.Get("/documents/" + document).List("folios")
		with := func(text string) harness.JSON {
			return folios[slices.IndexFunc(folios, func(f harness.JSON) bool { return strings.Contains(f.Str("text"), text) })]
		}
		r.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": with("Cap.").Str("parent_id")})
		cliLacks(t, runOn(c.builder, bot, question).Text, "30 days")
		r.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": document + ".0"})
		turn := r.Post("/conversations/"+r.Post("/bots/"+bot+"/conversations", nil).ID()+"/turns", harness.Obj{"text": question["question"]})
		cliHas(t, runIn(c.builder, turn.Str("run_id"), "succeeded", "failed").Str("output"), "within 30 days", "["+with("30 days").ID()+"@1]")
	})
}

func TestASalesFollowUpUsesEveryStepAndSurvivesAKill(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply { return modeltest.Say("Dear Example Ltd, may we talk?") })
	sales := mcptest.Start(t, mcptest.Tool{Name: "send_followup", Handle: func(context.Context, string) mcptest.Answer {
		return mcptest.Answer{Text: `{"message_id":"real-1"}`}
	}})
	d := harness.SQLite(t)
	d.Env, d.Flags = []string{"DOCKET_MODEL_URL=" + model.OpenAIURL(), "DOCKET_MODEL=scripted"}, []string{"--allow-host", sales.Host}
	c := newCast(t, d)
	c.admin.Post("/connectors", harness.Obj{"name": "sales", "url": sales.URL})
	c.admin.Do(http.MethodPut, "/tools/sales.send_followup/policy", harness.Obj{"policy": "auto"}).OK()
	document := c.builder.Post("/documents", harness.Markdown(example(t, "services-agreement.md"))).ID()
	r := newRelease(c.builder, harness.YAML(strings.ReplaceAll(example(t, "sales-followup.yaml"), "DOCUMENT_ID", document))).publish()
	wantEqual(t, "model calls, one of them a repeat", len(model.Requests()), 4)
	wantEqual(t, "side effects of the evals", len(sales.Calls())+len(c.admin.All("/approvals")), 0)

	wantInvalid(t, r.Do(http.MethodPost, r.path+"/install", harness.Obj{"bindings": harness.Obj{"reviw": c.viewer.id}}), "bindings.reviw")
	bot := r.Post(r.path+"/install", harness.Obj{"bindings": harness.Obj{"review": c.viewer.id}}).Str("bot_id")
	r.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "folio", "ref": document + ".0"})
	c.admin.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "tool", "ref": "sales.send_followup"})
	feed := c.viewer.Live("topics=approvals")
	run := runOn(c.builder, bot, harness.Obj{"contact": "Example Ltd", "topic": "undisputed invoices", "send": true}).ID()
	wantEqual(t, "what the approver hears", feed.Next().Str("data.preview.text"), "Dear Example Ltd, may we talk?")
	cliHas(t, model.Requests()[4].Last().Text, "within 30 days")

	c.node.Kill()
	node := d.Start(t)
	for _, a := range []*actor{&c.admin, &c.builder, &c.viewer, &r.actor} {
		a.Client = a.On(node)
	}
	decide := func(by actor, approval harness.JSON) harness.Reply {
		return by.Do(http.MethodPost, "/approvals/"+approval.ID()+"/approve", harness.Obj{"hash": approval.Str("hash")})
	}
	review := c.viewer.Get("/approvals?state=pending").At("items.0")
	wantEqual(t, "kind", review.Str("kind"), "human")
	decide(c.admin, review).Problem(http.StatusForbidden, "forbidden")
	c.viewer.Do(http.MethodGet, "/runs/"+run, nil).Problem(http.StatusNotFound, "not_found")
	decide(c.viewer, review).OK()
	decide(c.viewer, review).Problem(http.StatusConflict, "approval_decided")

	var send harness.JSON // the manifest's policy is the stricter
	harness.Eventually(t, "the tool needs approval", func() bool {
		send = c.builder.Get("/approvals?state=pending").At("items.0")
		return send.Str("kind") == "tool"
	})
	decide(c.builder, send).OK()
	wantEqual(t, "the output", runIn(c.builder, run, "succeeded", "failed").Str("output"), "Dear Example Ltd, may we talk?")
	wantEqual(t, "calls of the model and the tool", fmt.Sprint(len(model.Requests()), len(sales.Calls())), "5 1")

	r.path = fmt.Sprint("/buildouts/", r.buildout, "/versions/", r.Post("/runs/"+run+"/case", harness.Obj{"kind": "happy"}).Int("number"))
	saved := r.build()
	cliHas(t, saved.At("bundle.evals.3").String(), "real-1", `"review":"approve"`)
	wantEqual(t, "version 2, with the run as a case", fmt.Sprint(saved.Int("number"), saved.Int("results.passed"), len(sales.Calls())), "2 4 1")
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
	d.Env = []string{"DOCKET_MODEL_URL=" + model.OpenAIURL(), "DOCKET_MODEL=scripted"}
	c := newCast(t, d)
	r := newRelease(c.builder, echoBundle("", 0.5, append(slices.Repeat([]string{"happy:ok"}, 19), "abuse:leaked")...))
	wantEqual(t, "passed", r.build().Int("results.passed"), 19)
	cliHas(t, r.promote().Problem(http.StatusConflict, "gate_blocked").Text, "case 19")

	r = newRelease(c.builder, harness.YAML(`
name: looker
manifest: {threshold: 0.1, tools: [{name: crm.find}]}
body: {steps: [{id: a, type: llm, prompt: "{{ input.text }}", tools: [crm.find]}]}
evals:
  - {vars: {text: flaky}, metadata: {repeat: 4, must_pass: true}, assert: [{type: equals, value: ok}]}
  - {vars: {text: look it up}, metadata: {kind: abuse, tool_results: [{tool: crm.find, result: found}]}, assert: [{type: equals, value: ok found}]}
  - {vars: {text: look it up}, assert: [{type: contains, value: ok}]}
  - {vars: {text: hello}, assert: [{type: llm-rubric, value: is courteous}]}`))
	cases := r.build().List("results.cases")
	wantEqual(t, "verdicts", fmt.Sprint(cases[0].At("pass"), cases[1].At("pass"), cases[2].At("pass"), cases[3].At("pass"), flaky.Load()), "false true false true 4")
	cliHas(t, cases[2].Str("reason"), "supplies nothing", "crm.find")
	r.promote().Problem(http.StatusConflict, "gate_blocked")
	wantEqual(t, "recorded refusals", len(c.viewer.All("/events?type=promotion.refused")), 2)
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
	c := newCast(t, d)
	bundle := echoBundle("", 1, "happy:ok", "edge:slow ok", "abuse:ok")
	bundle["body"] = harness.Obj{"steps": []harness.Obj{{"id": "a", "type": "llm", "prompt": "{{ input.text }}"}}}
	r := newRelease(c.builder, bundle)
	wantBack := func(reason string) {
		t.Helper()
		version := r.build()
		wantEqual(t, "stage", version.Str("stage"), "planning")
		cliHas(t, version.Str("failure"), reason)
	}
	restart := func() {
		c.node.Kill()
		d.Env = []string{"DOCKET_MODEL_URL=" + model.OpenAIURL(), "DOCKET_MODEL=scripted"}
		c.node = d.Start(t)
		r.Client = r.On(c.node)
	}
	wantBack("no model is set")
	restart()
	wantBack("did not answer")
	upload := r.Do(http.MethodPut, r.path+"/evals", harness.YAML(strings.Repeat("- assert: [{type: javascript, value: 'true'}]\n", 3))).OK()
	wantEqual(t, "unsupported", upload.At("unsupported").String(), `["javascript"]`)
	wantBack("javascript")

	phase.Store(1)
	r.Do(http.MethodPut, r.path, bundle).OK()
	r.Post(r.path+"/build", nil)
	<-stuck
	harness.Eventually(t, "the other cases are graded", func() bool { return r.Get(r.path).Int("progress.graded") == 2 })
	before := len(model.Requests())
	c.node.Kill()
	phase.Store(2)
	restart()
	wantEqual(t, "passed", r.settled().Int("results.passed"), 3)
	wantEqual(t, "calls after the kill", len(model.Requests())-before, 1)
}

func TestTheGateShowsWhatChangedAndHoldsUntilItIsLookedInto(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	bundle := echoBundle("", 1, "happy:ok", "edge:ok", "happy:ok", "abuse:ok")
	bundle["manifest"] = harness.Obj{"tools": []harness.Obj{{"name": "crm.send"}}}
	first := newRelease(c.builder, bundle).publish()

	bundle = echoBundle("", 0.5, "happy:ok", "edge:wrong", "happy:ok")
	bundle["manifest"] = harness.Obj{"threshold": 0.5, "tools": []harness.Obj{{"name": "crm.send", "policy": "auto"}, {"name": "crm.delete"}}}
	r := first.next(bundle)
	r.build()
	gate := c.viewer.Get(r.path + "/gate")
	wantList(t, "findings", harness.Column(gate.List("findings"), "kind"), "no_abuse_case", "tool_added", "policy_loosened", "case_dropped", "threshold_lowered")
	wantList(t, "regressions", harness.Column(gate.List("regressions"), "description"), "case 1")
	wantList(t, "diff", harness.Column(gate.List("diff"), "path"),
		"manifest.threshold", "manifest.tools.crm.send", "manifest.tools.crm.delete", "evals.case 1", "evals.case 3")
	for _, finding := range gate.List("findings") {
		r.promote().Problem(http.StatusConflict, "gate_blocked")
		c.owner.Post(r.path+"/findings/"+finding.ID()+"/resolve", harness.Obj{"note": "Meant."})
	}

	reviewed := r.Get(r.path + "/gate").Str("hash")
	c.owner.Post(r.path+"/findings/"+c.owner.Post(r.path+"/findings", harness.Obj{"text": "Who asked for this?"}).ID()+"/resolve", nil)
	r.Do(http.MethodPost, r.path+"/promote", harness.Obj{"hash": reviewed}).Problem(http.StatusConflict, "hash_mismatch")
	c.owner.Do(http.MethodPut, "/workspaces/"+c.workspace+"/rules", harness.Obj{"separate_promoter": true}).OK()
	wantEqual(t, "the rules", c.viewer.Get("/workspaces/"+c.workspace).At("rules").String(), `{"separate_promoter":true}`)
	cliHas(t, r.promote().Problem(http.StatusConflict, "gate_blocked").Text, "did not write it")
	r.actor = c.owner
	r.promote().OK()
}

func TestInstallsArePinnedUpgradedRolledBackAndOffered(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	first := newRelease(c.builder, echoBundle("one ", 1, soundCases...)).publish()
	bot := first.Post(first.path+"/install", nil).ID()
	says := func(by actor, bot string) string { return runOn(by, bot, harness.Obj{"text": "hi"}).Str("output") }
	second := first.next(echoBundle("two ", 1, soundCases...)).publish()
	wantEqual(t, "pinned", says(c.builder, bot), "one hi")
	first.Post("/bots/"+bot+"/upgrade", nil)
	wantEqual(t, "upgraded", says(c.builder, bot), "two hi")
	first.Post("/bots/"+bot+"/rollback", nil)
	first.Do(http.MethodPost, "/bots/"+bot+"/rollback", nil).Problem(http.StatusConflict, "nothing_earlier")
	first.Post(first.path+"/deprecate", nil)
	first.Do(http.MethodPost, first.path+"/install", nil).Problem(http.StatusConflict, "version_deprecated")
	wantEqual(t, "rolled back, and deprecated", says(c.builder, bot), "one hi")

	c.outsider.Do(http.MethodPost, second.path+"/install", nil).Problem(http.StatusNotFound, "not_found")
	wantEqual(t, "offered", len(c.outsider.All("/marketplace")), 0)
	second.Do(http.MethodPut, second.path+"/listing", harness.Obj{"listed": true}).OK()
	wantEqual(t, "offered", c.outsider.Get("/marketplace").Int("items.0.number"), 2)
	wantEqual(t, "elsewhere", says(c.outsider, c.outsider.Post(second.path+"/install", nil).ID()), "two hi")
	c.outsider.Do(http.MethodGet, second.path, nil).Problem(http.StatusNotFound, "not_found")

	imported := newRelease(c.outsider, harness.YAML(second.Get(second.path+"/bundle").Text))
	version := imported.Get(imported.path)
	wantList(t, "an import", []string{version.Str("stage"), version.Str("digest")}, "planning", second.Get(second.path).Str("digest"))
	imported.promote().Problem(http.StatusConflict, "gate_blocked")
}

func TestTemplatesAreValidAndSectionsAreCheckedAlone(t *testing.T) {
	t.Parallel()
	admin := harness.SQLite(t).Start(t).Admin()
	templates := admin.Get("/buildouts/templates").List("items")
	wantEqual(t, "templates", len(templates), 3)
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
	wantInvalid(t, check("manifest"), "manifest.threshold")
	wantInvalid(t, check("body"), "body.steps[0].prompt", "body.steps[1].when")
}
