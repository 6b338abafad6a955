package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"docket/domain/tool"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/client"
)

var (
	connectors = listed("/connectors", func(k projections.Connector) suggestion { return suggestion{k.Name, k.URL} })
	tools      = asking(func(c *call) []suggestion {
		offered, _ := c.toolsOf("")
		return each(offered.Items, func(t projections.ConnectorTool) suggestion { return suggestion{t.Name, t.Description} })
	})
)

func connectorNoun() *cobra.Command {
	var (
		secret     = secretFlag("holds its bearer token")
		address    = flag{name: "address", help: "the MCP server's new `URL`"}
		repeatable = flag{name: "repeatable", kind: switchFlag, help: "a call that was interrupted may be made again without asking"}
		named      = []arg{{name: "NAME", complete: connectors}}
	)
	return noun("connector", "Manage MCP servers and their tools' policies",
		change(command{name: "add", summary: "Add the MCP server at URL (--url is still Docket's own address)",
			args: []arg{{name: "NAME"}, {name: "URL"}}, flags: []flag{secret}},
			"POST /connectors", body(func(c *call) tool.Address {
				return tool.Address{Name: c.args[0], URL: c.args[1], Secret: c.text(secret)}
			})),
		change(command{name: "edit", summary: "Change a connector's address or secret, keeping its policies and grants", args: named, anyOf: []flag{address, secret}},
			"PATCH /connectors/{}", body(func(c *call) tool.AddressEdit {
				return tool.AddressEdit{URL: optional[string](c, address), Secret: optional[string](c, secret)}
			})),
		list(command{name: "list", summary: "List connectors"},
			"/connectors", "NAME TOOLS SECRET URL", func(k projections.Connector) row { return row{k.Name, len(k.Tools), k.Secret, k.URL} }),
		command{name: "tools", summary: "List tools, each with its policy", args: []arg{{name: "NAME", complete: connectors, optional: true}}}.does(listTools),
		change(command{name: "refresh", summary: "Ask a connector for its tools again", args: named}, "POST /connectors/{}/refresh", noBody),
		change(command{name: "remove", summary: "Remove a connector, and revoke the grants of its tools", args: named}, "DELETE /connectors/{}", noBody),
		change(command{name: "policy", summary: "Say what must happen before a tool is called: auto, approve, approve-dual or deny",
			args: []arg{{name: "TOOL", complete: tools}, {name: "POLICY", complete: choices(tool.Policies...)}}, flags: []flag{repeatable}},
			"PUT /tools/{}/policy", body(func(c *call) tool.Ruling {
				return tool.Ruling{Policy: tool.Policy(c.args[1]), Repeatable: c.on(repeatable)}
			})),
	)
}

// toolsOf returns one connector's tools, or with no name every connector's.
func (c *call) toolsOf(name string) (offered projections.List[projections.ConnectorTool], _ error) {
	found := name == ""
	for page, err := range client.Pages[projections.Connector](c.ctx, c.api, client.Request{Route: "/connectors"}, 0) {
		if err != nil {
			return offered, err
		}
		offered.Position = cmp.Or(offered.Position, eventstore.Position(page.Position))
		for _, k := range page.Items {
			if name == "" || k.Name == name {
				found, offered.Items = true, append(offered.Items, k.Tools...)
			}
		}
	}
	if !found {
		return offered, fmt.Errorf("there is no connector called %q; `docket connector list` has the names", name)
	}
	return offered, nil
}

func listTools(c *call) error {
	offered, err := c.toolsOf(cmp.Or(c.args...))
	if err != nil {
		return err
	}
	if c.json {
		return c.printJSON(offered)
	}
	newTable(c.out, "TOOL POLICY REPEATABLE DESCRIPTION").print(each(offered.Items, func(t projections.ConnectorTool) row {
		return row{t.Name, t.Policy, t.Repeatable, excerpt(t.Description)}
	})...)
	return nil
}
