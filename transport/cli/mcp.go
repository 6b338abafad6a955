package cli

import (
	"errors"

	"docket/domain/access"
	"docket/transport/mcp"
)

func mcpCommand() command {
	return command{name: "mcp", summary: "Serve a coworker's tools over stdio, as an MCP server. The token must be the coworker's"}.does(func(c *call) error {
		me, err := c.me()
		if err != nil {
			return err
		} else if me.Kind != access.KindBot {
			return errors.New("this is not a coworker's token; `docket bot token BOT` makes one")
		}
		return mcp.Bridge(c.ctx, c.api.Address(), c.api.HTTP())
	})
}
