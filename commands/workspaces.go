package commands

import (
	"cmp"
	"context"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// CreateWorkspace opens a workspace.
func (svc *Service) CreateWorkspace(ctx context.Context, call Call, cover access.Cover) (Answer, error) {
	t := call.creating(access.Workspaces)
	return execute(ctx, svc, call, t, func(*access.Workspace) (outcome, error) {
		return decided(access.CreateWorkspace(call.By, access.WorkspaceID(t.id), cover))
	})
}

// EditWorkspace changes a workspace's name or guide.
func (svc *Service) EditWorkspace(ctx context.Context, call Call, id access.WorkspaceID, edit access.CoverEdit) (Answer, error) {
	return execute(ctx, svc, call, on(access.Workspaces, id), func(w *access.Workspace) (outcome, error) {
		return decided(w.Edit(call.By, edit))
	})
}

// SetMember adds a person to a workspace, or changes their role in it.
func (svc *Service) SetMember(ctx context.Context, call Call, id access.WorkspaceID, member access.PersonID, role access.Role) (Answer, error) {
	return svc.changeMember(ctx, call, id, member, func(w *access.Workspace) (outcome, error) {
		return inspect(ctx, svc, on(access.People, member), func(p *access.Person) (outcome, error) {
			return decided(w.SetMember(call.By, *p, role))
		})
	})
}

// RemoveMember takes a person out of a workspace.
func (svc *Service) RemoveMember(ctx context.Context, call Call, id access.WorkspaceID, member access.PersonID) (Answer, error) {
	return svc.changeMember(ctx, call, id, member, func(w *access.Workspace) (outcome, error) {
		return decided(w.RemoveMember(call.By, member))
	})
}

// changeMember also ends the jobs and the runs of a member who has ceased to be a builder.
func (svc *Service) changeMember(ctx context.Context, call Call, id access.WorkspaceID, member access.PersonID, decide func(*access.Workspace) (outcome, error)) (Answer, error) {
	answer, err := execute(ctx, svc, call.despiteArchiving(), on(access.Workspaces, id), decide)
	if err != nil {
		return answer, err
	}
	return answer, cmp.Or(svc.endOrphanedJobs(ctx, call, member), svc.EndUnentitledRuns(ctx, call, "", member))
}

// CreateProject opens a project.
func (svc *Service) CreateProject(ctx context.Context, call Call, in access.WorkspaceID, cover access.Cover) (Answer, error) {
	return createIn[access.Project](ctx, svc, call, access.Projects, in, func(id access.ProjectID, in access.WorkspaceID) (outcome, error) {
		return decided(access.CreateProject(id, in, cover))
	})
}

// EditProject changes a project's name or guide.
func (svc *Service) EditProject(ctx context.Context, call Call, id access.ProjectID, edit access.CoverEdit) (Answer, error) {
	return execute(ctx, svc, call, on(access.Projects, id), func(p *access.Project) (outcome, error) {
		return decided(p.Edit(call.By, edit))
	})
}

// createIn starts a stream in a workspace, if the caller is a builder there. decide is given the new id and that workspace.
func createIn[S any, P state[S], ID ~string](ctx context.Context, svc *Service, call Call, category event.Category, named access.WorkspaceID,
	decide func(ID, access.WorkspaceID) (outcome, error),
) (Answer, error) {
	t := call.creating(category)
	return execute(ctx, svc, call, t, func(P) (outcome, error) {
		workspace, err := svc.buildIn(ctx, call.By, named)
		if err != nil {
			return outcome{}, err
		}
		return decide(ID(t.id), workspace)
	})
}

// buildIn returns the workspace in which a caller means to make something, if they are a builder there.
func (svc *Service) buildIn(ctx context.Context, by access.Principal, named access.WorkspaceID) (access.WorkspaceID, error) {
	id, err := by.Workspace(named)
	if err != nil {
		return "", err
	}
	if _, member := by.Roles[id]; member {
		return id, cmp.Or(by.Require(access.Builder, id), by.Archives.Refuse(id, ""))
	}
	return inspect(ctx, svc, on(access.Workspaces, id), func(w *access.Workspace) (access.WorkspaceID, error) {
		return id, cmp.Or(by.May(access.Builder, "workspace", w.Audience()), by.Archives.Refuse(id, ""))
	})
}

// A Shelf is where a document is filed. Either part may be left out when there is only one choice.
type Shelf struct {
	Workspace access.WorkspaceID
	Project   access.ProjectID
}

// shelve completes a shelf at which the caller is a builder. In a workspace with no project, it has none.
func (svc *Service) shelve(ctx context.Context, by access.Principal, shelf Shelf) (_ Shelf, err error) {
	if shelf.Project != "" {
		return inspect(ctx, svc, on(access.Projects, shelf.Project), func(p *access.Project) (Shelf, error) {
			if err := cmp.Or(by.May(access.Builder, "project", p.Audience()), by.Archives.Refuse(p.Audience().Workspace, shelf.Project)); err != nil {
				return shelf, err
			}
			if shelf.Workspace != "" && shelf.Workspace != p.Audience().Workspace {
				return shelf, fault.InField("project_id", "is in another workspace than workspace_id")
			}
			return Shelf{Workspace: p.Audience().Workspace, Project: shelf.Project}, nil
		})
	}
	if shelf.Workspace, err = svc.buildIn(ctx, by, shelf.Workspace); err != nil {
		return shelf, err
	}
	projects, err := svc.directory.ProjectsIn(ctx, shelf.Workspace)
	if len(projects) > 1 {
		return shelf, fault.InField("project_id", "is required, as the workspace has several projects; GET /projects lists them")
	}
	if len(projects) == 1 {
		shelf.Project = projects[0]
	}
	return shelf, err
}

// SetRules replaces a workspace's rules.
func (svc *Service) SetRules(ctx context.Context, call Call, id access.WorkspaceID, rules access.Rules) (Answer, error) {
	return execute(ctx, svc, call, on(access.Workspaces, id), func(w *access.Workspace) (outcome, error) {
		return decided(w.SetRules(call.By, rules))
	})
}
