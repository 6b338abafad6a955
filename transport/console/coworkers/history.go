package coworkers

import (
	"fmt"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/eventstore"
	"docket/projections"
	"docket/transport/console/ui"
)

// A change is one of a coworker's events, in words.
type change struct {
	eventstore.Event
	what    string
	profile roster.Profile // as it then became, if it was made or edited
}

type changes struct {
	of    roster.BotID
	items []change
	next  string
}

func historyPage(v *ui.Visit, c coworker) (ui.Page, error) {
	all, err := changesOf(v, c.ID)
	return page(c.Name+"'s history", history(c, all)), err
}

func retiredPage(v *ui.Visit, id roster.BotID) (ui.Page, error) {
	all, err := changesOf(v, id)
	if err == nil && len(all.items) == 0 {
		err = fault.NotFound("coworker")
	}
	name := nameOf(v, id)
	return page(name, retired(name, all)), err
}

// nameOf names even a retired coworker, by the last name in the end of its history.
func nameOf(v *ui.Visit, id roster.BotID) string {
	if name := v.Name(string(id)); name != ui.Short(string(id)) {
		return name
	}
	events, _ := v.Views.BotEvents(v.Ctx, v.By, id, projections.Page{Backward: true}) // a name is no reason to lose the page
	for _, e := range events.Items {
		if name := profileIn(decoded(e)).Name; name != "" {
			return name
		}
	}
	return "another coworker"
}

// decoded is nil for an event that is not the coworker's own, such as a note of a request.
func decoded(e eventstore.Event) event.Event {
	body, _ := roster.Bots.Decode(e.Type, e.Schema, e.Data)
	return body
}

func profileIn(body event.Event) roster.Profile {
	switch body := body.(type) {
	case roster.BotCreated:
		return body.Profile
	case roster.ConfigurationChanged:
		return body.Profile
	}
	return roster.Profile{}
}

func changesOf(v *ui.Visit, id roster.BotID) (changes, error) {
	events, err := v.Views.BotEvents(v.Ctx, v.By, id, v.Newest())
	all := changes{of: id, next: events.Next}
	for _, e := range events.Items {
		body := decoded(e)
		if what := describe(v, body); what != "" {
			all.items = append(all.items, change{e, what, profileIn(body)})
		}
	}
	return all, err
}

var makings = map[roster.Origin]string{
	roster.FromForm: "Made on a form", roster.FromDuplicate: "Made as a copy", roster.FromInterview: "Made by approving an interview's card",
	roster.FromBuildout: "Installed from a buildout", roster.FromPackage: "Brought in by the package",
}

func describe(v *ui.Visit, body event.Event) string {
	switch body := body.(type) {
	case roster.BotCreated:
		return makings[body.Origin]
	case roster.BotRetired:
		return "Retired"
	case roster.ConfigurationChanged:
		switch body.Change {
		case roster.Edited:
			return "Edited"
		case roster.Granted:
			return fmt.Sprintf("Granted the %s “%s”", body.Grant.Kind, grantName(v, body.Grant))
		case roster.Revoked:
			return fmt.Sprintf("Revoked the %s “%s”", body.Grant.Kind, grantName(v, body.Grant))
		case roster.Upgraded:
			return fmt.Sprint("Moved to version ", body.Installation.Number)
		case roster.RolledBack:
			return fmt.Sprint("Rolled back to version ", body.Installation.Number)
		}
	}
	return ""
}
