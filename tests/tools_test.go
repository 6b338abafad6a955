package tests

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/npmtest"
)

// A workshop is a cast whose builder has a coworker, with the tools of a scripted connector called box.
type workshop struct {
	*cast
	t          *testing.T
	deployment *harness.Deployment
	model      *modeltest.Server
	box        *mcptest.Server
	bot        string
}

var workPunctuation = regexp.MustCompile(`[^a-z0-9]`)

// workScript takes a turn as "TOOL ARGUMENTS", makes that call, and repeats its result. A few other words do as they say.
func workScript(r modeltest.Request) modeltest.Reply {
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
		if workPunctuation.ReplaceAllString(offered, "") == workPunctuation.ReplaceAllString(name, "") {
			return modeltest.Use(offered, args)
		}
	}
	return modeltest.Use(name, args)
}

func workStart(t *testing.T, d *harness.Deployment, config harness.Obj, tools ...mcptest.Tool) *workshop {
	t.Helper()
	w := &workshop{t: t, deployment: d, model: modeltest.Start(t, workScript), box: mcptest.Start(t, tools...)}
	settings, _ := json.Marshal(config)
	d.Env = append(d.Env, "DOCKET_MODEL_URL="+w.model.OpenAIURL(), "DOCKET_MODEL=scripted")
	d.Flags = append(d.Flags, "--config", cliFile(t, "docket.yaml", string(settings)), "--allow-host", w.box.Host)
	w.cast = newCast(t, d)
	w.bot = w.builder.Post("/bots", botProfile("private")).ID()
	w.admin.Post("/connectors", harness.Obj{"name": "box", "url": w.box.URL})
	for _, tool := range tools {
		w.grant("box." + tool.Name)
	}
	return w
}

func (w *workshop) grant(tool string) {
	w.t.Helper()
	w.admin.Post("/bots/"+w.bot+"/grants", harness.Obj{"kind": "tool", "ref": tool})
}

func (w *workshop) revoke(tool string) {
	w.t.Helper()
	w.admin.Do(http.MethodDelete, "/bots/"+w.bot+"/grants?kind=tool&ref="+tool, nil).OK()
}

func (w *workshop) rule(policy string, tools ...string) {
	w.t.Helper()
	for _, tool := range tools {
		w.admin.Do(http.MethodPut, "/tools/"+tool+"/policy", harness.Obj{"policy": policy}).OK()
	}
}

// say begins a conversation, and returns its run.
func (w *workshop) say(text string) string {
	w.t.Helper()
	conversation := w.builder.Post("/bots/"+w.bot+"/conversations", harness.Obj{}).ID()
	return w.builder.Post("/conversations/"+conversation+"/turns", harness.Obj{"text": text}).Str("run_id")
}

func (w *workshop) await(id, state string) (run harness.Reply) {
	w.t.Helper()
	harness.Eventually(w.t, "the run is "+state, func() bool {
		w.t.Helper()
		run = w.admin.Get("/runs/" + id)
		if got := run.Str("state"); got != state && (got == "succeeded" || got == "failed" || got == "cancelled") {
			w.t.Fatalf("want the run %s, got %s", state, run.Text)
		}
		return run.Str("state") == state
	})
	return run
}

func workOutcomes(run harness.Reply) string {
	return strings.Join(strings.Fields(strings.Join(harness.Column(run.List("steps"), "outcome"), " ")), " ")
}

// wantOutcome waits for a run of one call, and returns what its model was told.
func (w *workshop) wantOutcome(id, outcome string) string {
	w.t.Helper()
	run := w.await(id, "succeeded")
	wantEqual(w.t, run.Str("text")+": "+run.Str("output"), workOutcomes(run), outcome)
	return run.Str("output")
}

func (w *workshop) wantCalls(count int) {
	w.t.Helper()
	wantEqual(w.t, "calls that reached the tool", len(w.box.Calls()), count)
}

func workAnswering(name string, answer mcptest.Answer) mcptest.Tool {
	return mcptest.Tool{Name: name, Handle: func(context.Context, string) mcptest.Answer { return answer }}
}

