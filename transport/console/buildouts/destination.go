package buildouts

import (
	"errors"
	"slices"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/projections"
	"docket/transport/console/ui"
)

// A destination is the workspace in which something is about to be made, with what a bundle can name there.
// If the visitor has nowhere to make it, the workspace is empty.
type destination struct {
	workspace                     access.WorkspaceID
	name                          string
	workspaces, documents, people []ui.Option
}

// chooseDestination takes the workspace that the address names, or else the usual one, or else the first in which the visitor builds.
// With confined, only the usual one will do.
func chooseDestination(v *ui.Visit, usual access.WorkspaceID, confined bool) (d destination, _ error) {
	all, err := v.Views.Workspaces(v.Ctx, v.By, ui.Everything())
	var open []access.WorkspaceID
	for _, w := range all.Items {
		if v.Builds(w.ID) && (!confined || w.ID == usual) {
			open, d.workspaces = append(open, w.ID), append(d.workspaces, ui.Option{Value: string(w.ID), Text: w.Name})
		}
	}
	if len(open) == 0 {
		return d, err
	}
	d.workspace = open[0]
	for _, preferred := range []access.WorkspaceID{usual, access.WorkspaceID(v.Query.Get("workspace_id"))} {
		if slices.Contains(open, preferred) {
			d.workspace = preferred
		}
	}
	d.name = d.workspaces[slices.Index(open, d.workspace)].Text

	documents, err1 := v.Views.Documents(v.Ctx, v.By, projections.Shelf{Scope: projections.Scope{Workspace: d.workspace, Page: ui.Everything()}})
	for _, document := range documents.Items {
		d.documents = append(d.documents, ui.Option{Value: string(document.ID), Text: document.Title})
	}
	members, err2 := v.Views.Members(v.Ctx, v.By, d.workspace, ui.Everything())
	for _, member := range members.Items {
		d.people = append(d.people, ui.Option{Value: string(member.ID), Text: member.Name})
	}
	return d, errors.Join(err1, err2)
}

// documentTitle is empty for a document that the visitor may not see.
func documentTitle(v *ui.Visit, id folio.DocumentID) string {
	document, _ := v.Views.DocumentCover(v.Ctx, v.By, id)
	return document.Title
}
