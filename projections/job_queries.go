package projections

import (
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/file"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections/projector"
)

// A Job is an objective, and how its lanes stand.
type Job struct {
	ID        lane.JobID         `json:"id"`
	Workspace access.WorkspaceID `json:"workspace_id"`
	Person    access.PersonID    `json:"person_id"`
	Objective string             `json:"objective"`
	Notes     string             `json:"notes,omitempty"`
	State     run.State          `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Host      lane.HostID        `json:"host_id"`
	Substrate lane.Substrate     `json:"substrate" enum:"tmux,native,subagent,serial"`
	Routes    []lane.Route       `json:"routes" doc:"Its host and then its reviewers', as they were when it started, with the rung of each adapter's surfaces."`
	Drops     []lane.Degraded    `json:"drops"`
	Lanes     []Lane             `json:"lanes"`

	Repository lane.RepositoryName `json:"repository,omitempty"`
	Base       string              `json:"base,omitempty" doc:"As it was submitted."`
	BaseCommit lane.Commit         `json:"base_commit,omitempty"`
	Branch     string              `json:"branch,omitempty" doc:"In the host's repository, once a lane has been merged into it." example:"docket/JOB"`
	// The branch's commit, diff, bundle, checks and push.
	lane.MergeResult

	Lead   *Lane  `json:"lead,omitzero" doc:"How the lead stands, in a job that was submitted without lanes."`
	Plan   *Plan  `json:"plan,omitzero" doc:"The latest. A list of jobs leaves it out."`
	Report string `json:"report,omitempty" doc:"The lead's, in Markdown. A list of jobs leaves it out."`
	lane.Telemetry
	Stamp
}

// A Plan is the lanes that were proposed for a job, and what a person made of them.
type Plan struct {
	lane.Proposal
	Approval approval.ID    `json:"approval_id"`
	Hash     string         `json:"hash" doc:"To quote when approving, denying or editing it."`
	State    approval.State `json:"state" enum:"pending,approved,denied,expired,cancelled"`
}

// A Lane is one of a job's. A list of jobs leaves out its prompt, its reviews and all that is long of its work, and gives only the gist of its receipt.
type Lane struct {
	lane.Task
	State    run.State     `json:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Role     lane.Role     `json:"role,omitempty" enum:"work,review,merge,plan,summary" doc:"What it last needed from a host. Absent until the lanes that it depends on have succeeded."`
	Host     lane.HostID   `json:"host_id,omitempty" doc:"The host that it last needed that from."`
	Attempts int           `json:"attempts"`
	Where    string        `json:"where,omitempty" doc:"As its host reports it."`
	Run      run.ID        `json:"run_id,omitempty" doc:"Of a coworker's latest attempt."`
	Approval approval.ID   `json:"approval_id,omitempty" doc:"The oldest that it is waiting for."`
	Receipt  *lane.Receipt `json:"receipt,omitzero" doc:"The latest valid one."`

	// What came with that receipt. Checks hides the task's, which AskedChecks gives.
	lane.Revision
	Diff        file.Ref           `json:"diff,omitzero" doc:"Of the commit against what it builds on."`
	Artifacts   []lane.Artifact    `json:"artifacts,omitempty"`
	AskedChecks []lane.CheckName   `json:"asked_checks,omitempty" doc:"Those that its work must pass."`
	Checks      []lane.CheckResult `json:"checks,omitempty" doc:"How they went on its commit."`
	Conflict    *lane.Conflict     `json:"conflict,omitzero" doc:"What it has yet to settle."`

	Merged    lane.Commit      `json:"merged_as,omitempty" doc:"The commit by which its work came onto the job's branch."`
	Feedback  string           `json:"feedback,omitempty" doc:"Why it was last run again."`
	Reviews   []lane.Reviewed  `json:"reviews"`
	ErrorCode lane.FailureCode `json:"error_code,omitempty" enum:"agent_failed,time_limit,host_unavailable,receipt_invalid,review_invalid,plan_invalid,summary_invalid,check_failed,review_failed,given_up,stuck"`
	Error     string           `json:"error,omitempty"`

	job lane.JobID
}

// jobsWith selects jobs, with the given columns for their plans and reports.
func jobsWith(long string) source[Job] {
	return source[Job]{
		what: "job",
		columns: stampColumns + `, t.resource, t.workspace, t.owner, t.objective, t.notes, t.state, t.routes, t.repository, t.base, t.base_commit, t.head,
			(SELECT '[' || string_agg(record, ',' ORDER BY position) || ']' FROM {drops} WHERE job = t.resource),
			(SELECT count(*) FROM {lanes} WHERE job = t.resource), t.plan_approval, t.plan_hash, t.plan_state, ` + long,
		from: `{jobs} t`,
		fields: func(j *Job) ([]any, func() int) {
			var (
				lanes int
				plan  Plan
			)
			return j.before(&j.ID, &j.Workspace, &j.Person, &j.Objective, &j.Notes, &j.State, asJSON(&j.Routes), &j.Repository, &j.Base, &j.BaseCommit,
					asJSON(&j.MergeResult), asJSON(&j.Drops), &lanes, &plan.Approval, &plan.Hash, &plan.State, asJSON(&plan.Proposal), &j.Report), func() int {
					if j.Host, j.Substrate = j.Routes[0].Host, j.Routes[0].Substrate; j.Commit != "" {
						j.Branch = lane.Branch(j.ID)
					}
					if plan.Lanes != nil {
						j.Plan = &plan
					}
					return len(j.Objective) + len(j.Notes) + lanes<<12
				}
		},
	}
}

