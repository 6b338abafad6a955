// Package settings is the console's area for people, tokens, members, connectors, models and secrets.
package settings

import (
	"errors"
	"slices"

	"github.com/a-h/templ"

	"docket/domain/access"
	"docket/domain/erasure"
	"docket/projections"
	"docket/transport/console/ui"
)

// An entry is one of the area's pages.
type entry struct {
	title, about string
	path         []any
	forAdmins    bool
	body         func(*ui.Visit) (templ.Component, error)
}

const (
	deliveriesTitle = "Deliveries" // they move without any event
	modelsTitle     = "Models"
	restoredTitle   = "Restored" // its tab is there only after a restore
)

var scripts = map[string][]string{modelsTitle: {"settings-models.js"}}

var entries = []entry{
	{"Tokens", "A token is shown once. Revoking one ends its requests and its websockets at once.", nil, false, func(v *ui.Visit) (templ.Component, error) {
		list, err := v.Views.Tokens(v.Ctx, v.By, v.Newest())
		return tokens(list), err
	}},
	{"Members", "Who belongs to each workspace, and what they may do there.", []any{"members"}, false, membersOf},
	{"People", "Everyone in this deployment. A new person belongs to no workspace.", []any{"people"}, true, func(v *ui.Visit) (templ.Component, error) {
		list, err := v.Views.People(v.Ctx, v.By, v.Oldest())
		everyone, failure := v.Views.People(v.Ctx, v.By, ui.Everything())
		return people(list, everyone.Items), errors.Join(err, failure)
	}},
	{"Connectors", "MCP servers. A coworker reaches a tool only once it is granted, and then under its policy.", []any{"connectors"}, true, func(v *ui.Visit) (templ.Component, error) {
		list, err := v.Views.Connectors(v.Ctx, v.By, v.Oldest())
		return connectors(list), err
	}},
	{deliveriesTitle, "Events are sent to other systems signed, in order and at least once.", []any{"deliveries"}, true, func(v *ui.Visit) (templ.Component, error) {
		list, err := v.Webhooks.Deliveries(v.Ctx, v.By, v.Oldest())
		return deliveries(list), err
	}},
	{modelsTitle, "The language models that answer coworkers. A change holds from the next call, on every node.", []any{"models"}, true, modelsOf},
	{"Secrets", "Tokens and keys, kept encrypted and outside the log. Nobody can read one again.", []any{"secrets"}, true, func(v *ui.Visit) (templ.Component, error) {
		list, err := v.Commands.StoredSecrets(v.Ctx, v.By)
		return storedSecrets(list), err
	}},
	{"Erasures", "What has been erased, on whose order and why.", []any{"erasures"}, false, erasuresOf},
	{restoredTitle, "After the backup was taken, any of these may have been revoked or decided. None counts until you confirm it.", []any{"restored"}, true, restoredOf},
}

// Pages adds the area's pages.
func Pages(site *ui.Site) {
	site.Page(ui.Settings.At("erasures", "new"), newErasure)
	for _, e := range entries {
		site.Page(ui.Settings.At(e.path...), func(v *ui.Visit) (ui.Page, error) {
			if e.forAdmins && !v.By.Admin {
				return ui.Page{}, v.By.RequireAdmin()
			}
			var tabs []ui.Link
			for _, other := range entries {
				if (v.By.Admin || !other.forAdmins) && (other.title != restoredTitle || v.Commands.Backup.Restore != "") {
					tabs = append(tabs, ui.Link{Text: other.title, URL: ui.Settings.At(other.path...)})
				}
			}
			body, err := e.body(v)
			return ui.Page{
				Title: e.title, Section: ui.Settings, Topics: []string{"settings"}, Poll: e.title == deliveriesTitle, Scripts: scripts[e.title],
				Body: templ.Join(ui.Heading(e.title, e.about), ui.Tabs(tabs...), body),
			}, err
		})
	}
}

// A team is a workspace, with its members.
type team struct {
	projections.Workspace
	members   []projections.Member
	retention erasure.Retention
}

func (t team) has(id access.PersonID) bool {
	return slices.ContainsFunc(t.members, func(m projections.Member) bool { return m.ID == id })
}

func membersOf(v *ui.Visit) (templ.Component, error) {
	workspaces, err1 := v.Views.ChosenWorkspaces(v.Ctx, v.By, v.Chosen(v.Oldest()))
	everyone, err2 := v.Views.People(v.Ctx, v.By, ui.Everything())
	var teams []team
	for _, w := range workspaces.Items {
		list, err := v.Views.Members(v.Ctx, v.By, w.ID, ui.Everything())
		if err != nil {
			return nil, err
		}
		kept, err := v.Commands.Retention(v.Ctx, v.By, w.ID)
		if err != nil {
			return nil, err
		}
		teams = append(teams, team{w, list.Items, kept})
	}
	return members(teams, everyone.Items, workspaces.Next), errors.Join(err1, err2)
}
