package projections

import (
	"docket/domain/event"
	"docket/domain/roster"
	"docket/domain/tool"
	"docket/projections/projector"
)

var rosterProjection = projector.Definition{
	Name:    "roster",
	Version: 6,
	Follows: []event.Category{roster.Bots, roster.Skills, tool.Connectors},
	Tables: []projector.Table{
		{
			Name: "bots",
			Columns: resourceColumns + `, name TEXT NOT NULL, title TEXT NOT NULL, role_description TEXT NOT NULL, visibility TEXT NOT NULL,
				endpoint TEXT NOT NULL, secret TEXT NOT NULL, system_prompt TEXT NOT NULL, origin TEXT NOT NULL, duplicate_of TEXT NOT NULL,
				tier TEXT NOT NULL, drafted_by TEXT NOT NULL, approval TEXT NOT NULL, installation TEXT NOT NULL, PRIMARY KEY (resource)`,
			Indexes: listed(),
		},
		{Name: "grants", Columns: `bot TEXT NOT NULL, item TEXT NOT NULL, version BIGINT NOT NULL, PRIMARY KEY (bot, item)`},
		{
			Name: "skills",
			Columns: resourceColumns + archivedColumn + `, slug TEXT NOT NULL, name TEXT NOT NULL, description TEXT NOT NULL, instructions TEXT NOT NULL,
				editor TEXT NOT NULL, PRIMARY KEY (resource)`,
			Indexes: listed("slug"),
		},
		connectorsTable, rulingsTable, lapsedTable,
		// The keys of commands on streams that derive from names.
		{Name: "requests", Columns: `key TEXT PRIMARY KEY, resource TEXT NOT NULL`},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		switch category, _ := e.Subject(); category {
		case roster.Bots.Name:
			applyBot(w, e)
			return nil
		case roster.Skills.Name:
			applySkill(w, e)
		default:
			applyConnector(w, e)
		}
		if e.Request != nil {
			w.Upsert("{requests}", projector.Row{"key": e.Request.Key, "resource": e.Resource}, `DO NOTHING`)
		}
		return nil
	},
}

func applyBot(w *projector.Writer, e projector.Event) {
	switch body := e.Body.(type) {
	case roster.BotCreated:
		w.Insert("{bots}", withResource(e, body.Audience(), projector.Row{
			"name": body.Name, "title": body.Title, "role_description": body.RoleDescription, "visibility": body.Visibility, "tier": body.Tier,
			"endpoint": body.Endpoint, "secret": body.Secret, "system_prompt": body.SystemPrompt, "origin": body.Origin, "duplicate_of": body.DuplicateOf,
			"drafted_by": body.By, "approval": body.Approval, "installation": asJSON(body.Installation),
		}))
	case roster.ConfigurationChanged:
		switch p := body.Profile; body.Change {
		case roster.Edited:
			w.Exec(`UPDATE {bots} SET name = ?, title = ?, role_description = ?, visibility = ?, endpoint = ?, secret = ?, system_prompt = ?, tier = ?, `+
				setReach+` WHERE resource = ?`,
				p.Name, p.Title, p.RoleDescription, p.Visibility, p.Endpoint, p.Secret, body.SystemPrompt, p.Tier, p.Visibility.Reach(), e.Resource)
		case roster.Upgraded, roster.RolledBack:
			w.Exec(`UPDATE {bots} SET installation = ? WHERE resource = ?`, asJSON(body.Installation), e.Resource)
		case roster.Granted:
			w.Insert("{grants}", projector.Row{"bot": e.Resource, "item": asJSON(body.Grant), "version": e.Version})
		case roster.Revoked:
			w.Exec(`DELETE FROM {grants} WHERE bot = ? AND item = ?`, e.Resource, asJSON(body.Grant))
		}
	case roster.BotHandedOver:
		w.Exec(`UPDATE {bots} SET owner = ? WHERE resource = ?`, body.To, e.Resource)
	case roster.BotRetired:
		w.Exec(`DELETE FROM {bots} WHERE resource = ?`, e.Resource)
		w.Exec(`DELETE FROM {grants} WHERE bot = ?`, e.Resource)
	}
	setVersion(w, e, "{bots}")
}

// setReach follows a change of visibility. The package's coworkers stay visible to everyone.
const setReach = `reach = CASE reach WHEN 'everyone' THEN reach ELSE ? END`

func applySkill(w *projector.Writer, e projector.Event) {
	switch body := e.Body.(type) {
	case roster.SkillSaved:
		var editor string
		if body.Workspace != "" && e.Actor.ID != string(body.Author) {
			editor = e.Actor.ID
		}
		w.Upsert("{skills}", withResource(e, body.Audience(), projector.Row{
			"slug": body.Slug, "name": body.Text.Name, "description": body.Text.Description, "instructions": body.Text.Instructions, "editor": editor,
		}), `(resource) DO UPDATE SET name = excluded.name, description = excluded.description, instructions = excluded.instructions, editor = excluded.editor`)
	case roster.SkillWithdrawn:
		w.Exec(`DELETE FROM {skills} WHERE resource = ?`, e.Resource)
	}
	applyArchiving(w, e, "{skills}")
	setVersion(w, e, "{skills}")
}
