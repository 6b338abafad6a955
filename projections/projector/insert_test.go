package projector_test

import (
	"testing"

	"docket/platform/sqldb"
	"docket/projections/projector"
	"docket/tests/harness"
)

func TestEachValueGoesToTheColumnThatItNames(t *testing.T) {
	tables := []projector.Table{{Name: "t", Columns: `n BIGINT PRIMARY KEY, b BIGINT NOT NULL DEFAULT 0, a BIGINT NOT NULL DEFAULT 0`}}
	onEach(t, func(t *testing.T, r *rig) {
		r.add(100)
		p, _ := r.run(projector.Definition{Name: "named", Version: 1, Tables: tables, Apply: func(w *projector.Writer, e projector.Event) error {
			// Rows of one table that differ in which columns they name, in how many, and in an expression.
			w.Insert("{t}", []projector.Row{
				{"n": e.Version, "a": 1},
				{"n": e.Version, "b": 10},
				{"n": e.Version, "a": 100, "b": 1000},
				{"n": e.Version, "a": projector.SQL(`CAST(? AS BIGINT) * CAST(? AS BIGINT)`, 100, 100)},
			}[e.Version%4])
			if e.Version == 100 {
				w.Upsert("{t}", projector.Row{"n": 100, "b": 7}, `(n) DO UPDATE SET b = excluded.b`)
				w.InsertFrom("{t}", projector.Row{"n": projector.SQL(`-n`), "a": 2}, `FROM {t} WHERE b = ?`, 7)
			}
			return nil
		}})
		harness.Eventually(t, "it is built", func() bool { return r.status(p).Serving && r.status(p).Lag == 0 })
		var rows, a, b int
		err := p.Read(t.Context(), "", func(q projector.Reader) error {
			return q.Each(`SELECT count(*), sum(a), sum(b) FROM {t}`, nil, func(row sqldb.Row) error { return row.Scan(&rows, &a, &b) })
		})
		if rows != 101 || a != 25*10101+2 || b != 25*1010+7 || err != nil {
			t.Errorf("%d rows, whose sums are %d and %d (%v)", rows, a, b, err)
		}
	})
}
