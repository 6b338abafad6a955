package history

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/domain/access"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/console/ui"
)

func byText(names map[string]string) (choices []ui.Option) {
	for _, id := range slices.Sorted(maps.Keys(names)) {
		choices = append(choices, ui.Option{Value: id, Text: ui.Excerpt(names[id])})
	}
	slices.SortStableFunc(choices, func(a, b ui.Option) int { return cmp.Compare(strings.ToLower(a.Text), strings.ToLower(b.Text)) })
	return choices
}

// typeChoices has each family of types just before its members.
func typeChoices() []ui.Option {
	return ui.Options(slices.Sorted(slices.Values(slices.Concat(projections.EventFamilies(), projections.EventTypes())))...)
}

// workspaces are those that the visitor can see.
func (n narrator) workspaces() []ui.Option {
	names := map[string]string{}
	list, _ := n.Views.ChosenWorkspaces(n.Ctx, n.By, projections.ArchivePage{Archived: projections.ArchivedToo, Page: ui.Everything()})
	for _, w := range list.Items {
		names[string(w.ID)] = w.Name
	}
	if n.By.Auditor { // who knows the others only from their events
		made := projections.EventFilter{Type: access.WorkspaceCreated{}.EventType()}
		events, _ := n.Views.Events(n.Ctx, n.By, projections.EventQuery{EventFilter: made, Page: ui.Everything()})
		for _, e := range events.Items {
			if _, body := ui.Decode(e); body != nil {
				names[e.WorkspaceID] = cmp.Or(names[e.WorkspaceID], body.(access.WorkspaceCreated).Name)
			}
		}
	}
	return byText(names)
}

// including adds what the address asks for, if a menu lacks it, so that sending the form does not drop it.
func including(choices []ui.Option, chosen string) []ui.Option {
	if chosen == "" || slices.ContainsFunc(choices, func(c ui.Option) bool { return c.Value == chosen }) {
		return choices
	}
	return append(slices.Clip(choices), ui.Option{Value: chosen, Text: chosen})
}

// coworkers are the newest that the visitor can see. A menu that cannot be had just now is no reason to lose the page.
func (n narrator) coworkers() map[string]string {
	names := map[string]string{}
	bots, _ := n.Views.Bots(n.Ctx, n.By, projections.Scope{Page: projections.Page{Limit: new(200), Backward: true}})
	for _, bot := range bots.Items {
		names[string(bot.ID)] = bot.Name
	}
	return names
}

// actors are those coworkers, the visitor's colleagues, and whoever else is on the page.
func (n narrator) actors(chosen string, shown []eventstore.Event) []ui.Option {
	names := n.coworkers()
	names[access.System.ID], names[n.By.ID] = access.System.Name, n.By.Name
	if n.By.Audits() {
		people, _ := n.Views.People(n.Ctx, n.By, ui.Everything())
		for _, p := range people.Items {
			names[string(p.ID)] = p.Name
		}
	} else {
		for workspace := range n.By.Roles {
			members, _ := n.Views.Members(n.Ctx, n.By, workspace, ui.Everything())
			for _, m := range members.Items {
				names[string(m.ID)] = m.Name
			}
		}
	}
	for _, e := range shown {
		names[e.Actor.ID] = n.who(e.Actor.ID)
	}
	if chosen != "" {
		names[chosen] = n.who(chosen)
	}
	return byText(names)
}

// inputFor returns the type of field that can hold a moment: a date picker would drop a time or a position.
func inputFor(m projections.Moment) string {
	if _, err := time.Parse(time.DateOnly, string(m)); err != nil && m != "" {
		return "text"
	}
	return "date"
}
