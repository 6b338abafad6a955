package runs

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/event"
	"docket/eventstore"
	"docket/platform/wait"
	"docket/workers/loop"
)

// asDocket returns the terms of the housekeeping that is no coworker's doing.
func (w *worker) asDocket() commands.Call {
	call := w.Worker.Call()
	call.Correlation = w.order.Correlation
	return call
}

// call returns the terms of a command in another stream. Its key is derived, so a resumed run repeats it harmlessly.
func (w *worker) call(by access.Principal, step, cause string) commands.Call {
	return commands.Call{By: by, Key: string(w.order.ID) + "/" + step, Correlation: w.order.Correlation, Causation: cause}
}

// record appends a step. Nobody else advances a run while its lease holds, so events decided on the
// snapshot before are still right. It rides out an outage, as a result that is dropped cannot be had again.
func (w *worker) record(ctx context.Context, events []event.Event) error {
	by := access.Principal{ID: string(w.order.Bot), Kind: access.KindBot, Person: w.order.Person, Via: "run:" + string(w.order.ID)}
	call := commands.Call{By: by, Key: rand.Text(), Correlation: w.order.Correlation}
	for {
		err := w.Commands.Advance(ctx, call, w.order.ID, w.lease, events)
		if !errors.Is(err, eventstore.ErrUnavailable) || w.stopping.Err() != nil || !wait.Sleep(ctx, loop.DefaultPoll) {
			return err
		}
	}
}

// within bounds a call by the run's time, and by how long it may outlast the order to stop. If it is slow, another run may have its slot.
func (w *worker) within(ctx context.Context, timeLeft, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, timeLeft)
	unwatch := context.AfterFunc(w.stopping, func() {
		wait.Sleep(ctx, grace)
		cancel()
	})
	answered := w.slot.Calling()
	return ctx, func() {
		answered()
		unwatch()
		cancel()
	}
}
