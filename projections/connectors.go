package projections

import (
	"context"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/roster"
	"docket/domain/tool"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

var (
	connectorsTable = projector.Table{Name: "connectors", Columns: resourceColumns + `, address TEXT NOT NULL, tools TEXT NOT NULL, PRIMARY KEY (resource)`}
	// Beside each ruling is what would be left of it if its connector were removed.
	rulingsTable = projector.Table{Name: "rulings", Columns: `tool TEXT PRIMARY KEY, connector TEXT NOT NULL, ruling TEXT NOT NULL, cautious TEXT NOT NULL`}
	// The grants that were held when their connector was removed. A program's are only set aside, as it is
	// removed by any node that starts without it: they lapse if its name goes to a server at a URL.
	lapsedTable = projector.Table{
		Name: "lapsed", Columns: `bot TEXT NOT NULL, item TEXT NOT NULL, version BIGINT NOT NULL, connector TEXT NOT NULL, program BIGINT NOT NULL,
			PRIMARY KEY (bot, item, version)`,
	}
)

func applyConnector(w *projector.Writer, e projector.Event) {
	switch body := e.Body.(type) {
	case tool.ConnectorAdded:
		w.Insert("{connectors}", withResource(e, access.Audience{Resource: e.Resource}, projector.Row{"address": asJSON(body.Address), "tools": ""}))
		if body.URL == "" {
			w.Exec(`DELETE FROM {lapsed} WHERE connector = ? AND program = 1`, e.Resource)
		} else {
			w.Exec(`UPDATE {lapsed} SET program = 0 WHERE connector = ?`, e.Resource)
		}
	case tool.ConnectorEdited:
		w.Exec(`UPDATE {connectors} SET address = ? WHERE resource = ?`, asJSON(body.Address), e.Resource)
	case tool.ToolsListed:
		w.Exec(`UPDATE {connectors} SET tools = ? WHERE resource = ?`, asJSON(body.Tools), e.Resource)
	case tool.PolicySet:
		cautious := tool.PolicySet{Tool: body.Tool, Ruling: body.Cautious()}
		w.Upsert("{rulings}", projector.Row{"tool": body.Tool, "connector": e.Resource, "ruling": asJSON(body), "cautious": asJSON(cautious)},
			`(tool) DO UPDATE SET ruling = excluded.ruling, cautious = excluded.cautious`)
	case tool.ConnectorRemoved:
		lapseGrants(w, e.Resource)
		w.Exec(`DELETE FROM {connectors} WHERE resource = ?`, e.Resource)
		w.Exec(`UPDATE {rulings} SET ruling = cautious WHERE connector = ?`, e.Resource)
	}
	setVersion(w, e, "{connectors}")
}

// lapseGrants notes every grant of a connector's tools. A grant is stored as JSON that ends with the tool's name.
func lapseGrants(w *projector.Writer, connector string) {
	item, _ := json.Marshal(roster.Grant{Kind: roster.GrantTool, Ref: connector + "."}) // a connector's name is plain ASCII
	prefix := strings.TrimSuffix(string(item), `"}`)
	w.InsertFrom("{lapsed}", projector.Row{
		"bot": projector.SQL("bot"), "item": projector.SQL("item"), "version": projector.SQL("version"), "connector": connector,
		"program": projector.SQL(`(SELECT count(*) FROM {connectors} WHERE resource = ? AND address = ?)`, connector, asJSON(tool.Address{Name: connector})),
	}, `FROM {grants} WHERE substr(item, 1, ?) = ? ON CONFLICT DO NOTHING`, len(prefix), prefix)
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

// LapsedGrants implements the commands' directory. The package's coworkers hold what the operator's files say, and so have none.
func (v *Views) LapsedGrants(ctx context.Context, replaced string) (map[roster.BotID][]roster.Grant, error) {
	lapsed := map[roster.BotID][]roster.Grant{}
	_, err := v.atHead(ctx, v.roster.Read, func(r projector.Reader) error {
		clear(lapsed)
		return r.Each(`SELECT l.bot, l.item FROM {lapsed} l JOIN {grants} g ON g.bot = l.bot AND g.item = l.item AND g.version = l.version
			JOIN {bots} b ON b.resource = l.bot WHERE (l.program = 0 OR l.connector = ?) AND b.origin <> ? ORDER BY l.version`,
			[]any{replaced, roster.FromPackage}, func(row sqldb.Row) error {
				var (
					bot   roster.BotID
					grant roster.Grant
				)
				err := row.Scan(&bot, asJSON(&grant))
				lapsed[bot] = append(lapsed[bot], grant)
				return err
			})
	})
	return lapsed, err
}
