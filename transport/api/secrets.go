package api

import (
	"context"
	"net/http"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/secret"
	"docket/projections"
)

func (s *server) secretRoutes() {
	named := map[string]string{"name": "crm"}
	query(s, "listSecrets", "/secrets", "List the stored secrets, without their values", fromStreams(s, s.Commands.StoredSecrets))
	set := changing("setSecret", http.MethodPut, "/secrets/{name}", "Store a secret, and say where it may be sent")
	remove := changing("removeSecret", http.MethodDelete, "/secrets/{name}", "Delete a secret")
	set.examples, remove.examples = named, named
	command(s, set, func(r *request, b secret.Deposit) (commands.Answer, error) {
		return s.Commands.SetSecret(r.ctx, r.call, path[string](r, "name"), b)
	})
	command(s, remove, func(r *request, _ none) (commands.Answer, error) {
		return s.Commands.RemoveSecret(r.ctx, r.call, path[string](r, "name"))
	})
}

// fromStreams makes a query of a short list that is read from the log itself, with no projection between.
func fromStreams[T any](s *server, read func(context.Context, access.Principal) ([]T, error)) func(*request, none) (projections.List[T], error) {
	return func(r *request, _ none) (list projections.List[T], err error) {
		if list.Position, err = s.Views.Head(r.ctx); err == nil {
			list.Items, err = read(r.ctx, r.by)
		}
		return list, err
	}
}
