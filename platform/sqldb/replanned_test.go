package sqldb_test

import (
	"testing"

	"docket/platform/sqldb"
	"docket/tests/pgtest"
)

func TestTheCallerAndNotTheTextSaysWhetherAQueryIsPrepared(t *testing.T) {
	t.Parallel()
	db, err := sqldb.OpenPostgres(t.Context(), pgtest.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	err = db.Snapshot(t.Context(), func(session sqldb.Querier) error {
		for _, c := range []struct {
			querier  sqldb.Querier
			query    string
			prepared bool
		}{
			{session, `SELECT 1 LIMIT $1`, true},
			{session.Replanned(), `SELECT 2 LIMIT $1`, false},
			{session.Replanned(), `SELECT $1::int`, false},
		} {
			if err := c.querier.Query(t.Context(), c.query, []any{1}, func(sqldb.Row) error { return nil }); err != nil {
				return err
			}
			var prepared bool
			if err := session.Query(t.Context(), `SELECT count(*) > 0 FROM pg_prepared_statements WHERE statement = $1`, []any{c.query},
				func(row sqldb.Row) error { return row.Scan(&prepared) }); err != nil {
				return err
			}
			if prepared != c.prepared {
				t.Errorf("%s: prepared is %t", c.query, prepared)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}
