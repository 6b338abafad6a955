package projections

import (
	"slices"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/delivery"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/domain/file"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/llm"
	"docket/domain/restore"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/secret"
	"docket/domain/tool"
)

// Categories lists every category of stream.
var Categories = []event.Category{
	access.Deployments, access.People, access.Tokens, access.Workspaces, access.Projects, access.Audits,
	roster.Bots, roster.Skills, folio.Documents, buildout.Buildouts, tool.Connectors, run.Conversations, run.Runs,
	lane.Hosts, lane.Jobs, delivery.Subscriptions, secret.Registries, llm.Catalogs, file.Catalogs, file.Files,
	erasure.Erasures, erasure.LegalHolds, erasure.Retentions, restore.Restores,
}

// CategoryNamed finds one. A later release may have more.
func CategoryNamed(name string) (_ event.Category, known bool) {
	if i := slices.IndexFunc(Categories, func(c event.Category) bool { return c.Name == name }); i >= 0 {
		return Categories[i], true
	}
	return event.Category{}, false
}

// EventTypes returns every type of event, in order.
func EventTypes() (types []string) {
	for _, category := range Categories {
		for e := range category.Events() {
			types = append(types, e.EventType())
		}
	}
	slices.Sort(types)
	return slices.Compact(types)
}
