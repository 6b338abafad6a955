package projector_test

import (
	"errors"
	"testing"

	"docket/platform/sqldb"
	"docket/projections/projector"
	"docket/tests/harness"
)

var numbers = []projector.Table{{Name: "numbers", Columns: `n BIGINT PRIMARY KEY`}, {Name: "sums", Columns: `type TEXT PRIMARY KEY, n BIGINT NOT NULL`}}

func TestHeldRowsAndSupersededUpdatesChangeNoResult(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.add(500)
		p, _ := r.run(projector.Definition{Name: "numbers", Version: 1, Tables: numbers, Apply: func(w *projector.Writer, e projector.Event) error {
			w.Insert("{numbers}", projector.Row{"n": e.Version})
			if e.Version == 1 {
				w.Exec(`INSERT INTO {sums} VALUES ('odd', 0), ('even', 0)`)
			}
			if e.Version%150 == 0 {
				w.Exec(`DELETE FROM {numbers} WHERE n > ?`, e.Version-10)
			}
			w.Set(`UPDATE {sums} SET n = ? WHERE type = ?`, []string{"even", "odd"}[e.Version%2], e.Version)
			return nil
		}})
		var count, sum int
		harness.Eventually(t, "it is built", func() bool { return r.status(p).Serving && r.status(p).Lag == 0 })
		err := p.Read(t.Context(), "", func(q projector.Reader) error {
			return q.Each(`SELECT (SELECT count(*) FROM {numbers}), (SELECT sum(n) FROM {sums})`, nil, func(row sqldb.Row) error { return row.Scan(&count, &sum) })
		})
		if count != 470 || sum != 499+500 || err != nil {
			t.Errorf("%d rows and a sum of %d (%v)", count, sum, err)
		}
	})
}

func TestARefusedRowAmongManyIsTracedToItsEvent(t *testing.T) {
	onEach(t, func(t *testing.T, r *rig) {
		r.add(100)
		p, _ := r.run(projector.Definition{Name: "numbers", Version: 1, Tables: numbers, Apply: func(w *projector.Writer, e projector.Event) error {
			w.Insert("{numbers}", projector.Row{"n": e.Version % 40})
			return nil
		}})
		harness.Eventually(t, "it fails", func() bool { return r.status(p).Failure != nil })
		if blamed, ok := errors.AsType[*projector.EventError](r.status(p).Failure); !ok || blamed.Event.Version != 41 {
			t.Errorf("the failure is %v", r.status(p).Failure)
		}
	})
}
