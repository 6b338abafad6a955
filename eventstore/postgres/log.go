// Package postgres keeps the log in PostgreSQL, for any number of processes.
package postgres

import (
	"context"
	"database/sql"
	"fmt"
	"sync"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"docket/eventstore"
	"docket/eventstore/sqllog"
)

// Open opens the log in the database at url, creating its tables if need be.
func Open(ctx context.Context, url string) (eventstore.Log, error) {
	// Whatever its values, each of the log's queries is best answered by walking an index in order.
	pool, err := Connect(ctx, url, "plan_cache_mode = force_generic_plan", "enable_bitmapscan = off")
	if err != nil {
		return nil, err
	}
	if err := migrate(ctx, pool); err != nil {
		pool.Close()
		return nil, fmt.Errorf("prepare the log's tables: %w", err)
	}
	b := &backend{pool: pool, db: stdlib.OpenDBFromPool(pool.Pool), node: uuid.NewString(), committed: eventstore.NewBell()}
	ctx, b.stop = context.WithCancel(context.WithoutCancel(ctx))
	b.announcer.Go(func() { b.announce(ctx) })
	return sqllog.New(b), nil
}

type backend struct {
	pool *Pool
	db   *sql.DB // the same pool, for the reads that both databases share

	node      string // tells this process's notifications from the others'
	committed eventstore.Bell
	announcer sync.WaitGroup
	stop      context.CancelFunc
}

// Commit takes two round trips: one to lock and look, one to write and commit.
func (b *backend) Commit(ctx context.Context, streams []string, admit func(int64, map[string]int64) []sqllog.Row) error {
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	conn, err := b.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release() // a connection released inside a transaction is closed, which rolls it back

	var (
		head     int64
		versions = make(map[string]int64, len(streams))
		look     pgx.Batch
	)
	// Each statement must see what was committed while it waited for the lock, whatever the server's default.
	look.Queue(`BEGIN ISOLATION LEVEL READ COMMITTED`)
	look.Queue(LimitIdleTransaction)
	look.Queue(`SELECT position FROM docket_head FOR UPDATE`).QueryRow(func(row pgx.Row) error { return row.Scan(&head) })
	look.Queue(`SELECT s, coalesce((SELECT max(version) FROM docket_events WHERE stream = s), 0) FROM unnest($1::text[]) s`, streams).
		Query(func(rows pgx.Rows) error {
			var (
				stream  string
				version int64
			)
			_, err := pgx.ForEachRow(rows, []any{&stream, &version}, func() error {
				versions[stream] = version
				return nil
			})
			return err
		})
	if err := conn.SendBatch(ctx, &look).Close(); err != nil {
		return err
	}

	var write pgx.Batch
	if rows := admit(head, versions); len(rows) > 0 {
		write.Queue(`INSERT INTO docket_events (`+sqllog.Columns+`) SELECT * FROM unnest(
			$1::bigint[], $2::bigint[], $3::text[], $4::text[], $5::text[], $6::bigint[], $7::bytea[], $8::bytea[])`, columnsOf(rows)...)
		write.Queue(`UPDATE docket_head SET position = $1`, head+int64(len(rows)))
		defer b.committed.Ring()
	}
	write.Queue(`COMMIT`)
	return conn.SendBatch(ctx, &write).Close()
}

func columnsOf(rows []sqllog.Row) []any {
	n := len(rows)
	positions, versions, times := make([]int64, n), make([]int64, n), make([]int64, n)
	ids, streams, types := make([]string, n), make([]string, n), make([]string, n)
	metadata, data := make([][]byte, n), make([][]byte, n)
	for i, r := range rows {
		positions[i], versions[i], times[i] = r.Position, r.Version, r.Time
		ids[i], streams[i], types[i] = r.ID, r.Stream, r.Type
		metadata[i], data[i] = r.Metadata, r.Data
	}
	return []any{positions, versions, ids, streams, types, times, metadata, data}
}

func (b *backend) Last(ctx context.Context) (last int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	err = b.pool.QueryRow(ctx, `SELECT position FROM docket_head`).Scan(&last)
	return last, err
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
