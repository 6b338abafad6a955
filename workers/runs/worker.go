package runs

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/roster"
	"docket/domain/run"
)

// grace is how long a tool call may go on once the node is stopping. Cutting it short would leave its outcome unknown.
const grace = 15 * time.Second

// A moment is a run, its coworker and its person as they are at one step. Rights are read afresh for each.
type moment struct {
	commands.Progress
	bot    roster.Bot
	person access.Principal
	script script // if the run carries out a buildout
	// dropped says that the run is a lane's, and that its job no longer waits for it.
	dropped bool
}

func (now moment) entitled() bool {
	return now.bot.VisibleTo(now.person) == nil && now.person.Holds(access.Builder, now.Workspace)
}

func (w *worker) look(ctx context.Context) (now moment, err error) {
	if now.Progress, err = w.Commands.Run(ctx, w.order.ID); err != nil {
		return now, err
	}
	if now.State == run.Running && now.HeldUnder(w.lease) != nil {
		return now, run.ErrLeaseLost
	}
	if trial := w.order.Trial; trial != nil {
		now.bot = standIn(w.order.Ticket)
	} else if now.bot, err = w.Commands.Coworker(ctx, w.order.Bot); err != nil {
		return now, err
	}
	if now.bot.Installation != nil && w.order.Direct == nil {
		if now.script, err = w.scriptOf(ctx, now); err != nil {
			return now, err
		}
		now.bot.Tier = cmp.Or(now.script.step(now.Step).Tier, now.bot.Tier)
	}
	if terms := w.order.Lane; terms != nil {
		awaited, err := w.Commands.Awaited(ctx, w.order.Ticket)
		if now.bot.Tier, now.dropped = terms.Tier, !awaited; err != nil {
			return now, err
		}
	}
	now.person, err = w.Commands.Person(ctx, w.order.Person)
	return now, err
}

func (w *worker) step(ctx context.Context, now moment) (err error) {
	defer survive(&err)
	pauses, err := w.Commands.Pauses(ctx)
	next := now.Next()
	switch {
	case err != nil:
		return err
	case pauses.Hold(string(w.order.Bot)) || w.stopping.Err() != nil:
		return w.record(ctx, now.Release())
	case next == run.Resolve:
		return w.record(ctx, now.AskAboutOutcome(time.Now().Add(w.ApprovalLife)))
	case !now.entitled():
		return w.record(ctx, now.Fail(run.AccessEnded, run.Unentitled))
	case now.dropped:
		return w.record(ctx, now.Fail(run.LaneEnded, "The lane ended before this run did."))
	case w.order.Lane != nil && (w.order.Lane.ReadOnly || w.order.Lane.Asks) && now.bot.Kind() != roster.BuiltIn:
		return w.record(ctx, now.Fail(run.AccessEnded, "The coworker has become one that Docket cannot hold to the lane's permission."))
	case now.script.abandoned:
		return w.record(ctx, now.Fail(run.BuildEnded, "The build ended before this case did."))
	case next == run.Brief && w.order.Direct != nil:
		return w.record(ctx, now.Pin("", "", w.Limits))
	case next == run.Brief && now.bot.Installation != nil:
		return w.record(ctx, now.PinProgram(now.script.Program, string(now.script.digest), w.Limits))
	case next == run.Proceed:
		return w.proceed(ctx, now)
	case next == run.Brief:
		return w.brief(ctx, now)
	case next == run.Conclude:
		return w.conclude(ctx, now)
	case now.Exhausted() != nil:
		return w.record(ctx, now.Exhausted())
	case next == run.Think:
		return w.think(ctx, now)
	case w.order.Trial != nil && now.supplied() == nil:
		return w.record(ctx, now.Fail(run.NotSupplied, "The case supplies nothing for this call of %.100s: add it to metadata.tool_results or metadata.answers.", now.Call().Tool))
	}
	return w.dispatch(ctx, now)
}

func (w *worker) conclude(ctx context.Context, now moment) error {
	if w.order.Anchor != "" {
		if _, err := w.Commands.ReplyToTurn(ctx, w.call(w.actor(now), "reply", now.LastEvent), w.order.Ticket, now.Output()); err != nil {
			return err
		}
	}
	return w.record(ctx, now.Succeed(now.Output()))
}

// actor is the coworker, on behalf of its person, with what it was granted and no more than they may do.
func (w *worker) actor(now moment) access.Principal {
	p := commands.ActingFor(now.person, &now.bot)
	p.Via = "run:" + string(w.order.ID)
	return p
}

// call returns the terms of a command in another stream. Its key is derived, so a resumed run repeats it harmlessly.
func (w *worker) call(by access.Principal, step, cause string) commands.Call {
	return commands.Call{By: by, Key: string(w.order.ID) + "/" + step, Correlation: w.order.Correlation, Causation: cause}
}

// takeStep takes the run's next step, unless it is at rest.
func (w *worker) takeStep(ctx context.Context) (atRest bool, _ error) {
	now, err := w.look(ctx)
	if w.seen = now.Run; err != nil {
		return false, err
	}
	if w.invocation.see(now); now.Next() == run.Rest {
		return true, nil
	}
	return false, w.step(ctx, now)
}

func (w *worker) tries() int { return w.seen.Tries() }

// abandon fails the run, which would otherwise hold up its thread for ever. A call that the step left in doubt goes to a person first.
func (w *worker) abandon(ctx context.Context, cause error) error {
	slog.ErrorContext(ctx, "a run cannot take its next step", "run", w.order.ID, "error", cause)
	now, err := w.Commands.Run(ctx, w.order.ID)
	if err != nil || now.Next() == run.Resolve && w.seen.Next() != run.Resolve {
		return err
	}
	return w.record(ctx, now.Fail(run.Stuck, "Docket could not take the run's next step: %v", cause))
}
