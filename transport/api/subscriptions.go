package api

import (
	"net/http"
)

func (s *server) subscriptionRoutes() {
	command(s, creating("subscribe", "/subscriptions", "Have later events sent to a URL"), withBody(s.Commands.Subscribe))
	query(s, "listSubscriptions", "/subscriptions", "List subscriptions, and how far each has come", byQuery(s.Webhooks.Deliveries))
	command(s, changing("rotateSubscription", http.MethodPost, "/subscriptions/{id}/rotate", "Sign with another key, and for a while with both"),
		withIDAndBody(s.Commands.RotateSubscription))
	command(s, changing("unsubscribe", http.MethodDelete, "/subscriptions/{id}", "End a subscription"), withID(s.Commands.Unsubscribe))
}
