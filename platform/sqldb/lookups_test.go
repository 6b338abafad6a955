package sqldb_test

import (
	"os"
	"sync"
	"testing"

	"docket/platform/sqldb"
	"docket/tests/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestLookupsShareRoundTripsAndNotFailures(t *testing.T) {
	db, err := sqldb.OpenPostgres(t.Context(), pgtest.Database(t))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	const callers = 200
	var (
		all          sync.WaitGroup
		transactions sync.Map
	)
	lookUp := func(n int, query string) (got []int, err error) {
		err = db.Lookups().Query(t.Context(), query, []any{n}, func(row sqldb.Row) error {
			var value, transaction int
			err := row.Scan(&value, &transaction)
			transactions.Store(transaction, true)
			got = append(got, value)
			return err
		})
		return got, err
	}
	for failing, query := range map[bool]string{
		false: `SELECT $1::int, txid_current() FROM pg_sleep(0.001)`,
		true:  `SELECT $1::int + 0 / ($1 % 10), 0`, // every tenth divides by zero
	} {
		for n := range callers {
			all.Go(func() {
				got, err := lookUp(n, query)
				if failing && n%10 == 0 {
					if err == nil {
						t.Errorf("lookup %d should have failed", n)
					}
				} else if err != nil || len(got) != 1 || got[0] != n {
					t.Errorf("lookup %d got %v, %v", n, got, err)
				}
			})
		}
		all.Wait()
	}
	trips := 0
	for range transactions.Range {
		trips++
	}
	if trips > callers/2 {
		t.Errorf("%d lookups took %d round trips", callers, trips)
	}
}
