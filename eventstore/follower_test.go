package eventstore_test

import (
	"context"
	"errors"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newLog(t *testing.T) eventstore.Log {
	t.Helper()
	log, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "log.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return log
}

func TestPollingAloneDelivers(t *testing.T) {
	log := newLog(t)
	follower := logtest.Record(t, logtest.Tail(t, log), eventstore.Start)
	var want []string
	for range 2 {
		e := logtest.Event(`{}`) // appended behind the tail's back, and SQLite gives no hints
		want = append(want, e.ID)
		if got := follower.Until(t, logtest.Append(t, log, logtest.NewStream(), 0, e)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestAFollowerThatFallsOutOfTheTailReadsTheLog(t *testing.T) {
	tail := logtest.Tail(t, newLog(t))
	var want []string
	var last eventstore.Position
	for range 30 {
		e := logtest.Event(`"` + strings.Repeat("x", 900<<10) + `"`)
		want, last = append(want, e.ID), logtest.Append(t, tail, logtest.NewStream(), 0, e)
	}
	for range 2 { // by the second, the tail has certainly moved on
		if got := logtest.Record(t, tail, eventstore.Start).Until(t, last); !slices.Equal(got, want) {
			t.Fatalf("got %d events, want %d", len(got), len(want))
		}
	}
}

func TestAFailingBatchIsReportedAndOfferedAgain(t *testing.T) {
	tail := logtest.Tail(t, newLog(t))
	last := logtest.Append(t, tail, logtest.NewStream(), 0, logtest.Events(3)...)
	position, attempts := eventstore.Start, 0
	failures, handled := make(chan error, 10), make(chan eventstore.Batch, 10)
	logtest.Follow(t, tail, eventstore.Handler{
		Name:       "flaky",
		Checkpoint: func(ctx context.Context) (context.Context, eventstore.Position, error) { return ctx, position, nil },
		Handle: func(_ context.Context, batch eventstore.Batch) error {
			switch attempts++; {
			case attempts == 1:
				panic("a bug")
			case attempts <= 5:
				return errors.New("not yet")
			}
			position = batch.End()
			handled <- batch
			return nil
		},
		Failed: func(err error) { failures <- err },
	})
	if batch := <-handled; batch.After != eventstore.Start || batch.End() != last || len(failures) != 1 {
		t.Fatalf("handled (%s, %s] after %d reports", batch.After, batch.End(), len(failures))
	}
}

func TestStartingAndStoppingLeavesNothingBehind(t *testing.T) {
	tail := logtest.Tail(t, newLog(t))
	logtest.Append(t, tail, logtest.NewStream(), 0, logtest.Events(3)...)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	for range 200 {
		logtest.Follow(t, tail, eventstore.Handler{
			Name: "restless",
			Checkpoint: func(ctx context.Context) (context.Context, eventstore.Position, error) {
				return ctx, eventstore.Start, nil
			},
			Handle: func(context.Context, eventstore.Batch) error { return nil },
		})()
	}
}

// swappable is a log that fails over to another.
type swappable struct {
	eventstore.Log
	now atomic.Pointer[eventstore.Log]
}

func (s *swappable) Head(ctx context.Context) (eventstore.Position, error) {
	return (*s.now.Load()).Head(ctx)
}

func (s *swappable) ReadAll(ctx context.Context, after eventstore.Position, limit int) ([]eventstore.Event, error) {
	return (*s.now.Load()).ReadAll(ctx, after, limit)
}

func (s *swappable) ReadStream(ctx context.Context, stream string, after int64, limit int) ([]eventstore.Event, error) {
	return (*s.now.Load()).ReadStream(ctx, stream, after, limit)
}

func TestATailStopsWhenItsLogIsRewound(t *testing.T) {
	for name, replicaHolds := range map[string]int{"shorter": 2, "already written past": 9} {
		t.Run(name, func(t *testing.T) {
			primary, replica := newLog(t), newLog(t)
			log := &swappable{Log: primary}
			log.now.Store(&primary)
			tail, err := eventstore.NewTail(t.Context(), log)
			if err != nil {
				t.Fatal(err)
			}
			stopped := make(chan error)
			go func() { stopped <- tail.Run(t.Context()) }()
			logtest.Append(t, tail, logtest.NewStream(), 0, logtest.Events(5)...)
			if _, err := tail.Next(t.Context(), eventstore.Start); err != nil {
				t.Fatal(err)
			}

			logtest.Append(t, replica, logtest.NewStream(), 0, logtest.Events(replicaHolds)...)
			log.now.Store(&replica)
			_, _ = tail.Head(t.Context())
			if err := <-stopped; !errors.Is(err, eventstore.ErrRewound) {
				t.Errorf("it stopped with %v", err)
			}
			if _, err := tail.Head(t.Context()); !errors.Is(err, eventstore.ErrUnavailable) {
				t.Errorf("a request would get %v", err)
			}
		})
	}
}

// The seal hashes what the tail gives it, and an audit what the log does.
func TestATailGivesItsOwnAppendsAsTheLogWould(t *testing.T) {
	log := newLog(t)
	tail, err := eventstore.NewTail(t.Context(), log) // it does not run, so it has only what it hears
	if err != nil {
		t.Fatal(err)
	}
	events := logtest.Events(2)
	events[0].Time, events[0].Data = time.Unix(1e9, 123_456_789).In(time.FixedZone("east", 3600)), []byte(`{ "é": "\u00e9" }`)
	events[1].Request = &eventstore.Request{Key: "k", Hash: "h", Answer: []byte(`{ "id": "\u00e9<\/>" }`)}
	logtest.Append(t, tail, logtest.NewStream(), 0, events...)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	heard, err := tail.Next(ctx, eventstore.Start)
	read := logtest.All(t, log, eventstore.Start)
	if err != nil || !reflect.DeepEqual(heard, []*eventstore.Event{&read[0], &read[1]}) {
		t.Fatalf("heard %+v, %v, and read %+v", heard, err, read)
	}
}
