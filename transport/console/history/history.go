// Package history is the console's view of the log: its events and their causes, runs, the seal, and the projections.
package history

import (
	"net/url"

	"github.com/a-h/templ"

	"docket/transport/api"
	"docket/transport/console/ui"
)

// Pages adds the history's pages.
func Pages(site *ui.Site) {
	site.Page(ui.History.At(), showEvents)
	site.Page(ui.History.At("events")+"/{id}", showEvent)
	site.Page(ui.Runs.At(), showRuns)
	site.Page(ui.Runs.At()+"/{id}", showRun)
	site.Page(ui.History.At("seal"), showSeal)
	site.Page(ui.History.At("projections"), showProjections)
}

// framed returns a page of the section. Without topics it polls, for what changes with no event.
func framed(title string, body templ.Component, topics ...string) ui.Page {
	return ui.Page{Title: title, Section: ui.History, Body: body, Topics: topics, Poll: len(topics) == 0, Styles: []string{"history.css"}}
}

func tabs(v *ui.Visit) templ.Component {
	links := []ui.Link{{Text: "Events", URL: ui.History.At()}, {Text: "Runs", URL: ui.Runs.At()}, {Text: "Seal", URL: ui.History.At("seal")}}
	if v.By.Admin {
		links = append(links, ui.Link{Text: "Projections", URL: ui.History.At("projections")})
	}
	return ui.Tabs(links...)
}

func eventPage(id string) string { return ui.History.At("events", id) }

// eventsWith returns the address of the history under one filter.
func eventsWith(name, value string) string {
	return ui.History.At() + "?" + url.Values{name: {value}}.Encode()
}

// download returns the address of a route of the API, for a link.
func download(segments ...any) string { return ui.Section(api.Prefix).At(segments...) }
