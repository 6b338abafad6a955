package buildouts

import (
	"docket/commands"
	"docket/domain/buildout"
	"docket/projections"
	"docket/transport/console/ui"
)

// An offer is as much of a version as the visitor may know when installing it.
type offer struct {
	commands.VersionRef
	manifest buildout.Manifest
	// steps are known only within the version's own workspace.
	steps []buildout.Step
	to    destination
}

func showInstall(v *ui.Visit) (ui.Page, error) {
	o := offer{VersionRef: refOf(v)}
	ver, err := readVersion(v)
	if ui.Absent(err) {
		return showListing(v, o)
	} else if err != nil {
		return ui.Page{}, err
	}
	o.manifest, o.steps = ver.Bundle.Manifest, ver.Bundle.Body.Steps
	o.to, err = chooseDestination(v, ver.Workspace, ver.Release != projections.Listed)
	return page("Install "+ver.title(), installPage(ver, o), "buildouts-install.js"), err
}

// showListing is the page for someone of another workspace.
func showListing(v *ui.Visit, o offer) (ui.Page, error) {
	listing, err := v.Views.Listing(v.Ctx, v.By, o.Buildout, o.Number)
	if err != nil {
		return ui.Page{}, err
	}
	o.manifest = listing.Manifest
	o.to, err = chooseDestination(v, "", false)
	return acrossWorkspaces(page("Install "+title(listing.Name, listing.Number), listingPage(listing, o), "buildouts-install.js")), err
}

func showMarketplace(v *ui.Visit) (ui.Page, error) {
	listings, err := v.Views.Marketplace(v.Ctx, v.By, v.Newest())
	p := acrossWorkspaces(page("Marketplace", marketplacePage(listings)))
	p.Wide = true
	return p, err
}

// acrossWorkspaces has a page poll, as the websocket carries no event of another workspace.
func acrossWorkspaces(p ui.Page) ui.Page {
	p.Poll = true
	return p
}
