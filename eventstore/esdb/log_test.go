package esdb_test

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"docket/eventstore"
	"docket/eventstore/esdb"
	"docket/eventstore/logtest"
	"docket/tests/esdbtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func open(t *testing.T, url string) *esdb.Log {
	t.Helper()
	log, err := esdb.Open(t.Context(), url, keysOf(t))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return log
}

func start(t *testing.T) (*esdbtest.Server, *esdb.Log) {
	t.Helper()
	server := esdbtest.New(t, esdbtest.Options{})
	return server, open(t, server.URL())
}

func wantHead(t *testing.T, log eventstore.Log, want eventstore.Position) {
	t.Helper()
	if head, err := log.Head(t.Context()); err != nil || head != want {
		t.Fatalf("the head is %s (%v), want %s", head, err, want)
	}
}

func positionAt(commit, prepare uint64) eventstore.Position {
	return eventstore.Position(fmt.Sprintf("%016x%016x", commit, prepare))
}

func TestConformance(t *testing.T) {
	servers := map[string]func(*testing.T) (url string){
		"calm": func(t *testing.T) string { return esdbtest.New(t, esdbtest.Options{}).URL() },
		"through a follower, with TLS": func(t *testing.T) string {
			return esdbtest.New(t, esdbtest.Options{Secure: true}).Follower().URL()
		},
		"with faults": func(t *testing.T) string {
			server := esdbtest.New(t, esdbtest.Options{})
			server.FailAppends(func(n int) esdbtest.Fault {
				return map[int]esdbtest.Fault{1: esdbtest.LoseReply, 4: esdbtest.LoseRequest}[n%11]
			})
			// Reads give up sooner, so their faults are rare enough never to strike one read four times.
			server.FailReads(func(n int) esdbtest.Fault {
				return map[int]esdbtest.Fault{2: esdbtest.BreakRead, 5: esdbtest.NoLeader}[n%101]
			})
			return server.URL()
		},
	}
	if url := os.Getenv("DOCKET_TEST_ESDB"); url != "" {
		separator := "?"
		if strings.Contains(url, "?") {
			separator = "&"
		}
		servers["real"] = func(*testing.T) string { return url + separator + "namespace=docket_test_" + rand.Text() }
	}
	for name, serve := range servers {
		t.Run(name, func(t *testing.T) {
			logtest.Run(t, func(t *testing.T) func() eventstore.Log {
				url := serve(t)
				return func() eventstore.Log { return open(t, url) }
			})
		})
	}
}

func TestWhateverElseSharesTheServerIsIgnored(t *testing.T) {
	server, log := start(t)
	other := open(t, server.URL()+"&namespace=docket_staging")
	events := logtest.Events(2)
	server.Write("bot-1", "bot.created", 3)
	last := logtest.Append(t, log, "bot-1", 0, events...)
	logtest.Append(t, other, "bot-1", 0, logtest.Events(1)...)
	server.Write("docket.links", "$>", 1)
	server.Write("$ce-docket.bot", "$>", 1)
	server.Write("docketeer-1", "bot.created", 1)

	wantHead(t, log, last)
	if all := logtest.All(t, log, eventstore.Start); !slices.Equal(logtest.IDs(all), logtest.IDs(events)) || server.Len("docket.bot-1") != 2 {
		t.Errorf("the log holds %+v", all)
	}
}

func TestForeignRecordsAreScannedOnce(t *testing.T) {
	server, log := start(t)
	server.Write("orders", "placed", 3000)
	logtest.Append(t, log, "bot-1", 0, logtest.Events(1)...)
	server.Write("orders", "placed", 3000)
	last := logtest.Append(t, log, "bot-1", 1, logtest.Events(1)...)
	server.Write("orders", "placed", 3000)

	look := func() {
		wantHead(t, log, last)
		if events := logtest.All(t, log, last); len(events) != 0 {
			t.Fatalf("after the head: %+v", events)
		}
	}
	look()
	before := server.Served()
	for range 10 {
		server.Write("orders", "placed", 1)
		look()
	}
	if served := server.Served() - before; served > 150 {
		t.Errorf("ten more looks at the end took %d records", served)
	}

	readFirst := func() {
		if events, err := log.ReadAll(t.Context(), eventstore.Start, 1); err != nil || len(events) != 1 || events[0].Version != 1 {
			t.Fatalf("got %+v, %v", events, err)
		}
	}
	readFirst()
	before = server.Served()
	readFirst()
	if served := server.Served() - before; served > 10 {
		t.Errorf("a second read from the start took %d records", served)
	}
	if all := logtest.All(t, log, eventstore.Start); len(all) != 2 {
		t.Errorf("the log holds %+v", all)
	}
}

