package postgres

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5/stdlib"

	"docket/eventstore"
	"docket/eventstore/sqllog"
)

// ErrMayNotCreate means that a database which answers is still of no use.
var ErrMayNotCreate = errors.New("the user may not create tables")

// CheckMayCreate finds out, without writing, whether Docket could keep its tables here.
func (p *Pool) CheckMayCreate(ctx context.Context) error {
	var mayCreate bool
	err := p.QueryRow(ctx, `SELECT coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)`).Scan(&mayCreate)
	if err == nil && !mayCreate {
		return ErrMayNotCreate
	}
	return err
}

// Survey looks at the database's log, which need not exist.
func (p *Pool) Survey(ctx context.Context, category string) (s eventstore.Survey, err error) {
	err = p.ifLogExists(ctx, func(db *sql.DB) error {
		s, err = sqllog.Survey(ctx, db, migrations, category)
		return err
	})
	return s, err
}

// PeekLog lends the database's log for reading, if there is one.
func (p *Pool) PeekLog(ctx context.Context, read func(eventstore.Log) error) error {
	return p.ifLogExists(ctx, func(db *sql.DB) error { return sqllog.Peek(ctx, db, migrations, read) })
}

func (p *Pool) ifLogExists(ctx context.Context, read func(*sql.DB) error) error {
	var made bool
	if err := p.QueryRow(ctx, `SELECT to_regclass('docket_events') IS NOT NULL`).Scan(&made); !made {
		return err
	}
	db := stdlib.OpenDBFromPool(p.Pool)
	defer db.Close()
	return read(db)
}
