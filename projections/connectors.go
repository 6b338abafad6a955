package projections

import (
	"context"

	"docket/domain/access"
	"docket/domain/tool"
	"docket/projections/projector"
)

var (
	connectorsTable = projector.Table{Name: "connectors", Columns: resourceColumns + `, address TEXT NOT NULL, tools TEXT NOT NULL, PRIMARY KEY (resource)`}
	rulingsTable    = projector.Table{Name: "rulings", Columns: `tool TEXT PRIMARY KEY, connector TEXT NOT NULL, ruling TEXT NOT NULL`}
)

func applyConnector(w *projector.Writer, e projector.Event) {
	switch body := e.Body.(type) {
	case tool.ConnectorAdded:
		insertResource(w, e, access.Audience{Resource: e.Resource}, "{connectors}", asJSON(body.Address), "")
	case tool.ToolsListed:
		w.Exec(`UPDATE {connectors} SET tools = ? WHERE resource = ?`, asJSON(body.Tools), e.Resource)
	case tool.PolicySet:
		w.Exec(`INSERT INTO {rulings} VALUES (?, ?, ?) ON CONFLICT (tool) DO UPDATE SET ruling = excluded.ruling`, body.Tool, e.Resource, asJSON(body))
	case tool.ConnectorRemoved:
		w.Exec(`DELETE FROM {connectors} WHERE resource = ?`, e.Resource)
		w.Exec(`DELETE FROM {rulings} WHERE connector = ?`, e.Resource)
	}
	setVersion(w, e, "{connectors}")
}

// A Connector is an MCP server. One with no URL is a program in the operator's configuration.
type Connector struct {
	ID string `json:"id"`
	tool.Address
	Tools []ConnectorTool `json:"tools"`
	Stamp
}

// A ConnectorTool is a tool, and the policy that holds for it now.
type ConnectorTool struct {
	tool.Definition
	tool.Ruling
}

var connectors = source[Connector]{
	columns: stampColumns + `, t.resource, t.address, t.tools, (SELECT '[' || string_agg(ruling, ',') || ']' FROM {rulings} WHERE connector = t.resource)`,
	from:    `{connectors} t`,
	fields: func(c *Connector) ([]any, func() int) {
		var set []tool.PolicySet
		tools := weighed{jsonColumn: asJSON(&c.Tools)}
		return c.before(&c.ID, asJSON(&c.Address), &tools, asJSON(&set)), func() int {
			rulings := map[string]tool.Ruling{}
			for _, s := range set {
				rulings[s.Tool] = s.Ruling
			}
			for i, t := range c.Tools {
				c.Tools[i].Ruling = rulings[t.Name].On(t.Definition)
			}
			return tools.size
		}
	},
}

// Connectors lists connectors, for admins.
func (v *Views) Connectors(ctx context.Context, by access.Principal, page Page) (List[Connector], error) {
	if err := by.RequireAdmin(); err != nil {
		return List[Connector]{}, err
	}
	return connectors.list(ctx, v, v.roster, filter{}, page)
}
