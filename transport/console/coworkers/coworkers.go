// Package coworkers is the console's roster: coworkers, what they are granted, their skills, and conversations with them.
package coworkers

import (
	"errors"
	"slices"

	"github.com/a-h/templ"

	"docket/domain/fault"
	"docket/domain/roster"
	"docket/projections"
	"docket/transport/console/ui"
)

const skillsAt ui.Section = "/dashboard/skills"

// interviewer is the package's coworker that makes others.
const interviewer roster.BotID = "general-assistant"

// Pages adds the roster's pages.
func Pages(site *ui.Site) {
	site.Page(ui.Roster.At(), listPage)
	site.Page(ui.Roster.At("new"), newPage)
	site.Page(ui.Roster.At(ui.Slot("id")), about(profilePage))
	site.Page(ui.Roster.At(ui.Slot("id"), "edit"), about(editPage))
	site.Page(ui.Roster.At(ui.Slot("id"), "grants"), about(grantsPage))
	site.Page(ui.Roster.At(ui.Slot("id"), "history"), about(historyPage))
	site.Page(ui.Roster.At(ui.Slot("id"), "conversations"), about(coworkersConversationsPage))
	site.Page(ui.Conversations.At(), conversationsPage)
	site.Page(ui.Conversations.At(ui.Slot("id")), chatPage)
	site.Page(skillsAt.At(), skillsPage)
	site.Page(skillsAt.At(ui.Slot("id")), skillPage)
}

// page follows the roster, and any other topics.
func page(title string, body templ.Component, topics ...string) ui.Page {
	return ui.Page{
		Title: title, Section: ui.Roster, Body: body, Topics: append(topics, "roster"),
		Styles: []string{"coworkers.css"}, Scripts: []string{"coworkers.js"},
	}
}

// A coworker is one as the visitor may deal with it.
type coworker struct {
	projections.Bot
	usable     bool // they may talk to it, and copy it
	manageable bool // they may edit it, retire it and give it skills
}

func coworkerFor(v *ui.Visit, b projections.Bot) coworker {
	usable := v.Builds(b.Workspace)
	return coworker{b, usable, usable && !b.Protected && (v.By.Admin || b.Owner == v.By.Person)}
}

// find returns a coworker, unless it is retired or hidden from the visitor.
func find(v *ui.Visit, id roster.BotID) (_ coworker, found bool, _ error) {
	b, err := v.Views.Bot(v.Ctx, v.By, id)
	if ui.Absent(err) {
		return coworker{}, false, nil
	}
	return coworkerFor(v, b), err == nil, err
}

// about makes a page of the coworker that the address names. Of one that is retired, only the history is left.
func about(render func(*ui.Visit, coworker) (ui.Page, error)) func(*ui.Visit) (ui.Page, error) {
	return func(v *ui.Visit) (ui.Page, error) {
		id := ui.Path[roster.BotID](v, "id")
		c, found, err := find(v, id)
		switch {
		case err != nil:
			return ui.Page{}, err
		case !found:
			return retiredPage(v, id)
		}
		return render(v, c)
	}
}

func (c coworker) holds(g roster.Grant) bool { return slices.Contains(c.Grants, g) }

func (c coworker) interviews() bool {
	return c.holds(roster.Grant{Kind: roster.GrantSkill, Ref: string(roster.BotCreator)})
}

// lacksModel reports that nothing could answer for it. Whether a buildout needs a model is left to the API to say.
func (c coworker) lacksModel(v *ui.Visit) bool {
	return c.Kind == roster.BuiltIn && v.LacksModel()
}

// workspaceName is empty if the visitor cannot see it.
func listPage(v *ui.Visit) (ui.Page, error) {
	bots, err1 := v.Views.Bots(v.Ctx, v.By, projections.Scope{Page: v.Oldest()})
	assistant, _, err2 := find(v, interviewer)
	return page("Roster", list(bots, assistant)), errors.Join(err1, err2)
}

func newPage(v *ui.Visit) (ui.Page, error) {
	if !v.Builds("") {
		return ui.Page{}, fault.Denied("Making a coworker needs the builder role in a workspace. Ask one of its owners.")
	}
	return page("New coworker", newForm()), nil
}

func editPage(_ *ui.Visit, c coworker) (ui.Page, error) {
	return page("Edit "+c.Name, editForm(c)), nil
}
