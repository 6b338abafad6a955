package api

import (
	"bytes"
	"errors"
	"io"

	"github.com/gin-gonic/gin"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/transport/mcp"
	"docket/workers/runner"
)

// mcpRoute admits a request as any other route does, and hands it to the MCP server.
func (s *server) mcpRoute() {
	s.engine.Any(mcp.Path, func(c *gin.Context) {
		r, err := s.admit(c)
		var body []byte
		if err == nil {
			body, _, err = r.read(route{})
		}
		if err == nil { // a body can be held back, and must not carry its sender's rights past their revocation
			r.by, err = s.Commands.Authenticate(r.ctx, r.token)
		}
		c.Request.Body = io.NopCloser(bytes.NewReader(body))
		switch {
		case err != nil:
			refuse(c, err)
		case jsontext.Value(body).Kind() == '[': // it would count as one request
			refuse(c, fault.New(fault.Malformed, "malformed", "Send one JSON-RPC message in each request, and no batch."))
		case c.GetHeader("Origin") != "" && !s.Live.Admits(c.Request):
			refuse(c, fault.New(fault.Forbidden, "forbidden_origin", "Pages from this origin may not call MCP."))
		case r.by.Kind != access.KindBot:
			refuse(c, fault.Denied("MCP takes a coworker's token, so that an agent never has a person's rights. `docket bot token BOT` makes one."))
		default:
			mcp.Serve(c.Writer, c.Request, runner.Desk{Commands: s.Commands, Views: s.Views, By: r.by}, func(err error) error {
				return errors.New(ProblemOf(c.Request, err).Detail)
			})
		}
	})
}
