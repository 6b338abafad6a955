package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"docket/eventstore"
	"docket/eventstore/sqllog"
	"docket/platform/disk"
	"docket/platform/pgpool"
)

// commitAll does nothing if a stream that should exist is not at its version. It sees them as they were before it had the
// lock, and does not look for the streams that should be new: the unique index refuses whatever it lets through.
const commitAll = `WITH head AS (
	UPDATE docket_head SET position = position + cardinality($1::bigint[]) WHERE NOT EXISTS (
		SELECT FROM unnest($8::text[], $9::bigint[]) expected (name, version)
		WHERE version IS DISTINCT FROM (SELECT max(e.version) FROM docket_events e WHERE e.stream = expected.name))
	RETURNING position - cardinality($1::bigint[]) AS before
), appended AS (
	INSERT INTO docket_events (` + sqllog.Columns + `) SELECT before + nth, version, id, stream, type, time, metadata, data
	FROM head, unnest($1::bigint[], $2::text[], $3::text[], $4::text[], $5::bigint[], $6::bytea[], $7::bytea[])
		WITH ORDINALITY new (version, id, stream, type, time, metadata, data, nth)
) SELECT before FROM head`

// The codes of errors that mean another node came first.
const uniqueViolation, serializationFailure = "23505", "40001"

// CommitAll takes one round trip, so the lock is never held across the network.
func (b *backend) CommitAll(ctx context.Context, expected map[string]int64, rows []sqllog.Row) (before int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	streams, versions := []string{}, []int64{}
	for stream, version := range expected {
		if version != 0 {
			streams, versions = append(streams, stream), append(versions, version)
		}
	}
	err = b.pool.QueryRow(ctx, commitAll, append(columnsOf(rows)[1:], streams, versions)...).Scan(&before)
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	// A row is stored before the index is asked, so a full disk can hide that an append conflicts, and needs no room.
	if errors.Is(err, pgx.ErrNoRows) || disk.Full(err) || refused && (refusal.Code == uniqueViolation || refusal.Code == serializationFailure) {
		return 0, eventstore.ErrConflict
	}
	b.committed.Ring()
	return before, err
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
	look.Queue(pgpool.LimitIdleTransaction)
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

func (b *backend) Blank(ctx context.Context, rows []sqllog.Row) error {
	ctx, cancel := context.WithTimeout(ctx, eventstore.Timeout)
	defer cancel()
	var blank pgx.Batch // which is one transaction, and locks rows in the order that any other node would
	for _, row := range rows {
		blank.Queue(`UPDATE docket_events SET envelope = $1, data = '' WHERE position = $2 AND length(data) > 0`, row.Metadata, row.Position)
	}
	return b.pool.SendBatch(ctx, &blank).Close()
}

// Scrub leaves the old rows to the server's own vacuum. No query and no dump can read them.
func (b *backend) Scrub(context.Context) error { return nil }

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
