package connector_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"go.uber.org/goleak"

	"docket/domain/tool"
	"docket/tests/mcptest"
	"docket/workers/connector"
	"docket/workers/guard"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEveryPageIsReadAndALoopEnds(t *testing.T) {
	server := mcptest.Start(t, mcptest.Tool{Name: "a", Description: "x\x00y"}, mcptest.Tool{Name: "b"}, mcptest.Tool{Name: "c"})
	server.PageSize, server.LoopCursor = 2, true
	tools := reaching(t, server.URL).tools()
	if len(tools) != 3 || tools[0].Description != "x\uFFFDy" || string(tools[2].Arguments) != `{"type":"object"}` {
		t.Errorf("got %s", tools)
	}
}

func TestSizesAreBounded(t *testing.T) {
	many := make([]mcptest.Tool, 1001)
	for i := range many {
		many[i].Name = fmt.Sprint("t", i)
	}
	server := mcptest.Start(t, many...)
	c := reaching(t, server.URL)
	_, err := c.pool.Tools(t.Context(), c.at)
	contains(t, fmt.Sprint(err), "more than 1000 tools")

	server.Set(mcptest.Tool{Name: "big", Description: strings.Repeat("x", 1<<20), Handle: answering(mcptest.Answer{Text: strings.Repeat("x", 17<<20)})})
	_, err = c.pool.Tools(t.Context(), c.at)
	contains(t, fmt.Sprint(err), "900 KiB")
	if _, err := c.try("big", `{}`); !errors.Is(err, connector.ErrOutcomeUnknown) {
		t.Errorf("an oversized answer gave %v", err)
	}
}

func TestAListIsNeverCached(t *testing.T) {
	server := mcp.NewServer(&mcp.Implementation{Name: "caching"}, nil)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
			result, err := next(ctx, method, req)
			if list, ok := result.(*mcp.ListToolsResult); ok {
				list.TTLMs = 3_600_000
			}
			return result, err
		}
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	c := reaching(t, serve(t, handler.ServeHTTP))
	for i, name := range []string{"a", "b"} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{}, nil, nil
		})
		if tools := c.tools(); len(tools) != i+1 {
			t.Fatalf("got %s", tools)
		}
		c.call(name, `{}`)
	}
}

func TestNumbersKeepTheirDigits(t *testing.T) {
	const exact = `{"const":9007199254740993}`
	server := mcptest.Start(t, mcptest.Tool{Name: "n", Input: exact, Handle: answering(mcptest.Answer{Structured: exact})})
	c := reaching(t, server.URL)
	contains(t, string(c.tools()[0].Arguments), exact)
	contains(t, string(c.call("n", exact).Structured), exact)
	contains(t, server.Calls()[0].Arguments, exact)
}

func TestARestartGoesUnnoticed(t *testing.T) {
	server := mcptest.Start(t, mcptest.Tool{Name: "a"})
	c := reaching(t, server.URL)
	c.tools()
	server.Restart()
	c.tools()
	server.Restart()
	c.call("a", `{}`)
}

func TestAFailedCallIsSentOnceAndSaysIfItMayHaveRun(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/again", code) }
	}
	for name, example := range map[string]struct {
		answer  http.HandlerFunc
		unknown bool
	}{
		"dropped":       {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, true},
		"stream ends":   {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/event-stream") }, true},
		"bad gateway":   {status(http.StatusBadGateway), true},
		"unauthorized":  {status(http.StatusUnauthorized), false},
		"redirected":    {status(http.StatusTemporaryRedirect), false},
		"error answers": {mcptest.Start(t).ServeHTTP, false},
	} {
		t.Run(name, func(t *testing.T) {
			server := mcptest.Start(t)
			var sent atomic.Int32
			c := reaching(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
				if !bytes.Contains(body, []byte("tools/call")) {
					server.ServeHTTP(w, r)
					return
				}
				sent.Add(1)
				r.Header.Del("Mcp-Session-Id")
				example.answer(w, r)
			}))
			_, err := c.try("write", `{}`)
			if err == nil || errors.Is(err, connector.ErrOutcomeUnknown) != example.unknown || sent.Load() != 1 {
				t.Errorf("sent %d times: %v", sent.Load(), err)
			}
			c.tools()
		})
	}
}

