package commands

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
)

type added struct {
	Amount int `json:"amount"`
}

func (added) EventType() string { return "counter.added" }

// Schema 1 called the amount n.
var counters = event.NewCategory("counter", event.On(event.NoTopic), event.Of(added{}, "Added", func(old jsontext.Value) (jsontext.Value, error) {
	return jsontext.Value(strings.Replace(string(old), `"n"`, `"amount"`, 1)), nil
}))

type counter struct{ total int }

func (c *counter) Evolve(e event.Event, _ int64) {
	if e, ok := e.(added); ok {
		c.total += e.Amount
	}
}

// raiseTo answers, as its number, the total that it decided on.
func raiseTo(svc *Service, call Call, total int) (Answer, error) {
	return execute(context.Background(), svc, call, on(counters, "c"), func(c *counter) (outcome, error) {
		if c.total >= total {
			return outcome{number: c.total}, nil
		}
		return outcome{events: []event.Event{added{total - c.total}}, number: c.total}, nil
	})
}

func add(svc *Service, call Call, id string) (Answer, error) {
	return execute(context.Background(), svc, call, on(counters, id), func(c *counter) (outcome, error) {
		return outcome{events: []event.Event{added{1}}, number: c.total + 1}, nil
	})
}

// spyLog counts what it is asked, and can fail an append before or after it lands.
type spyLog struct {
	eventstore.Log
	read, appends, conflicts atomic.Int64
	failAt, loseReplyAt      int64
}

func (l *spyLog) ReadStream(ctx context.Context, stream string, after int64, limit int) ([]eventstore.Event, error) {
	events, err := l.Log.ReadStream(ctx, stream, after, limit)
	l.read.Add(int64(len(events)))
	return events, err
}

func (l *spyLog) Append(ctx context.Context, stream string, expected int64, events []eventstore.Event) (eventstore.Position, error) {
	n := l.appends.Add(1)
	if n == l.failAt {
		return "", eventstore.ErrUnavailable
	}
	position, err := l.Log.Append(ctx, stream, expected, events)
	if errors.Is(err, eventstore.ErrConflict) {
		l.conflicts.Add(1)
	}
	if n == l.loseReplyAt {
		return "", eventstore.ErrUnavailable
	}
	return position, err
}

func newLog(t *testing.T) *spyLog {
	t.Helper()
	log, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "log.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return &spyLog{Log: log}
}

func must(t *testing.T) func(Answer, error) Answer {
	return func(a Answer, err error) Answer {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return a
	}
}

func TestCommandsOnOneStreamQueueInsteadOfColliding(t *testing.T) {
	log := newLog(t)
	svc := New(log, nil)
	var wg sync.WaitGroup
	for range 200 {
		wg.Go(func() {
			if a, err := add(svc, Call{}, "c"); err != nil || int64(a.Number) != a.Version {
				t.Errorf("got %+v, %v", a, err)
			}
		})
	}
	wg.Wait()
	if log.appends.Load() != 200 || log.conflicts.Load() != 0 || log.read.Load() != 0 {
		t.Errorf("%d appends, %d conflicts, %d events read", log.appends.Load(), log.conflicts.Load(), log.read.Load())
	}
}

func TestTwoNodesOnOneBusyStreamBothGetThrough(t *testing.T) {
	log := newLog(t)
	var wg sync.WaitGroup
	for _, svc := range []*Service{New(log, nil), New(log, nil)} {
		for range 8 {
			wg.Go(func() {
				for range 20 {
					if a, err := add(svc, Call{}, "c"); err != nil || int64(a.Number) != a.Version {
						t.Errorf("got %+v, %v", a, err)
					}
				}
			})
		}
	}
	wg.Wait()
	if n := len(logtest.All(t, log, eventstore.Start)); n != 320 {
		t.Errorf("the log holds %d events", n)
	}
}

func TestAStaleCacheNeverDecides(t *testing.T) {
	log, ok := newLog(t), must(t)
	here, there := New(log, nil), New(log, nil)
	ok(raiseTo(here, Call{}, 5))
	ok(raiseTo(there, Call{}, 9))
	if a := ok(raiseTo(here, Call{}, 3)); a.Number != 9 || a.Version != 2 {
		t.Errorf("with nothing to append: %+v", a)
	}
	ok(raiseTo(there, Call{}, 12))
	if a := ok(raiseTo(here, Call{IfMatch: new(int64(3))}, 20)); a.Number != 12 || a.Version != 4 {
		t.Errorf("with If-Match on a version that only the other node had seen: %+v", a)
	}
}

