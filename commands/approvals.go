package commands

import (
	"context"

	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/run"
)

// Decide approves or denies exactly what an approval's hash covers, in the run or the job that asked.
func (svc *Service) Decide(ctx context.Context, call Call, id run.ApprovalID, state run.ApprovalState, v run.Verdict) (Answer, error) {
	if job := lane.JobID(id.Job()); job != "" {
		answer, err := svc.onJob(ctx, call, job, func(j *lane.Job) ([]event.Event, error) {
			return j.Decide(call.By, id, state, v, svc.moment())
		})
		answer.ID = string(id)
		return answer, err
	}
	return svc.onRun(ctx, call, id.Run(), string(id), func(r *run.Run, _ run.Order) ([]event.Event, error) {
		if state == run.Approved {
			return r.Approve(call.By, id, v, svc.now())
		}
		return r.Deny(call.By, id, v, svc.now())
	})
}
