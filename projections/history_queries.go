package projections

import (
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/eventstore/sqldb"
	"docket/projections/projector"
)

var events = source[eventstore.Event]{
	what: "event", columns: `t.event`, from: `{events} t LEFT JOIN {audiences} a ON a.stream = t.stream`,
	fields: func(e *eventstore.Event) ([]any, func() int) { return []any{asJSON(e)}, e.Size },
}

// A Moment is a position, or a time in RFC 3339, or a day in UTC.
type Moment string

// parse returns one or the other. A day runs from its first instant to its last.
func (m Moment) parse(field string) (position eventstore.Position, first, last time.Time, err error) {
	if positionShape.MatchString(string(m)) {
		return eventstore.Position(m), first, last, nil
	}
	if t, err := time.Parse(time.RFC3339Nano, string(m)); err == nil {
		return "", t, t, nil
	}
	if day, err := time.Parse(time.DateOnly, string(m)); err == nil {
		return "", day, day.Add(24*time.Hour - time.Microsecond), nil
	}
	return "", first, last, fault.InField(field, "must be a position, a day such as 2026-01-31, or a time such as 2026-01-31T09:00:00Z (in a URL, write + as %%2B)")
}

// An EventFilter narrows the history.
type EventFilter struct {
	Type        string `query:"type"`
	Stream      string `query:"stream"`
	Actor       string `query:"actor" doc:"An actor's id."`
	Correlation string `query:"correlation"`
	From        Moment `query:"from" doc:"A time, a day or a position, itself included."`
	To          Moment `query:"to" doc:"A time, a day or a position, itself included."`
}

// An EventQuery asks for a page of the history.
type EventQuery struct {
	EventFilter
	Page
}

func (q EventFilter) narrow(f filter) (filter, error) {
	f = f.andIf("t.type", q.Type).andIf("t.stream", q.Stream).andIf("t.actor", q.Actor).andIf("t.correlation", q.Correlation)
	if q.From != "" {
		switch position, first, _, err := q.From.parse("from"); {
		case err != nil:
			return f, err
		case position != "":
			f = f.and("t.position >= ?", position)
		default:
			f = f.and("t.time >= ?", first.UnixMicro())
		}
	}
	if q.To != "" {
		switch position, _, last, err := q.To.parse("to"); {
		case err != nil:
			return f, err
		case position != "":
			f = f.and("t.position <= ?", position)
		default:
			f = f.and("t.time <= ?", last.UnixMicro())
		}
	}
	return f, nil
}

// Events lists the history, as it was stored.
func (v *Views) Events(ctx context.Context, by access.Principal, q EventQuery) (List[eventstore.Event], error) {
	f, err := q.narrow(visibleTo(by, "a"))
	if err != nil {
		return List[eventstore.Event]{}, err
	}
	return events.list(ctx, v, v.history, f, q.Page)
}

// Event returns one event.
func (v *Views) Event(ctx context.Context, by access.Principal, id string) (eventstore.Event, error) {
	return events.get(ctx, v, v.history, visibleTo(by, "a").and("t.id = ?", id))
}

// Audiences returns who may see each of some streams, as of a position or later.
func (v *Views) Audiences(ctx context.Context, upTo eventstore.Position, streams []string) (map[string]access.Audience, error) {
	audiences := make(map[string]access.Audience, len(streams))
	return audiences, v.history.Read(ctx, upTo, func(r projector.Reader) error {
		return r.Each(`SELECT stream, resource, reach, workspace, owner FROM {audiences} WHERE stream IN list(?)`, []any{asJSON(streams)},
			func(row sqldb.Row) error {
				var stream string
				var a access.Audience
				err := row.Scan(&stream, &a.Resource, &a.Reach, &a.Workspace, &a.Owner)
				audiences[stream] = a
				return err
			})
	})
}