// numbered is labelled by its place, as a lane's lease is.
type numbered struct {
	N int `json:"n"`
}

func (numbered) EventType() string    { return "ticket.numbered" }
func (e numbered) Label() event.Label { return event.Label(fmt.Sprint(e.N)) }
func (e numbered) Cause() event.Label { return event.Label(fmt.Sprint(e.N - 1)) }

type dispenser struct{ last int }

func (d *dispenser) Evolve(event.Event, int64) { d.last++ }

func TestANodeDoesNotTakeAnothersEventOfTheSameLabelForItsOwn(t *testing.T) {
	log, tickets := newLog(t), event.NewCategory("ticket", event.On(event.NoTopic), event.Of(numbered{}, "Took a number"))
	here, there := New(log, nil), New(log, nil)
	for i, node := range []*Service{here, there, here} {
		a := must(t)(execute(t.Context(), node, Call{}, on(tickets, "t"), func(d *dispenser) (outcome, error) {
			return outcome{events: []event.Event{numbered{d.last + 1}, numbered{d.last + 2}}, number: d.last + 2}, nil
		}))
		if a.Number != 2*(i+1) {
			t.Fatalf("command %d got %+v", i+1, a)
		}
	}
	all := logtest.All(t, log, eventstore.Start)
	for i, e := range all[1:] {
		if e.CausationID != all[i].ID {
			t.Errorf("event %d names %q as its cause, not %s", e.Version, e.CausationID, all[i].ID)
		}
	}
}

