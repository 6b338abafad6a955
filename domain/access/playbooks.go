package access

import (
	"slices"

	"docket/domain/event"
	"docket/domain/fault"
)

// MaxPlaybooks bounds those of one workspace or project.
const MaxPlaybooks = 20

// Playbooks are the skills that a workspace or a project gives Goldie.
type Playbooks struct {
	Skills []string `json:"skills" doc:"The ids of all its playbooks. One that is left out is taken away." example:"[\"clause-review\"]"`
}

type (
	// WorkspacePlaybooksSet replaces the playbooks of every document in a workspace.
	WorkspacePlaybooksSet struct{ Playbooks }
	// ProjectPlaybooksSet replaces those that a project adds to its workspace's.
	ProjectPlaybooksSet struct{ Playbooks }
)

func (WorkspacePlaybooksSet) EventType() string { return "workspace.playbooks_set" }
func (ProjectPlaybooksSet) EventType() string   { return "project.playbooks_set" }

// replace reports whether the playbooks differ from the present ones.
func (p Playbooks) replace(present Playbooks) (bool, error) {
	switch {
	case p.Skills == nil:
		return false, fault.InField("skills", "is required; an empty list takes every playbook away")
	case len(p.Skills) > MaxPlaybooks:
		return false, fault.InField("skills", "may name at most %d", MaxPlaybooks)
	case len(slices.Compact(slices.Sorted(slices.Values(p.Skills)))) < len(p.Skills):
		return false, fault.InField("skills", "names one twice")
	}
	return !slices.Equal(p.Skills, present.Skills), nil
}

// SetPlaybooks is for owners.
func (w *Workspace) SetPlaybooks(by Principal, playbooks Playbooks) ([]event.Event, error) {
	if err := by.May(Owner, "workspace", w.audience); err != nil {
		return nil, err
	}
	if differ, err := playbooks.replace(w.Playbooks); !differ {
		return nil, err
	}
	return []event.Event{WorkspacePlaybooksSet{playbooks}}, nil
}

// SetPlaybooks is for builders.
func (p *Project) SetPlaybooks(by Principal, playbooks Playbooks) ([]event.Event, error) {
	if err := by.May(Builder, "project", p.audience); err != nil {
		return nil, err
	}
	if differ, err := playbooks.replace(p.Playbooks); !differ {
		return nil, err
	}
	return []event.Event{ProjectPlaybooksSet{playbooks}}, nil
}
