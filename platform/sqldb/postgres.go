package sqldb

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"docket/platform/pgpool"
)

// A connection that has gone silent is given up after these.
const (
	readTimeout  = 15 * time.Second
	writeTimeout = time.Minute
)

// OpenPostgres connects to the database at url.
func OpenPostgres(ctx context.Context, url string) (DB, error) {
	pool, err := pgpool.Connect(ctx, url)
	if err != nil {
		return nil, err
	}
	unprepared := pool.Config().ConnConfig.DefaultQueryExecMode
	if unprepared == pgx.QueryExecModeCacheStatement {
		unprepared = pgx.QueryExecModeCacheDescribe
	}
	conn := postgresConn{pool, unprepared}
	return postgresDB{conn, pool, &lookups{postgresConn: conn, slots: make(chan struct{}, lookupSlots)}}, nil
}

type postgresDB struct {
	postgresConn
	pool    *pgpool.Pool
	lookups *lookups
}

var postgresDialect = strings.NewReplacer("list(?)", "(SELECT json_array_elements_text(?::text::json))",
	"rows(?)", "jsonb_array_elements(?::text::jsonb)", " TEXT", ` TEXT COLLATE "C"`)

func (postgresDB) Translate(query string) string {
	var out strings.Builder
	for i, part := range strings.Split(postgresDialect.Replace(expandMatches(query, postgresMatches)), "?") {
		if i > 0 {
			out.WriteString("$" + strconv.Itoa(i))
		}
		out.WriteString(part)
	}
	return out.String()
}

func (postgresDB) Shared() bool { return true }

func (db postgresDB) CheckWritable(ctx context.Context) error { return db.pool.CheckPrimary(ctx) }

func (db postgresDB) Close() error {
	db.pool.Close()
	return nil
}

func (db postgresDB) Lookups() Querier { return db.lookups }

func (db postgresDB) Snapshot(ctx context.Context, work func(Querier) error) error {
	const begin = `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ` + pgpool.LimitIdleTransaction
	return db.transact(ctx, readTimeout, begin, func(tx Tx) error { return work(tx) })
}

func (db postgresDB) Write(ctx context.Context, work func(Tx) error) error {
	return db.transact(ctx, writeTimeout, pgpool.BeginWrite, work)
}

func (db postgresDB) Alter(ctx context.Context, work func(Tx) error) error {
	return pgpool.Exclusively(ctx, db.pool, func(tx pgx.Tx) error { return work(postgresConn{tx, db.unprepared}) })
}

func (db postgresDB) Analyze(ctx context.Context, tables []string) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	_, err := db.pool.Exec(ctx, `ANALYZE (SKIP_LOCKED) `+strings.Join(tables, ", "))
	return err
}

func (db postgresDB) transact(ctx context.Context, timeout time.Duration, begin string, work func(Tx) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return pgx.BeginTxFunc(ctx, db.pool, pgx.TxOptions{BeginQuery: begin}, func(tx pgx.Tx) error { return work(postgresConn{tx, db.unprepared}) })
}

type postgresConn struct {
	conn interface {
		Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
		SendBatch(ctx context.Context, b *pgx.Batch) pgx.BatchResults
	}
	unprepared pgx.QueryExecMode
}

func (c postgresConn) Query(ctx context.Context, query string, args []any, each func(Row) error) error {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	r, err := c.conn.Query(ctx, query, args...)
	if err != nil {
		return err
	}
	defer r.Close()
	return eachRow(r, each)
}

func (c postgresConn) Replanned() Querier { return replanned{c} }

type replanned struct{ postgresConn }

func (c replanned) Query(ctx context.Context, query string, args []any, each func(Row) error) error {
	return c.postgresConn.Query(ctx, query, append([]any{c.unprepared}, args...), each)
}

// Exec sends all the statements in one round trip.
func (c postgresConn) Exec(ctx context.Context, statements ...Statement) error {
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	var batch pgx.Batch
	for _, s := range statements {
		batch.Queue(s.SQL, s.Args...)
	}
	results := c.conn.SendBatch(ctx, &batch)
	for i := range statements {
		if _, err := results.Exec(); err != nil {
			_ = results.Close() // it would only repeat err
			if refused, ok := errors.AsType[*pgconn.PgError](err); ok && refused.Severity == "ERROR" {
				return &StatementError{Index: i, Err: err}
			}
			return err
		}
	}
	return results.Close()
}