func TestALargeBacklogIsEstimatedFromASample(t *testing.T) {
	server, log := start(t)
	var last eventstore.Position
	for range 50 {
		last = logtest.Append(t, log, logtest.NewStream(), 0, logtest.Events(100)...)
	}
	server.Write("orders", "placed", 5)
	before := server.Served()
	if n, err := log.Backlog(t.Context(), eventstore.Start); err != nil || n < 4500 || n > 5500 || server.Served()-before > 2500 {
		t.Errorf("a backlog of 5000 came to %d (%v), from %d records", n, err, server.Served()-before)
	}
	if n, err := log.Backlog(t.Context(), last); err != nil || n != 0 {
		t.Errorf("the backlog at the head is %d (%v)", n, err)
	}
}

func TestOnlyAnEventsPositionIsAPosition(t *testing.T) {
	server, log := start(t)
	foreign := server.Write("orders", "placed", 1)
	first := logtest.Append(t, log, "bot-1", 0, logtest.Events(1)...)
	last := logtest.Append(t, log, "bot-1", 1, logtest.Events(1)...)
	for what, p := range map[string]eventstore.Position{
		"inside a record":        positionAt(foreign+1, foreign+1),
		"a foreign record":       positionAt(foreign, foreign),
		"with the wrong prepare": first[:16] + "0000000000000001",
		"prepared after commit":  positionAt(1, 2),
		"the server's end":       positionAt(1<<64-1, 1<<64-1),
		"the start, spelt out":   positionAt(0, 0),
		"in capitals":            "00000000000FFFFF00000000000FFFFF",
		"from a SQL log":         "0000000000000001",
	} {
		if _, err := log.ReadAll(t.Context(), p, 1); !errors.Is(err, eventstore.ErrBadPosition) || errors.Is(err, eventstore.ErrUnavailable) {
			t.Errorf("%s: %v", what, err)
		}
	}
	if events, err := log.ReadAll(t.Context(), positionAt(1<<40, 1<<40), 1); err != nil || len(events) != 0 {
		t.Errorf("past the end: %v, %v", events, err)
	}
	wantHead(t, log, last)

	server.FailReads(esdbtest.Every(1, esdbtest.NoLeader))
	if _, err := log.ReadAll(t.Context(), first, 1); !errors.Is(err, eventstore.ErrUnavailable) {
		t.Errorf("a good position during an election: %v", err)
	}
}

func TestWhatTheServerWouldMishandleIsRefused(t *testing.T) {
	server, log := start(t)
	wordy := logtest.Event(`{}`)
	wordy.CorrelationID = strings.Repeat("x", eventstore.MaxAppendSize)
	if _, err := log.Append(t.Context(), "bot-1", 0, append([]eventstore.Event{wordy}, logtest.Events(500)...)); !errors.Is(err, eventstore.ErrTooLarge) {
		t.Errorf("large metadata: %v", err)
	}
	if _, err := log.Append(t.Context(), "bot-1", -1, logtest.Events(1)); !errors.Is(err, eventstore.ErrConflict) {
		t.Errorf("a negative version: %v", err)
	}
	for _, id := range []string{"", "7", "00000000-0000-0000-0000-000000000000", "AAAAAAAA-0000-0000-0000-000000000000"} {
		if _, err := log.Append(t.Context(), "bot-1", 0, []eventstore.Event{{ID: id, Type: "thing.happened"}}); err == nil {
			t.Errorf("the id %q was accepted", id)
		}
	}
	if n := server.Len("docket.bot-1"); n != 0 {
		t.Errorf("%d events were written", n)
	}

	strict := open(t, esdbtest.New(t, esdbtest.Options{MaxAppendSize: 100}).URL())
	if _, err := strict.Append(t.Context(), "bot-1", 0, logtest.Events(1)); !errors.Is(err, eventstore.ErrTooLarge) {
		t.Errorf("past the server's own cap: %v", err)
	}
}
