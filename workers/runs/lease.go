package runs

import (
	"context"
	"errors"
	"time"

	"docket/domain/fault"
	"docket/platform/tracing"
	"docket/workers/loop"
)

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
		if err != nil && ctx.Err() == nil && hopeless(err, w.tries()) {
			err = w.abandon(ctx, err)
		}
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// hopeless reports whether a step would fail the same way however often it was taken. A run's tries are counted
// in its stream, so they add up across nodes and restarts.
func hopeless(err error, tries int) bool {
	if loop.Outage(err) || errors.Is(err, loop.ErrLeaseLost) {
		return false
	}
	_, refused := errors.AsType[*fault.Error](err)
	return refused || errors.Is(err, loop.ErrPanic) || tries >= loop.MaxTries
}
