package projections

import (
	"slices"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/delivery"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/projections/projector"
)

// Categories lists every category of stream.
var Categories = []event.Category{
	access.Deployments, access.People, access.Tokens, access.Workspaces, access.Projects,
	roster.Bots, roster.Skills, folio.Documents, buildout.Buildouts, tool.Connectors, run.Conversations, run.Runs,
	lane.Hosts, lane.Jobs, delivery.Subscriptions,
}

// EventTypes returns every type of event, in order.
func EventTypes() (types []string) {
	for _, category := range Categories {
		for e := range category.Events() {
			types = append(types, e.EventType())
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}

var historyProjection = projector.Definition{
	Name:    "history",
	Version: 2,
	Tables: []projector.Table{
		{
			// circle is that of the event's stream as it is now, or empty for what only admins see.
			Name: "events",
			Columns: `position TEXT PRIMARY KEY, id TEXT NOT NULL, type TEXT NOT NULL, stream TEXT NOT NULL, actor TEXT NOT NULL,
				correlation TEXT NOT NULL, time BIGINT NOT NULL, circle TEXT NOT NULL, event TEXT NOT NULL`,
			Indexes: []string{"id", "type, position", "stream, position", "actor, position, type", "correlation, position", "circle, position"},
		},
		// Who may see each stream now. A stream with no row is for admins.
		{Name: "audiences", Columns: `stream TEXT PRIMARY KEY, ` + audienceColumns},
		// Clocks differ, so time is not in log order. Each second's and each hour's events lie in (low, high].
		{Name: "spans", Columns: `width BIGINT NOT NULL, start BIGINT NOT NULL, low TEXT NOT NULL, high TEXT NOT NULL, PRIMARY KEY (width, start)`},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		err := applyAudience(w, e)
		w.Insert(eventRows, e.Position, e.ID, e.Type, e.Stream, e.Actor.ID, e.CorrelationID, e.Time.UnixMicro(), e.Stream, asJSON(e.Event))
		for _, width := range []int64{second, hour} {
			if span := [2]int64{width, e.Time.Unix() / width * width}; w.Once(span) {
				w.Insert(spanRows, span[0], span[1], w.Batch.After, w.Batch.End())
			}
		}
		return err
	},
}

// The widths of spans.
const second, hour = 1, 3600

var (
	circleOfStream = `coalesce((SELECT ` + circleOf("a") + ` FROM {audiences} a WHERE a.stream = ?), '')`
	eventRows      = projector.Rows{Table: "{events}", Values: `(?, ?, ?, ?, ?, ?, ?, ` + circleOfStream + `, ?)`}
	spanRows       = projector.Rows{Table: "{spans}", Values: `(?, ?, ?, ?)`, OnConflict: `ON CONFLICT (width, start) DO UPDATE SET high = excluded.high`}
	// The events are touched only if their circle has changed, which the first of them tells.
	moveCircle = `UPDATE {events} SET circle = ` + circleOfStream + ` WHERE stream = (
		SELECT stream FROM (SELECT stream, circle FROM {events} WHERE stream = ? ORDER BY position LIMIT 1) oldest WHERE circle <> ` + circleOfStream + `)`
)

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
			w.Exec(moveCircle, e.Stream, e.Stream, e.Stream)
		}
	}
	return nil
}
