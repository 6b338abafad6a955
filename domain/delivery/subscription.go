// Package delivery holds the rules of subscriptions, by which other systems are sent events.
package delivery

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
	"docket/domain/secret"
)

// Subscriptions is the category of subscriptions' streams. Only admins see them.
var Subscriptions = event.NewCategory("subscription", event.On(event.NoTopic),
	event.Of(Subscribed{}, func(e Subscribed) string { return "Subscribed a receiver to " + prose.Count(len(e.Types), "type") }),
	event.Of(Rotated{Secret: "hook-2", Overlap: Overlap{Previous: "hook"}}, func(e Rotated) string { return "Changed the signing key to the secret " + e.Secret }),
	event.Of(Ended{}, "Ended the subscription, as its receiver answered 410 Gone"),
	event.Of(Unsubscribed{}, "Ended the subscription"),
)

// An ID identifies a subscription.
type ID string

// Terms say what is sent where.
type Terms struct {
	URL    string   `json:"url" example:"https://hooks.example.com/docket"`
	Types  []string `json:"types" doc:"Each an event's type, a family such as proposal.*, or * for all." example:"proposal.filed"`
	Secret string   `json:"secret" doc:"The name of the stored secret, or of the server's DOCKET_SECRET_* variable, that holds the signing key: whsec_ and base64." example:"DOCKET_SECRET_HOOK"`
}

// Wants reports whether events of a type are to be sent.
func (t Terms) Wants(eventType string) bool {
	return slices.ContainsFunc(t.Types, func(wanted string) bool {
		family, isFamily := strings.CutSuffix(wanted, "*")
		return wanted == eventType || isFamily && strings.HasPrefix(eventType, family)
	})
}

type (
	// Subscribed has later events of some types sent to a URL.
	Subscribed struct {
		ID ID `json:"subscription_id"`
		Terms
	}
	// Rotated has deliveries signed with another key and, for a while, with the one before as well.
	Rotated struct {
		Secret string `json:"secret"`
		Overlap
	}
	// Ended says that the receiver answered an event with 410 Gone. It is sent nothing more.
	Ended struct {
		Event string `json:"event_id"`
	}
	// Unsubscribed ends a subscription, also for the events that it has not been sent.
	Unsubscribed struct{}
)

func (Subscribed) EventType() string   { return "subscription.created" }
func (Rotated) EventType() string      { return "subscription.rotated" }
func (Ended) EventType() string        { return "subscription.ended" }
func (Unsubscribed) EventType() string { return "subscription.removed" }

// A Subscription is one receiver.
type Subscription struct {
	Terms
	overlap       Overlap
	exists, ended bool
}

// Evolve implements event.State.
func (s *Subscription) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case Subscribed:
		s.Terms, s.exists = e.Terms, true
	case Rotated:
		s.Secret, s.overlap = e.Secret, e.Overlap
	case Ended:
		s.ended = true
	case Unsubscribed:
		s.exists = false
	}
}

const maxTypes = 200

// Subscribe is for admins, as a receiver sees past every workspace. A type that matches none that is known is a slip.
func Subscribe(by access.Principal, id ID, t Terms, known []string) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	}
	var c fault.Check
	c.URL("url", t.URL)
	if !secret.IsName(t.Secret) {
		c.Fail("secret", secret.NameRule)
	}
	if len(t.Types) < 1 || len(t.Types) > maxTypes {
		c.Fail("types", "must name from 1 to %d; give * for all", maxTypes)
		t.Types = nil
	}
	for i, wanted := range t.Types {
		if !slices.ContainsFunc(known, Terms{Types: []string{wanted}}.Wants) {
			c.Fail(fmt.Sprintf("types[%d]", i), "is %.100q, which matches no type of event", wanted)
		}
	}
	if err := c.Err(); err != nil {
		return nil, err
	}
	return []event.Event{Subscribed{ID: id, Terms: t}}, nil
}

// End follows the receiver's 410 Gone to an event. The subscription stays listed, so that an admin can see why it stopped.
func (s *Subscription) End(eventID string) []event.Event {
	if !s.exists || s.ended {
		return nil
	}
	return []event.Event{Ended{Event: eventID}}
}

// Unsubscribe is for admins.
func (s *Subscription) Unsubscribe(by access.Principal) ([]event.Event, error) {
	if err := by.RequireAdmin(); err != nil {
		return nil, err
	} else if !s.exists {
		return nil, fault.NotFound("subscription")
	}
	return []event.Event{Unsubscribed{}}, nil
}
