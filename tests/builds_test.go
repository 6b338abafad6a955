package tests

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/browser"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

// askingBundle is an echoBundle that has a model give the answers.
func askingBundle(cases ...string) harness.Obj {
	bundle := echoBundle("", 1, cases...)
	bundle["body"] = harness.Obj{"steps": []harness.Obj{{"id": "a", "type": "llm", "prompt": "{{ input.text }}"}}}
	return bundle
}

func withModel(t *testing.T, script func(modeltest.Request) modeltest.Reply) *harness.Deployment {
	d := harness.SQLite(t)
	d.Env = []string{"DOCKET_MODEL_URL=" + modeltest.Start(t, script).OpenAIURL(), "DOCKET_MODEL=scripted"}
	return d
}

// hangOnSlow answers what it was told, but holds a "slow" call until it is hung up on.
func hangOnSlow(held *atomic.Int32) func(modeltest.Request) modeltest.Reply {
	return func(r modeltest.Request) modeltest.Reply {
		if r.Last().Text == "slow" {
			held.Add(1)
			<-r.Context.Done()
			held.Add(-1)
		}
		return modeltest.Say(r.Last().Text)
	}
}

func TestCancellingABuildEndsItsRunsAndFailsWhoeverWaits(t *testing.T) {
	t.Parallel()
	var held atomic.Int32
	c := newCast(t, withModel(t, hangOnSlow(&held)))
	r := newRelease(c.builder, askingBundle("happy:ok", "edge:slow", "edge:slow", "abuse:slow", "edge:slow", "edge:slow"))
	u := cliUser{t: t, url: c.node.URL, token: c.builder.Token}
	waiting := u.launch("buildout", "build", r.buildout, "1", "--wait")
	harness.Eventually(t, "four calls hang", func() bool { return held.Load() == 4 })

	u.id("buildout", "cancel", r.buildout, "1")
	for _, run := range r.All("/runs") {
		if state := run.Str("state"); state == "queued" || state == "running" {
			t.Errorf("a run is still %s", state)
		}
	}
	harness.Eventually(t, "the calls are hung up on", func() bool { return held.Load() == 0 })
	cliHas(t, waiting.exits(1).stderr(), "was cancelled")
	version := r.Get(r.path)
	wantList(t, "the version", []string{version.Str("stage"), version.Str("failure")}, "planning", "The build was cancelled.")
	wantEqual(t, "the fold", r.Get(r.path+"?as_of=2999-01-01").Text, version.Text)

	r.Do(http.MethodPut, r.path, askingBundle(soundCases...)).OK()
	r.publish()
	wantEqual(t, "a warning about the runs", strings.Contains(c.node.Log(), "left a run for later"), false)
}

func TestAVersionIsBuiltAgainOnceItsModelHasChanged(t *testing.T) {
	t.Parallel()
	d := withModel(t, talkEcho)
	c := newCast(t, d)
	r := newRelease(c.builder, askingBundle(soundCases...))
	wantEqual(t, "its model", r.build().Str("results.cases.0.models.0.model"), "scripted")
	reviewed := r.Get(r.path + "/gate").Str("hash")

	c.node.Kill()
	d.Env[1] = "DOCKET_MODEL=another"
	r.Client = r.On(d.Start(t))
	cliHas(t, r.Do(http.MethodPost, r.path+"/promote", harness.Obj{"hash": reviewed}).Problem(http.StatusConflict, "gate_blocked").Text, "was scripted and is another")
	built := r.build()
	wantEqual(t, "results", fmt.Sprint(built.Int("progress.graded"), len(built.List("results.cases"))), "3 3")
	r.promote().OK()
}

