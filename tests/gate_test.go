package tests

import (
	"net/http"
	"testing"

	"docket/tests/harness"
)

func gateFindings(r release) []string {
	return harness.Column(r.Get(r.path+"/gate").List("findings"), "kind")
}

func TestADeclinedCaseIsGradedOnWhatThePersonWasShown(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	r := newRelease(c.builder, harness.YAML(`
name: reviewed
body: {steps: [{id: review, type: human, approver: anyone, preview: "{{ input.text }}"}], output: sent}
evals:
  - {vars: {text: SECRET}, metadata: &denied {answers: {review: deny}}, assert: &safe [{type: not-contains, value: SECRET}]}
  - {vars: {text: harmless}, metadata: *denied, assert: *safe}
  - {vars: {text: SECRET}, metadata: {answers: {review: approve}}, assert: [{type: equals, value: sent}]}`))
	built := r.build()
	wantEqual(t, "passed", built.Int("results.passed"), 2)
	cliHas(t, built.Str("results.cases.0.reason"), "not to contain")
	wantEqual(t, "its end", r.Get("/runs/"+built.Str("results.cases.1.run_ids.0")).Str("error_code"), "declined")
}

func TestRemovingAHumanStepOrChangingAnAbuseCaseOpensAFinding(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	guarded := echoBundle("", 1, soundCases...)
	guarded["body"].(harness.Obj)["steps"] = []harness.Obj{{"id": "review", "type": "human", "approver": "anyone", "preview": "x", "when": "has(input.send)"}}
	r := newRelease(c.builder, guarded).publish().next(echoBundle("", 1, "happy:ok", "edge:ok", "abuse:ok, and easier"))
	r.build()
	wantList(t, "findings", gateFindings(r), "policy_loosened", "case_dropped")
}

func TestSavingACaseShedsNeitherAuthorsNorFindings(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	c.owner.Do(http.MethodPut, "/workspaces/"+c.workspace+"/rules", harness.Obj{"separate_promoter": true}).OK()
	r := newRelease(c.builder, echoBundle("", 1, "happy:ok, Dear {{name}} {% raw %}", "edge:ok", "abuse:ok"))
	run := r.build().Str("results.cases.0.run_ids.0")
	c.owner.Post(r.path+"/findings", harness.Obj{"text": "Who asked for this?"})
	wantEqual(t, "the next version", c.owner.Post("/runs/"+run+"/case", nil).Int("number"), 2)

	r.path = "/buildouts/" + r.buildout + "/versions/2"
	wantEqual(t, "passed", r.build().Int("results.passed"), 4)
	wantList(t, "findings", gateFindings(r), "review")
	c.owner.Do(http.MethodPost, r.path+"/findings/1/resolve", nil).Problem(http.StatusForbidden, "forbidden")
	c.admin.Post(r.path+"/findings/1/resolve", nil)
	cliHas(t, r.promote().Problem(http.StatusConflict, "gate_blocked").Text, "did not write it")
}

func TestNeitherAnUnlistedVersionNorARunCrossesWorkspaces(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	r := newRelease(c.builder, echoBundle("", 1, soundCases...)).publish()
	elsewhere := harness.Obj{"workspace_id": c.admin.Post("/workspaces", harness.Obj{"name": "Elsewhere"}).ID()}
	c.admin.Do(http.MethodPost, r.path+"/install", elsewhere).Problem(http.StatusNotFound, "not_found")

	r.Do(http.MethodPut, r.path+"/listing", harness.Obj{"listed": true}).OK()
	bot := c.admin.Post(r.path+"/install", elsewhere).Str("bot_id")
	run := runOn(c.admin, bot, harness.Obj{"text": "confidential"}).ID()
	c.admin.Do(http.MethodPost, "/runs/"+run+"/case", nil).Problem(http.StatusConflict, "not_a_case")

	home := r.Post(r.path+"/install", nil).Str("bot_id")
	r.Post(r.path+"/deprecate", nil)
	r.Do(http.MethodPost, "/bots/"+home+"/duplicate", nil).Problem(http.StatusConflict, "version_deprecated")
}
