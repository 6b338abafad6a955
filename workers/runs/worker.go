package runs

import (
	"context"
	"log/slog"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/run"
)

// A snapshot is a run and the facts around it, as they are at one step.
type snapshot struct {
	commands.Progress
	facts run.Facts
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
			f.History, err = w.history(ctx)
		}
	}
	if err == nil && r.Kind() == run.LaneRun {
		f.Awaited, err = w.Commands.Awaited(ctx, r.Ticket)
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

// call returns the terms of a command in another stream. Its key is derived, so a resumed run repeats it harmlessly.
func (w *worker) call(by access.Principal, step, cause string) commands.Call {
	return commands.Call{By: by, Key: string(w.order.ID) + "/" + step, Correlation: w.order.Correlation, Causation: cause}
}

func (w *worker) tries() int { return w.seen.Tries() }

// abandon fails the run, which would otherwise hold up its thread for ever. A call that the step left in doubt goes to a person first.
func (w *worker) abandon(ctx context.Context, cause error) error {
	slog.ErrorContext(ctx, "a run cannot take its next step", "run", w.order.ID, "error", cause)
	r, err := w.Commands.Run(ctx, w.order.ID)
	if err != nil || r.OutcomeUnknown() && !w.seen.OutcomeUnknown() {
		return err
	}
	return w.record(ctx, r.Fail(run.Stuck, "Docket could not take the run's next step: %v", cause))
}
