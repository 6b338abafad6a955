package erasure

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/prose"
)

// Retentions is the category of the streams that say how long a workspace keeps things. Each has its workspace's id.
var Retentions = event.NewCategory("retention", event.On(event.SettingsTopic),
	event.Of(RetentionSet{Retention: Retention{ConversationDays: 90}}, func(e RetentionSet) string {
		if e.ConversationDays == 0 {
			return "Had conversations kept for good"
		}
		return "Had conversations kept for " + prose.Count(e.ConversationDays, "day")
	}),
)

const maxDays = 36_500

// A Retention is how long a workspace keeps things.
type Retention struct {
	ConversationDays int `json:"conversation_days" doc:"A conversation is erased this long after its last turn. 0 keeps it for good." example:"90"`
}

// RetentionSet replaces a workspace's retention.
type RetentionSet struct {
	Workspace access.WorkspaceID `json:"workspace_id"`
	Retention
}

func (RetentionSet) EventType() string { return "retention.set" }

// Audience implements access.Founding.
func (e RetentionSet) Audience() access.Audience {
	return access.Audience{Resource: string(e.Workspace), Reach: access.ReachWorkspace, Workspace: e.Workspace}
}

// Evolve implements event.State.
func (r *Retention) Evolve(e event.Event, _ int64) {
	if e, ok := e.(RetentionSet); ok {
		*r = e.Retention
	}
}

// Set is for the workspace's owners.
func (r *Retention) Set(by access.Principal, workspace access.Audience, to Retention) ([]event.Event, error) {
	switch err := by.May(access.Owner, "workspace", workspace); {
	case err != nil || to == *r:
		return nil, err
	case to.ConversationDays < 0 || to.ConversationDays > maxDays:
		return nil, fault.InField("conversation_days", "must be from 1 to %d, or 0 to keep conversations for good", maxDays)
	}
	return []event.Event{RetentionSet{workspace.Workspace, to}}, nil
}

// Reason is that of the erasures which the retention orders.
func (r *Retention) Reason() string {
	return "The workspace keeps conversations for " + prose.Count(r.ConversationDays, "day") + "."
}
