package projections

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/tool"
	"docket/projections/projector"
)

var memoryProjection = projector.Definition{
	Name:    "memory",
	Version: 2,
	Follows: []event.Category{lane.Jobs},
	Tables: []projector.Table{
		{Name: "jobs", Columns: audienceColumns + `, PRIMARY KEY (resource)`},
		{
			// Its audience is its job's.
			Name: "learnings",
			Columns: audienceColumns + `, id TEXT NOT NULL, position TEXT NOT NULL, created_at BIGINT NOT NULL, task TEXT NOT NULL, repository TEXT NOT NULL,
				words TEXT NOT NULL, digest TEXT NOT NULL, state TEXT NOT NULL, decided_by TEXT NOT NULL, decided_at BIGINT NOT NULL, PRIMARY KEY (id)`,
			Indexes: listed("resource, position", "repository, state, position", "state, position", "digest, position"),
		},
		{Name: "given", Columns: `learning TEXT NOT NULL, job TEXT NOT NULL, position TEXT NOT NULL, PRIMARY KEY (learning, job)`, Indexes: []string{"job"}},
		{Name: "turns", Columns: `job TEXT NOT NULL, turn BIGINT NOT NULL, host TEXT NOT NULL, tier TEXT NOT NULL, PRIMARY KEY (job, turn)`},
		{Name: "attempts", Columns: `job TEXT NOT NULL, lease TEXT NOT NULL, position TEXT NOT NULL, turn BIGINT NOT NULL, task TEXT NOT NULL, role TEXT NOT NULL, run TEXT NOT NULL, PRIMARY KEY (job, lease)`},
		{Name: "usages", Columns: `job TEXT NOT NULL, lease TEXT NOT NULL, position TEXT NOT NULL, record TEXT NOT NULL, PRIMARY KEY (job, lease, position)`},
	},
	Apply: func(w *projector.Writer, e projector.Event) error {
		decided := func(id lane.LearningID, state lane.LearningState, by access.PersonID) {
			w.Exec(`UPDATE {learnings} SET state = ?, decided_by = ?, decided_at = ? WHERE id = ?`, state, by, e.Time.UnixMicro(), id)
		}
		switch body := e.Body.(type) {
		case lane.Submitted:
			w.Insert("{jobs}", withAudience(body.Audience(), projector.Row{}))
		case lane.LearningProposed:
			w.InsertFrom("{learnings}", withSameAudience(projector.Row{
				"id": body.ID, "position": e.Position, "created_at": e.Time.UnixMicro(), "task": body.Task, "repository": body.Repository,
				"words": body.Text, "digest": tool.Digest([]string{e.WorkspaceID, string(body.Repository), body.Text}), "state": lane.Proposed, "decided_by": "", "decided_at": 0,
			}), `FROM {jobs} WHERE resource = ?`, e.Resource)
		case lane.LearningAccepted:
			decided(body.ID, lane.Accepted, body.By)
		case lane.LearningRejected:
			decided(body.ID, lane.Rejected, body.By)
		case lane.LearningsGiven:
			for _, id := range body.IDs {
				w.Insert("{given}", projector.Row{"learning": id, "job": e.Resource, "position": e.Position})
			}
		case lane.Queued:
			w.Insert("{turns}", projector.Row{"job": e.Resource, "turn": body.Turn, "host": body.Host, "tier": body.Tier})
		case lane.Leased:
			if a := body.Attempt(lane.Queued{}); a.Role != lane.Merge {
				w.Insert("{attempts}", projector.Row{"job": e.Resource, "lease": a.Lease, "position": e.Position, "turn": body.Turn, "task": a.Task, "role": a.Role, "run": a.Run})
			}
		case lane.UsageReported:
			w.Insert("{usages}", projector.Row{"job": e.Resource, "lease": body.Lease, "position": e.Position, "record": asJSON(body.Usage)})
		}
		return nil
	},
}