func TestARetryAfterALostReplyHasOneEffect(t *testing.T) {
	log, ok := newLog(t), must(t)
	log.loseReplyAt = 1
	svc, keyed := New(log, nil), Call{Key: "k", Hash: "h"}
	if _, err := add(svc, keyed, "c"); !errors.Is(err, eventstore.ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	ok(add(svc, Call{}, "c"))
	for _, node := range []*Service{svc, New(log, nil)} {
		if a := ok(add(node, keyed, "c")); a.Number != 1 || a.Version != 1 {
			t.Errorf("the retry got %+v", a)
		}
		if _, err := add(node, Call{Key: "k", Hash: "other"}, "c"); !errors.Is(err, ErrKeyReused) {
			t.Errorf("another request under the key got %v", err)
		}
	}
	if n := len(logtest.All(t, log, eventstore.Start)); n != 2 {
		t.Errorf("the log holds %d events", n)
	}
}

func TestKeysLastADayAndTheFirstForEver(t *testing.T) {
	svc, ok := New(newLog(t), nil), must(t)
	now := time.Now()
	svc.now = func() time.Time { return now }
	ok(add(svc, Call{Key: "first", Hash: "h"}, "c"))
	ok(add(svc, Call{Key: "second", Hash: "h"}, "c"))

	now = now.Add(24 * time.Hour)
	ok(add(svc, Call{Key: "third", Hash: "h"}, "c"))
	if a := ok(add(svc, Call{Key: "second", Hash: "h"}, "c")); a.Version != 2 {
		t.Errorf("after a day: %+v", a)
	}
	now = now.Add(2 * time.Hour)
	ok(add(svc, Call{Key: "fourth", Hash: "h"}, "c"))
	if first, second := ok(add(svc, Call{Key: "first", Hash: "h"}, "c")), ok(add(svc, Call{Key: "second", Hash: "h"}, "c")); first.Version != 1 || second.Version != 5 {
		t.Errorf("after 26 hours: %+v and %+v", first, second)
	}
}

func TestAWorkersKeyNeverExpires(t *testing.T) {
	log, ok := newLog(t), must(t)
	ok(add(New(log, nil), Call{Key: "first", Hash: "h"}, "c"))
	ok(add(New(log, nil), Call{Key: "run/reply"}, "c"))

	nextYear := New(log, nil)
	nextYear.now = func() time.Time { return time.Now().AddDate(1, 0, 0) }
	ok(add(nextYear, Call{Key: "later", Hash: "h"}, "c"))
	if a := ok(add(nextYear, Call{Key: "run/reply"}, "c")); a.Version != 2 {
		t.Errorf("the step was taken again: %+v", a)
	}
}

func TestOldSchemasAreUpcastAndNewerOnesRefused(t *testing.T) {
	log := newLog(t)
	store := func(id string, schema int, data string) {
		e := logtest.Event(data)
		e.Type, e.Schema = added{}.EventType(), schema
		logtest.Append(t, log, counters.Stream(id), 0, e)
	}
	store("old", 1, `{"n":41}`)
	store("new", 3, `{}`)
	svc := New(log, nil)
	if a := must(t)(add(svc, Call{}, "old")); a.Number != 42 {
		t.Errorf("got %+v", a)
	}
	if all := logtest.All(t, log, eventstore.Start); string(all[0].Data) != `{"n":41}` || all[2].Schema != 2 {
		t.Errorf("the log holds %+v", all)
	}
	if _, err := add(svc, Call{}, "new"); !errors.Is(err, event.ErrTooNew) {
		t.Errorf("got %v", err)
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	for name, c := range map[string]*cache{"in streams": newCache(10, 1<<30), "in bytes": newCache(1000, 11<<10)} {
		svc := New(newLog(t), nil)
		svc.streams = c
		for round := 1; round <= 2; round++ {
			for i := range 50 {
				if a := must(t)(add(svc, Call{}, fmt.Sprint(i))); a.Number != round {
					t.Fatalf("%s: a forgotten stream came back as %+v", name, a)
				}
			}
		}
		if c.idle.Len() != 10 || len(c.busy) != 0 {
			t.Errorf("%s: %d idle and %d busy", name, c.idle.Len(), len(c.busy))
		}
	}
}

func TestAPanicDoesNotWedgeOrPoisonAStream(t *testing.T) {
	svc := New(newLog(t), nil)
	must(t)(add(svc, Call{}, "c"))
	func() {
		defer func() { _ = recover() }()
		_, _ = execute(t.Context(), svc, Call{}, on(counters, "c"), func(c *counter) (outcome, error) {
			c.total = 99
			panic("a bug")
		})
	}()
	if a := must(t)(add(svc, Call{}, "c")); a.Number != 2 {
		t.Errorf("got %+v", a)
	}
}

type noProjects struct{ Directory }

func (noProjects) ProjectsIn(context.Context, access.WorkspaceID) ([]access.ProjectID, error) {
	return nil, nil
}

func TestAnInterruptedImportResumesAndShowsNothingMeanwhile(t *testing.T) {
	log := newLog(t)
	log.failAt = 3
	builder := access.Principal{ID: "p", Kind: access.KindPerson, Person: "p", Roles: map[access.WorkspaceID]access.Role{"w": access.Builder}}
	call := Call{By: builder, Key: "k", Hash: "h"}
	id := folio.DocumentID(call.newID())
	const clauses = 3000
	file := []byte(strings.Repeat("1. "+strings.Repeat("word ", 200)+"\n", clauses))
	importFile := func(file []byte) (Answer, error) {
		return New(log, noProjects{}).ImportDocument(t.Context(), call, Shelf{}, "", file)
	}

	if _, err := importFile(file); !errors.Is(err, eventstore.ErrUnavailable) {
		t.Fatalf("got %v", err)
	}
	if _, err := New(log, nil).Comment(t.Context(), Call{By: builder}, id, id.Folio(1), "too soon", false); err == nil {
		t.Error("half a document took a comment")
	}
	if _, err := importFile(append([]byte("Another file.\n\n"), file...)); !errors.Is(err, folio.ErrOtherImport) {
		t.Errorf("another file under the key got %v", err)
	}
	answer := must(t)(importFile(file))

	stored := 0
	for _, e := range logtest.All(t, log, eventstore.Start) {
		stored += strings.Count(string(e.Data), `"kind":"content"`)
	}
	if answer.ID != string(id) || answer.Version < 4 || stored != clauses {
		t.Errorf("got %+v, with %d clauses stored", answer, stored)
	}
}
