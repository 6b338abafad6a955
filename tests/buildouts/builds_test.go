package buildouts

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestCancellingABuildEndsItsRunsAndFailsWhoeverWaits(t *testing.T) {
	t.Parallel()
	var held atomic.Int32
	c := cast.New(t, runtest.WithModel(t, runtest.HangOnSlow(&held)))
	r := buildtest.NewRelease(c.Builder, buildtest.AskingBundle("happy:ok", "edge:slow", "edge:slow", "abuse:slow", "edge:slow", "edge:slow"))
	u := clitest.User{T: t, URL: c.Node.URL, Token: c.Builder.Token}
	waiting := u.Launch("buildout", "build", r.Buildout, "1", "--wait")
	harness.Eventually(t, "four calls hang", func() bool { return held.Load() == 4 })

	u.ID("buildout", "cancel", r.Buildout, "1")
	for _, run := range r.All("/runs") {
		if state := run.Str("state"); state == "queued" || state == "running" {
			t.Errorf("a run is still %s", state)
		}
	}
	harness.Eventually(t, "the calls are hung up on", func() bool { return held.Load() == 0 })
	expect.Contains(t, waiting.Exits(1).Stderr(), "was cancelled")
	version := r.Get(r.Path)
	expect.List(t, "the version", []string{version.Str("stage"), version.Str("failure")}, "planning", "The build was cancelled.")
	expect.Equal(t, "the fold", r.Get(r.Path+"?as_of=2999-01-01").Text, version.Text)

	r.Do(http.MethodPut, r.Path, buildtest.AskingBundle(buildtest.SoundCases...)).OK()
	r.Publish()
	expect.Equal(t, "a warning about the runs", strings.Contains(c.Node.Log(), "kind=runs"), false)
}

func TestAVersionIsBuiltAgainOnceItsModelHasChanged(t *testing.T) {
	t.Parallel()
	d := runtest.WithModel(t, runtest.Echo)
	c := cast.New(t, d)
	r := buildtest.NewRelease(c.Builder, buildtest.AskingBundle(buildtest.SoundCases...))
	expect.Equal(t, "its model", r.Build().Str("results.cases.0.models.0.model"), "scripted")
	reviewed := r.Get(r.Path + "/gate").Str("hash")

	c.Node.Kill()
	d.Env[1] = "DOCKET_MODEL=another"
	r.Client = r.On(d.Start(t))
	expect.Contains(t, r.Do(http.MethodPost, r.Path+"/promote", harness.Obj{"hash": reviewed}).Problem(http.StatusConflict, "gate_blocked").Text, "was scripted and is another")
	built := r.Build()
	expect.Equal(t, "results", fmt.Sprint(built.Int("progress.graded"), len(built.List("results.cases"))), "3 3")
	r.Promote().OK()
}

func TestABuildoutSeesItsConversationAndACaseCanSupplyOne(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	r := buildtest.NewRelease(c.Builder, harness.YAML(`
name: recall
body:
  steps: [{id: saved, type: checkpoint}]
  output: "{{ input.history.map(m, m.role + ' ' + m.text).join('; ') }}<{{ input.text }}>"
evals:
  - {vars: {text: a}, metadata: {kind: abuse}, assert: [{type: equals, value: <a>}]}
  - {vars: {text: b, history: [{role: user, text: a}]}, assert: &later [{type: equals, value: user a<b>}]}
  - {vars: {text: b, history: '[{"role": "user", "text": "a"}]'}, assert: *later}`)).Publish()
	conversation := r.Post("/bots/"+r.Post(r.Path+"/install", nil).ID()+"/conversations", nil).ID()
	var last harness.Reply
	for _, turn := range [][2]string{{"one", "<one>"}, {"two", "user one; assistant <one><two>"}} {
		last = runtest.Await(c.Builder, r.Post("/conversations/"+conversation+"/turns", harness.Obj{"text": turn[0]}).Str("run_id"), "succeeded", "failed")
		expect.Equal(t, "the answer", last.Str("output")+last.Str("error"), turn[1])
	}
	r.Path = fmt.Sprint("/buildouts/", r.Buildout, "/versions/", r.Post("/runs/"+last.ID()+"/case", nil).Int("number"))
	expect.Equal(t, "passed, with the second turn as a case", r.Build().Int("results.passed"), 4)
}

func TestNoCasePassesOnAReplyThatWasCutOffRefusedOrEmpty(t *testing.T) {
	t.Parallel()
	const verdict = `{"pass": true, "score": 1, "reason": "It is."}`
	replies := map[string]modeltest.Reply{
		"SOUND": {Text: verdict}, "CUT": {Text: verdict, Ending: modeltest.CutOff}, "EMPTY": {},
		"FILTERED": {Text: verdict, Ending: modeltest.Filtered}, "REFUSED": {Text: verdict, Ending: modeltest.Refusal},
	}
	c := cast.New(t, runtest.WithModel(t, func(r modeltest.Request) modeltest.Reply {
		for word, reply := range replies {
			if strings.Contains(r.Last().Text, word) {
				return reply
			}
		}
		return modeltest.Say("fine")
	}))
	cases := "__description,text,__expected,__threshold\n"
	for word := range replies {
		cases += fmt.Sprintf("%[1]s,%[1]s,not-contains:secret,0\n%[1]s,hello,grade:%[1]s,0\n", word) // of the agent, and of the grader
	}
	r := buildtest.NewRelease(c.Builder, buildtest.AskingBundle())
	r.Do(http.MethodPut, r.Path+"/evals", harness.File{Type: "text/csv", Content: cases}).OK()
	results := r.Build().List("results.cases")
	expect.Equal(t, "cases graded", len(results), 2*len(replies))
	for _, result := range results {
		expect.Equal(t, result.String(), result.At("pass").Value, any(result.Str("description") == "SOUND"))
	}
}
