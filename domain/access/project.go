package access

import (
	"docket/domain/event"
	"docket/domain/prose"
)

// Projects is the category of projects' streams.
var Projects = event.NewCategory("project", event.On(event.SettingsTopic),
	event.Of(ProjectCreated{Cover: Cover{Name: "Supplier contracts"}}, func(e ProjectCreated) string { return "Made the project " + prose.Quoted(e.Name) }),
	event.Of(ProjectEdited{Cover{Name: "Supplier contracts"}}, "Edited the project"),
	event.Of(ProjectPlaybooksSet{Playbooks{[]string{"clause-review"}}}, "Set the project's playbooks"),
).WithArchiving()

// A ProjectID identifies a project.
type ProjectID string

type (
	// ProjectCreated opens a project in a workspace.
	ProjectCreated struct {
		ID        ProjectID   `json:"project_id"`
		Workspace WorkspaceID `json:"workspace_id"`
		Cover
	}
	// ProjectEdited gives a project a new cover.
	ProjectEdited struct{ Cover }
)

func (ProjectCreated) EventType() string { return "project.created" }
func (ProjectEdited) EventType() string  { return "project.edited" }

// Audience implements Founding.
func (e ProjectCreated) Audience() Audience {
	return Audience{Resource: string(e.ID), Reach: ReachWorkspace, Workspace: e.Workspace}
}

// A Project is where documents are filed.
type Project struct {
	Playbooks Playbooks

	audience Audience
	cover    Cover
}

// Audience says who may see the project.
func (p *Project) Audience() Audience { return p.audience }

// Evolve implements event.State.
func (p *Project) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case ProjectCreated:
		*p = Project{audience: e.Audience(), cover: e.Cover}
	case ProjectEdited:
		p.cover = e.Cover
	case ProjectPlaybooksSet:
		p.Playbooks = e.Playbooks
	}
}

// CreateProject opens a project in a workspace where the caller has been found to be a builder.
func CreateProject(id ProjectID, in WorkspaceID, cover Cover) ([]event.Event, error) {
	if err := cover.check(); err != nil {
		return nil, err
	}
	return []event.Event{ProjectCreated{ID: id, Workspace: in, Cover: cover}}, nil
}

// Edit is for builders.
func (p *Project) Edit(by Principal, edit CoverEdit) ([]event.Event, error) {
	if err := by.May(Builder, "project", p.audience); err != nil {
		return nil, err
	}
	cover := edit.on(p.cover)
	if err := cover.check(); err != nil || cover == p.cover {
		return nil, err
	}
	return []event.Event{ProjectEdited{cover}}, nil
}
