package connector_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/workers/connector"
)

func TestProgressCountsAsLifeAndSilenceLeavesACallInDoubt(t *testing.T) {
	t.Parallel()
	const silence = time.Second
	server := mcp.NewServer(&mcp.Implementation{Name: "slow"}, nil)
	// Each works for twice the limit, and reports progress all the while: on its own call, or on some other.
	for name, token := range map[string]func(*mcp.CallToolRequest) any{
		"reporting": func(r *mcp.CallToolRequest) any { return r.Params.GetProgressToken() },
		"mumbling":  func(*mcp.CallToolRequest) any { return "another's" },
	} {
		mcp.AddTool(server, &mcp.Tool{Name: name}, func(ctx context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, any, error) {
			for n, tick := 0, time.Tick(silence/10); n < 20 && ctx.Err() == nil; n++ {
				<-tick
				_ = r.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token(r), Progress: float64(n)})
			}
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "done"}}}, nil, nil
		})
	}
	c := reaching(t, serve(t, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}).ServeHTTP))
	c.pool.Silence = silence
	contains(t, c.call("reporting", `{}`).Text, "done")
	_, err := c.try("mumbling", `{}`)
	if contains(t, fmt.Sprint(err), "sent nothing for 1s"); !errors.Is(err, connector.ErrOutcomeUnknown) {
		t.Errorf("a call that went silent gave %v", err)
	}
}

func TestAServerThatNeverGreetsIsGivenUpOnAndNoCallIsInDoubt(t *testing.T) {
	t.Parallel()
	c := reaching(t, serve(t, func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	c.pool.Silence = 100 * time.Millisecond
	_, err := c.try("write", `{}`)
	if contains(t, fmt.Sprint(err), "sent nothing"); errors.Is(err, connector.ErrOutcomeUnknown) {
		t.Errorf("a call that was never sent gave %v", err)
	}
}
