package projections

import (
	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/roster"
	"docket/projections/projector"
)

// Categories lists every category of stream.
var Categories = []event.Category{
	access.Deployments, access.People, access.Tokens, access.Workspaces, access.Projects,
	roster.Bots, roster.Skills, folio.Documents, buildout.Buildouts,
}

var historyProjection = projector.Definition{
	Name:    "history",
	Version: 1,
	Tables: []projector.Table{
		{
			Name: "events",
			Columns: `position TEXT PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, stream TEXT NOT NULL, actor TEXT NOT NULL,
				correlation TEXT NOT NULL, time BIGINT NOT NULL, event TEXT NOT NULL`,
			Indexes: []string{"id", "type, position", "stream, position", "actor, position", "correlation, position"},
		},
		// Who may see each stream now. A stream with no row is for admins.
		{Name: "audiences", Columns: `stream TEXT PRIMARY KEY, ` + audienceColumns},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		w.Exec(`INSERT INTO {events} VALUES (?, ?, ?, ?, ?, ?, ?, ?)`,
			e.Position, e.ID, e.Type, e.Stream, e.Actor.ID, e.CorrelationID, e.Time.UnixMicro(), asJSON(e.Event))
		return applyAudience(w, e)
	},
}

// audienceSetters are the only events whose payloads history reads, so that no other can stop it.
var audienceSetters = func() map[string]event.Category {
	setters := map[string]event.Category{roster.ConfigurationChanged{}.EventType(): roster.Bots}
	for _, category := range Categories {
		for e := range category.Events() {
			if _, founding := e.(access.Founding); founding {
				setters[e.EventType()] = category
			}
		}
	}
	return setters
}()

func applyAudience(w *projector.Writer, e projector.Event) error {
	category, sets := audienceSetters[e.Type]
	if !sets {
		return nil
	}
	body, err := category.Decode(e.Type, e.Schema, e.Data)
	if err != nil {
		return err
	}
	switch body := body.(type) {
	case access.Founding:
		a := body.Audience()
		w.Exec(`INSERT INTO {audiences} VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING`, e.Stream, a.Resource, a.Reach, a.Workspace, a.Owner)
	case roster.ConfigurationChanged:
		if body.Change == roster.Edited {
			w.Exec(`UPDATE {audiences} SET `+setReach+` WHERE stream = ?`, body.Profile.Visibility.Reach(), e.Stream)
		}
	}
	return nil
}
