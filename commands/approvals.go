package commands

import (
	"context"

	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/run"
)

// Decide approves or denies exactly what an approval's hash covers, in the run or the job that asked.
func (svc *Service) Decide(ctx context.Context, call Call, id approval.ID, state approval.State, v approval.Verdict) (Answer, error) {
	d := approval.Decision{By: call.By, ID: id, State: state, Verdict: v}
	if id.OfJob() {
		answer, err := svc.onJob(ctx, call, lane.JobID(id.Asker()), func(j *lane.Job) ([]event.Event, error) { return j.Decide(d, svc.clock()) })
		answer.ID = string(id)
		return answer, err
	}
	return svc.onRun(ctx, call, run.ID(id.Asker()), string(id), func(r *run.Run, _ run.Order) ([]event.Event, error) { return r.Decide(d, svc.now()) })
}
