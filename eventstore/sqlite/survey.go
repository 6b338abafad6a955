package sqlite

import (
	"context"
	"database/sql"
	"strings"

	"docket/eventstore"
	"docket/eventstore/sqllog"
	"docket/platform/disk"
	"docket/platform/sqlitefile"
)

// Survey looks at the log at path, which a server may have open, and which need not exist.
func Survey(ctx context.Context, path, category string) (s eventstore.Survey, err error) {
	err = ifLogExists(ctx, path, func(db *sql.DB) error {
		s, err = sqllog.Survey(ctx, db, migrations, category)
		return err
	})
	return s, err
}

// PeekLog lends the log at path for reading, if there is one.
func PeekLog(ctx context.Context, path string, read func(eventstore.Log) error) error {
	return ifLogExists(ctx, path, func(db *sql.DB) error { return sqllog.Peek(ctx, db, migrations, read) })
}

func ifLogExists(ctx context.Context, path string, read func(*sql.DB) error) error {
	return sqlitefile.Peek(path, func(db *sql.DB) error {
		var made bool
		if err := db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'docket_events'`).Scan(&made); !made {
			return err
		}
		return read(db)
	})
}

// Check reads every page of the database at path, if there is one, and returns the first damage that it finds.
func Check(ctx context.Context, path string) error {
	return sqlitefile.Peek(path, func(db *sql.DB) error {
		var verdict string
		if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
			return err
		}
		return damage(strings.Join(strings.Fields(verdict), " "))
	})
}

// damage is what is wrong with a file.
type damage string

func (d damage) Error() string { return string(d) }
func (damage) Unwrap() error   { return disk.ErrDamaged }
