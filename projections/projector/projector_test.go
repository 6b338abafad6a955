package projector_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
	"docket/platform/sqldb"
	"docket/platform/sqlitefile"
	"docket/projections/projector"
	"docket/tests/harness"
	"docket/tests/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// tally adds weight to a sum for every event, so an event applied twice or never shows.
func tally(name string, version, weight int, hook func(*projector.Writer, projector.Event) error) projector.Definition {
	return projector.Definition{
		Name: name, Version: version,
		Tables: []projector.Table{{Name: "sums", Columns: `type TEXT PRIMARY KEY, n BIGINT NOT NULL`}},
		Apply: func(w *projector.Writer, e projector.Event) error {
			w.Exec(`INSERT INTO {sums} AS s VALUES (?, ?) ON CONFLICT (type) DO UPDATE SET n = s.n + excluded.n`, e.Type, weight)
			if hook == nil {
				return nil
			}
			return hook(w, e)
		},
	}
}

type rig struct {
	t    *testing.T
	db   sqldb.DB
	tail *eventstore.Tail
}

func onEach(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for name, open := range map[string]func(*testing.T) (sqldb.DB, error){
		"sqlite": func(t *testing.T) (sqldb.DB, error) {
			return sqldb.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "views.db"), sqlitefile.Disposable)
		},
		"postgres": func(t *testing.T) (sqldb.DB, error) { return sqldb.OpenPostgres(t.Context(), pgtest.Database(t)) },
	} {
		t.Run(name, func(t *testing.T) {
			db, err := open(t)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _ = db.Close() })
			test(t, &rig{t, db, newTail(t)})
		})
	}
}

func newTail(t *testing.T) *eventstore.Tail {
	log, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "log.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = log.Close() })
	return logtest.Tail(t, log)
}

func (r *rig) run(d projector.Definition) (p *projector.Projector, stop func()) {
	r.t.Helper()
	p, err := projector.Open(r.t.Context(), r.db, r.tail, d)
	if err != nil {
		r.t.Fatal(err)
	}
	unfollow, unsupervise := logtest.Follow(r.t, r.tail, p.Handlers()...), logtest.Background(r.t, p.Supervise)
	return p, func() { unfollow(); unsupervise() }
}

func (r *rig) add(n int) []eventstore.Event {
	events := logtest.Events(n)
	logtest.Append(r.t, r.tail, logtest.NewStream(), 0, events...)
	return events
}

func (r *rig) sum(p *projector.Projector) (sum int, err error) {
	head, err := r.tail.Head(context.Background())
	if err != nil {
		return 0, err
	}
	err = p.Read(context.Background(), head, func(q projector.Reader) error {
		return q.Each(`SELECT n FROM {sums}`, nil, func(row sqldb.Row) error { return row.Scan(&sum) })
	})
	return sum, err
}

func (r *rig) status(p *projector.Projector) projector.Status {
	r.t.Helper()
	status, err := p.Status(r.t.Context())
	if err != nil {
		r.t.Fatal(err)
	}
	return status
}

func (r *rig) expectLive(p *projector.Projector, want int) {
	r.t.Helper()
	harness.Eventually(r.t, p.Name+" is live", func() bool { return r.status(p).State == projector.Live })
	if got, err := r.sum(p); got != want || err != nil {
		r.t.Fatalf("%s sums to %d (%v), want %d", p.Name, got, err, want)
	}
}

func (r *rig) generations() (n int) {
	_ = r.db.Query(r.t.Context(), `SELECT count(*) FROM docket_projections`, nil, func(row sqldb.Row) error { return row.Scan(&n) })
	return n
}

func code(err error) string {
	if f, ok := errors.AsType[*fault.Error](err); ok {
		return f.Code
	}
	return ""
}

func TestABadEventStopsOnlyItsProjectionUntilMended(t *testing.T) {
	for name, sabotage := range map[string]func(*projector.Writer) error{
		"error": func(*projector.Writer) error { return errors.New("cannot") },
		"panic": func(*projector.Writer) error { panic("a bug") },
		"SQL":   func(w *projector.Writer) error { w.Exec(`INSERT INTO {sums} VALUES ('x', NULL)`); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(t *testing.T, r *rig) {
				var mended atomic.Bool
				fragile, _ := r.run(tally("fragile", 1, 1, func(w *projector.Writer, e projector.Event) error {
					if e.Version == 3 && !mended.Load() {
						return sabotage(w)
					}
					return nil
				}))
				sturdy, _ := r.run(tally("sturdy", 1, 1, nil))
				bad := r.add(5)[2].ID

				if _, err := r.sum(fragile); code(err) != "projection_failed" || !strings.Contains(err.Error(), bad) {
					t.Errorf("its query got %v", err)
				}
				if s := r.status(fragile); s.State != projector.Failed || s.FailedEvent != bad || s.Lag != 5 {
					t.Errorf("its status is %+v", s)
				}
				r.expectLive(sturdy, 5)
				mended.Store(true)
				r.expectLive(fragile, 5)
			})
		})
	}
}

