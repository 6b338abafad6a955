package logtest

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/eventstore"
)

// Run holds a backend to the Log's contract. create returns a way to open one new, empty log:
// each call of that opens the same log again.
func Run(t *testing.T, create func(t *testing.T) (open func() eventstore.Log)) {
	for name, test := range map[string]func(*testing.T, eventstore.Log){
		"an empty log has nothing":                    empty,
		"an event comes back as it went in":           roundTrip,
		"an append names the exact version":           exactVersion,
		"a repeated append writes nothing":            repeated,
		"an append past 1 MiB is refused whole":       tooLarge,
		"reads page in order and stay bounded":        paging,
		"a position from elsewhere is refused":        badPosition,
		"one racer wins and no neighbour suffers":     race,
		"followers see every event once and in order": followers,
		"the head covers every acknowledged append":   headCovers,
		"an erased event keeps only its leaf":         erased,
	} {
		t.Run(name, func(t *testing.T) {
			log := create(t)()
			t.Cleanup(func() { check(t, log.Close()) })
			test(t, log)
		})
	}
	t.Run("events outlive the process", func(t *testing.T) {
		open, stream := create(t), NewStream()
		log := open()
		first := Append(t, log, stream, 0, Events(2)...)
		check(t, log.Close())
		log = open()
		defer log.Close()
		if second := Append(t, log, stream, 2, Events(1)...); second <= first || len(All(t, log, eventstore.Start)) != 3 {
			t.Errorf("after reopening, the log went from %s to %s with %d events", first, second, len(All(t, log, eventstore.Start)))
		}
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func empty(t *testing.T, log eventstore.Log) {
	head, err := log.Head(t.Context())
	check(t, err)
	events, err := log.ReadStream(t.Context(), NewStream(), 0, 10)
	check(t, err)
	backlog, err := log.Backlog(t.Context(), eventstore.Start)
	check(t, err)
	if head != eventstore.Start || len(events) != 0 || backlog != 0 || len(All(t, log, eventstore.Start)) != 0 {
		t.Errorf("head %q, backlog %d, stream %v", head, backlog, events)
	}
}

func roundTrip(t *testing.T, log eventstore.Log) {
	e := Event(`{"z": 1.0,  "a": "\u0000 \u00e9 é <&>", "big": 12345678901234567890}`)
	e.Time = time.Date(2026, 1, 2, 3, 4, 5, 678_901_234, time.FixedZone("", 3600))
	e.Metadata = eventstore.Metadata{
		Schema: 3, WorkspaceID: "w", CorrelationID: "c", CausationID: "cause", Traceparent: "00-t-s-01",
		Actor:   eventstore.Actor{ID: "b", Kind: "bot", OnBehalfOf: "p", Via: "token:t"},
		Request: &eventstore.Request{Key: "k", Hash: "h", Answer: []byte(`{"id":"x"}`)},
	}
	stream := NewStream() + ".é"
	position := Append(t, log, stream, 0, e)

	e.Stream, e.Version, e.Position, e.Time = stream, 1, position, time.Date(2026, 1, 2, 2, 4, 5, 678_901_000, time.UTC)
	inStream, err := log.ReadStream(t.Context(), stream, 0, 10)
	check(t, err)
	for _, got := range [][]eventstore.Event{inStream, All(t, log, eventstore.Start)} {
		if !reflect.DeepEqual(got, []eventstore.Event{e}) {
			t.Errorf("got  %+v\nwant %+v", got, e)
		}
	}
}

func exactVersion(t *testing.T, log eventstore.Log) {
	stream := NewStream()
	Append(t, log, stream, 0, Events(2)...)
	for target, versions := range map[string][]int64{stream: {0, 1, 3}, NewStream(): {-1, 1}} {
		for _, expected := range versions {
			if _, err := log.Append(t.Context(), target, expected, Events(2)); !errors.Is(err, eventstore.ErrConflict) {
				t.Errorf("expecting version %d: got %v, want a conflict", expected, err)
			}
		}
	}
	Append(t, log, stream, 2, Events(1)...)
	if all := All(t, log, eventstore.Start); len(all) != 3 || all[2].Version != 3 {
		t.Errorf("the log holds %+v", all)
	}
}

func repeated(t *testing.T, log eventstore.Log) {
	stream, first, second := NewStream(), Events(3), Events(2)
	at := []eventstore.Position{Append(t, log, stream, 0, first...), Append(t, log, stream, 3, second...)}
	Append(t, log, stream, 5, Events(1)...)
	again := []eventstore.Position{Append(t, log, stream, 0, first...), Append(t, log, stream, 3, second...)}
	if n := len(All(t, log, eventstore.Start)); !slices.Equal(again, at) || n != 6 {
		t.Errorf("repeats answered %v, not %v, and left %d events", again, at, n)
	}
}

func payload(size int) string { return `"` + strings.Repeat("x", size-2) + `"` }

func tooLarge(t *testing.T, log eventstore.Log) {
	half := eventstore.MaxAppendSize / 2
	_, err := log.Append(t.Context(), NewStream(), 0, []eventstore.Event{Event(payload(half)), Event(payload(half))})
	if !errors.Is(err, eventstore.ErrTooLarge) || len(All(t, log, eventstore.Start)) != 0 {
		t.Errorf("got %v", err)
	}
	Append(t, log, NewStream(), 0, Event(payload(eventstore.MaxAppendSize-new(eventstore.Event).Size())))
}

func paging(t *testing.T, log eventstore.Log) {
	stream := NewStream()
	small := Events(25)
	last := Append(t, log, stream, 0, small...)
	all := All(t, log, eventstore.Start)
	for i := 1; i < len(all); i++ {
		if all[i-1].Position >= all[i].Position {
			t.Fatalf("position %s comes before %s", all[i-1].Position, all[i].Position)
		}
	}
	page, err := log.ReadAll(t.Context(), all[9].Position, 5)
	check(t, err)
	inStream, err := log.ReadStream(t.Context(), stream, 10, 5)
	check(t, err)
	backlog, err := log.Backlog(t.Context(), all[9].Position)
	check(t, err)
	if want := IDs(small[10:15]); !slices.Equal(IDs(page), want) || !slices.Equal(IDs(inStream), want) || backlog != 15 {
		t.Errorf("after the tenth: %v and %v with a backlog of %d, want %v and 15", IDs(page), IDs(inStream), backlog, want)
	}

	const large = 12
	for i := range int64(large) {
		Append(t, log, stream, 25+i, Event(payload(900<<10)))
	}
	page, err = log.ReadAll(t.Context(), last, eventstore.PageSize)
	check(t, err)
	inStream, err = log.ReadStream(t.Context(), stream, 25, eventstore.PageSize)
	check(t, err)
	if len(page) > 5 || len(inStream) > 5 || len(All(t, log, last)) != large {
		t.Errorf("pages of %d and %d large events, %d in all", len(page), len(inStream), len(All(t, log, last)))
	}
}

func badPosition(t *testing.T, log eventstore.Log) {
	for _, p := range []eventstore.Position{"", "7", "yesterday", "-000000000000001"} {
		if _, err := log.ReadAll(t.Context(), p, 1); !errors.Is(err, eventstore.ErrBadPosition) {
			t.Errorf("after %q: %v", p, err)
		}
	}
}

func race(t *testing.T, log eventstore.Log) {
	const racers, rounds = 32, 10
	contested := NewStream()
	for round := range int64(rounds) {
		var wins atomic.Int32
		var wg sync.WaitGroup
		for range racers {
			wg.Go(func() {
				if _, err := log.Append(t.Context(), contested, 2*round, Events(2)); err == nil {
					wins.Add(1)
				} else if !errors.Is(err, eventstore.ErrConflict) {
					t.Errorf("a loser got %v", err)
				}
			})
			wg.Go(func() {
				own := NewStream()
				_, err := log.Append(t.Context(), own, 0, Events(1))
				if back, readErr := log.ReadStream(t.Context(), own, 0, 5); err != nil || readErr != nil || len(back) != 1 {
					t.Errorf("a neighbour got %v, then read %d events and %v", err, len(back), readErr)
				}
			})
		}
		wg.Wait()
		if wins.Load() != 1 {
			t.Fatalf("round %d had %d winners", round, wins.Load())
		}
	}
	if n := len(All(t, log, eventstore.Start)); n != rounds*(racers+2) {
		t.Errorf("the log holds %d events", n)
	}
}

func followers(t *testing.T, log eventstore.Log) {
	Append(t, log, NewStream(), 0, Events(1200)...) // older than the tail, so there is catching up to do
	tail := Tail(t, log)
	recorders := []*Recorder{Record(t, tail, eventstore.Start)}
	const writers, appends = 16, 40
	var wg sync.WaitGroup
	for range writers {
		wg.Go(func() {
			for stream, i := NewStream(), int64(0); i < appends; i++ {
				if _, err := tail.Append(t.Context(), stream, 2*i, Events(2)); err != nil {
					t.Error(err)
				}
			}
		})
		recorders = append(recorders, Record(t, tail, eventstore.Start))
	}
	wg.Wait()
	all := All(t, log, eventstore.Start)
	for _, r := range recorders {
		if got := r.Until(t, all[len(all)-1].Position); !slices.Equal(got, IDs(all)) || len(got) != 1200+2*writers*appends {
			t.Fatalf("a follower saw %d events, and the log has %d", len(got), len(all))
		}
	}
}

func headCovers(t *testing.T, log eventstore.Log) {
	tail := Tail(t, log)
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() {
			for range 25 {
				position, err := tail.Append(t.Context(), NewStream(), 0, Events(1))
				if head, headErr := tail.Head(t.Context()); err != nil || headErr != nil || head < position {
					t.Errorf("appended at %s (%v), and the head is %s (%v)", position, err, head, headErr)
				}
			}
		})
	}
	wg.Wait()
	head, err := tail.Head(t.Context())
	check(t, err)
	if all := All(t, log, eventstore.Start); head != all[len(all)-1].Position {
		t.Errorf("the head is %s, and the last event is at %s", head, all[len(all)-1].Position)
	}
}
