// Package eventstore keeps the log: the contract that every backend meets, and the way to follow it.
// It knows no domain type.
package eventstore

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"
)

// A Log is an append-only sequence of events, divided into streams.
// It promises no more than EventStoreDB can. Package logtest holds every backend to this contract.
type Log interface {
	// Append atomically adds events to one stream, which must hold exactly expected events, and
	// returns the position of the last. The log sets Stream, Version and Position, and keeps Time
	// to the microsecond. When Append returns nil the events are durable and every read sees them.
	//
	// After ErrUnavailable the outcome is unknown. Repeating an append that did land, with the same
	// ids and the same expected version, succeeds without writing.
	Append(ctx context.Context, stream string, expected int64, events []Event) (Position, error)

	// ReadStream returns a stream's next events after a version. Like ReadAll it may return fewer
	// than limit, to stay near MaxReadSize; only an empty result means the end.
	ReadStream(ctx context.Context, stream string, after int64, limit int) ([]Event, error)

	// ReadAll returns the next events after a position. No event ever appears later at or before a
	// position that a read has returned.
	ReadAll(ctx context.Context, after Position, limit int) ([]Event, error)

	// Erase makes every event of some streams Blank, for good. Each must end in a Tombstone, or the answer is
	// ErrNotOrdered. When Erase returns nil, nothing else of those events can be read from the log or from its
	// storage. It is safe to repeat. A stream is blanked from its end, so nobody reads a whole event after a blank one.
	Erase(ctx context.Context, streams ...string) error

	// Head returns the position of the last event, or Start.
	Head(ctx context.Context) (Position, error)

	// Backlog counts the events after a position. A large count may be an estimate.
	Backlog(ctx context.Context, after Position) (int64, error)

	// Watch calls hint when another process may have appended, until ctx ends. Hints can be lost.
	Watch(ctx context.Context, hint func())

	Close() error
}

// A CommitNotifier is a Log that can spare its process from reading back what it has just written.
type CommitNotifier interface {
	// OnCommit has each commit of this process's appends handed to hear, as a read would give it, before they return.
	OnCommit(hear func(Batch))
}

const (
	// MaxAppendSize bounds one append, as measured by Event.Size.
	MaxAppendSize = 1 << 20
	// MaxReadSize is where a read stops adding events to its result.
	MaxReadSize = 4 << 20
	// PageSize is how many events a reader asks for at a time.
	PageSize = 1000
	// Timeout is how long a backend waits for its server before it reports ErrUnavailable.
	Timeout = 5 * time.Second
)

// The ways in which a Log fails.
var (
	ErrConflict    = errors.New("the stream is not at the expected version")
	ErrTooLarge    = errors.New("an append holds at most 1 MiB")
	ErrBadPosition = errors.New("not a position in this log")
	ErrUnavailable = errors.New("the database is unavailable")
)

// Unavailable marks a backend's own failure. It passes nil through.
func Unavailable(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

// CheckAppend refuses, before any backend is asked, what no backend may accept.
func CheckAppend(events []Event) error {
	if len(events) == 0 {
		return errors.New("an append needs at least one event")
	}
	size := 0
	for i := range events {
		size += events[i].Size()
	}
	if size > MaxAppendSize {
		return ErrTooLarge
	}
	return nil
}

// Stream yields every event of a stream after a version, reading a page at a time.
func Stream(ctx context.Context, log Log, stream string, after int64) iter.Seq2[Event, error] {
	return pages(Event{Version: after}, func(last Event) ([]Event, error) { return log.ReadStream(ctx, stream, last.Version, PageSize) })
}

// All yields every event after a position, reading a page at a time.
func All(ctx context.Context, log Log, after Position) iter.Seq2[Event, error] {
	return pages(Event{Position: after}, func(last Event) ([]Event, error) { return log.ReadAll(ctx, last.Position, PageSize) })
}

// pages yields the events that follow start, asking next for those after the last that it has.
func pages(start Event, next func(last Event) ([]Event, error)) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		for last := start; ; {
			page, err := next(last)
			if err != nil {
				yield(Event{}, err)
				return
			}
			if len(page) == 0 {
				return
			}
			for _, e := range page {
				if !yield(e, nil) {
					return
				}
			}
			last = page[len(page)-1]
		}
	}
}
