package runs

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/eventstore"
	"docket/platform/tracing"
	"docket/platform/wait"
)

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
		var atRest bool
		err := guarded(func() (err error) {
			atRest, err = w.takeStep(ctx)
			return err
		})
		if atRest {
			return nil
		}
		if err != nil && ctx.Err() == nil && hopeless(err, w.tries()) {
			err = w.abandon(ctx, err)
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

// renew keeps the lease, and stops the work if it is lost.
func (w *worker) renew(ctx context.Context) {
	for wait.Sleep(ctx, w.LeaseTerm/3) {
		err := w.Commands.Advance(ctx, w.asDocket(), w.order.ID, w.lease, w.lease.Renew(time.Now().Add(w.LeaseTerm)))
		if errors.Is(err, run.ErrLeaseLost) {
			w.stop(err)
		}
	}
}
