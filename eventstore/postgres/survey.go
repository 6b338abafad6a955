package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/stdlib"

	"docket/eventstore"
	"docket/eventstore/sqllog"
)

// The ways in which a database that answers is still of no use.
var (
	ErrReadOnly     = errors.New("the database is read-only")
	ErrMayNotCreate = errors.New("the user may not create tables")
)

// CheckWritable finds out, without writing, whether Docket could keep its tables here.
func (p *Pool) CheckWritable(ctx context.Context) error {
	var readOnly, mayCreate bool
	err := p.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean, coalesce(has_schema_privilege(current_schema(), 'CREATE'), false)`).
		Scan(&readOnly, &mayCreate)
	switch {
	case err != nil:
		return err
	case readOnly:
		return ErrReadOnly
	case !mayCreate:
		return ErrMayNotCreate
	}
	return nil
}

// Survey looks at the database's log, which need not exist.
func (p *Pool) Survey(ctx context.Context, category string) (s eventstore.Survey, err error) {
	var made bool
	if err := p.QueryRow(ctx, `SELECT to_regclass('docket_events') IS NOT NULL`).Scan(&made); !made {
		return s, err
	}
	db := stdlib.OpenDBFromPool(p.Pool)
	defer db.Close()
	return sqllog.Survey(ctx, db, migrations, category)
}
