//go:build llama

// Package llama runs conversations through the built binary against llama.cpp's own server, on a tiny model with random
// weights. Its words are noise, but its streams, stop reasons, context, usage and tool calls are real.
package llama

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/pgtest"
)

type obj = harness.Obj

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// contextSize is the server's, in tokens, and so here in characters.
const contextSize = 4096

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileOf(t *testing.T, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

// startServer returns the address of a llama-server that has loaded the model.
func startServer(t *testing.T) *url.URL {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("DOCKET_TEST_LLAMA_SERVER"), "llama-server"))
	if err != nil {
		pgtest.Lacking(t, "llama-server is not installed")
	}
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	address := &url.URL{Scheme: "http", Host: free.Addr().String()}
	must(t, free.Close())

	var log bytes.Buffer
	server := exec.CommandContext(t.Context(), program, "--model", fileOf(t, "tiny.gguf", tinyModel()), "--host", address.Hostname(), "--port", address.Port(),
		"--ctx-size", strconv.Itoa(contextSize), "--parallel", "1", "--threads", "1", "--seed", "1", "--jinja", "--no-context-shift")
	server.Stdout, server.Stderr = &log, &log
	must(t, server.Start())
	t.Cleanup(func() {
		if _ = server.Wait(); t.Failed() { // the end of the test has killed it
			t.Logf("llama-server said:\n%s", log.Bytes()[max(0, log.Len()-4000):])
		}
	})
	harness.Eventually(t, "llama-server is ready", func() bool {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address.String()+"/health", nil)
		must(t, err)
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return address
}

// painted is the tool's result.
const painted = "It has been painted."

// insisting passes requests on, and demands a call until one has been made. Noise would never choose one.
func insisting(t *testing.T, server *url.URL) string {
	proxy := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(server)
		var request harness.JSON
		if err := json.NewDecoder(r.In.Body).Decode(&request.Value); err != nil {
			t.Error(err)
			return
		}
		if body := request.String(); !strings.Contains(body, painted) {
			choice := any("required")
			if strings.HasSuffix(r.In.URL.Path, "/messages") {
				choice = obj{"type": "any"}
			}
			request.Value.(map[string]any)["tool_choice"] = choice
		}
		body := request.String()
		r.Out.Body, r.Out.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// A chat is a conversation with a new coworker.
type chat struct {
	*harness.Client
	t       *testing.T
	bot, id string
}

func open(t *testing.T, node *harness.Node, tier string) chat {
	c := chat{Client: node.Admin(), t: t}
	c.T = t
	c.bot = c.Post("/bots", obj{"name": "Noise", "title": "Talker", "role_description": "Talks.", "tier": tier}).ID()
	c.id = c.Post("/bots/"+c.bot+"/conversations", obj{}).ID()
	return c
}

// say returns the run of a turn, which must end with the given error code, or with none.
func (c chat) say(text, code string) (run harness.Reply) {
	c.t.Helper()
	id := c.Post("/conversations/"+c.id+"/turns", obj{"text": text}).Str("run_id")
	harness.Eventually(c.t, "the run is over", func() bool {
		run = c.Get("/runs/" + id)
		return run.Str("state") == "succeeded" || run.Str("state") == "failed"
	})
	if run.Str("error_code") != code {
		c.t.Fatalf("want the error code %q, got %q: %s", code, run.Str("error_code"), run.Str("error"))
	}
	return run
}

func TestConversationsWithARealServer(t *testing.T) {
	server := startServer(t)
	for _, api := range []string{"api: chat_completions", "api: responses", "provider: anthropic"} {
		t.Run(api, func(t *testing.T) { converse(t, server, api) })
	}
}

func converse(t *testing.T, server *url.URL, api string) {
	box := mcptest.Start(t, mcptest.Tool{
		Name: "paint", Input: `{"type":"object","properties":{"colour":{"enum":["red","blue"]}},"required":["colour"],"additionalProperties":false}`,
		Handle: func(context.Context, string) mcptest.Answer { return mcptest.Answer{Text: painted} },
	})
	config := fileOf(t, "docket.yaml", fmt.Appendf(nil, `
models:
  plain: {%[3]s, url: %[1]s/v1, model: tiny}
  terse: {%[3]s, url: %[1]s/v1, model: tiny, max_output_tokens: 1}
  calling: {%[3]s, url: %[2]s/v1, model: tiny}
tiers: {mid: plain, cheap: terse, powerful: calling}
`, server, insisting(t, server), api))
	node := harness.SQLite(t).Start(t, "--config", config, "--allow-host", box.Host)

	t.Run("words stream, and are counted", func(t *testing.T) {
		c := open(t, node, "mid")
		feed := c.Live("topics=conversation:" + c.id)
		run := c.say("Hello.", "")
		output := run.Str("output")
		for heard := ""; heard != output; {
			var frame harness.JSON
			must(t, feed.Conn.ReadJSON(&frame.Value))
			if heard += frame.Str("text"); len(frame.Str("text")) > 1 || !strings.HasPrefix(output, heard) {
				t.Fatalf("heard %q of %q, ending with the piece %q", heard, output, frame.Str("text"))
			}
		}
		// Each character is a token, and so is the end.
		if run.Int("usage.output_tokens") != len(output)+1 || run.At("usage.estimated").Value != nil {
			t.Errorf("%q took %s", output, run.At("usage"))
		}
		if next := c.say("Go on.", ""); next.Int("usage.input_tokens") <= run.Int("usage.input_tokens")+len(output) {
			t.Errorf("the first turn took %s, and the second %s", run.At("usage"), next.At("usage"))
		}
	})

	t.Run("a reply is cut off", func(t *testing.T) {
		if run := open(t, node, "cheap").say("Hello.", "reply_cut_off"); len(run.Str("output")) != 1 || run.At("partial").Value != true {
			t.Errorf("got %s", run.Text)
		}
	})

	t.Run("the context overflows", func(t *testing.T) {
		c := open(t, node, "mid")
		for range 3 {
			c.say(strings.Repeat("x", contextSize/2), "")
		}
		if run := c.say(strings.Repeat("x", contextSize), "model_error"); !strings.Contains(run.Str("error"), "does not fit") {
			t.Errorf("got %s", run.Str("error"))
		}
		c.say("Hello.", "")
	})

	t.Run("a tool is called", func(t *testing.T) {
		c := open(t, node, "powerful")
		c.Post("/connectors", obj{"name": "box", "url": box.URL})
		c.Do(http.MethodPut, "/tools/box.paint/policy", obj{"policy": "auto"}).OK()
		c.Post("/bots/"+c.bot+"/grants", obj{"kind": "tool", "ref": "box.paint"})
		run := c.say("Paint it.", "")
		if !slices.Contains(harness.Column(run.List("steps"), "outcome"), "ok") || len(box.Calls()) != 1 {
			t.Errorf("the tool got %v in %s", box.Calls(), run.Text)
		}
	})
}
