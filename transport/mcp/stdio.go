package mcp

import (
	"context"
	"fmt"
	"net/http"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// Bridge serves a server's tools on stdin and stdout, until they close. The client must add the coworker's token.
func Bridge(ctx context.Context, address string, client *http.Client) error {
	return newServer(remote{address + Path, client}).Run(ctx, &sdk.StdioTransport{})
}

// remote connects afresh for each request, so that an outage costs only the calls that meet it.
type remote struct {
	endpoint string
	client   *http.Client
}

func connected[R any](ctx context.Context, r remote, ask func(*sdk.ClientSession) (*R, error)) (*R, error) {
	session, err := sdk.NewClient(self, nil).Connect(ctx, &sdk.StreamableClientTransport{
		Endpoint: r.endpoint, HTTPClient: r.client, MaxRetries: -1, DisableStandaloneSSE: true,
	}, nil)
	if err != nil {
		return nil, fmt.Errorf("reach Docket at %s: %w", r.endpoint, err)
	}
	defer session.Close()
	return ask(session)
}

func (r remote) ListTools(ctx context.Context, p *sdk.ListToolsParams) (*sdk.ListToolsResult, error) {
	return connected(ctx, r, func(s *sdk.ClientSession) (*sdk.ListToolsResult, error) { return s.ListTools(ctx, p) })
}

func (r remote) CallTool(ctx context.Context, p *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	return connected(ctx, r, func(s *sdk.ClientSession) (*sdk.CallToolResult, error) { return s.CallTool(ctx, p) })
}
