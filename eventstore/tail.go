package eventstore

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"docket/platform/wait"
)

const (
	// pollInterval bounds how late another node's event arrives when its hint is lost.
	pollInterval = 250 * time.Millisecond
	// tailCapacity is how far, in bytes, a follower can lag and still be served from memory.
	tailCapacity = 16 << 20
)

// A Tail is a Log that reads its own newest events once, on behalf of every follower in the process.
type Tail struct {
	Log
	recent *Window[*Event]
	wake   wait.Bell

	mu        sync.Mutex // over growing the window, and these two
	last      *Event
	confirmed time.Time
	rewound   atomic.Bool

	headReads atomic.Uint64
	headMu    sync.Mutex
	head      Position
	headErr   error
}

// NewTail wraps a log. Followers see new events only while Run is running.
func NewTail(ctx context.Context, log Log) (*Tail, error) {
	head, err := log.Head(ctx)
	if err != nil {
		return nil, err
	}
	t := &Tail{Log: log, recent: NewWindow[*Event](head, tailCapacity), wake: wait.NewBell()}
	if notifier, ok := log.(CommitNotifier); ok {
		notifier.OnCommit(t.hear)
	}
	return t, nil
}

// ErrRewound means that events which this process has read are no longer in the log, as after a failover to
// a replica that was behind. Their positions will be used again, so nothing in memory can be trusted.
var ErrRewound = errors.New("the log has lost events that this server had read; docket doctor says what is left, and how to go on")

// Run pulls new events until ctx ends, or the log is rewound.
// Hints only wake it early: polling alone would deliver them all.
func (t *Tail) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop()
	watching.Go(func() { t.Watch(ctx, t.wake.Ring) })

	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for failing := false; !t.rewound.Load(); {
		after := t.recent.End()
		events, err := t.read(ctx, after)
		if len(events) > 0 {
			err = t.confirm(ctx)
		}
		if err != nil && !failing && ctx.Err() == nil {
			slog.ErrorContext(ctx, "cannot read the log; will keep trying", "error", err)
		}
		if failing = err != nil; len(events) > 0 && !failing {
			batch := Batch{After: after, Events: events}
			if t.add(batch); batch.Full() {
				continue
			}
		}
		select {
		case <-t.wake:
		case <-poll.C:
		case <-ctx.Done():
			return nil
		}
	}
	return ErrRewound
}

// hear takes this process's own events. They are left to be read if another's came before them, or it is time to confirm.
func (t *Tail) hear(batch Batch) {
	if t.unconfirmed() == nil && batch.After == t.recent.End() {
		t.add(batch)
	}
}

// add extends the window with whatever it lacks of a batch that begins within it.
func (t *Tail) add(batch Batch) {
	t.mu.Lock()
	defer t.mu.Unlock()
	end := t.recent.End()
	if i := slices.IndexFunc(batch.Events, func(e *Event) bool { return e.Position > end }); i >= 0 {
		t.last = batch.Events[len(batch.Events)-1]
		t.recent.Add(batch.Events[i:])
		t.recent.Forget(batch.LastTombstone())
	}
}

// unconfirmed returns the last event, if it is time to check that the log still has it.
func (t *Tail) unconfirmed() *Event {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.confirmed) < pollInterval {
		return nil
	}
	return t.last
}

// confirm checks that new events follow the last one read. No failover is quicker than a poll, so it need not check more often.
func (t *Tail) confirm(ctx context.Context) error {
	last := t.unconfirmed()
	if last == nil {
		return nil
	}
	found, err := t.ReadStream(ctx, last.Stream, last.Version-1, 1)
	if err != nil {
		return err
	}
	if len(found) == 0 || found[0].ID != last.ID {
		return t.rewind()
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.confirmed = time.Now()
	return nil
}

func (t *Tail) rewind() error {
	t.rewound.Store(true)
	t.wake.Ring()
	return Unavailable(ErrRewound)
}

// Append implements Log.
func (t *Tail) Append(ctx context.Context, stream string, expected int64, events []Event) (Position, error) {
	position, err := t.Log.Append(ctx, stream, expected, events)
	if position > t.recent.End() || err != nil {
		t.wake.Ring()
	}
	return position, err
}

// Head implements Log. Concurrent callers share one read, but only a read that began after they
// called, so the answer covers every append that was acknowledged before the call.
func (t *Tail) Head(ctx context.Context) (Position, error) {
	begun := t.headReads.Load()
	t.headMu.Lock()
	defer t.headMu.Unlock()
	if t.headReads.Load() == begun {
		t.headReads.Add(1)
		read := t.recent.End()
		t.head, t.headErr = t.Log.Head(context.WithoutCancel(ctx))
		if t.headErr == nil && t.head < read || t.rewound.Load() {
			t.headErr = t.rewind()
		} else if t.head > t.recent.End() {
			t.wake.Ring()
		}
	}
	return t.head, t.headErr
}

// Next waits for the events that follow a position. They are shared: do not change them.
func (t *Tail) Next(ctx context.Context, after Position) ([]*Event, error) {
	for {
		grown := t.recent.Grown()
		events, held := t.recent.After(after)
		if !held {
			return t.read(ctx, after)
		}
		if len(events) > 0 {
			return events, nil
		}
		select {
		case <-grown:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (t *Tail) read(ctx context.Context, after Position) ([]*Event, error) {
	page, err := t.ReadAll(ctx, after, PageSize)
	events := make([]*Event, len(page))
	for i := range page {
		events[i] = &page[i]
	}
	return events, err
}
