package access

import (
	"slices"

	"docket/domain/fault"
)

// Archives are the workspaces and the projects that are archived, each in order. Whatever is in one is archived with it.
type Archives struct {
	Workspaces []WorkspaceID
	Projects   []ProjectID
}

// Refuse returns why nothing may change in a workspace and a project, or nil. Either may be empty.
func (a Archives) Refuse(workspace WorkspaceID, project ProjectID) error {
	if _, archived := slices.BinarySearch(a.Workspaces, workspace); archived {
		return ErrArchived("workspace")
	}
	if _, archived := slices.BinarySearch(a.Projects, project); archived {
		return ErrArchived("project")
	}
	return nil
}

// Hold reports whether a workspace or a project is among them.
func (a Archives) Hold(workspace WorkspaceID, project ProjectID) bool {
	return a.Refuse(workspace, project) != nil
}

// ErrArchived refuses a change to something that is archived, or to what is in it.
func ErrArchived(what string) error {
	return fault.New(fault.Conflict, "archived", "The %s is archived, and so is read-only. Unarchive it first.", what)
}

// ArchivableBy admits the workspace's owners.
func (w *Workspace) ArchivableBy(by Principal) error { return by.May(Owner, "workspace", w.audience) }

// ArchivableBy admits builders.
func (p *Project) ArchivableBy(by Principal) error { return by.May(Builder, "project", p.audience) }