func TestAnInterruptedCallHasAnUnknownOutcome(t *testing.T) {
	for _, by := range []string{"caller", "pool"} {
		ctx, cancel := context.WithCancel(t.Context())
		started, failed := make(chan struct{}), make(chan error)
		server := mcptest.Start(t, mcptest.Tool{Name: "slow", Handle: func(ctx context.Context, _ string) mcptest.Answer {
			close(started)
			<-ctx.Done()
			return mcptest.Answer{Break: true}
		}})
		c := reaching(t, server.URL)
		go func() {
			_, err := c.pool.Call(ctx, c.at, "slow", nil)
			failed <- err
		}()
		<-started
		if by == "pool" {
			c.pool.Close()
		}
		cancel()
		if err := <-failed; !errors.Is(err, connector.ErrOutcomeUnknown) {
			t.Errorf("interrupted by the %s: %v", by, err)
		}
	}
}

func TestARedirectIsGuardedAndLosesTheToken(t *testing.T) {
	t.Setenv("DOCKET_SECRET_T", "hunter2")
	server := mcptest.Start(t, mcptest.Tool{Name: "a"})
	second := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "" {
			t.Error("the token followed a redirect")
		}
		if r.Header.Get("Mcp-Session-Id") != "" && r.Header.Get("Mcp-Protocol-Version") != "2025-06-18" {
			t.Error("the agreed version was not sent")
		}
		server.ServeHTTP(w, r)
	})
	first := serve(t, func(w http.ResponseWriter, r *http.Request) {
		contains(t, r.Header.Get("Authorization"), "Bearer hunter2")
		http.Redirect(w, r, second, http.StatusTemporaryRedirect)
	})

	c := reaching(t, first)
	c.at.Secret = "DOCKET_SECRET_T"
	if _, err := c.try("a", `{}`); !errors.Is(err, guard.ErrRefused) || errors.Is(err, connector.ErrOutcomeUnknown) {
		t.Errorf("got %v", err)
	}
	c = reaching(t, first, second)
	c.at.Secret = "DOCKET_SECRET_T"
	c.call("a", `{}`)
	_, err := c.try("hunter2", `{}`)
	contains(t, fmt.Sprint(err), "unknown tool [secret]")

	c.at.Secret = "HOME"
	_, err = c.try("a", `{}`)
	contains(t, fmt.Sprint(err), "No secret has that name")
}

// A client is a pool and the one address that a test uses.
type client struct {
	t    *testing.T
	pool *connector.Pool
	at   tool.Address
}

// reaching connects to the first URL, through a guard that allows them all.
func reaching(t *testing.T, urls ...string) client {
	var hosts []string
	for _, raw := range urls {
		u, _ := url.Parse(raw)
		hosts = append(hosts, u.Host)
	}
	g, err := guard.New(hosts)
	if err != nil {
		t.Fatal(err)
	}
	pool := connector.NewPool(g.Client(), nil)
	t.Cleanup(func() { pool.Close() })
	return client{t, pool, tool.Address{Name: "web", URL: urls[0]}}
}

func running(t *testing.T, p connector.Program) client {
	pool := connector.NewPool(nil, map[string]connector.Program{"local": p})
	t.Cleanup(func() { pool.Close() })
	return client{t, pool, tool.Address{Name: "local"}}
}

func (c client) tools() []tool.Definition {
	c.t.Helper()
	tools, err := c.pool.Tools(c.t.Context(), c.at)
	if err != nil {
		c.t.Fatal(err)
	}
	return tools
}

func (c client) try(name, args string) (tool.Result, error) {
	return c.pool.Call(c.t.Context(), c.at, name, jsontext.Value(args))
}

func (c client) call(name, args string) tool.Result {
	c.t.Helper()
	result, err := c.try(name, args)
	if err != nil {
		c.t.Fatal(err)
	}
	return result
}

func answering(a mcptest.Answer) func(context.Context, string) mcptest.Answer {
	return func(context.Context, string) mcptest.Answer { return a }
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q is missing from %.500q", want, got)
	}
}
