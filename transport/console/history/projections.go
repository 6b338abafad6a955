package history

import (
	"slices"

	"docket/projections/projector"
	"docket/transport/console/ui"
)

// answers says what each projection is for.
var answers = map[string]string{
	"access":        "People, tokens, workspaces and projects",
	"roster":        "Coworkers, skills and connectors",
	"threads":       "Documents, threads and proposals",
	"board":         "Buildouts",
	"search":        "Buildouts' retrieval steps",
	"runs":          "Conversations and runs",
	"jobs":          "Jobs and their lanes",
	"hosts":         "The hosts' support matrix",
	"memory":        "Learnings, and what jobs' attempts took",
	"erasures":      "Erasures, and what belongs to what",
	"inbox":         "Approvals",
	"subscriptions": "Receivers of events",
	"history":       "Events, and who may see each",
}

func showProjections(v *ui.Visit) (ui.Page, error) {
	if err := v.By.RequireAdmin(); err != nil {
		return ui.Page{}, err
	}
	statuses, err := v.Views.Statuses(v.Ctx)
	return framed("Projections", projectionsPage(statuses.Items)), err
}

// eventsAreServed reports whether an event's page can be had, which takes the history's own projection.
func eventsAreServed(statuses []projector.Status) bool {
	return slices.ContainsFunc(statuses, func(s projector.Status) bool { return s.Name == "history" && s.Serving })
}