func TestCLIPushKeepsSavedCasesAndFailsOnAWeakenedSuite(t *testing.T) {
	u, _ := cliStart(t)
	const cases = "__description,text,__expected,__metadata:kind\nfirst,a,a,abuse\nsecond,b,c,\nthird,d,d,\n"
	folder := cliFolder(t, map[string]string{"buildout.yaml": cliEcho, "evals.csv": cases})
	id := strings.Fields(u.launch("buildout", "push", folder, "--build", "--wait").exits(1).stdout())[0]
	u.id("run", "save", u.json("buildout", "show", id, "1").Str("results.cases.0.run_ids.0"), "--description", "From use")

	if err := os.WriteFile(filepath.Join(folder, "evals.csv"), []byte(strings.Replace(cases, "b,c", "b,", 1)), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, number := range []string{"2", "3"} { // the first replaces a version in Planning, and the second follows a frozen one
		p := u.launch("buildout", "push", folder, "--build", "--wait").exits(1)
		cliHas(t, p.stdout(), id+" "+number, "4 of 4 cases pass", `"second" has an assertion removed`)
		cliHas(t, p.stderr(), "saved from runs are kept: 1", "the suite is weaker")
	}
}

func TestABuildoutSeesItsConversationAndACaseCanSupplyOne(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	r := newRelease(c.builder, harness.YAML(`
name: recall
body:
  steps: [{id: saved, type: checkpoint}]
  output: "{{ input.history.map(m, m.role + ' ' + m.text).join('; ') }}<{{ input.text }}>"
evals:
  - {vars: {text: a}, metadata: {kind: abuse}, assert: [{type: equals, value: <a>}]}
  - {vars: {text: b, history: [{role: user, text: a}]}, assert: &later [{type: equals, value: user a<b>}]}
  - {vars: {text: b, history: '[{"role": "user", "text": "a"}]'}, assert: *later}`)).publish()
	conversation := r.Post("/bots/"+r.Post(r.path+"/install", nil).ID()+"/conversations", nil).ID()
	var last harness.Reply
	for _, turn := range [][2]string{{"one", "<one>"}, {"two", "user one; assistant <one><two>"}} {
		last = runIn(c.builder, r.Post("/conversations/"+conversation+"/turns", harness.Obj{"text": turn[0]}).Str("run_id"), "succeeded", "failed")
		wantEqual(t, "the answer", last.Str("output")+last.Str("error"), turn[1])
	}
	r.path = fmt.Sprint("/buildouts/", r.buildout, "/versions/", r.Post("/runs/"+last.ID()+"/case", nil).Int("number"))
	wantEqual(t, "passed, with the second turn as a case", r.build().Int("results.passed"), 4)
}

func TestInChromiumABuildIsCancelledAndBuiltAgainOnAnotherModel(t *testing.T) {
	t.Parallel()
	var held atomic.Int32
	d := withModel(t, hangOnSlow(&held))
	c := newCast(t, d)
	c.owner.Do(http.MethodPut, "/workspaces/"+c.workspace+"/rules", harness.Obj{"separate_promoter": true}).OK()
	r := newRelease(c.builder, askingBundle("happy:ok", "edge:wrong", "abuse:slow"))
	tab := browser.SignIn(c.builder.Client, "/dashboard"+r.path)
	tab.Click("#build button")
	tab.See("#summary", "2 of 3 cases graded")
	tab.Look("building")
	tab.Click("#cancel button")
	tab.See(".badge", "build cancelled")
	tab.Look("build-cancelled")

	r.Do(http.MethodPut, r.path, askingBundle(soundCases...)).OK()
	r.build()
	tab.Click("a", "Review the gate")
	tab.See("#findings", "did not write the version must resolve it")
	d.Env[1] = "DOCKET_MODEL=another"
	c.restart(t, d, func(*harness.Node) {})
	tab.See("#verdict", "was scripted and is another")
	tab.Look("gate-model-changed")
	tab.Click("#rebuild button")
	tab.See("#summary", "3 of 3 cases pass")
}

func TestNoCasePassesOnAReplyThatWasCutOffRefusedOrEmpty(t *testing.T) {
	t.Parallel()
	const verdict = `{"pass": true, "score": 1, "reason": "It is."}`
	replies := map[string]modeltest.Reply{
		"SOUND": {Text: verdict}, "CUT": {Text: verdict, Ending: modeltest.CutOff}, "EMPTY": {},
		"FILTERED": {Text: verdict, Ending: modeltest.Filtered}, "REFUSED": {Text: verdict, Ending: modeltest.Refusal},
	}
	c := newCast(t, withModel(t, func(r modeltest.Request) modeltest.Reply {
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
	r := newRelease(c.builder, askingBundle())
	r.Do(http.MethodPut, r.path+"/evals", harness.File{Type: "text/csv", Content: cases}).OK()
	results := r.build().List("results.cases")
	wantEqual(t, "cases graded", len(results), 2*len(replies))
	for _, result := range results {
		wantEqual(t, result.String(), result.At("pass").Value, any(result.Str("description") == "SOUND"))
	}
}