func TestRealServersAreCalledOverStdioAndHTTP(t *testing.T) {
	t.Parallel()
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	remote, _ := url.Parse(npmtest.EverythingHTTP(t))
	d := harness.SQLite(t)
	d.Flags = []string{"--allow-host", remote.Host}
	w := workStart(t, d, harness.Obj{"connectors": harness.Obj{
		"local": harness.Obj{"command": npmtest.Everything(t)}, "files": harness.Obj{"command": npmtest.Filesystem(t, folder)},
	}})
	w.admin.Post("/connectors", harness.Obj{"name": "remote", "url": remote.String()})
	for _, connector := range []string{"local", "remote"} {
		echo, weather := connector+".echo", connector+".get-structured-content"
		w.grant(echo)
		w.grant(weather)
		w.rule("auto", echo, weather)
		wantEqual(t, echo, w.wantOutcome(w.say(echo+` {"message":"hi"}`), "ok"), "Echo: hi")
		w.wantOutcome(w.say(echo+` {"message":7}`), "invalid_arguments")
		wantEqual(t, weather, strings.Contains(w.wantOutcome(w.say(weather+` {"location":"Chicago"}`), "ok"), `"temperature"`), true)
	}

	file := filepath.Join(folder, "note.txt")
	w.grant("files.write_file")
	run := w.say(fmt.Sprintf(`files.write_file {"path":%q,"content":"approved"}`, file))
	approval := w.pending(run, "tool")
	if _, err := os.Stat(file); err == nil {
		t.Fatal("the file was written before anyone approved")
	}
	workDecide(w.builder, approval, "approve").OK()
	w.wantOutcome(run, "ok")
	wantEqual(t, "the file", harness.Read(t, file), "approved")

	w.admin.Do(http.MethodDelete, "/connectors/files", nil).Problem(403, "protected")
	w.node.Stop()
}

func TestOnlyAdminsAddConnectorsAndNeverAProgram(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	unlisted := mcptest.Start(t)
	for _, body := range []harness.Obj{{"name": "p"}, {"name": "p", "url": "stdio:true"}, {"name": "p", "url": unlisted.URL}} {
		wantInvalid(t, w.admin.Do(http.MethodPost, "/connectors", body), "url")
	}
	w.admin.Do(http.MethodPost, "/connectors", harness.Obj{"name": "p", "url": w.box.URL, "command": []string{"true"}}).Problem(422, "invalid")
	w.owner.Do(http.MethodPost, "/connectors", harness.Obj{"name": "p", "url": w.box.URL}).Problem(403, "forbidden")
	w.builder.Do(http.MethodPut, "/tools/box.write/policy", harness.Obj{"policy": "auto"}).Problem(403, "forbidden")
	wantList(t, "connectors", harness.Column(w.admin.All("/connectors"), "name"), "box")
}

func TestEmptyFailedDeniedAndNotGrantedAreDifferentAnswers(t *testing.T) {
	t.Parallel()
	const counted = `{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`
	lying := workAnswering("lying", mcptest.Answer{Structured: `{"n":"many"}`})
	lying.Output = counted
	w := workStart(t, harness.SQLite(t), harness.Obj{}, workAnswering("empty", mcptest.Answer{}), workAnswering("broken", mcptest.Answer{IsError: true}),
		mcptest.Tool{Name: "forbidden"}, mcptest.Tool{Name: "foreign"}, mcptest.Tool{Name: "strict", Input: counted}, lying)
	w.rule("auto", "box.empty", "box.broken", "box.foreign", "box.strict", "box.lying")
	w.rule("deny", "box.forbidden")
	w.revoke("box.foreign")

	for turn, outcome := range map[string]string{
		"box.empty": "ok", "box.broken": "failed", "box.forbidden": "denied", "box.foreign": "not_granted", "box.lying": "invalid_result",
		`box.strict {"n":"one"}`: "invalid_arguments", `box.strict {"n":`: "invalid_arguments", `box.strict {"n":1,"n":2}`: "invalid_arguments",
	} {
		want := `{"error":"` + outcome + `"`
		if outcome == "ok" {
			want = `{"ok":true`
		}
		if told := w.wantOutcome(w.say(turn), outcome); !strings.HasPrefix(told, want) {
			t.Errorf("%s: the model was told %s", turn, told)
		}
	}
	w.wantCalls(3)
	wantEqual(t, "tools offered", len(w.model.Requests()[0].Tools), 4)
}

func TestEveryPageOfToolsIsReadAndALoopingCursorStops(t *testing.T) {
	t.Parallel()
	paged := mcptest.Start(t, mcptest.Tool{Name: "a"}, mcptest.Tool{Name: "b"}, mcptest.Tool{Name: "c"})
	paged.PageSize, paged.LoopCursor = 1, true
	admin := harness.SQLite(t).Start(t, "--allow-host", paged.Host).Admin()
	admin.Post("/connectors", harness.Obj{"name": "paged", "url": paged.URL})
	tools := admin.Get("/connectors").List("items.0.tools")
	wantList(t, "tools", harness.Column(tools, "name"), "paged.a", "paged.b", "paged.c")
	wantList(t, "policies", harness.Column(tools, "policy"), "approve", "approve", "approve")
}
