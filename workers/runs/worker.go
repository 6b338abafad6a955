package runs

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/platform/tracing"
	"docket/workers/loop"
)

// A worker advances one run for as long as it holds its lease.
type worker struct {
	*Config
	order    run.Order
	lease    run.Lease
	stopping context.Context // ends when the node is told to stop
	slot     *loop.Slot

	invocation invocation
	seen       run.Run // as it was when the last step began
}

// A snapshot is a run and the facts around it, as they are at one step.
type snapshot struct {
	commands.Progress
	facts run.Facts
}

func (w *worker) claim(ctx context.Context, term time.Duration) (err error) {
	w.lease, err = w.Commands.Claim(tracing.Resume(ctx, w.order.Traceparent), w.asDocket(), w.order, string(w.Worker), term, w.Alone)
	return err
}

func (w *worker) renew(ctx context.Context, term time.Duration) error {
	return w.Commands.Advance(tracing.Resume(ctx, w.order.Traceparent), w.asDocket(), w.order.ID, w.lease, w.lease.Renew(time.Now().Add(term)))
}

// work takes the run's steps until it is at rest.
func (w *worker) work(ctx context.Context, slot *loop.Slot) (err error) {
	w.slot, w.stopping = slot, slot.Stopping
	ctx = w.invoke(tracing.Resume(ctx, w.order.Traceparent))
	defer func() { w.invocation.end(err) }()
	for atRest := false; !atRest && err == nil; {
		err = loop.Recovered(func() (err error) {
			atRest, err = w.takeStep(ctx)
			return err
		})
		if err != nil && ctx.Err() == nil && hopeless(err, w.seen.Tries()) {
			err = w.abandon(ctx, err)
		}
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// takeStep reads the facts, asks the run for its next action, and performs it.
func (w *worker) takeStep(ctx context.Context) (atRest bool, _ error) {
	s, err := w.read(ctx)
	if w.seen = s.Run; err != nil {
		return false, err
	}
	w.invocation.see(s)
	switch a := s.Next(s.facts).(type) {
	case run.Rest:
		return true, nil
	case run.Record:
		err = w.record(ctx, a)
	case run.Brief:
		err = w.brief(ctx, s, a)
	case run.CallModel:
		err = w.callModel(ctx, s, a)
	case run.CallTool:
		err = w.callTool(ctx, s, a)
	case run.RefuseCall:
		err = w.refuseCall(ctx, s, "", a.Result, 0)
	case run.Retrieve:
		err = w.retrieve(ctx, s, a)
	case run.ReviewNext:
		err = w.reviewNext(ctx, s, a)
	case run.PostAnswer:
		err = w.postAnswer(ctx, s, a)
	}
	return false, err
}

func (w *worker) read(ctx context.Context) (s snapshot, err error) {
	if s.Progress, err = w.Commands.Run(ctx, w.order.ID); err != nil || s.State != run.Running {
		return s, err
	}
	if err = s.HeldUnder(w.lease); err == nil {
		s.facts, err = w.gather(ctx, &s.Run)
	}
	return s, err
}

func (w *worker) gather(ctx context.Context, r *run.Run) (f run.Facts, err error) {
	if r.Kind() == run.TrialRun {
		f.Coworker = r.StandIn()
	} else if f.Coworker, err = w.Commands.Coworker(ctx, r.Bot); err != nil {
		return f, err
	}
	if p := r.Program(f.Coworker); p != nil {
		if f.Version, err = w.Commands.Version(ctx, p.Buildout, p.Number); err == nil && r.NeedsHistory(f.Version) {
			_, err = w.walkBack(ctx, func(earlier *run.Run) (fits bool) {
				f.History, fits = f.History.Prepend(earlier)
				return fits
			})
		}
	}
	if err == nil && r.Kind() == run.LaneRun {
		f.Awaited, err = w.Commands.Awaited(ctx, r.Ticket)
	}
	if err == nil {
		f.InDoubt, err = w.Commands.InDoubt(ctx, r.Clearance().ID)
	}
	if err == nil {
		f.Person, err = w.Commands.Person(ctx, r.Person)
	}
	if err != nil {
		return f, err
	}
	pauses, err := w.Commands.Pauses(ctx)
	f.Paused, f.Limits, f.Expiry = pauses.Hold(string(r.Bot)) || w.stopping.Err() != nil, w.Limits, time.Now().Add(w.ApprovalLife)
	return f, err
}

func (w *worker) postAnswer(ctx context.Context, s snapshot, a run.PostAnswer) error {
	if _, err := w.Commands.ReplyToTurn(ctx, w.call(s.actor(), "reply", s.LastEvent), s.Ticket, a.Text); err != nil {
		return err
	}
	return w.record(ctx, run.Record{run.RunSucceeded{Output: a.Text}})
}

// actor is the coworker, on behalf of its person, with what it was granted and no more than they may do.
func (s snapshot) actor() access.Principal {
	p := commands.ActingFor(s.facts.Person, &s.facts.Coworker)
	p.Via = "run:" + string(s.ID)
	return p
}

// hopeless reports whether a step would fail the same way however often it was taken. A run's tries are counted
// in its stream, so they add up across nodes and restarts.
func hopeless(err error, tries int) bool {
	if loop.Outage(err) || errors.Is(err, loop.ErrLeaseLost) || errors.Is(err, fault.ErrErased) {
		return false
	}
	_, refused := errors.AsType[*fault.Error](err)
	return refused || errors.Is(err, loop.ErrPanic) || tries >= loop.MaxTries
}

// abandon fails the run, which would otherwise hold up its thread for ever. A call that the step left in doubt goes to a person first.
func (w *worker) abandon(ctx context.Context, cause error) error {
	slog.ErrorContext(ctx, "a run cannot take its next step", "run", w.order.ID, "error", cause)
	r, err := w.Commands.Run(ctx, w.order.ID)
	if err != nil || r.OutcomeUnknown() && !w.seen.OutcomeUnknown() {
		return err
	}
	return w.record(ctx, r.Fail(run.Stuck, "Docket could not take the run's next step: %v", cause))
}
