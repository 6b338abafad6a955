package ui

import (
	"docket/domain/access"
	"docket/projections"
)

// ShowsArchived reports whether the address asks for what is archived, in place of what is not.
func (v *Visit) ShowsArchived() bool {
	return v.Query.Get("archived") == string(projections.OnlyArchived)
}

// Chosen asks for a part of whichever of the two lists that is.
func (v *Visit) Chosen(page projections.Page) projections.ArchivePage {
	if v.ShowsArchived() {
		return projections.ArchivePage{Archived: projections.OnlyArchived, Page: page}
	}
	return projections.ArchivePage{Page: page}
}

// InScope is Chosen for a list that spans workspaces.
func (v *Visit) InScope(page projections.Page) projections.Scope {
	return projections.Scope{Archived: v.Chosen(page).Archived, Page: page}
}

// An Archivable is a thing that can be archived, as a page shows it.
type Archivable struct {
	What, ID  string // its kind, such as "document", and its id
	Archived  bool
	Workspace access.WorkspaceID // that it is in, if any
	Project   access.ProjectID
	May       bool // the visitor may archive it
}

// with names what a thing is archived with, if it is in something that is archived.
func (t Archivable) with(v *Visit) string {
	switch {
	case v.By.Archives.Hold(t.Workspace, ""):
		return "workspace"
	case v.By.Archives.Hold("", t.Project):
		return "project"
	}
	return ""
}
