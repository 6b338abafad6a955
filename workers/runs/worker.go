package runs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/eventstore"
	"docket/platform/wait"
)

// grace is how long a tool call may go on once the node is stopping. Cutting it short would leave its outcome unknown.
const grace = 15 * time.Second

// A worker advances one run for as long as it holds its lease.
type worker struct {
	*Pool
	order    run.Order
	lease    run.Lease
	stopping context.Context // ends when the node is told to stop
	stop     context.CancelCauseFunc

	invocation invocation
}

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

// asDocket returns the terms of the housekeeping that is no coworker's doing.
func (w *worker) asDocket() commands.Call {
	call := w.housekeeping()
	call.Correlation = w.order.Correlation
	return call
}

// call returns the terms of a command in another stream. Its key is derived, so a resumed run repeats it harmlessly.
func (w *worker) call(by access.Principal, step, cause string) commands.Call {
	return commands.Call{By: by, Key: string(w.order.ID) + "/" + step, Correlation: w.order.Correlation, Causation: cause}
}

// record appends a step. Nobody else advances a run while its lease holds, so events decided on the
// moment before are still right. It rides out an outage, as a result that is dropped cannot be had again.
func (w *worker) record(ctx context.Context, events []event.Event) error {
	by := access.Principal{ID: string(w.order.Bot), Kind: access.KindBot, Person: w.order.Person, Via: "run:" + string(w.order.ID)}
	call := commands.Call{By: by, Key: rand.Text(), Correlation: w.order.Correlation}
	for {
		err := w.Commands.Advance(ctx, call, w.order.ID, w.lease, events)
		if !errors.Is(err, eventstore.ErrUnavailable) || w.stopping.Err() != nil || !wait.Sleep(ctx, lookEvery) {
			return err
		}
	}
}

// within bounds a call by the run's time, and by how long it may outlast the order to stop. If it is slow, another run may have its place.
func (w *worker) within(ctx context.Context, now moment, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, now.TimeLeft())
	unwatch := context.AfterFunc(w.stopping, func() {
		wait.Sleep(ctx, grace)
		cancel()
	})
	w.places.calling(w.order.ID, time.Now())
	return ctx, func() {
		w.places.calling(w.order.ID, time.Time{})
		unwatch()
		cancel()
	}
}
