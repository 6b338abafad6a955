package postgres

import (
	"context"

	"github.com/jackc/pgx/v5/stdlib"

	"docket/eventstore"
	"docket/eventstore/sqllog"
	"docket/platform/pgpool"
)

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
