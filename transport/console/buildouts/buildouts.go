// Package buildouts is the console's pages for writing an agent, taking it across the board, and installing it.
package buildouts

import (
	"github.com/a-h/templ"

	"docket/transport/console/ui"
)

// Pages adds the area's pages.
func Pages(site *ui.Site) {
	root := ui.Buildouts.At()
	site.Page(root, showBoard)
	site.Page(root+"/new", showGuide)
	site.Page(root+"/marketplace", showMarketplace)
	site.Page(root+"/{id}", showBoard)

	one := root + "/{id}/versions/{n}"
	site.Page(one, ofVersion(showOverview))
	site.Page(one+"/bundle", ofVersion(showEditor))
	site.Page(one+"/gate", ofVersion(showGate))
	site.Page(one+"/install", showInstall)
}

func page(title string, body templ.Component, scripts ...string) ui.Page {
	return ui.Page{Title: title, Section: ui.Buildouts, Body: body, Topics: []string{"board"}, Styles: []string{"buildouts.css"}, Scripts: scripts}
}
