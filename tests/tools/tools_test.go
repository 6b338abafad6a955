package tools

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/npmtest"
	"docket/tests/tooltest"
)

func TestRealServersAreCalledOverStdioAndHTTP(t *testing.T) {
	t.Parallel()
	folder, _ := filepath.EvalSymlinks(t.TempDir())
	remote, _ := url.Parse(npmtest.EverythingHTTP(t))
	d := harness.SQLite(t)
	d.Flags = []string{"--allow-host", remote.Host}
	w := tooltest.Start(t, d, harness.Obj{"connectors": harness.Obj{
		"local": harness.Obj{"command": npmtest.Everything(t)}, "files": harness.Obj{"command": npmtest.Filesystem(t, folder)},
	}})
	w.Admin.Post("/connectors", harness.Obj{"name": "remote", "url": remote.String()})
	for _, connector := range []string{"local", "remote"} {
		echo, weather := connector+".echo", connector+".get-structured-content"
		w.Grant(echo)
		w.Grant(weather)
		w.Rule("auto", echo, weather)
		expect.Equal(t, echo, w.WantOutcome(w.Say(echo+` {"message":"hi"}`), "ok"), "Echo: hi")
		w.WantOutcome(w.Say(echo+` {"message":7}`), "invalid_arguments")
		expect.Equal(t, weather, strings.Contains(w.WantOutcome(w.Say(weather+` {"location":"Chicago"}`), "ok"), `"temperature"`), true)
	}

	file := filepath.Join(folder, "note.txt")
	w.Grant("files.write_file")
	run := w.Say(fmt.Sprintf(`files.write_file {"path":%q,"content":"approved"}`, file))
	approval := w.Pending(run, "tool")
	if _, err := os.Stat(file); err == nil {
		t.Fatal("the file was written before anyone approved")
	}
	cast.Decide(w.Builder, approval, "approve").OK()
	w.WantOutcome(run, "ok")
	expect.Equal(t, "the file", harness.Read(t, file), "approved")

	w.Admin.Do(http.MethodDelete, "/connectors/files", nil).Problem(403, "protected")
	w.Node.Stop()
}

func TestOnlyAdminsAddConnectorsAndNeverAProgram(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	unlisted := mcptest.Start(t)
	for _, body := range []harness.Obj{{"name": "p"}, {"name": "p", "url": "stdio:true"}, {"name": "p", "url": unlisted.URL}} {
		expect.Invalid(t, w.Admin.Do(http.MethodPost, "/connectors", body), "url")
	}
	w.Admin.Do(http.MethodPost, "/connectors", harness.Obj{"name": "p", "url": w.Box.URL, "command": []string{"true"}}).Problem(422, "invalid")
	w.Owner.Do(http.MethodPost, "/connectors", harness.Obj{"name": "p", "url": w.Box.URL}).Problem(403, "forbidden")
	w.Builder.Do(http.MethodPut, "/tools/box.write/policy", harness.Obj{"policy": "auto"}).Problem(403, "forbidden")
	expect.List(t, "connectors", harness.Column(w.Admin.All("/connectors"), "name"), "box")
}

func TestEmptyFailedDeniedAndNotGrantedAreDifferentAnswers(t *testing.T) {
	t.Parallel()
	const counted = `{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`
	lying := tooltest.Answering("lying", mcptest.Answer{Structured: `{"n":"many"}`})
	lying.Output = counted
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, tooltest.Answering("empty", mcptest.Answer{}), tooltest.Answering("broken", mcptest.Answer{IsError: true}),
		mcptest.Tool{Name: "forbidden"}, mcptest.Tool{Name: "foreign"}, mcptest.Tool{Name: "strict", Input: counted}, lying)
	w.Rule("auto", "box.empty", "box.broken", "box.foreign", "box.strict", "box.lying")
	w.Rule("deny", "box.forbidden")
	w.Revoke("box.foreign")

	for turn, outcome := range map[string]string{
		"box.empty": "ok", "box.broken": "failed", "box.forbidden": "denied", "box.foreign": "not_granted", "box.lying": "invalid_result",
		`box.strict {"n":"one"}`: "invalid_arguments", `box.strict {"n":`: "invalid_arguments", `box.strict {"n":1,"n":2}`: "invalid_arguments",
	} {
		want := `{"error":"` + outcome + `"`
		if outcome == "ok" {
			want = `{"ok":true`
		}
		if told := w.WantOutcome(w.Say(turn), outcome); !strings.HasPrefix(told, want) {
			t.Errorf("%s: the model was told %s", turn, told)
		}
	}
	w.WantCalls(3)
	expect.Equal(t, "tools offered", len(w.Model.Requests()[0].Tools), 4)
}

func TestEveryPageOfToolsIsReadAndALoopingCursorStops(t *testing.T) {
	t.Parallel()
	paged := mcptest.Start(t, mcptest.Tool{Name: "a"}, mcptest.Tool{Name: "b"}, mcptest.Tool{Name: "c"})
	paged.PageSize, paged.LoopCursor = 1, true
	admin := harness.SQLite(t).Start(t, "--allow-host", paged.Host).Admin()
	admin.Post("/connectors", harness.Obj{"name": "paged", "url": paged.URL})
	tools := admin.Get("/connectors").List("items.0.tools")
	expect.List(t, "tools", harness.Column(tools, "name"), "paged.a", "paged.b", "paged.c")
	expect.List(t, "policies", harness.Column(tools, "policy"), "approve", "approve", "approve")
}
