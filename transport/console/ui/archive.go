package ui

import "docket/projections"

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
