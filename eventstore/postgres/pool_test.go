package postgres_test

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"docket/eventstore"
	"docket/eventstore/logtest"
	"docket/eventstore/postgres"
	"docket/platform/pgpool"
	"docket/tests/harness"
	"docket/tests/pgtest"
)

func connect(t *testing.T, url string) *pgpool.Pool {
	t.Helper()
	pool, err := pgpool.Connect(t.Context(), url)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

const others = ` FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'docket'`

func TestConnectionsThatTheServerClosedFailNoQuery(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	pool := connect(t, url)
	for range 3 {
		var queries sync.WaitGroup
		for range 8 {
			queries.Go(func() {
				if _, err := pool.Exec(t.Context(), `SELECT pg_sleep(0.05)`); err != nil {
					t.Error(err)
				}
			})
		}
		queries.Wait()
		var ended []int32
		if err := pgtest.Connect(t, url).QueryRow(t.Context(), `SELECT array_agg(pid) FILTER (WHERE pg_terminate_backend(pid))`+others).Scan(&ended); err != nil {
			t.Fatal(err)
		}
		harness.Eventually(t, "the sessions have ended", func() bool {
			return pgtest.Count(t, url, `SELECT count(*)`+others+` AND pid = ANY($1)`, ended) == 0
		})
	}
}

// Nothing is heard on any connection for longer than it takes to find out a silent server.
func TestABusyPoolIsNotTakenForAnOutage(t *testing.T) {
	t.Parallel()
	direct := connect(t, pgtest.Database(t))
	pooled := connect(t, pgtest.Bouncer(t, pgtest.Database(t), 8))
	var queries sync.WaitGroup
	for _, pool := range []*pgpool.Pool{direct, pooled} {
		for range 8 {
			queries.Go(func() {
				if _, err := pool.Exec(t.Context(), `SELECT pg_sleep(3)`); err != nil {
					t.Error(err)
				}
			})
		}
	}
	queries.Wait()
}

func TestASilentServerFailsEvenAQueryWithNoDeadline(t *testing.T) {
	t.Parallel()
	network := pgtest.NewProxy(t, pgtest.Database(t))
	pool := connect(t, network.URL)
	network.Silence()
	ctx, cancel := context.WithCancel(t.Context())
	defer time.AfterFunc(time.Minute, cancel).Stop()
	for range 3 {
		if err := pool.Ping(ctx); err == nil || ctx.Err() != nil {
			t.Fatalf("got %v", err)
		}
	}
	network.Resume()
	harness.Eventually(t, "the pool recovers", func() bool { return pool.Ping(ctx) == nil })
}

func TestANodeThatStallsHalfwayThroughABatchLosesItsLocks(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	log := openForTest(t, url)
	stalled, err := connect(t, url).Acquire(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer stalled.Release()
	if _, err := stalled.Exec(t.Context(), pgpool.BeginWrite+`; SELECT FROM docket_head FOR UPDATE`); err != nil {
		t.Fatal(err)
	}
	batch := stalled.Conn().PgConn().StartPipeline(t.Context())
	batch.SendQueryParams(`SELECT 1`, nil, nil, nil, nil)
	if err := batch.Flush(); err != nil { // and never the message that ends the batch
		t.Fatal(err)
	}
	stream, events := logtest.NewStream(), logtest.Events(1)
	harness.Eventually(t, "another node can append", func() bool {
		_, err := log.Append(t.Context(), stream, 0, events)
		if err != nil && !errors.Is(err, eventstore.ErrUnavailable) {
			t.Fatal(err)
		}
		return err == nil
	})
}

func TestOneConnectionIsEnoughToMigrateAndAppend(t *testing.T) {
	t.Parallel()
	url := pgtest.Bouncer(t, pgtest.Database(t), 1) + "&pool_max_conns=1"
	logtest.Append(t, openForTest(t, url), logtest.NewStream(), 0, logtest.Events(1)...)
}

func TestAFailedMigrationLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	url := pgtest.Database(t)
	pgtest.Exec(t, url, `CREATE TABLE docket_head (in_the_way int)`)
	if _, err := postgres.Open(t.Context(), url); err == nil {
		t.Fatal("the log opened")
	}
	if n := pgtest.Count(t, url, `SELECT count(*) FROM pg_tables WHERE tablename LIKE 'docket%'`); n != 1 {
		t.Errorf("%d tables are left", n)
	}
}
