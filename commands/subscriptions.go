package commands

import (
	"context"

	"docket/domain/delivery"
	"docket/domain/fault"
)

// Subscribe has later events sent to a URL.
func (svc *Service) Subscribe(ctx context.Context, call Call, terms delivery.Terms) (Answer, error) {
	t := call.creating(delivery.Subscriptions)
	return execute(ctx, svc, call, t, func(*delivery.Subscription) (outcome, error) {
		events, err := delivery.Subscribe(call.By, delivery.ID(t.id), terms, svc.EventTypes)
		if err != nil {
			return outcome{}, err
		}
		if err := svc.CanSign(terms.Secret); err != nil {
			return outcome{}, fault.InField("secret", "cannot be used: %v", err)
		}
		return outcome{events: events}, nil
	})
}

// Unsubscribe ends that.
func (svc *Service) Unsubscribe(ctx context.Context, call Call, id delivery.ID) (Answer, error) {
	return execute(ctx, svc, call, on(delivery.Subscriptions, id), func(s *delivery.Subscription) (outcome, error) { return decided(s.Unsubscribe(call.By)) })
}
