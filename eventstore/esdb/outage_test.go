package esdb_test

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/tests/esdbtest"
	"docket/tests/harness"
)

func TestAnUnknownOutcomeIsSettledWithOneEffect(t *testing.T) {
	for name, faults := range map[string][]esdbtest.Fault{
		"lost requests": {esdbtest.LoseRequest, esdbtest.LoseRequest, esdbtest.LoseRequest},
		"lost replies":  {esdbtest.LoseReply, esdbtest.LoseReply, esdbtest.LoseReply},
		"silence":       {esdbtest.Silence},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server, log := start(t)
			server.FailAppends(esdbtest.First(faults...))
			at := logtest.Append(t, log, "bot-1", 0, logtest.Events(3)...)
			if all := logtest.All(t, log, eventstore.Start); len(all) != 3 || all[2].Position != at {
				t.Errorf("appended at %s, and the log holds %+v", at, all)
			}
		})
	}
}

func TestAnOutcomeThatStaysUnknownCanBeSettledLater(t *testing.T) {
	t.Parallel()
	server, log := start(t)
	events := logtest.Events(2)
	server.FailAppends(esdbtest.Every(1, esdbtest.LoseReply))
	if _, err := log.Append(t.Context(), "bot-1", 0, events); !errors.Is(err, eventstore.ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	server.FailAppends(nil)
	wantHead(t, log, logtest.Append(t, log, "bot-1", 0, events...))
	if n := server.Len("docket.bot-1"); n != 2 {
		t.Errorf("the stream holds %d events", n)
	}
}

func TestABrokenReadNeitherRepeatsNorSkips(t *testing.T) {
	server, log := start(t)
	events := logtest.Events(40)
	logtest.Append(t, log, "bot-1", 0, events...)
	faults := esdbtest.First(esdbtest.BreakRead, esdbtest.StrayFrame, esdbtest.BreakRead)
	server.FailReads(faults)
	all, allErr := log.ReadAll(t.Context(), eventstore.Start, 100)
	server.FailReads(faults)
	stream, streamErr := log.ReadStream(t.Context(), "bot-1", 0, 100)
	if want := logtest.IDs(events); !slices.Equal(logtest.IDs(all), want) || !slices.Equal(logtest.IDs(stream), want) {
		t.Errorf("read %d (%v) and %d (%v) of 40 events", len(all), allErr, len(stream), streamErr)
	}
}

// callers use a log from more goroutines than it has connections, until stop is called.
type callers struct {
	worked, failed atomic.Int64
	stop           func()
}

func startCallers(t *testing.T, log eventstore.Log) *callers {
	c := &callers{}
	c.stop = logtest.Background(t, func(ctx context.Context) {
		var running sync.WaitGroup
		defer running.Wait()
		running.Go(func() { log.Watch(ctx, func() {}) })
		for range 48 {
			running.Go(func() {
				for ctx.Err() == nil {
					_, appendErr := log.Append(ctx, logtest.NewStream(), 0, logtest.Events(1))
					_, headErr := log.Head(ctx)
					c.count(t, appendErr)
					c.count(t, headErr)
				}
			})
		}
	})
	return c
}

func (c *callers) count(t *testing.T, err error) {
	switch {
	case err == nil:
		c.worked.Add(1)
	case errors.Is(err, eventstore.ErrUnavailable):
		c.failed.Add(1)
	default:
		t.Errorf("a caller got %v", err)
	}
}

func awaitMore(t *testing.T, what string, counter *atomic.Int64) {
	t.Helper()
	target := counter.Load() + 200
	harness.Eventually(t, what, func() bool { return counter.Load() >= target })
}

// An outage here lasts until discovery has failed many times over, and one failure closes a client for good.
func TestOutagesAreSurvivedAndLeaveNothingBehind(t *testing.T) {
	earlier := goleak.IgnoreCurrent()
	server, log := start(t)
	first := logtest.Append(t, log, "bot-1", 0, logtest.Events(1)...)
	c := startCallers(t, log)
	for range 2 {
		awaitMore(t, "calls work", &c.worked)
		server.Stop()
		awaitMore(t, "calls fail", &c.failed)
		server.Start()
	}
	awaitMore(t, "calls work", &c.worked)
	if events, err := log.ReadStream(t.Context(), "bot-1", 0, 5); err != nil || len(events) != 1 || events[0].Position != first {
		t.Errorf("after the outages: %+v, %v", events, err)
	}

	_ = log.Close() // under the callers' feet
	awaitMore(t, "calls fail", &c.failed)
	c.stop()
	server.Stop()
	harness.Eventually(t, "every goroutine has ended", func() bool { return goleak.Find(earlier) == nil })
}

func TestAServerThatHangsIsUnavailable(t *testing.T) {
	t.Parallel()
	server, log := start(t)
	thaw := server.Freeze()
	var calls sync.WaitGroup
	for range 40 { // one has a connection, most must dial, and some wait for a turn
		calls.Go(func() {
			if _, err := log.Head(t.Context()); !errors.Is(err, eventstore.ErrUnavailable) {
				t.Errorf("got %v", err)
			}
		})
	}
	calls.Wait()

	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := log.Head(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a caller who left got %v", err)
	}
	thaw()
	wantHead(t, log, eventstore.Start)
}

func TestCallsFollowTheLeader(t *testing.T) {
	for name, url := range map[string]func(a, b string) string{
		"one address": func(a, _ string) string { return "esdb://" + a },
		"seeds":       func(a, b string) string { return "esdb://" + a + "," + b },
		"discovery":   func(_, b string) string { return "esdb+discover://" + b },
	} {
		t.Run(name, func(t *testing.T) {
			a := esdbtest.New(t, esdbtest.Options{})
			b := a.Follower()
			log := open(t, url(a.Address(), b.Address())+"?tls=false")
			last := logtest.Append(t, log, "bot-1", 0, logtest.Events(10)...)
			b.Lead()
			wantHead(t, log, last)
			a.Lead()
			if events, err := log.ReadStream(t.Context(), "bot-1", 0, 20); err != nil || len(events) != 10 {
				t.Errorf("read %d events: %v", len(events), err)
			}
			b.Lead()
			wantHead(t, log, logtest.Append(t, log, "bot-1", 10, logtest.Events(1)...))
		})
	}
}

func TestARedirectToADeadLeaderLeavesNothingBehind(t *testing.T) {
	earlier := goleak.IgnoreCurrent()
	server, log := start(t)
	leader := server.Follower()
	leader.Lead()
	leader.Stop()
	if _, err := log.Head(t.Context()); !errors.Is(err, eventstore.ErrUnavailable) {
		t.Errorf("got %v", err)
	}
	server.Lead()
	wantHead(t, log, eventstore.Start)
	_ = log.Close()
	server.Stop()
	harness.Eventually(t, "every goroutine has ended", func() bool { return goleak.Find(earlier) == nil })
}

func TestWatchHintsAgainAfterItsSubscriptionIsDropped(t *testing.T) {
	t.Parallel()
	server, log := start(t)
	var hints atomic.Int64
	logtest.Background(t, func(ctx context.Context) { log.Watch(ctx, func() { hints.Add(1) }) })
	for i, drop := range []func(){func() {}, server.DropSubscriptions, func() { server.Stop(); server.Start() }} {
		drop()
		harness.Eventually(t, "a new subscription hints", func() bool { return hints.Load() == int64(2*i+1) })
		server.Write("orders", "placed", 100)
		server.Write("docket.bot-1", "bot.created", 1)
		harness.Eventually(t, "Docket's event hints, and no other", func() bool { return hints.Load() == int64(2*i+2) })
	}
}
