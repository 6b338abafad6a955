package projections

import (
	"cmp"
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// A Learning is something that a lane found out about its repository, and what people have made of it.
type Learning struct {
	lane.Learning
	State      lane.LearningState  `json:"state" enum:"proposed,accepted,rejected"`
	Workspace  access.WorkspaceID  `json:"workspace_id"`
	Repository lane.RepositoryName `json:"repository" example:"github.com/acme/shop"`
	Job        lane.JobID          `json:"job_id"`
	Task       lane.TaskID         `json:"task_id"`
	CreatedAt  time.Time           `json:"created_at"`
	DecidedBy  access.PersonID     `json:"decided_by,omitempty"`
	DecidedAt  time.Time           `json:"decided_at,omitzero"`
}

var learnings = source[Learning]{
	what:    "learning",
	columns: `t.id, t.words, t.state, t.workspace, t.repository, t.resource, t.task, t.created_at, t.decided_by, t.decided_at`,
	from:    `{learnings} t`,
	fields: func(l *Learning) ([]any, func() int) {
		return []any{&l.ID, &l.Text, &l.State, &l.Workspace, &l.Repository, &l.Job, &l.Task, (*micros)(&l.CreatedAt), &l.DecidedBy, (*micros)(&l.DecidedAt)}, nil
	},
}

// A LearningQuery asks for a page of learnings.
type LearningQuery struct {
	Repository lane.RepositoryName `query:"repository"`
	State      lane.LearningState  `query:"state" enum:"proposed,accepted,rejected"`
	Job        lane.JobID          `query:"job_id" doc:"Only those that this job proposed."`
	GivenTo    lane.JobID          `query:"given_to" doc:"Only those that this job was given."`
	Scope
}

// Learnings lists learnings, but for proposals that repeat an earlier one on their repository.
func (v *Views) Learnings(ctx context.Context, by access.Principal, q LearningQuery) (List[Learning], error) {
	if err := optionalEnum("state", q.State, lane.LearningStates...); err != nil {
		return List[Learning]{}, err
	}
	if q.Job != "" || q.GivenTo != "" {
		q.Archived = cmp.Or(q.Archived, ArchivedToo)
	}
	f := q.filter(by).andIf("t.repository", string(q.Repository)).andIf("t.state", string(q.State)).andIf("t.resource", string(q.Job))
	f = f.and("(t.state <> ? OR NOT EXISTS (SELECT 1 FROM {learnings} older WHERE older.digest = t.digest AND older.position < t.position))", lane.Proposed)
	if q.GivenTo != "" {
		f = f.and("t.id IN (SELECT learning FROM {given} WHERE job = ?)", q.GivenTo)
	}
	return learnings.list(ctx, v, v.memory, f, q.Page)
}

// Learning returns one learning.
func (v *Views) Learning(ctx context.Context, by access.Principal, id lane.LearningID) (Learning, error) {
	return learnings.get(ctx, v, v.memory, visibleTo(by, "t").and("t.id = ?", id))
}

// AcceptedLearnings implements the commands' directory.
func (v *Views) AcceptedLearnings(ctx context.Context, in access.WorkspaceID, repository lane.RepositoryName) ([]lane.Learning, error) {
	return fetch(ctx, v, v.memory.Read, func(r projector.Reader) (accepted []lane.Learning, _ error) {
		found, err := learnings.all(r.Replanned(), filter{}.and("t.repository = ? AND t.state = ? AND t.workspace = ? ORDER BY t.decided_at DESC, t.position DESC LIMIT ?",
			repository, lane.Accepted, in, lane.MaxServed))
		for _, l := range found {
			accepted = append(accepted, l.Learning)
		}
		return accepted, err
	})
}

var attempts = source[lane.AttemptUsage]{
	columns: `t.task, t.lease, t.role, t.run, q.host, q.tier,
		(SELECT '[' || string_agg(record, ',' ORDER BY position) || ']' FROM {usages} WHERE job = t.job AND lease = t.lease)`,
	from: `{attempts} t JOIN {turns} q ON q.job = t.job AND q.turn = t.turn`,
	fields: func(a *lane.AttemptUsage) ([]any, func() int) {
		var reports []lane.Usage
		return []any{&a.Task, &a.Lease, &a.Role, &a.Run, &a.Host, &a.Tier, asJSON(&reports)}, func() int {
			for _, u := range reports {
				a.Add(u)
			}
			return 0
		}
	},
}

// telemetry is for a job that its reader may see.
func (v *Views) telemetry(ctx context.Context, job lane.JobID) (lane.Telemetry, error) {
	all, err := fetch(ctx, v, v.memory.Read, func(r projector.Reader) ([]lane.AttemptUsage, error) {
		return attempts.all(r, filter{}.and("t.job = ? ORDER BY t.position", job))
	})
	if err == nil {
		err = v.addRunUsage(ctx, all)
	}
	return lane.NewTelemetry(all), err
}

// addRunUsage gives coworkers' attempts what their runs have taken. A count that Docket only estimated is left out.
func (v *Views) addRunUsage(ctx context.Context, all []lane.AttemptUsage) error {
	var ids []run.ID
	for _, a := range all {
		if a.Run != "" {
			ids = append(ids, a.Run)
		}
	}
	if ids == nil {
		return nil
	}
	steps, err := fetch(ctx, v, v.runs.Read, func(r projector.Reader) (map[run.ID][]RunStep, error) {
		steps := map[run.ID][]RunStep{}
		return steps, r.Each(`SELECT run, step FROM {steps} WHERE run IN list(?) ORDER BY position`, []any{asJSON(ids)}, func(row sqldb.Row) error {
			var (
				id   run.ID
				step RunStep
			)
			err := row.Scan(&id, asJSON(&step))
			steps[id] = append(steps[id], RunStep{Type: step.Type, Time: step.Time, Model: step.Model, Usage: step.Usage})
			return err
		})
	})
	for i, a := range all {
		all[i].Usage = cmp.Or(usageOfSteps(steps[a.Run]), a.Usage)
	}
	return err
}

func usageOfSteps(steps []RunStep) *lane.Usage {
	var calls []lane.Usage
	for _, step := range steps {
		switch {
		case step.Type == run.ModelCalled{}.EventType():
			calls = append(calls, lane.Usage{Model: step.Model})
		case step.Usage.Total() > 0 && !step.Usage.Estimated && calls != nil:
			last := &calls[len(calls)-1]
			last.InputTokens, last.OutputTokens = new(int64(step.Usage.Input)), new(int64(step.Usage.Output))
		}
	}
	if calls == nil {
		return nil
	}
	total := lane.Total(calls...)
	total.Seconds = steps[len(steps)-1].Time.Sub(steps[0].Time).Seconds()
	return &total
}
