package api

import (
	"net/http"
	"reflect"

	"docket/commands"
	"docket/domain/llm"
	"docket/domain/roster"
	"docket/platform/wait"
)

func (s *server) modelRoutes() {
	named := func(rt route) route {
		rt.examples = map[string]string{"name": "local", "tier": "mid"}
		return rt
	}
	query(s, "listModels", "/models", "List the models: the operator's, and those that admins added", fromStreams(s, s.Commands.Models))
	command(s, named(changing("setModel", http.MethodPut, "/models/{name}", "Add a model, or replace its settings")),
		func(r *request, b llm.Settings) (commands.Answer, error) {
			return s.Commands.SetModel(r.ctx, r.call, path[string](r, "name"), b)
		})
	command(s, named(changing("removeModel", http.MethodDelete, "/models/{name}", "Remove a model")), func(r *request, _ none) (commands.Answer, error) {
		return s.Commands.RemoveModel(r.ctx, r.call, path[string](r, "name"))
	})
	try := named(changing("tryModel", http.MethodPost, "/models/{name}/try", "Ask a model for a tool call, and say how it did"))
	s.document(try, http.StatusOK, nil, nil, reflect.TypeFor[commands.Trial]())
	handle(s, try, http.StatusOK, func(r *request) (commands.Trial, error) {
		ctx, release := wait.Within(r.ctx, s.Stopping)
		defer release()
		return s.Commands.TryModel(ctx, r.by, path[string](r, "name"))
	})

	query(s, "listTiers", "/tiers", "Say which model answers each tier", fromStreams(s, s.Commands.Tiers))
	command(s, named(changing("setTier", http.MethodPut, "/tiers/{tier}", "Choose a tier's model")), func(r *request, b llm.Choice) (commands.Answer, error) {
		return s.Commands.SetTier(r.ctx, r.call, path[roster.Tier](r, "tier"), b)
	})
}
