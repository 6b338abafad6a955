package commands

import (
	"cmp"
	"context"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/file"
	"docket/domain/lane"
	"docket/domain/run"
)

// offer lets a host claim one of a job's lanes. A job whose person may no longer run it is cancelled instead.
func (svc *Service) offer(ctx context.Context, j *lane.Job, to lane.Claimant) ([]event.Event, *lane.Assignment, error) {
	events, a := j.Offer(to, svc.clock())
	if a == nil {
		return events, nil, nil
	}
	if ended, err := svc.orphan(ctx, j); ended != nil || err != nil {
		return ended, nil, err
	}
	attached, err := svc.attachments(ctx, j.ID, a.Packet)
	if err != nil {
		return nil, nil, err
	}
	if a.Instructions += attached; a.Role != lane.Merge {
		if events, err = svc.recall(ctx, j, &a.Instructions, events); err != nil {
			return nil, nil, err
		}
	}
	return events, a, nil
}

// orphan returns the events that cancel a job, if its person may no longer run it.
func (svc *Service) orphan(ctx context.Context, j *lane.Job) ([]event.Event, error) {
	person, err := svc.Person(ctx, j.Person)
	if err != nil || j.Entitles(person) {
		return nil, err
	}
	return j.Orphan(), nil
}

// endOrphanedJobs cancels the jobs that a person may no longer run. One that it misses is cancelled at its next claim or renewal.
func (svc *Service) endOrphanedJobs(ctx context.Context, call Call, id access.PersonID) error {
	jobs, _, err := svc.directory.Unfinished(ctx, id)
	for _, job := range jobs {
		_, failure := svc.endJob(ctx, Call{By: call.By, Correlation: call.Correlation}, job, func(j *lane.Job) ([]event.Event, error) { return svc.orphan(ctx, j) })
		err = cmp.Or(err, failure)
	}
	return err
}

func (svc *Service) attachments(ctx context.Context, id lane.JobID, p *lane.Packet) (string, error) {
	return p.Attachments(func(ref file.Ref, most int) ([]byte, error) {
		return svc.readFile(ctx, lane.Jobs.Stream(string(id)), ref, most)
	})
}

// LaneAttachments returns the diff and the artifacts that follow a run's text, if its coworker is reviewing a lane.
func (svc *Service) LaneAttachments(ctx context.Context, t run.Ticket) (string, error) {
	if t.Lane == nil {
		return "", nil
	}
	return inspect(ctx, svc, on(lane.Jobs, t.Lane.Job), func(j *lane.Job) (string, error) {
		return svc.attachments(ctx, j.ID, j.UnderReview(lane.TaskID(t.Lane.Task)))
	})
}

// PinBase answers with the commit that a job starts from, which is the one that the host found unless another was pinned before.
func (svc *Service) PinBase(ctx context.Context, call Call, id lane.JobID, a lane.Attempt, found lane.Commit) (Answer, error) {
	call.Correlation = cmp.Or(call.Correlation, string(id))
	return execute(ctx, svc, call, on(lane.Jobs, id), func(j *lane.Job) (outcome, error) {
		base, events, err := j.PinBase(call.By, a, found, svc.clock())
		return outcome{events: events, id: string(base)}, err
	})
}

// Report takes a receipt with its work, a review, or the lead's plan or summary.
func (svc *Service) Report(ctx context.Context, call Call, id lane.JobID, a lane.Attempt, r lane.Report) (Answer, error) {
	return svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) {
		r.Field = func(lanes []lane.Task) (lane.Field, error) {
			_, f, err := svc.presentField(ctx, call.By, j, lanes)
			return f, err
		}
		events, err := j.Report(call.By, a, r, svc.clock())
		return svc.naming(ctx, id, r.Work.Files(), events, err)
	})
}

// MergeLane takes what came of merging a lane's commit into its job's branch.
func (svc *Service) MergeLane(ctx context.Context, call Call, id lane.JobID, a lane.Attempt, m lane.MergeResult) (Answer, error) {
	return svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) {
		events, err := j.Merge(call.By, a, m, svc.clock())
		return svc.naming(ctx, id, m.Files(), events, err)
	})
}

// naming lets a decision stand only if the files that it names are whole.
func (svc *Service) naming(ctx context.Context, id lane.JobID, files []file.Ref, events []event.Event, refusal error) ([]event.Event, error) {
	if refusal == nil && len(files) > 0 {
		if err := svc.requireFiles(ctx, lane.Jobs.Stream(string(id)), files...); err != nil {
			return nil, err
		}
	}
	return events, refusal
}
