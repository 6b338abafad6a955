package commands

import (
	"slices"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/roster"
	"docket/domain/run"
)

// frozenByArchiving are the categories whose streams archiving makes read-only. Runs are ended instead.
var frozenByArchiving = []string{
	access.Workspaces.Name, access.Projects.Name, folio.Documents.Name, run.Conversations.Name,
	roster.Skills.Name, roster.Bots.Name, buildout.Buildouts.Name, lane.Hosts.Name, lane.Jobs.Name,
}

// admits refuses a decision on what is archived. Docket's own workers and hosts may still wind their work up.
func (s *stream) admits(call Call, out outcome) error {
	if call.inArchivesToo || call.By.Kind == access.KindSystem || call.By.Kind == access.KindHost || !slices.Contains(frozenByArchiving, s.category.Name) {
		return nil
	}
	workspace := s.workspace
	if len(out.events) > 0 {
		if founding, ok := out.events[0].(access.Founding); ok {
			workspace = string(founding.Audience().Workspace)
		}
	}
	return s.open(call.By, workspace)
}

func (s *stream) open(by access.Principal, workspace string) error {
	if err := s.surroundingsOpen(by, workspace); err != nil || !s.archived {
		return err
	}
	return access.ErrArchived(s.category.Name)
}

// surroundingsOpen refuses a stream that is in an archived workspace or project.
func (s *stream) surroundingsOpen(by access.Principal, workspace string) error {
	if s.category.Name == access.Workspaces.Name {
		return nil
	}
	var project access.ProjectID
	if filed, ok := s.state.(interface{ FiledIn() access.ProjectID }); ok {
		project = filed.FiledIn()
	}
	return by.Archives.Refuse(access.WorkspaceID(workspace), project)
}
