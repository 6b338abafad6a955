package commands

import (
	"cmp"
	"context"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/lane"
)

// A JobMemory is the part of the Directory that holds what jobs leave behind.
type JobMemory interface {
	// AcceptedLearnings returns those that a job on a repository is given, last accepted first.
	AcceptedLearnings(ctx context.Context, in access.WorkspaceID, repository lane.RepositoryName) ([]lane.Learning, error)
	// KeepOutput and KeptOutput store and return the end of an attempt's output, which is not in the log.
	KeepOutput(ctx context.Context, job lane.JobID, lease lane.Lease, tail lane.Tail) error
	KeptOutput(ctx context.Context, job lane.JobID, lease lane.Lease) (lane.Tail, error)
}

// AcceptLearning has a learning served to later jobs on its repository.
func (svc *Service) AcceptLearning(ctx context.Context, call Call, id lane.LearningID) (Answer, error) {
	return svc.decideLearning(ctx, call, id, (*lane.Job).AcceptLearning)
}

// RejectLearning turns a learning down, or withdraws it.
func (svc *Service) RejectLearning(ctx context.Context, call Call, id lane.LearningID) (Answer, error) {
	return svc.decideLearning(ctx, call, id, (*lane.Job).RejectLearning)
}

func (svc *Service) decideLearning(ctx context.Context, call Call, id lane.LearningID, decide func(*lane.Job, access.Principal, lane.LearningID) ([]event.Event, error)) (Answer, error) {
	call.Correlation = cmp.Or(call.Correlation, string(id.Job()))
	return execute(ctx, svc, call, on(lane.Jobs, id.Job()), func(j *lane.Job) (outcome, error) {
		events, err := decide(j, call.By, id)
		return outcome{events: events, id: string(id)}, err
	})
}

func (svc *Service) learningsFor(ctx context.Context, j *lane.Job) ([]lane.Learning, error) {
	if j.Repository == "" {
		return nil, nil
	}
	return svc.directory.AcceptedLearnings(ctx, j.Workspace, j.Repository)
}

// recall puts the repository's learnings before an agent's prompt, and adds the record of that to the events that begin its attempt.
func (svc *Service) recall(ctx context.Context, j *lane.Job, prompt *string, events []event.Event) ([]event.Event, error) {
	accepted, err := svc.learningsFor(ctx, j)
	if err != nil {
		return nil, err
	}
	preface, given := j.Recall(accepted)
	*prompt = preface + *prompt
	return append(events, given...), nil
}

// advance is Job.Advance, with learnings for the coworker that it starts, if it starts one.
func (svc *Service) advance(ctx context.Context, j *lane.Job, s lane.Surroundings) ([]event.Event, error) {
	events, err := j.Advance(svc.clock(), s)
	for _, e := range events {
		if leased, _ := e.(lane.Leased); leased.Run != nil {
			return svc.recall(ctx, j, &leased.Run.Text, events)
		}
	}
	return events, err
}

// JobFiles returns a job's file bus.
func (svc *Service) JobFiles(ctx context.Context, by access.Principal, id lane.JobID) (lane.Files, error) {
	return inspect(ctx, svc, on(lane.Jobs, id), func(j *lane.Job) (lane.Files, error) {
		files, err := j.Files(by)
		if err != nil {
			return files, err
		}
		accepted, err := svc.learningsFor(ctx, j)
		files.Items = append(files.Items, j.MemoryFiles(accepted)...)
		return files, err
	})
}

// ReportUsage records what one run of an agent took.
func (svc *Service) ReportUsage(ctx context.Context, call Call, id lane.JobID, a lane.Attempt, u lane.Usage) (Answer, error) {
	return svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) { return j.ReportUsage(call.By, a, u) })
}

// maxOffset is past any true one.
const maxOffset = 1 << 50

// KeepOutput stores the end of an attempt's output. It appends nothing.
func (svc *Service) KeepOutput(ctx context.Context, by access.Principal, id lane.JobID, a lane.Attempt, offset int64, text []byte) error {
	if _, err := inspect(ctx, svc, on(lane.Jobs, id), func(j *lane.Job) (any, error) { return nil, j.Ran(by, a) }); err != nil {
		return err
	}
	if offset < 0 || offset > maxOffset {
		return fault.InField("offset", "must be the number of bytes that came before this text")
	}
	tokens := tokenFinder{svc: svc} // for the operator's, which has no shape
	if text = tokens.strike(ctx, text); tokens.err != nil {
		return tokens.err
	}
	return svc.directory.KeepOutput(ctx, id, a.Lease, lane.Tail{Offset: offset}.Append(string(text)))
}

// LaneOutput returns the end of an attempt's output. Without a lease, that is the lane's latest attempt.
func (svc *Service) LaneOutput(ctx context.Context, by access.Principal, id lane.JobID, a lane.Attempt) (lane.Output, error) {
	// The text is read second, so that it is whole if the attempt has been handed over.
	out, err := inspect(ctx, svc, on(lane.Jobs, id), func(j *lane.Job) (lane.Output, error) { return j.Output(by, a) })
	if err == nil && out.Lease != "" {
		out.Tail, err = svc.directory.KeptOutput(ctx, id, out.Lease)
	}
	return out, err
}
