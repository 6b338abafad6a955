package postgres

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5/stdlib"

	"docket/eventstore"
	"docket/eventstore/sqllog"
	"docket/platform/pgpool"
)

// Survey looks at the database's log, which need not exist.
func Survey(ctx context.Context, pool *pgpool.Pool, category string) (s eventstore.Survey, err error) {
	err = ifLogExists(ctx, pool, func(db *sql.DB) error {
		s, err = sqllog.Survey(ctx, db, migrations, category)
		return err
	})
	return s, err
}

// PeekLog lends the database's log for reading, if there is one.
func PeekLog(ctx context.Context, pool *pgpool.Pool, read func(eventstore.Log) error) error {
	return ifLogExists(ctx, pool, func(db *sql.DB) error { return sqllog.Peek(ctx, db, migrations, read) })
}

func ifLogExists(ctx context.Context, pool *pgpool.Pool, read func(*sql.DB) error) error {
	var made bool
	if err := pool.QueryRow(ctx, `SELECT to_regclass('docket_events') IS NOT NULL`).Scan(&made); !made {
		return err
	}
	db := stdlib.OpenDBFromPool(pool.Pool)
	defer db.Close()
	return read(db)
}