func TestRebuildsUnderWritesNeverShowAPartialTable(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		// Two projectors on one database are two nodes.
		here, _ := r.run(tally("tally", 1, 1, nil))
		there, _ := r.run(tally("tally", 1, 1, nil))
		r.add(1500)
		r.add(1000)
		written := 2500
		stop := logtest.Background(t, func(ctx context.Context) {
			for ; ctx.Err() == nil; written++ {
				for _, p := range []*projector.Projector{here, there} {
					if got, err := r.sum(p); got != written || err != nil {
						t.Errorf("a reader saw %d (%v) of %d", got, err, written)
						return
					}
				}
				r.add(1)
			}
		})
		for i, p := range []*projector.Projector{here, there, here} {
			var wg sync.WaitGroup
			for range 2 {
				wg.Go(func() {
					if err := p.Rebuild(t.Context()); err != nil {
						t.Error(err)
					}
				})
			}
			wg.Wait()
			harness.Eventually(t, "the rebuild is over", func() bool { return r.status(here).State == projector.Live })
			if g := r.status(there).Generation; g < i+2 {
				t.Fatalf("after %d rebuilds the generation is %d", i+1, g)
			}
		}
		stop()
		r.expectLive(here, written)
		harness.Eventually(t, "the old tables are dropped", func() bool { return r.generations() == 1 })
	})
}

// gate holds a build part of the way through the log.
func gate(at int64) (hook func(*projector.Writer, projector.Event) error, reached chan struct{}, open func()) {
	opened := make(chan struct{})
	reached = make(chan struct{})
	reach := sync.OnceFunc(func() { close(reached) })
	return func(_ *projector.Writer, e projector.Event) error {
		if e.Version == at {
			reach()
			<-opened
		}
		return nil
	}, reached, sync.OnceFunc(func() { close(opened) })
}

func TestANewVersionBuildsByItselfAndSaysHowFarItIs(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		old, stopOld := r.run(tally("tally", 1, 1, nil))
		r.add(1500)
		r.expectLive(old, 1500)
		if !r.db.Shared() {
			stopOld()
		}

		hook, reached, open := gate(1200)
		defer open()
		upgraded, _ := r.run(tally("tally", 2, 10, hook))
		<-reached
		if _, err := r.sum(upgraded); code(err) != "projection_building" || !strings.Contains(err.Error(), "67% done") {
			t.Errorf("a query during the build got %v", err)
		}
		open()
		r.add(1)
		r.expectLive(upgraded, 15010)
		if r.db.Shared() {
			r.expectLive(old, 1501) // a node of the old version goes on beside it
		} else {
			harness.Eventually(t, "the old version is dropped", func() bool { return r.generations() == 1 })
		}
	})
}

func TestAFailedRebuildLeavesTheOldTablesServing(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		var broken atomic.Bool
		p, stop := r.run(tally("tally", 1, 1, func(_ *projector.Writer, e projector.Event) error {
			if e.Version == 1100 && broken.Load() {
				return errors.New("cannot")
			}
			return nil
		}))
		r.add(1500)
		r.expectLive(p, 1500)
		broken.Store(true)
		if err := p.Rebuild(t.Context()); err != nil {
			t.Fatal(err)
		}
		harness.Eventually(t, "the rebuild fails", func() bool { return r.status(p).State == projector.Failed })
		r.add(1)
		if got, err := r.sum(p); got != 1501 || err != nil {
			t.Errorf("meanwhile the sum is %d (%v)", got, err)
		}

		stop()
		p, _ = r.run(tally("tally", 1, 1, nil)) // a restart takes the rebuild up where it stopped
		r.expectLive(p, 1501)
		if g := r.status(p).Generation; g != 2 {
			t.Errorf("the generation is %d", g)
		}
	})
}

func TestReadModelsOfAnotherLogAreRebuilt(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		p, stop := r.run(tally("tally", 1, 1, nil))
		r.add(5)
		r.expectLive(p, 5)
		stop()

		r.tail = newTail(t)
		r.add(3)
		p, _ = r.run(tally("tally", 1, 1, nil))
		r.expectLive(p, 3)
	})
}

func TestTheCheckpointPassesOverIgnoredEvents(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		d := tally("tally", 1, 1, nil)
		d.Follows = []event.Category{event.NewCategory("other", event.On(event.NoTopic))}
		p, stop := r.run(d)
		r.add(5)
		r.expectLive(p, 0)
		stop()

		p, err := projector.Open(t.Context(), r.db, r.tail, d)
		if err != nil {
			t.Fatal(err)
		}
		if s := r.status(p); s.Lag != 0 {
			t.Errorf("after a restart: %+v", s)
		}
	})
}
