package api

import (
	"net/http"

	"docket/commands"
	"docket/domain/tool"
)

func (s *server) connectorRoutes() {
	query(s, "listConnectors", "/connectors", "List connectors, with their tools and policies", byQuery(s.Views.Connectors))
	command(s, creating("addConnector", "/connectors", "Add an MCP server, and list its tools"), withBody(s.Commands.AddConnector))
	command(s, changing("editConnector", http.MethodPatch, "/connectors/{id}", "Change a connector's address or secret, keeping its policies and grants"),
		withIDAndBody(s.Commands.EditConnector))
	command(s, changing("refreshConnector", http.MethodPost, "/connectors/{id}/refresh", "List a connector's tools again"), withID(s.Commands.RefreshConnector))
	command(s, changing("removeConnector", http.MethodDelete, "/connectors/{id}", "Remove a connector, and revoke the grants of its tools"),
		withID(s.Commands.RemoveConnector))
	setPolicy := changing("setPolicy", http.MethodPut, "/tools/{name}/policy", "Say what must happen before a tool is called")
	setPolicy.examples = map[string]string{"name": "crm.send_email"}
	command(s, setPolicy, func(r *request, b tool.Ruling) (commands.Answer, error) {
		return s.Commands.SetPolicy(r.ctx, r.call, path[string](r, "name"), b)
	})
}
