package api

import (
	"errors"

	"github.com/gin-gonic/gin"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/transport/mcp"
	"docket/workers/runner"
)

// mcpRoute admits a request as any other route does, and hands it to the MCP server.
func (s *server) mcpRoute() {
	s.engine.Any(mcp.Path, func(c *gin.Context) {
		r, err := s.admit(c)
		switch {
		case err != nil:
			refuse(c, err)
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