// lanesWith selects lanes, with the given columns for their prompts, receipts, work, conflicts, feedback and reviews.
func lanesWith(long string) source[Lane] {
	return source[Lane]{
		columns: `t.job, t.spec, t.tier, t.state, t.role, t.host, t.attempts, t.site, t.run, t.error_code, t.error, t.merged,
			coalesce((SELECT id FROM {pending} WHERE job = t.job AND task = t.task ORDER BY position LIMIT 1), ''), ` + long,
		from: `{lanes} t`,
		fields: func(l *Lane) ([]any, func() int) {
			var work lane.Delivery
			return []any{
					&l.job, asJSON(&l.Task), &l.Tier, &l.State, &l.Role, &l.Host, &l.Attempts, &l.Where, &l.Run, &l.ErrorCode, &l.Error, &l.Merged,
					&l.Approval, &l.Prompt, asJSON(&l.Receipt), asJSON(&work), asJSON(&l.Conflict), &l.Feedback, asJSON(&l.Reviews),
				}, func() int {
					l.Revision, l.Diff, l.Artifacts, l.AskedChecks, l.Checks = work.Revision, work.Diff, work.Artifacts, l.Task.Checks, work.Checks
					return 0
				}
		},
	}
}

var (
	wholeJobs  = jobsWith(`t.plan, t.report`)
	briefJobs  = jobsWith(`'', ''`)
	wholeLanes = lanesWith(`t.prompt, t.receipt, t.work, t.conflict, t.feedback,
		(SELECT '[' || string_agg(record, ',' ORDER BY position) || ']' FROM {reviews} WHERE job = t.job AND task = t.task)`)
	briefLanes = lanesWith(`'', t.gist, t.work_gist, '', '', ''`)
)

func (j *Job) add(l Lane) {
	if l.ID == lane.LeadTask {
		j.Lead = &l
	} else {
		j.Lanes = append(j.Lanes, l)
	}
}

// Job returns one job.
func (v *Views) Job(ctx context.Context, by access.Principal, id lane.JobID) (Job, error) {
	job, err := fetch(ctx, v, v.jobs.Snapshot, func(r projector.Reader) (job Job, err error) {
		if job, err = wholeJobs.one(r, visibleTo(by, "t").and("t.resource = ?", id)); err != nil {
			return job, err
		}
		lanes, err := wholeLanes.all(r, filter{}.and("t.job = ? ORDER BY t.place", id))
		for _, l := range lanes {
			job.add(l)
		}
		return job, err
	})
	if err == nil {
		job.Telemetry, err = v.telemetry(ctx, id)
	}
	return job, err
}

// A JobQuery asks for a page of jobs.
type JobQuery struct {
	State run.State `query:"state" enum:"queued,running,waiting,succeeded,failed,cancelled"`
	Scope
}

// Jobs lists the board of jobs and lanes.
func (v *Views) Jobs(ctx context.Context, by access.Principal, q JobQuery) (List[Job], error) {
	if err := optionalEnum("state", q.State, run.Queued, run.Running, run.Waiting, run.Succeeded, run.Failed, run.Cancelled); err != nil {
		return List[Job]{}, err
	}
	return fetchList(ctx, v, v.jobs.Snapshot, func(r projector.Reader) (list List[Job], err error) {
		if list, err = briefJobs.page(r, q.filter(by).andIf("t.state", string(q.State)), q.Page); err != nil {
			return list, err
		}
		byID, ids := map[lane.JobID]*Job{}, []lane.JobID{}
		for i, job := range list.Items {
			byID[job.ID], ids = &list.Items[i], append(ids, job.ID)
			list.Items[i].Checks = withoutOutput(job.Checks)
		}
		lanes, err := briefLanes.all(r, filter{}.and("t.job IN list(?) ORDER BY t.place", asJSON(ids)))
		for _, l := range lanes {
			byID[l.job].add(l)
		}
		return list, err
	})
}

// JobsFor implements the commands' directory.
func (v *Views) JobsFor(ctx context.Context, host lane.HostID) ([]lane.JobID, error) {
	return firstOfColumn[lane.JobID](ctx, v, v.jobs, maxLimit, `SELECT job FROM {lanes} WHERE offered = ? GROUP BY job, position ORDER BY position`, host)
}

// Unfinished implements the commands' directory.
func (v *Views) Unfinished(ctx context.Context, id access.PersonID) ([]lane.JobID, []run.ID, error) {
	jobs, err := column[lane.JobID](ctx, v, v.jobs, `SELECT resource FROM {jobs} WHERE `+jobIsOpen+` AND owner = ?`, id)
	if err != nil {
		return nil, nil, err
	}
	runs, err := column[run.ID](ctx, v, v.runs, `SELECT d.run FROM {due} d JOIN {runs} t ON t.resource = d.run WHERE t.owner = ?`, id)
	return jobs, runs, err
}

// JobsDue returns those in which something is due.
func (v *Views) JobsDue(ctx context.Context, now time.Time) ([]lane.JobID, error) {
	return firstOfColumn[lane.JobID](ctx, v, v.jobs, maxLimit, `SELECT job FROM (SELECT job, position FROM {lanes} WHERE due <= ?
		UNION ALL SELECT job, position FROM {lanes} WHERE offered > '' AND EXISTS (SELECT 1 FROM {retired} WHERE host = offered)) due
		GROUP BY position, job ORDER BY position`, now.UnixMicro())
}

// UntilJobsChange returns a way to wait until some job has changed from how it is now, or a context ends.
func (v *Views) UntilJobsChange(ctx context.Context) (wait func(context.Context), err error) {
	head, err := v.Head(ctx)
	if err != nil {
		return nil, err
	}
	mark, err := v.jobs.Changed(ctx, head)
	return func(ctx context.Context) { v.jobs.AwaitChange(ctx, mark) }, err
}
