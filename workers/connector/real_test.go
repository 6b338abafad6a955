package connector_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"docket/domain/tool"
	"docket/tests/npmtest"
	"docket/workers/connector"
)

func TestServerEverything(t *testing.T) {
	for name, open := range map[string]func(*testing.T) client{
		"stdio": func(t *testing.T) client { return running(t, connector.Program{Command: npmtest.Everything(t)}) },
		"http":  func(t *testing.T) client { return reaching(t, npmtest.EverythingHTTP(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			c := open(t)
			if !slices.ContainsFunc(c.tools(), func(d tool.Definition) bool { return d.Name == "get-structured-content" && d.Result != nil }) {
				t.Error("get-structured-content is not listed with its result's schema")
			}
			var calls sync.WaitGroup
			for i := range 8 {
				calls.Go(func() {
					if r, err := c.try("echo", fmt.Sprintf(`{"message":"%d"}`, i)); err != nil || r.Text != fmt.Sprint("Echo: ", i) {
						t.Errorf("echo %d: %+v, %v", i, r, err)
					}
				})
			}
			calls.Wait()
			contains(t, string(c.call("get-structured-content", `{"location":"Chicago"}`).Structured), "temperature")
			contains(t, c.call("get-tiny-image", `{}`).Text, "[not shown: image image/png]")
			contains(t, c.call("get-resource-reference", `{}`).Text, "This is a plaintext resource")
			contains(t, c.call("get-resource-links", `{}`).Text, "[link: text/plain demo://")
			if r := c.call("get-sum", `{"a":"one"}`); !r.Failed {
				t.Errorf("bad arguments gave %+v", r)
			}
		})
	}
}

func TestServerFilesystem(t *testing.T) {
	dir := t.TempDir()
	c := running(t, connector.Program{Command: npmtest.Filesystem(t, dir)})
	path := filepath.Join(dir, "note.txt")
	c.call("write_file", fmt.Sprintf(`{"path":%q,"content":"héllo"}`, path))
	contains(t, c.call("read_text_file", fmt.Sprintf(`{"path":%q}`, path)).Text, "héllo")
}

func TestAProgramSeesOnlyItsOwnEnvironment(t *testing.T) {
	t.Setenv("DOCKET_SECRET_MINE", "for-the-program")
	t.Setenv("DOCKET_SECRET_OTHER", "for-another")
	c := running(t, connector.Program{Command: npmtest.Everything(t), Env: map[string]string{"KEY": "DOCKET_SECRET_MINE"}})
	env := c.call("get-env", `{}`).Text
	contains(t, env, `"KEY": "[secret]"`)
	if strings.Contains(env, "DOCKET_") {
		t.Error("the program inherited Docket's variables")
	}
}

func TestAProgramThatDiesInACallIsReplacedAndEndsWithThePool(t *testing.T) {
	const server = `
		require("fs").appendFileSync(process.env.LOG, "start ");
		process.on("exit", () => require("fs").appendFileSync(process.env.LOG, "end "));
		require("readline").createInterface({input: process.stdin}).on("line", line => {
			const {id, method} = JSON.parse(line);
			if (method == "tools/call") process.exit(1);
			const result = {protocolVersion: "2025-06-18", capabilities: {}, tools: [null, {name: "die"}]};
			if (id !== undefined) console.log(JSON.stringify({jsonrpc: "2.0", id, result}));
		});`
	log := filepath.Join(t.TempDir(), "log")
	c := running(t, connector.Program{Command: []string{npmtest.Node(t), "-e", server}, Env: map[string]string{"LOG": log}})
	if _, err := c.try("die", `{}`); !errors.Is(err, connector.ErrOutcomeUnknown) {
		t.Fatal(err)
	}
	c.tools()
	c.tools()
	c.pool.Close()
	if got, _ := os.ReadFile(log); string(got) != "start end start end " {
		t.Errorf("the program's life was %q", got)
	}
}
