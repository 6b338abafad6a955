package api

import (
	"net/http"

	"docket/commands"
	"docket/domain/delivery"
	"docket/projections"
	"docket/workers/webhooks"
)

func (s *server) subscriptionRoutes() {
	command(s, creating("subscribe", "/subscriptions", "Have later events sent to a URL"), func(r *request, b delivery.Terms) (commands.Answer, error) {
		return s.Commands.Subscribe(r.ctx, r.call, b)
	})
	query(s, "listSubscriptions", "/subscriptions", "List subscriptions, and how far each has come",
		func(r *request, page projections.Page) (projections.List[webhooks.Delivery], error) {
			return s.Webhooks.Deliveries(r.ctx, r.by, page)
		})
	command(s, changing("unsubscribe", http.MethodDelete, "/subscriptions/{id}", "End a subscription"), func(r *request, _ none) (commands.Answer, error) {
		return s.Commands.Unsubscribe(r.ctx, r.call, path[delivery.ID](r, "id"))
	})
}
