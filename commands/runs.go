package commands

import (
	"cmp"
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/lane"
	"docket/domain/restore"
	"docket/domain/roster"
	"docket/domain/run"
)

// A Progress is a run as it stands.
type Progress struct {
	run.Run
	// LastEvent is the id of its last event: the cause of whatever its worker does next in another stream.
	LastEvent string
}

// Run returns a run as it is now.
func (svc *Service) Run(ctx context.Context, id run.ID) (Progress, error) {
	return withStream(ctx, svc, on(run.Runs, id), func(s *stream, r *run.Run) (Progress, error) {
		_, err := s.catchUp(ctx, svc)
		return Progress{r.Snapshot(), s.lastEvent}, err
	})
}

// Claim takes a run for a worker, opening it if need be.
func (svc *Service) Claim(ctx context.Context, call Call, o run.Order, worker string, term time.Duration, alone bool) (run.Lease, error) {
	var lease run.Lease
	_, err := execute(ctx, svc, call, on(run.Runs, o.ID), func(r *run.Run) (outcome, error) {
		events, err := r.Claim(o.Ticket, worker, svc.now(), term, alone)
		if err == nil {
			lease = events[len(events)-1].(run.Leased).Lease
		}
		return opening(r, o, events), err
	})
	return lease, err
}

// opening makes a run's first event follow from its turn.
func opening(r *run.Run, o run.Order, events []event.Event) outcome {
	if r.State == "" {
		return outcome{events: events, cause: o.Cause}
	}
	return outcome{events: events}
}

// Advance records a worker's step, if it still holds the run. With a key, it can be retried after a lost reply.
func (svc *Service) Advance(ctx context.Context, call Call, id run.ID, lease run.Lease, step []event.Event) error {
	_, err := execute(ctx, svc, call, on(run.Runs, id), func(r *run.Run) (outcome, error) {
		if err := r.HeldUnder(lease); err != nil {
			return outcome{}, err
		}
		return outcome{events: step}, nil
	})
	return err
}

// onRun runs a person's command on a run, whose events all share its turn's correlation id.
func (svc *Service) onRun(ctx context.Context, call Call, id run.ID, answer string, decide func(*run.Run, run.Order) ([]event.Event, error)) (Answer, error) {
	order, err := svc.directory.Order(ctx, id)
	if err != nil {
		return Answer{}, err
	}
	call.Correlation = cmp.Or(call.Correlation, order.Correlation)
	return execute(ctx, svc, call, on(run.Runs, id), func(r *run.Run) (outcome, error) {
		events, err := decide(r, order)
		out := opening(r, order, events)
		out.id, out.run = answer, id
		return out, err
	})
}

// CancelRun ends a run.
func (svc *Service) CancelRun(ctx context.Context, call Call, id run.ID) (Answer, error) {
	return svc.onRun(ctx, call, id, string(id), func(r *run.Run, o run.Order) ([]event.Event, error) { return r.Cancel(call.By, o.Ticket) })
}

// ResumeRun has a failed turn go on from where it stopped.
func (svc *Service) ResumeRun(ctx context.Context, call Call, id run.ID) (Answer, error) {
	return svc.onRun(ctx, call, id, string(id), func(r *run.Run, o run.Order) ([]event.Event, error) {
		events, err := r.Resume(call.By, o.Ticket)
		if err == nil && o.InConversation() {
			_, err = inspect(ctx, svc, on(run.Conversations, id.Thread()), func(c *run.Conversation) (bool, error) { return true, c.MayResume(id) })
		}
		if err != nil {
			return nil, err
		}
		bot, err := svc.Coworker(ctx, o.Bot)
		if err = cmp.Or(err, bot.VisibleTo(call.By), svc.requireOpenThread(ctx, call.By, o.Ticket), svc.readyForTurn(ctx, o.Bot, id)); err != nil {
			return nil, err
		}
		return events, nil
	})
}

// Decide approves or denies exactly what an approval's hash covers, in the run or the job that asked.
func (svc *Service) Decide(ctx context.Context, call Call, id approval.ID, state approval.State, v approval.Verdict) (Answer, error) {
	d := approval.Decision{By: call.By, ID: id, State: state, Verdict: v}
	doubted, err := svc.InDoubt(ctx, id)
	if err != nil {
		return Answer{}, err
	}
	unlessDoubted := func(events []event.Event, err error) ([]event.Event, error) {
		if err == nil && doubted && state == approval.Approved {
			return nil, restore.ErrApprovalUnconfirmed
		}
		return events, err
	}
	if id.OfJob() {
		answer, err := svc.onJob(ctx, call, lane.JobID(id.Asker()), func(j *lane.Job) ([]event.Event, error) { return unlessDoubted(j.Decide(d, svc.clock())) })
		answer.ID = string(id)
		return answer, err
	}
	return svc.onRun(ctx, call, run.ID(id.Asker()), string(id), func(r *run.Run, _ run.Order) ([]event.Event, error) { return unlessDoubted(r.Decide(d, svc.now())) })
}

// EndUnentitledRuns fails each unfinished run whose person may no longer use its coworker, which closes its approval.
// With a coworker or a person given, it looks only at theirs. It is harmless to repeat.
func (svc *Service) EndUnentitledRuns(ctx context.Context, call Call, bot roster.BotID, person access.PersonID) error {
	unfinished, err := svc.directory.RunsByParties(ctx, bot, person)
	for parties, ids := range unfinished {
		if entitled, failure := svc.entitled(ctx, parties); entitled || failure != nil {
			err = cmp.Or(err, failure)
			continue
		}
		for _, id := range ids {
			_, failure := svc.onRun(ctx, Call{By: call.By}, id, string(id), func(r *run.Run, o run.Order) ([]event.Event, error) {
				return r.End(o.Ticket, run.AccessEnded, run.Unentitled), nil
			})
			err = cmp.Or(err, failure)
		}
	}
	return err
}

func (svc *Service) entitled(ctx context.Context, p run.Parties) (bool, error) {
	bot, err := svc.Coworker(ctx, p.Bot)
	if err != nil {
		return false, err
	}
	person, err := svc.Person(ctx, p.Person)
	usable := bot.ID == "" || bot.VisibleTo(person) == nil // an eval case's run has no coworker at all
	return usable && person.Holds(access.Builder, p.Workspace), err
}
