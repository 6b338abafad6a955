// Package postgres keeps the log in PostgreSQL, for any number of processes.
package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/stdlib"

	"docket/eventstore"
	"docket/eventstore/sqllog"
	"docket/platform/pgpool"
	"docket/platform/wait"
)

// Open opens the log in the database at url, creating its tables if need be.
func Open(ctx context.Context, url string) (eventstore.Log, error) {
	// Whatever its values, each of the log's queries is best answered by walking an index in order.
	pool, err := pgpool.Connect(ctx, url, "plan_cache_mode = force_generic_plan", "enable_bitmapscan = off")
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, pool); err != nil {
		pool.Close()
		return nil, fmt.Errorf("prepare the log's tables: %w", err)
	}
	b := &backend{pool: pool, db: stdlib.OpenDBFromPool(pool.Pool), node: uuid.NewString(), committed: wait.NewBell()}
	ctx, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	b.announcer.Go(func() { b.announce(ctx) })
	return sqllog.New(b), nil
}

type backend struct {
	pool *pgpool.Pool
	db   *sql.DB // the same pool, for the reads that both databases share

	node      string // tells this process's notifications from the others'
	committed wait.Bell
	announcer sync.WaitGroup
	stop      context.CancelFunc
}

func (b *backend) Last(ctx context.Context) (last int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	var readOnly bool // a standby's head may be behind, which would look like a loss of events
	if err := b.pool.QueryRow(ctx, `SELECT position, `+pgpool.IsReadOnly+` FROM docket_head`).Scan(&last, &readOnly); err != nil {
		return 0, err
	}
	return last, b.pool.LeaveIfReadOnly(readOnly)
}

// Select has the server apply the size bound too, or it would send rows that the reader throws away.
func (b *backend) Select(ctx context.Context, where, order string, args []any, scan func(*sql.Rows) error) error {
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	rows, err := b.db.QueryContext(ctx, fmt.Sprintf(`SELECT %[1]s FROM (
			SELECT *, sum(length(data)) OVER (ORDER BY %[3]s ROWS UNBOUNDED PRECEDING) - length(data) AS before
			FROM docket_events WHERE %[2]s ORDER BY %[3]s LIMIT $1
		) page WHERE before < %[4]d ORDER BY %[3]s`, sqllog.Columns, where, order, eventstore.MaxReadSize), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return scan(rows)
}

func (b *backend) Close() error {
	b.stop()
	b.announcer.Wait()
	defer b.pool.Close()
	return b.db.Close()
}

// PeekLog lends the database's log for reading, if there is one.
func PeekLog(ctx context.Context, url string, read func(eventstore.Log) error) error {
	pool, err := pgpool.Connect(ctx, url)
	if err != nil {
		return err
	}
	defer pool.Close()
	var made bool
	if err := pool.QueryRow(ctx, `SELECT to_regclass('docket_events') IS NOT NULL`).Scan(&made); !made {
		return err
	}
	db := stdlib.OpenDBFromPool(pool.Pool)
	defer db.Close()
	return sqllog.Peek(ctx, db, migrations, read)
}
