package projections

import (
	"cmp"
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

var events = source[eventstore.Event]{
	what: "event", columns: `t.event, t.correlation, t.request, t.data, t.data = ''`, from: `{events} t`,
	fields: func(e *eventstore.Event) ([]any, func() int) {
		return []any{asJSON(e), &e.CorrelationID, asJSON(&e.Request), asJSON(&e.Data), &e.Erased}, e.Size
	},
}

// An EventQuery asks for a page of the history.
type EventQuery struct {
	EventFilter
	Page
}

// Events lists the history, as it was stored but for files' content.
func (v *Views) Events(ctx context.Context, by access.Principal, q EventQuery) (List[eventstore.Event], error) {
	return noted(ctx, v, by, func() (List[eventstore.Event], error) { return v.events(ctx, by, q) })
}

func (v *Views) events(ctx context.Context, by access.Principal, q EventQuery) (list List[eventstore.Event], err error) {
	limit, err := q.check()
	if err != nil {
		return list, err
	}
	ks, err := q.keys()
	if err != nil {
		return list, err
	}
	q.Backward = q.Backward || q.Order == NewestFirst
	return fetchList(ctx, v, v.history.Snapshot, func(r projector.Reader) (List[eventstore.Event], error) {
		positions, err := searchHistory(r, slices.Concat(ks, keysOf(by)), q, limit+1)
		if err != nil {
			return list, err
		}
		return events.page(r, filter{}.and("t.position IN list(?)", asJSON(positions)), q.Page)
	})
}

// EachEvent visits all of the history that matches a filter now, a page at a time, and at least once.
// It notes no reading of a conversation, as an export is recorded as a whole.
func (v *Views) EachEvent(ctx context.Context, by access.Principal, f EventFilter, visit func([]eventstore.Event) error) error {
	var end eventstore.Position
	for q := (EventQuery{f, Page{Limit: new(maxLimit)}}); ; {
		page, err := v.events(ctx, by, q)
		if err != nil {
			return err
		}
		end = cmp.Or(end, page.Position)
		if err := visit(slices.DeleteFunc(page.Items, func(e eventstore.Event) bool { return e.Position > end })); err != nil {
			return err
		}
		if q.After = page.Next; q.After == "" || f.Order != NewestFirst && q.After >= string(end) {
			return nil
		}
	}
}

// Event returns one event.
func (v *Views) Event(ctx context.Context, by access.Principal, id string) (eventstore.Event, error) {
	return noted(ctx, v, by, func() (eventstore.Event, error) {
		return events.get(ctx, v, v.history, keysOf(by).filter().and("t.id = ?", id))
	})
}

// maxCauses bounds a chain of causes.
const maxCauses = 1000

// Why returns an event's chain of causes, first cause first and the event itself last,
// less any that the caller may not see.
func (v *Views) Why(ctx context.Context, by access.Principal, id string) (List[eventstore.Event], error) {
	return noted(ctx, v, by, func() (List[eventstore.Event], error) { return v.causes(ctx, by, id) })
}

func (v *Views) causes(ctx context.Context, by access.Principal, id string) (List[eventstore.Event], error) {
	list, err := fetchList(ctx, v, v.history.Read, func(r projector.Reader) (list List[eventstore.Event], _ error) {
		for next, links := id, 0; next != "" && links < maxCauses; links++ {
			found, err := events.all(r, keysOf(by).filter().and("t.id = ?", next))
			list.Items = append(list.Items, found...)
			if err == nil && len(found) == 0 && links > 0 {
				found, err = events.all(r, filter{}.and("t.id = ?", next))
			}
			if err != nil || len(found) == 0 {
				return list, err
			}
			next = found[0].CausationID
		}
		return list, nil
	})
	if err == nil && len(list.Items) == 0 {
		err = fault.NotFound(events.what)
	}
	slices.Reverse(list.Items)
	return list, err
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
