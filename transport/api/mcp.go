package api

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"reflect"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/transport/mcp"
	"docket/workers/tools"
)

// mcpRequest and mcpResponse are JSON-RPC's, and only describe what the MCP server reads and writes.
type (
	mcpRequest struct {
		Version string `json:"jsonrpc" enum:"2.0"`
		ID      any    `json:"id,omitzero" doc:"A notification has none."`
		Method  string `json:"method"`
		Params  any    `json:"params,omitzero"`
	}
	mcpResponse struct {
		Version string `json:"jsonrpc" enum:"2.0"`
		ID      any    `json:"id"`
		Result  any    `json:"result,omitzero"`
		Error   any    `json:"error,omitzero"`
	}
)

// mcpRoute admits a request as any other route does, and hands it to the MCP server.
func (s *server) mcpRoute() {
	s.document(route{
		name: "mcp", method: http.MethodPost, path: mcp.Path, unversioned: true,
		summary:   "Speak MCP's Streamable HTTP with a coworker's token, accepting both application/json and text/event-stream",
		otherwise: map[int]string{http.StatusAccepted: "A notification was taken."},
	}, http.StatusOK, nil, reflect.TypeFor[mcpRequest](), reflect.TypeFor[mcpResponse]())
	gateway := &tools.Gateway{Commands: s.Commands, Views: s.Views}
	s.engine.POST(mcp.Path, func(c *gin.Context) {
		r, err := s.admit(c)
		var body []byte
		if err == nil {
			body, _, err = s.receive(r, route{})
		}
		switch {
		case err != nil:
			refuse(c, err)
		case jsontext.Value(body).Kind() == '[': // it would count as one request
			refuse(c, fault.New(fault.Malformed, "malformed", "Send one JSON-RPC message in each request, and no batch."))
		case !s.Live.Admits(c.Request) || rebound(c.Request):
			refuse(c, fault.New(fault.Forbidden, "forbidden_origin", "Pages from this origin may not call MCP."))
		case r.by.Kind != access.KindBot:
			refuse(c, fault.Denied("MCP takes a coworker's token, so that an agent never has a person's rights. `docket bot token BOT` makes one."))
		default:
			// Not before: net/http must see a body that was left unread, or it resets the connection on top of the refusal.
			c.Request.Body = io.NopCloser(bytes.NewReader(body))
			mcp.Serve(c.Writer, c.Request, tools.OutsideAgent{Gateway: gateway, By: r.by}, func(err error) error {
				return errors.New(ProblemOf(c.Request, err).Detail)
			})
		}
	})
}

// rebound reports whether a page claims the server's own origin under a name that DNS rebinding could have given it.
// No page of Docket's calls MCP, so none is lost.
func rebound(r *http.Request) bool {
	origin, err := url.Parse(r.Header.Get("Origin"))
	if err != nil || origin.Host == "" || !strings.EqualFold(origin.Host, r.Host) {
		return false
	}
	address, _ := netip.ParseAddr(origin.Hostname())
	return origin.Hostname() != "localhost" && !address.IsLoopback()
}
