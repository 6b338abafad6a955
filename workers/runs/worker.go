package runs

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/eventstore"
	"docket/eventstore/tracing"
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

func (w *worker) work(ctx context.Context) (err error) {
	defer survive(&err)
	ctx = tracing.Resume(ctx, w.order.Traceparent)
	if w.lease, err = w.Commands.Claim(ctx, w.asDocket(), w.order, w.name, w.LeaseTerm, w.Alone); err != nil {
		return err
	}
	ctx = w.invoke(ctx)
	defer func() { w.invocation.end(err) }()
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer w.stop(nil)
	renewing.Go(func() { w.renew(ctx) })

	for {
		now, err := w.look(ctx)
		if err == nil {
			if w.invocation.see(now); now.Next() == run.Rest {
				return nil
			}
			err = w.step(ctx, now)
		}
		if err != nil && ctx.Err() == nil && hopeless(err, now.Tries()) {
			err = w.giveUp(ctx, now, err)
		}
		if err != nil {
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			return err
		}
	}
}

var errBug = errors.New("panic")

// survive keeps one run's bug from ending the node.
func survive(err *error) {
	if panicked := recover(); panicked != nil {
		*err = fmt.Errorf("%w: %v", errBug, panicked)
	}
}

// maxTries is how many claims in a row may fail, for no known reason, at one step.
const maxTries = 5

// hopeless reports whether a step would fail the same way however often it was taken. An outage ends,
// and what this node is too old to read another can, so those never are.
func hopeless(err error, tries int) bool {
	if f, refused := errors.AsType[*fault.Error](err); refused {
		return f.Kind != fault.Unavailable && !errors.Is(err, run.ErrLeaseLost)
	}
	passing := errors.Is(err, eventstore.ErrUnavailable) || errors.Is(err, event.ErrTooNew)
	return errors.Is(err, errBug) || !passing && tries >= maxTries
}

// giveUp fails the run, which would otherwise hold up its thread for ever. A call that the step left in doubt goes to a person first.
func (w *worker) giveUp(ctx context.Context, before moment, cause error) error {
	slog.ErrorContext(ctx, "a run cannot take its next step", "run", w.order.ID, "error", cause)
	now, err := w.Commands.Run(ctx, w.order.ID)
	if err != nil || now.Next() == run.Resolve && before.Next() != run.Resolve {
		return err
	}
	return w.record(ctx, now.Fail(run.Stuck, "Docket could not take the run's next step: %v", cause))
}

// renew keeps the lease, and stops the work if it is lost.
func (w *worker) renew(ctx context.Context) {
	for eventstore.Sleep(ctx, w.LeaseTerm/3) {
		err := w.Commands.Advance(ctx, w.asDocket(), w.order.ID, w.lease, w.lease.Renew(time.Now().Add(w.LeaseTerm)))
		if errors.Is(err, run.ErrLeaseLost) {
			w.stop(err)
		}
	}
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
		if !errors.Is(err, eventstore.ErrUnavailable) || w.stopping.Err() != nil || !eventstore.Sleep(ctx, lookEvery) {
			return err
		}
	}
}

// within bounds a call by the run's time, and by how long it may outlast the order to stop. If it is slow, another run may have its place.
func (w *worker) within(ctx context.Context, now moment, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, now.TimeLeft())
	unwatch := context.AfterFunc(w.stopping, func() {
		eventstore.Sleep(ctx, grace)
		cancel()
	})
	w.places.calling(w.order.ID, time.Now())
	return ctx, func() {
		w.places.calling(w.order.ID, time.Time{})
		unwatch()
		cancel()
	}
}
