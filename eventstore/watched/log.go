// Package watched wraps a log, to remember that it has met a full disk or damage.
package watched

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"docket/eventstore"
	"docket/platform/disk"
)

// probeEvery keeps those who ask often from causing many writes.
const probeEvery = time.Second

// A Log notes how the log beneath it fails.
type Log struct {
	eventstore.Log
	Damage *disk.DamageWatch

	mu       sync.Mutex
	full     error // from the last append or probe that found no room, until a probe finds some
	probedAt time.Time
}

var _ eventstore.CommitNotifier = (*Log)(nil)

// Append implements eventstore.Log. One that succeeds proves nothing: it may have fitted into a page that was half empty.
func (w *Log) Append(ctx context.Context, stream string, expected int64, events []eventstore.Event) (eventstore.Position, error) {
	position, err := w.Log.Append(ctx, stream, expected, events)
	if err != nil && disk.Full(err) {
		w.note(ctx, err)
	}
	return position, w.Damage.Note(err)
}

// ReadStream implements eventstore.Log.
func (w *Log) ReadStream(ctx context.Context, stream string, after int64, limit int) ([]eventstore.Event, error) {
	events, err := w.Log.ReadStream(ctx, stream, after, limit)
	return events, w.Damage.Note(err)
}

// ReadAll implements eventstore.Log.
func (w *Log) ReadAll(ctx context.Context, after eventstore.Position, limit int) ([]eventstore.Event, error) {
	events, err := w.Log.ReadAll(ctx, after, limit)
	return events, w.Damage.Note(err)
}

// Erase implements eventstore.Log.
func (w *Log) Erase(ctx context.Context, streams ...string) error {
	return w.Damage.Note(w.Log.Erase(ctx, streams...))
}

// Head implements eventstore.Log.
func (w *Log) Head(ctx context.Context) (eventstore.Position, error) {
	head, err := w.Log.Head(ctx)
	return head, w.Damage.Note(err)
}

// OnCommit implements eventstore.CommitNotifier, if the log beneath does.
func (w *Log) OnCommit(hear func(eventstore.Batch)) {
	if notifier, ok := w.Log.(eventstore.CommitNotifier); ok {
		notifier.OnCommit(hear)
	}
}

// Room returns an error for as long as the disk is known to be full. It probes on its first call, and after an append
// has been refused, as a node that is not ready is sent no command that could show that there is room again.
func (w *Log) Room(ctx context.Context, probe disk.Probe) error {
	if w.takeTurn() {
		if err := probe(ctx, eventstore.MaxAppendSize); err == nil || disk.Full(err) {
			w.note(ctx, eventstore.Unavailable(err))
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.full
}

// takeTurn reports whether the caller is to probe.
func (w *Log) takeTurn() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	due := w.probedAt.IsZero() || w.full != nil && time.Since(w.probedAt) >= probeEvery
	if due {
		w.probedAt = time.Now()
	}
	return due
}

func (w *Log) note(ctx context.Context, full error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case full != nil && w.full == nil:
		slog.ErrorContext(ctx, "the disk is full; commands are refused until space is freed", "error", full)
	case full == nil && w.full != nil:
		slog.InfoContext(ctx, "the disk has room again")
	}
	w.full = full
}
