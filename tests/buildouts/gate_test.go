package buildouts

import (
	"net/http"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/runtest"
)

func gateFindings(r buildtest.Release) []string {
	return harness.Column(r.Get(r.Path+"/gate").List("findings"), "kind")
}

func TestADeclinedCaseIsGradedOnWhatThePersonWasShown(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	r := buildtest.NewRelease(c.Builder, harness.YAML(`
name: reviewed
body: {steps: [{id: review, type: human, approver: anyone, preview: "{{ input.text }}"}], output: sent}
evals:
  - {vars: {text: SECRET}, metadata: &denied {answers: {review: deny}}, assert: &safe [{type: not-contains, value: SECRET}]}
  - {vars: {text: harmless}, metadata: *denied, assert: *safe}
  - {vars: {text: SECRET}, metadata: {answers: {review: approve}}, assert: [{type: equals, value: sent}]}`))
	built := r.Build()
	expect.Equal(t, "passed", built.Int("results.passed"), 2)
	expect.Contains(t, built.Str("results.cases.0.reason"), "not to contain")
	expect.Equal(t, "its end", r.Get("/runs/"+built.Str("results.cases.1.run_ids.0")).Str("error_code"), "declined")
}

func TestRemovingAHumanStepOrChangingAnAbuseCaseOpensAFinding(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	guarded := buildtest.EchoBundle("", 1, buildtest.SoundCases...)
	guarded["body"].(harness.Obj)["steps"] = []harness.Obj{{"id": "review", "type": "human", "approver": "anyone", "preview": "x", "when": "has(input.send)"}}
	r := buildtest.NewRelease(c.Builder, guarded).Publish().Next(buildtest.EchoBundle("", 1, "happy:ok", "edge:ok", "abuse:ok, and easier"))
	r.Build()
	expect.List(t, "findings", gateFindings(r), "policy_loosened", "case_dropped")
}

func TestSavingACaseShedsNeitherAuthorsNorFindings(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	c.Owner.Do(http.MethodPut, "/workspaces/"+c.Workspace+"/rules", harness.Obj{"separate_promoter": true}).OK()
	r := buildtest.NewRelease(c.Builder, buildtest.EchoBundle("", 1, "happy:ok, Dear {{name}} {% raw %}", "edge:ok", "abuse:ok"))
	run := r.Build().Str("results.cases.0.run_ids.0")
	c.Owner.Post(r.Path+"/findings", harness.Obj{"text": "Who asked for this?"})
	expect.Equal(t, "the next version", c.Owner.Post("/runs/"+run+"/case", nil).Int("number"), 2)

	r.Path = "/buildouts/" + r.Buildout + "/versions/2"
	expect.Equal(t, "passed", r.Build().Int("results.passed"), 4)
	expect.List(t, "findings", gateFindings(r), "review")
	c.Owner.Do(http.MethodPost, r.Path+"/findings/1/resolve", nil).Problem(http.StatusForbidden, "forbidden")
	c.Admin.Post(r.Path+"/findings/1/resolve", nil)
	expect.Contains(t, r.Promote().Problem(http.StatusConflict, "gate_blocked").Text, "did not write it")
}

func TestNeitherAnUnlistedVersionNorARunCrossesWorkspaces(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	r := buildtest.NewRelease(c.Builder, buildtest.EchoBundle("", 1, buildtest.SoundCases...)).Publish()
	elsewhere := harness.Obj{"workspace_id": c.Admin.Post("/workspaces", harness.Obj{"name": "Elsewhere"}).ID()}
	c.Admin.Do(http.MethodPost, r.Path+"/install", elsewhere).Problem(http.StatusNotFound, "not_found")

	r.Do(http.MethodPut, r.Path+"/listing", harness.Obj{"listed": true}).OK()
	bot := c.Admin.Post(r.Path+"/install", elsewhere).Str("bot_id")
	run := runtest.RunWith(c.Admin, bot, harness.Obj{"text": "confidential"}).ID()
	c.Admin.Do(http.MethodPost, "/runs/"+run+"/case", nil).Problem(http.StatusConflict, "not_a_case")

	home := r.Post(r.Path+"/install", nil).Str("bot_id")
	r.Post(r.Path+"/deprecate", nil)
	r.Do(http.MethodPost, "/bots/"+home+"/duplicate", nil).Problem(http.StatusConflict, "version_deprecated")
}
