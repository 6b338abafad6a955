package loop

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/wait"
)

// MaxTries is how often in a row a task may fail, outages aside, before it is given up.
const MaxTries = 5

// longestDelay bounds the wait between two tries.
const longestDelay = time.Minute

var (
	// ErrLeaseLost says that a task has ended, or is another node's. It is no failure.
	ErrLeaseLost = run.ErrLeaseLost
	// ErrPanic is a bug in a task.
	ErrPanic = errors.New("panic")
)

// Backoff returns the wait after some failures in a row: a second after the first, and twice as long after each other.
func Backoff(failures int) time.Duration { return time.Second << min(failures-1, 20) }

// Outage reports whether waiting will mend an error. What this node is too old to read, another can.
func Outage(err error) bool {
	if f, refused := errors.AsType[*fault.Error](err); refused {
		return f.Kind == fault.Unavailable
	}
	return errors.Is(err, eventstore.ErrUnavailable) || errors.Is(err, event.ErrTooNew)
}

// Recovered returns a panic as an error, so that one task's bug does not end the node.
func Recovered(do func() error) (err error) {
	defer func() {
		if panicked := recover(); panicked != nil {
			err = fmt.Errorf("%w: %v", ErrPanic, panicked)
		}
	}()
	return do()
}

// A failure is what a node remembers of a task whose last try failed.
type failure struct {
	tries   int // an outage is none
	outage  bool
	retryAt time.Time
}

// work makes one try at a task, and then frees its slot.
func (q *queue) work(ctx context.Context, t Task, slot *Slot) {
	defer q.freed.Ring()
	q.mu.Lock()
	last := q.failures[t.ID]
	q.mu.Unlock()

	err := Recovered(func() error { return q.try(ctx, t, slot) })
	failed := err != nil && !errors.Is(err, ErrLeaseLost) && !errors.Is(err, fault.ErrErased) && !errors.Is(context.Cause(ctx), ErrLeaseLost) && slot.Stopping.Err() == nil
	slot.stop(nil)
	if failed {
		last = q.fail(slot.Stopping, t, last, err)
	}

	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.slots.taken, t.ID)
	if delete(q.failures, t.ID); failed {
		q.failures[t.ID] = last
	}
}

// try does a task under its lease, if it takes one, and stops it if that is lost.
func (q *queue) try(ctx context.Context, t Task, slot *Slot) error {
	if t.Lease == nil {
		return t.Do(ctx, slot)
	}
	if err := t.Lease(ctx, q.LeaseTerm); err != nil {
		return err
	}
	var renewing sync.WaitGroup
	defer renewing.Wait()
	defer slot.stop(nil)
	renewing.Go(func() {
		for wait.Sleep(ctx, q.LeaseTerm/3) {
			if err := t.Renew(ctx, q.LeaseTerm); errors.Is(err, ErrLeaseLost) {
				slot.stop(err)
			}
		}
	})
	return t.Do(ctx, slot)
}

// fail reports a failure, says when to try again, and after the last try gives the task up. An outage is logged once.
func (q *queue) fail(ctx context.Context, t Task, last failure, cause error) failure {
	log := slog.With("kind", q.Name, "task", t.ID, "error", cause)
	if Outage(cause) {
		if !last.outage {
			log.Log(ctx, disk.RetryLevel(cause), "work is held up; will go on trying")
		}
		return failure{tries: last.tries, outage: true, retryAt: time.Now().Add(DefaultPoll)}
	}
	tries := last.tries + 1
	if tries < MaxTries || t.GiveUp == nil {
		log.WarnContext(ctx, "work has failed; will try again", "tries", tries)
	} else if err := Recovered(func() error { return t.GiveUp(ctx, cause) }); err != nil {
		log.ErrorContext(ctx, "work is stuck, and cannot be ended", "why", err)
	} else {
		log.ErrorContext(ctx, "gave up on work that is stuck", "tries", tries)
	}
	return failure{tries: tries, retryAt: time.Now().Add(min(Backoff(tries), longestDelay))}
}
