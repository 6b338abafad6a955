// Package documents is the console's pages for drafting: the shelf, a document's canvas and thread, its blame and its history.
package documents

import (
	"errors"
	"slices"

	"github.com/a-h/templ"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

var styles = []string{"wording.css", "documents.css", "documents-margin.css"}

// Pages adds the area's pages.
func Pages(site *ui.Site) {
	site.Page(ui.Documents.At(), showShelf)
	site.Page(ui.Documents.At("projects"), showProjects)
	site.PiecedPage(ui.Documents.At()+"/{id}", showCanvas)
	site.Page(ui.Documents.At()+"/{id}/editor/{folio}", showEditor)
	site.Page(ui.Documents.At()+"/{id}/rounds", showRounds)
	site.PiecedPage(ui.Documents.At()+"/{id}/blame", showBlame)
	site.PiecedPage(ui.Documents.At()+"/{id}/history", showHistory)
}

func documentID(v *ui.Visit) folio.DocumentID { return ui.Path[folio.DocumentID](v, "id") }

// pageOf is a page about one document.
func pageOf(d projections.DocumentCover, body templ.Component, scripts ...string) ui.Page {
	return ui.Page{
		Title: d.Title, Section: ui.Documents, Body: body, Styles: styles, Scripts: scripts, Wide: true,
		Topics: []string{folio.Documents.Name + ":" + string(d.ID)},
	}
}

func archivable(v *ui.Visit, d projections.DocumentCover) ui.Archivable {
	return ui.Archivable{What: "document", ID: string(d.ID), Archived: d.Archived, Workspace: d.Workspace, Project: d.Project, May: v.Builds(d.Workspace)}
}

// runsTopic is where the runs that answer a document's turns are told.
func runsTopic(id folio.DocumentID) string { return run.Conversations.Name + ":" + string(id) }

type shelf struct {
	projections.List[projections.DocumentCover]
	places map[access.ProjectID]string
	open   []projections.Project // to the visitor's new documents
}

func showShelf(v *ui.Visit) (ui.Page, error) {
	list, err1 := v.Views.Documents(v.Ctx, v.By, projections.Shelf{Scope: v.InScope(v.Newest())})
	projects, err2 := v.Views.Projects(v.Ctx, v.By, projections.Scope{Archived: projections.ArchivedToo, Page: ui.Everything()})
	workspaces, err3 := v.Views.Workspaces(v.Ctx, v.By, ui.Everything())
	within := map[access.WorkspaceID]string{}
	if len(workspaces.Items) > 1 {
		for _, w := range workspaces.Items {
			within[w.ID] = w.Name + " / "
		}
	}
	s := shelf{List: list, places: map[access.ProjectID]string{}}
	for _, p := range projects.Items {
		s.places[p.ID] = within[p.Workspace] + p.Name
	}
	s.open = slices.DeleteFunc(projects.Items, func(p projections.Project) bool { return p.Archived || !v.Builds(p.Workspace) })
	return ui.Page{Title: "Documents", Section: ui.Documents, Body: shelfPage(s), Styles: styles, Topics: []string{"all"}}, errors.Join(err1, err2, err3)
}
