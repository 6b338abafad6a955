package projections

import (
	"context"

	"docket/domain/access"
	"docket/domain/delivery"
	"docket/domain/event"
	"docket/eventstore"
	"docket/projections/projector"
)

var subscriptionsProjection = projector.Definition{
	Name:    "subscriptions",
	Version: 1,
	Follows: []event.Category{delivery.Subscriptions},
	Tables: []projector.Table{
		{Name: "subscriptions", Columns: `id TEXT PRIMARY KEY, position TEXT NOT NULL, version BIGINT NOT NULL, created_at BIGINT NOT NULL, terms TEXT NOT NULL`},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		switch body := e.Body.(type) {
		case delivery.Subscribed:
			insertRow(w, "{subscriptions}", body.ID, e.Position, e.Version, e.Time.UnixMicro(), asJSON(body.Terms))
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
	Since eventstore.Position `json:"since" doc:"It is sent what follows this position."`
	Stamp
}

var subscriptions = source[Subscription]{
	what: "subscription", columns: stampColumns + `, t.id, t.terms, t.position`, from: `{subscriptions} t`,
	fields: func(s *Subscription) ([]any, func() int) { return s.before(&s.ID, asJSON(&s.Terms), &s.Since), nil },
}

// Subscriptions lists them, for admins.
func (v *Views) Subscriptions(ctx context.Context, by access.Principal, page Page) (List[Subscription], error) {
	if err := by.RequireAdmin(); err != nil {
		return List[Subscription]{}, err
	}
	return subscriptions.list(ctx, v, v.subscriptions, filter{}, page)
}
