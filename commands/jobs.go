package commands

import (
	"cmp"
	"context"
	"log/slog"
	"slices"

	"golang.org/x/sync/errgroup"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/run"
)

// onJob runs a command on a job, whose id is the correlation id of all that follows from it.
func (svc *Service) onJob(ctx context.Context, call Call, id lane.JobID, decide func(*lane.Job) ([]event.Event, error)) (Answer, error) {
	call.Correlation = cmp.Or(call.Correlation, string(id))
	return execute(ctx, svc, call, on(lane.Jobs, id), func(j *lane.Job) (outcome, error) { return decided(decide(j)) })
}

// CancelJob ends a job, and the coworkers' runs that it was waiting for.
func (svc *Service) CancelJob(ctx context.Context, call Call, id lane.JobID) (Answer, error) {
	return svc.endJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) { return j.Cancel(call.By) })
}

// GiveUpJob fails a job that cannot be tended.
func (svc *Service) GiveUpJob(ctx context.Context, call Call, id lane.JobID, cause error) error {
	_, err := svc.endJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) { return j.GiveUp(cause.Error()), nil })
	return err
}

func (svc *Service) endJob(ctx context.Context, call Call, id lane.JobID, end func(*lane.Job) ([]event.Event, error)) (Answer, error) {
	var runs []run.ID
	answer, err := svc.onJob(ctx, call.despiteArchiving(), id, func(j *lane.Job) ([]event.Event, error) {
		runs = j.Runs()
		return end(j)
	})
	if err == nil {
		svc.abandon(ctx, "job", runs)
	}
	return answer, err
}

// maxCancels is how many runs are cancelled together, so that a large build's share their commits.
const maxCancels = 64

// abandon stops a job's or a build's runs at once. It may fail, as a run that nothing waits for also ends by itself, at its next step.
func (svc *Service) abandon(ctx context.Context, via string, runs []run.ID) {
	by := access.System
	by.Via = via
	var cancels errgroup.Group
	cancels.SetLimit(maxCancels)
	for _, id := range slices.Backward(runs) { // or a worker would take up each run as the one before it in its thread ended
		cancels.Go(func() error {
			defer func() { // the run may be what got its job stuck, and no caller can catch a panic in here
				if panicked := recover(); panicked != nil {
					slog.ErrorContext(ctx, "could not cancel a run", "run", id, "panic", panicked)
				}
			}()
			_, err := svc.CancelRun(ctx, Call{By: by}, id)
			return err
		})
	}
	_ = cancels.Wait()
}

// AdvanceJob does whatever is due in a job.
func (svc *Service) AdvanceJob(ctx context.Context, call Call, id lane.JobID) error {
	var unfinished, wanted []run.ID
	outcomeOf := func(id run.ID) (lane.Outcome, error) {
		return inspect(ctx, svc, on(run.Runs, id), func(r *run.Run) (lane.Outcome, error) {
			o := lane.Outcome{State: r.State, Error: r.Failure.Detail}
			if r.State == run.Succeeded {
				o.Output = r.Answer
			} else if !r.State.Over() {
				unfinished = append(unfinished, id)
			}
			return o, nil
		})
	}
	pauses, err := svc.Pauses(ctx)
	if err != nil {
		return err
	}
	call.Correlation = string(id)
	_, err = execute(ctx, svc, call, on(lane.Jobs, id), func(j *lane.Job) (outcome, error) {
		retired, err := svc.retired(ctx, j.Routes)
		if err != nil {
			return outcome{}, err
		}
		events, err := svc.advance(ctx, j, lane.Surroundings{Outcome: outcomeOf, Pauses: pauses, Retired: retired})
		wanted = j.Runs()
		return outcome{events: events, more: events != nil}, err
	})
	if err == nil {
		svc.abandon(ctx, "job", slices.DeleteFunc(distinct(unfinished), func(id run.ID) bool { return slices.Contains(wanted, id) }))
	}
	return err
}

func (svc *Service) retired(ctx context.Context, routes []lane.Route) (retired []lane.HostID, _ error) {
	for _, r := range routes {
		if r.Host == lane.RuntimeID { // it has no stream, and its jobs are tended all the time
			continue
		}
		gone, err := inspect(ctx, svc, on(lane.Hosts, r.Host), func(h *lane.Host) (bool, error) { return !h.Active, nil })
		if err != nil {
			return nil, err
		} else if gone {
			retired = append(retired, r.Host)
		}
	}
	return retired, nil
}

// Awaited reports whether a lane's run is still wanted.
func (svc *Service) Awaited(ctx context.Context, t run.Ticket) (bool, error) {
	return inspect(ctx, svc, on(lane.Jobs, t.Lane.Job), func(j *lane.Job) (bool, error) { return slices.Contains(j.Runs(), t.ID), nil })
}

// LeaseStatus says how a host's lease stands.
func (svc *Service) LeaseStatus(ctx context.Context, by access.Principal, id lane.JobID, a lane.Attempt) (lane.LeaseStatus, error) {
	return inspect(ctx, svc, on(lane.Jobs, id), func(j *lane.Job) (lane.LeaseStatus, error) { return j.LeaseStatus(by, a, svc.now()) })
}

// RenewLane gives an attempt more time. A host that is too busy to claim is not silent.
func (svc *Service) RenewLane(ctx context.Context, call Call, id lane.JobID, a lane.Attempt, where string) (Answer, error) {
	answer, err := svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) {
		events, refusal := j.Renew(call.By, a, where, svc.clock())
		if refusal == nil {
			if ended, err := svc.orphan(ctx, j); ended != nil || err != nil {
				return ended, cmp.Or(err, error(lane.ErrLeaseLost))
			}
		}
		return events, refusal
	})
	if err == nil {
		err = svc.heartbeat(ctx, call.By, lane.HostID(call.By.ID))
	}
	return answer, err
}

// ReleaseLane hands a lane back.
func (svc *Service) ReleaseLane(ctx context.Context, call Call, id lane.JobID, a lane.Attempt) (Answer, error) {
	return svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) { return j.Release(call.By, a, svc.clock()) })
}

// FailLane ends a lane that its host could not run.
func (svc *Service) FailLane(ctx context.Context, call Call, id lane.JobID, a lane.Attempt, f lane.Failure) (Answer, error) {
	return svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) { return j.Fail(call.By, a, f, svc.clock()) })
}

// Ask puts an agent's call in the inbox, and answers with the approval's id.
func (svc *Service) Ask(ctx context.Context, call Call, id lane.JobID, a lane.Attempt, q lane.Question) (Answer, error) {
	call.Correlation = cmp.Or(call.Correlation, string(id))
	return execute(ctx, svc, call, on(lane.Jobs, id), func(j *lane.Job) (outcome, error) {
		approval, events, err := j.Ask(call.By, a, q, svc.clock())
		return outcome{events: events, id: string(approval)}, err
	})
}
