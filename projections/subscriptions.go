package projections

import (
	"cmp"
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/delivery"
	"docket/domain/event"
	"docket/eventstore"
	"docket/projections/projector"
)

var subscriptionsProjection = projector.Definition{
	Name:    "subscriptions",
	Version: 3,
	Follows: []event.Category{delivery.Subscriptions},
	Tables: []projector.Table{
		{Name: "subscriptions", Columns: `id TEXT PRIMARY KEY, position TEXT NOT NULL, version BIGINT NOT NULL, created_at BIGINT NOT NULL, terms TEXT NOT NULL,
			ended_at BIGINT NOT NULL, rotated TEXT NOT NULL`},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		switch body := e.Body.(type) {
		case delivery.Subscribed:
			w.Insert("{subscriptions}", projector.Row{
				"id": body.ID, "position": e.Position, "version": e.Version, "created_at": e.Time.UnixMicro(), "terms": asJSON(body.Terms), "ended_at": 0,
				"rotated": "{}",
			})
		case delivery.Rotated:
			w.Exec(`UPDATE {subscriptions} SET version = ?, rotated = ? WHERE id = ?`, e.Version, asJSON(body), e.Resource)
		case delivery.Ended:
			w.Exec(`UPDATE {subscriptions} SET version = ?, ended_at = ? WHERE id = ?`, e.Version, e.Time.UnixMicro(), e.Resource)
		case delivery.Unsubscribed:
			w.Exec(`DELETE FROM {subscriptions} WHERE id = ?`, e.Resource)
		}
		return nil
	},
}

// A Subscription is a receiver of events.
type Subscription struct {
	ID delivery.ID `json:"id"`
	delivery.Terms
	delivery.Overlap
	Since   eventstore.Position `json:"since" doc:"It is sent what follows this position."`
	EndedAt time.Time           `json:"ended_at,omitzero" doc:"When its receiver answered 410 Gone."`
	Stamp
}

var subscriptions = source[Subscription]{
	what: "subscription", columns: stampColumns + `, t.id, t.terms, t.position, t.ended_at, t.rotated`, from: `{subscriptions} t`,
	fields: func(s *Subscription) ([]any, func() int) {
		var last delivery.Rotated
		return s.before(&s.ID, asJSON(&s.Terms), &s.Since, (*micros)(&s.EndedAt), asJSON(&last)), func() int {
			s.Secret, s.Overlap = cmp.Or(last.Secret, s.Secret), last.At(time.Now())
			return 0
		}
	},
}

// Subscriptions lists them, for admins.
func (v *Views) Subscriptions(ctx context.Context, by access.Principal, page Page) (List[Subscription], error) {
	if err := by.RequireAdmin(); err != nil {
		return List[Subscription]{}, err
	}
	return subscriptions.list(ctx, v, v.subscriptions, filter{}, page)
}
