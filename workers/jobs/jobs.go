// Package jobs does for a job what no host and no person will: it ends lapsed leases and approvals,
// starts coworkers' lanes and collects their results.
package jobs

import (
	"context"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/projections"
	"docket/workers/loop"
)

// Kind returns the work of advancing jobs. It takes no lease: each advance is decided on the job's stream.
func Kind(svc *commands.Service, views *projections.Views, as loop.Worker) loop.Kind {
	return loop.Kind{
		Name: "jobs", Slots: 4,
		WakeOn: []event.Event{lane.Queued{}, lane.Leased{}, approval.Closed{}, access.WorkResumed{}, run.RunSucceeded{}, run.RunFailed{}, run.RunCancelled{}},
		Due: func(ctx context.Context, _ loop.Want) (tasks []loop.Task, _ error) {
			due, err := views.JobsDue(ctx, time.Now())
			for _, id := range due {
				tasks = append(tasks, loop.Task{
					ID:     string(id),
					Do:     func(ctx context.Context, _ *loop.Slot) error { return svc.AdvanceJob(ctx, as.Call(), id) },
					GiveUp: func(ctx context.Context, cause error) error { return svc.GiveUpJob(ctx, as.Call(), id, cause) },
				})
			}
			return tasks, err
		},
	}
}
