// Package loop is the one loop behind all background work. It finds what is due, shares its slots fairly, keeps
// leases, backs off after a failure and reports what is stuck. What the work is, each Kind says.
package loop

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"docket/eventstore"
)

// A Loop is one node's background work.
type Loop struct{ queues []*queue }

// New returns a loop that works while Run and its Handler are running.
func New(kinds ...Kind) *Loop {
	l := new(Loop)
	for _, kind := range kinds {
		l.queues = append(l.queues, newQueue(kind))
	}
	return l
}

// Run works until ctx ends, and then waits for the tasks that are under way.
func (l *Loop) Run(ctx context.Context) {
	var queues sync.WaitGroup
	for _, q := range l.queues {
		queues.Go(func() { q.run(ctx) })
	}
	queues.Wait()
}

// Handler wakes the loop for the events after a position.
func (l *Loop) Handler(position eventstore.Position) eventstore.Handler {
	return eventstore.Handler{
		Name:       "workers",
		Checkpoint: func(ctx context.Context) (context.Context, eventstore.Position, error) { return ctx, position, nil },
		Handle: func(_ context.Context, batch eventstore.Batch) error {
			for _, q := range l.queues {
				q.notice(batch.Events)
			}
			position = batch.End()
			return nil
		},
		Failed: func(err error) { slog.Error("the workers have stopped following the log", "error", err) },
	}
}

// Stats says how one kind of work stands.
type Stats struct {
	Kind string
	// Waiting counts the tasks that are due and have no slot. The oldest has waited since Since.
	Waiting int
	Since   time.Time
	// Running counts this node's tasks, and Stuck those whose last try failed.
	Running, Stuck int
}

// Stats describes each kind, except one whose backlog cannot be read.
func (l *Loop) Stats(ctx context.Context) (all []Stats) {
	for _, q := range l.queues {
		var err error
		stats := q.stats()
		if q.Backlog != nil {
			stats.Waiting, stats.Since, err = q.Backlog(ctx)
		}
		if err == nil {
			all = append(all, stats)
		}
	}
	return all
}
