package api

import (
	"cmp"
	"net/http"
	"slices"

	"docket/commands"
	"docket/domain/lane"
)

// reportLimit is past a report's own, so that one that is only too long gets its repair round.
const reportLimit = 1 << 20

type leaseQuery struct {
	Lease lane.Lease `query:"lease" required:"true"`
}

const lanePath = "/jobs/{id}/lanes/{task_id}/"

func attemptOf(r *request) lane.Attempt {
	return lane.Attempt{Task: path[lane.TaskID](r, "task_id"), Lease: lane.Lease(r.query.Get("lease"))}
}

func underLease(name, verb, summary string) route {
	rt := changing(name, http.MethodPost, lanePath+verb, summary).taking(nil, reportLimit, "lease")
	rt.required = rt.params
	return rt
}

func (s *server) jobRoutes() {
	id := func(r *request) lane.JobID { return path[lane.JobID](r, "id") }

	command(s, creating("submitJob", "/jobs", "Start a job").taking(yamlTypes, reportLimit, "workspace_id", "host_id", "repository", "base"),
		func(r *request, spec lane.Spec) (_ commands.Answer, err error) {
			if r.file != nil {
				if spec, err = lane.ParseSpec(r.file); err != nil {
					return commands.Answer{}, err
				}
			}
			spec.Workspace, spec.Host = either(r, "workspace_id", spec.Workspace), cmp.Or(lane.HostID(r.query.Get("host_id")), spec.Host)
			spec.Repository, spec.Base = cmp.Or(lane.RepositoryName(r.query.Get("repository")), spec.Repository), cmp.Or(r.query.Get("base"), spec.Base)
			return s.Commands.SubmitJob(r.ctx, r.call, spec)
		})
	board(s, "listJobs", "/jobs", "List jobs and their lanes", s.Views.JobsEdition, s.Views.Jobs)
	query(s, "getJob", "/jobs/{id}", "Get a job", byID(s.Views.Job))
	query(s, "getJobFiles", "/jobs/{id}/files", "Get a job's file bus, as the log has it", byID(s.Commands.JobFiles))
	command(s, changing("cancelJob", http.MethodPost, "/jobs/{id}/cancel", "Cancel a job"), withID(s.Commands.CancelJob))
	command(s, changing("retryJob", http.MethodPost, "/jobs/{id}/retry", "Run again the lanes that failed or were cancelled"), withID(s.Commands.RetryJob))
	command(s, changing("editPlan", http.MethodPut, "/jobs/{id}/plan", "Edit a plan that waits for a person"), func(r *request, b lane.PlanEdit) (commands.Answer, error) {
		return s.Commands.EditPlan(r.ctx, r.call, id(r), b)
	})

	report := func(role lane.Role) func(*request, none) (commands.Answer, error) {
		return func(r *request, _ none) (commands.Answer, error) {
			return s.Commands.Report(r.ctx, r.call, id(r), attemptOf(r), lane.Report{Role: role, File: r.file, Fault: r.query.Get("fault")})
		}
	}
	query(s, "getLease", lanePath+"lease", "Say how a lease and its questions stand", func(r *request, _ leaseQuery) (lane.LeaseStatus, error) {
		return s.Commands.LeaseStatus(r.ctx, r.by, id(r), attemptOf(r))
	})
	command(s, underLease("renewLease", "renew", "Keep a lease"), func(r *request, b lane.Renewal) (commands.Answer, error) {
		return s.Commands.RenewLane(r.ctx, r.call, id(r), attemptOf(r), b.Where)
	})
	command(s, underLease("releaseLane", "release", "Hand a lane back"), func(r *request, _ none) (commands.Answer, error) {
		return s.Commands.ReleaseLane(r.ctx, r.call, id(r), attemptOf(r))
	})
	command(s, underLease("failLane", "failure", "Say that the lane could not be run"), func(r *request, b lane.Failure) (commands.Answer, error) {
		return s.Commands.FailLane(r.ctx, r.call, id(r), attemptOf(r), b)
	})
	command(s, underLease("ask", "asks", "Put an agent's call to a person"), func(r *request, b lane.Question) (commands.Answer, error) {
		return s.Commands.Ask(r.ctx, r.call, id(r), attemptOf(r), b)
	})
	command(s, underLease("pinBase", "base", "Pin the commit that a job starts from, and get the one that is pinned"), func(r *request, b lane.Pin) (commands.Answer, error) {
		return s.Commands.PinBase(r.ctx, r.call, id(r), attemptOf(r), b.Commit)
	})
	command(s, underLease("sendReceipt", "receipt", "Hand over a lane's receipt, and its work").taking(markdownTypes, reportLimit, "lease", "fault"),
		func(r *request, b lane.Handover) (commands.Answer, error) {
			if r.file == nil {
				r.file = []byte(b.Receipt)
			}
			return s.Commands.Report(r.ctx, r.call, id(r), attemptOf(r), lane.Report{Role: lane.Work, File: r.file, Fault: r.query.Get("fault"), Work: b.Work})
		})
	command(s, underLease("sendMerge", "merge", "Say what came of merging a lane's commit"), func(r *request, b lane.MergeResult) (commands.Answer, error) {
		return s.Commands.MergeLane(r.ctx, r.call, id(r), attemptOf(r), b)
	})
	markdownOrJSON := append(slices.Clone(markdownTypes), "application/json")
	command(s, underLease("sendReview", "review", "Hand over a reviewer's decision").taking(markdownOrJSON, reportLimit, "lease", "fault"), report(lane.Review))
	command(s, underLease("sendPlan", "plan", "Hand over the lead's plan").taking(markdownOrJSON, reportLimit, "lease", "fault"), report(lane.Plan))
	command(s, underLease("sendSummary", "summary", "Hand over the lead's report").taking(markdownTypes, reportLimit, "lease", "fault"), report(lane.Summary))
}
