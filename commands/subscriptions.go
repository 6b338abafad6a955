package commands

import (
	"context"

	"docket/commands/secrets"
	"docket/domain/access"
	"docket/domain/delivery"
)

// Subscribe has later events sent to a URL.
func (svc *Service) Subscribe(ctx context.Context, call Call, terms delivery.Terms) (Answer, error) {
	t := call.creating(delivery.Subscriptions)
	return execute(ctx, svc, call, t, func(*delivery.Subscription) (outcome, error) {
		events, err := delivery.Subscribe(call.By, delivery.ID(t.id), terms, svc.EventTypes)
		if err != nil {
			return outcome{}, err
		}
		return outcome{events: events}.unless(secrets.InField("secret", svc.CanSign(ctx, terms.Secret, terms.URL)))
	})
}

// RotateSubscription has a subscription's deliveries signed with another key.
func (svc *Service) RotateSubscription(ctx context.Context, call Call, id delivery.ID, r delivery.Rotation) (Answer, error) {
	return execute(ctx, svc, call, on(delivery.Subscriptions, id), func(s *delivery.Subscription) (outcome, error) {
		events, err := s.Rotate(call.By, r, svc.now())
		if err != nil {
			return outcome{}, err
		}
		return outcome{events: events}.unless(secrets.InField("secret", svc.CanSign(ctx, r.Secret, s.URL)))
	})
}

// Unsubscribe ends that.
func (svc *Service) Unsubscribe(ctx context.Context, call Call, id delivery.ID) (Answer, error) {
	return execute(ctx, svc, call, on(delivery.Subscriptions, id), func(s *delivery.Subscription) (outcome, error) { return decided(s.Unsubscribe(call.By)) })
}

// EndSubscription records that a receiver answered an event with 410 Gone.
func (svc *Service) EndSubscription(ctx context.Context, id delivery.ID, eventID string) error {
	by := access.System
	by.Via = "webhook"
	_, err := execute(ctx, svc, Call{By: by}, on(delivery.Subscriptions, id), func(s *delivery.Subscription) (outcome, error) { return decided(s.End(eventID), nil) })
	return err
}
