package api

import (
	"net/http"

	"docket/commands"
	"docket/domain/tool"
	"docket/projections"
)

func (s *server) connectorRoutes() {
	query(s, "listConnectors", "/connectors", "List connectors, with their tools and policies",
		func(r *request, page projections.Page) (projections.List[projections.Connector], error) {
			return s.Views.Connectors(r.ctx, r.by, page)
		})
	command(s, creating("addConnector", "/connectors", "Add an MCP server, and list its tools"), func(r *request, b tool.Address) (commands.Answer, error) {
		return s.Commands.AddConnector(r.ctx, r.call, b)
	})
	command(s, changing("editConnector", http.MethodPatch, "/connectors/{id}", "Change a connector's address or secret, keeping its policies and grants"),
		func(r *request, b tool.AddressEdit) (commands.Answer, error) {
			return s.Commands.EditConnector(r.ctx, r.call, path[string](r, "id"), b)
		})
	command(s, changing("refreshConnector", http.MethodPost, "/connectors/{id}/refresh", "List a connector's tools again"),
		func(r *request, _ none) (commands.Answer, error) {
			return s.Commands.RefreshConnector(r.ctx, r.call, path[string](r, "id"))
		})
	command(s, changing("removeConnector", http.MethodDelete, "/connectors/{id}", "Remove a connector, and revoke the grants of its tools"), func(r *request, _ none) (commands.Answer, error) {
		return s.Commands.RemoveConnector(r.ctx, r.call, path[string](r, "id"))
	})
	setPolicy := changing("setPolicy", http.MethodPut, "/tools/{name}/policy", "Say what must happen before a tool is called")
	setPolicy.examples = map[string]string{"name": "crm.send_email"}
	command(s, setPolicy, func(r *request, b tool.Ruling) (commands.Answer, error) {
		return s.Commands.SetPolicy(r.ctx, r.call, path[string](r, "name"), b)
	})
}
