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

// PeekLog lends the log at path for reading, if there is one. A server may have it open.
func PeekLog(ctx context.Context, path string, read func(eventstore.Log) error) error {
	return sqlitefile.Peek(path, func(db *sql.DB) error {
		var made bool
		if err := db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'docket_events'`).Scan(&made); !made {
			return err
		}
		return sqllog.Peek(ctx, db, migrations, read)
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
