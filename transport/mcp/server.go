// Package mcp is the way in for outside agents: a coworker's tools, over the Model Context Protocol.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/domain/run"
	"docket/platform/version"
	"docket/workers/tools"
)

// Path is where it is served.
const Path = "/mcp"

const instructions = "You act as one coworker of Docket, with only what it was granted. You can propose changes to documents, and only a person " +
	"can accept them. Begin with list_documents. A call that needs a person's approval answers awaiting_approval: do not make it again, but ask get_call."

// A toolbox answers the two methods that a server of tools has.
type toolbox interface {
	ListTools(context.Context, *sdk.ListToolsParams) (*sdk.ListToolsResult, error)
	CallTool(context.Context, *sdk.CallToolParams) (*sdk.CallToolResult, error)
}

var self = &sdk.Implementation{Name: "docket", Title: "Docket", Version: version.Number()}

// newServer registers no tool, as what a coworker has can change between any two requests.
func newServer(box toolbox) *sdk.Server {
	server := sdk.NewServer(self, &sdk.ServerOptions{Instructions: instructions, Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}}})
	server.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
			switch request := request.(type) {
			case *sdk.ListToolsRequest:
				list, err := box.ListTools(ctx, nil)
				if err != nil {
					return nil, err
				}
				list.Cacheable = sdk.Cacheable{CacheScope: "private"}
				return list, nil
			case *sdk.CallToolRequest:
				return box.CallTool(ctx, &sdk.CallToolParams{Name: request.Params.Name, Arguments: request.Params.Arguments})
			}
			return next(ctx, method, request)
		}
	})
	return server
}

// Serve answers one request of a coworker that has been authenticated. It keeps no session, so any node can take the next.
// explain turns an error of Docket's own into words for a caller.
func Serve(w http.ResponseWriter, r *http.Request, agent tools.OutsideAgent, explain func(error) error) {
	server := newServer(local{agent, explain})
	sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless: true, JSONResponse: true, PropagateRequestCancellation: true,
		DisableLocalhostProtection: true, // it would refuse a proxy on the same machine. The route checks the origin instead
	}).ServeHTTP(w, r)
}

type local struct {
	agent   tools.OutsideAgent
	explain func(error) error
}

func (l local) ListTools(ctx context.Context, _ *sdk.ListToolsParams) (*sdk.ListToolsResult, error) {
	offered, err := l.agent.Tools(ctx)
	if err != nil {
		return nil, l.explain(err)
	}
	list := new(sdk.ListToolsResult)
	for _, t := range offered {
		description := cmp.Or(t.Description, "Its connector gives no description.") // some clients insist on one
		list.Tools = append(list.Tools, &sdk.Tool{
			Name: t.Name, Description: description, InputSchema: json.RawMessage(t.Arguments),
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: l.agent.Reads(ctx, t.Name)}, // without it, Codex asks its user before each read
		})
	}
	return list, nil
}

func (l local) CallTool(ctx context.Context, call *sdk.CallToolParams) (*sdk.CallToolResult, error) {
	raw, _ := call.Arguments.(json.RawMessage)
	result, err := l.agent.Call(ctx, call.Name, jsontext.Value(cmp.Or(strings.TrimPrefix(string(raw), "null"), "{}")))
	if err != nil {
		return nil, l.explain(err)
	}
	return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.Content}}, IsError: result.Outcome != run.OK}, nil
}
