// Package logtest is the conformance suite that every eventstore.Log passes.
package logtest

import (
	"context"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"docket/eventstore"
	"docket/platform/wait"
)

// Event returns a new event with the given payload.
func Event(data string) eventstore.Event {
	id := uuid.NewString()
	return eventstore.Event{
		ID: id, Type: "thing.happened", Time: time.Now(), Data: []byte(data),
		Metadata: eventstore.Metadata{Schema: 1, Actor: eventstore.Actor{ID: "tester", Kind: "person"}, CorrelationID: id},
	}
}

// Events returns n new events.
func Events(n int) []eventstore.Event {
	events := make([]eventstore.Event, n)
	for i := range events {
		events[i] = Event(`{}`)
	}
	return events
}

// NewStream names a stream that no other test uses.
func NewStream() string { return "thing-" + uuid.NewString() }

// Append appends, or fails the test.
func Append(t testing.TB, log eventstore.Log, stream string, expected int64, events ...eventstore.Event) eventstore.Position {
	t.Helper()
	position, err := log.Append(context.Background(), stream, expected, events)
	if err != nil {
		t.Fatalf("append to %s at %d: %v", stream, expected, err)
	}
	return position
}

// All returns the events after a position, or fails the test.
func All(t testing.TB, log eventstore.Log, after eventstore.Position) (events []eventstore.Event) {
	t.Helper()
	for e, err := range eventstore.All(context.Background(), log, after) {
		if err != nil {
			t.Fatalf("read the log: %v", err)
		}
		events = append(events, e)
	}
	return events
}

// Tail returns a tail that runs until the test ends.
func Tail(t testing.TB, log eventstore.Log) *eventstore.Tail {
	t.Helper()
	tail, err := eventstore.NewTail(context.Background(), log)
	if err != nil {
		t.Fatal(err)
	}
	Background(t, func(ctx context.Context) {
		if err := tail.Run(ctx); err != nil {
			t.Errorf("the tail stopped: %v", err)
		}
	})
	return tail
}

// Follow runs handlers until the test ends, or until the function that it returns is called.
func Follow(t testing.TB, tail *eventstore.Tail, handlers ...eventstore.Handler) (stop func()) {
	return Background(t, func(ctx context.Context) {
		if err := eventstore.Follow(ctx, tail, handlers...); err != nil {
			t.Errorf("follow: %v", err)
		}
	})
}

// Background runs something until the test ends, or until the function that it returns is called.
func Background(t testing.TB, run func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { run(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return stop
}

// A Recorder is a handler that keeps what it is given.
type Recorder struct {
	mu       sync.Mutex
	position eventstore.Position
	ids      []string
	moved    wait.Signal
}

// Record follows a tail from a position.
func Record(t testing.TB, tail *eventstore.Tail, after eventstore.Position) *Recorder {
	r := &Recorder{position: after}
	Follow(t, tail, eventstore.Handler{
		Name: "recorder",
		Checkpoint: func(ctx context.Context) (context.Context, eventstore.Position, error) {
			position, _ := r.state()
			return ctx, position, nil
		},
		Handle: func(_ context.Context, batch eventstore.Batch) error {
			defer r.moved.Broadcast()
			r.mu.Lock()
			defer r.mu.Unlock()
			for _, e := range batch.Events {
				r.ids = append(r.ids, e.ID)
			}
			r.position = batch.End()
			return nil
		},
		Failed: func(err error) { t.Errorf("the recorder failed: %v", err) },
	})
	return r
}

func (r *Recorder) state() (eventstore.Position, []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.position, r.ids
}

// Until waits for the recorder to reach a position, and returns the ids that it was given.
func (r *Recorder) Until(t testing.TB, position eventstore.Position) []string {
	t.Helper()
	for deadline := time.After(time.Minute); ; {
		moved := r.moved.Next()
		reached, ids := r.state()
		if reached >= position {
			return ids
		}
		select {
		case <-moved:
		case <-deadline:
			t.Fatalf("the follower is stuck at %s, short of %s", reached, position)
		}
	}
}

// IDs returns the events' ids.
func IDs(events []eventstore.Event) (ids []string) {
	for _, e := range events {
		ids = append(ids, e.ID)
	}
	return ids
}
