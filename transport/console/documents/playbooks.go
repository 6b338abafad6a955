package documents

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"docket/domain/access"
	"docket/domain/roster"
	"docket/projections"
	"docket/transport/console/ui"
)

// A giver is a workspace or a project, with the playbooks that it gives Goldie.
type giver struct {
	id, name, route string
	workspace       access.WorkspaceID
	version         int64
	playbooks       []string
	editable        bool
}

// without returns the playbooks that are left if one is taken away, as a form sends them.
func (g giver) without(slug string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(g.playbooks), func(other string) bool { return other == slug }), " ")
}

// additions are the skills that could be added. Each one's value is the whole list that would result.
func (g giver) additions(skills []projections.Skill) (options []ui.Option) {
	for _, s := range skills {
		if s.Workspace == g.workspace || s.Protected && s.ID != roster.BotCreator {
			if !slices.Contains(g.playbooks, string(s.ID)) {
				options = append(options, ui.Option{Value: strings.Join(g.playbooks, " ") + " " + string(s.ID), Text: s.Name})
			}
		}
	}
	return options
}

func showPlaybooks(v *ui.Visit) (ui.Page, error) {
	workspaces, err1 := v.Views.Workspaces(v.Ctx, v.By, ui.Everything())
	projects, err2 := v.Views.Projects(v.Ctx, v.By, projections.Scope{Page: ui.Everything()})
	skills, err3 := v.Views.Skills(v.Ctx, v.By, projections.Scope{Page: ui.Everything()})
	var givers []giver
	for _, w := range workspaces.Items {
		givers = append(givers, giver{
			id: string(w.ID), name: "All of " + w.Name, route: ui.API(http.MethodPut, "workspaces", w.ID, "playbooks"),
			workspace: w.ID, version: w.Version, playbooks: w.Playbooks, editable: v.Builds(w.ID) && v.By.Holds(access.Owner, w.ID),
		})
		for _, p := range projects.Items {
			if p.Workspace == w.ID {
				givers = append(givers, giver{
					id: string(p.ID), name: w.Name + " / " + p.Name, route: ui.API(http.MethodPut, "projects", p.ID, "playbooks"),
					workspace: w.ID, version: p.Version, playbooks: p.Playbooks, editable: v.Builds(w.ID),
				})
			}
		}
	}
	page := ui.Page{Title: "Playbooks", Section: ui.Documents, Body: playbooksPage(givers, skills.Items), Topics: []string{"settings", "roster"}}
	return page, errors.Join(err1, err2, err3)
}
