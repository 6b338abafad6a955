package eventstore

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"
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
	wake   Bell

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
	return &Tail{Log: log, recent: NewWindow[*Event](head, tailCapacity), wake: NewBell()}, nil
}

// Run pulls new events until ctx ends. Hints only wake it early: polling alone would deliver them all.
func (t *Tail) Run(ctx context.Context) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { t.Watch(ctx, t.wake.Ring) })

	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for failing := false; ; {
		events, err := t.read(ctx, t.recent.End())
		if err != nil && !failing && ctx.Err() == nil {
			slog.ErrorContext(ctx, "cannot read the log; will keep trying", "error", err)
		}
		failing = err != nil
		if len(events) > 0 {
			t.recent.Add(events)
			continue
		}
		select {
		case <-t.wake:
		case <-poll.C:
		case <-ctx.Done():
			return
		}
	}
}

// Append implements Log.
func (t *Tail) Append(ctx context.Context, stream string, expected int64, events []Event) (Position, error) {
	defer t.wake.Ring()
	return t.Log.Append(ctx, stream, expected, events)
}

// Head implements Log. Concurrent callers share one read, but only a read that began after they
// called, so the answer covers every append that was acknowledged before the call.
func (t *Tail) Head(ctx context.Context) (Position, error) {
	begun := t.headReads.Load()
	t.headMu.Lock()
	defer t.headMu.Unlock()
	if t.headReads.Load() == begun {
		t.headReads.Add(1)
		t.head, t.headErr = t.Log.Head(context.WithoutCancel(ctx))
		if t.head > t.recent.End() {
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
