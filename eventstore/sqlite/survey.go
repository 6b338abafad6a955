package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"

	"docket/eventstore"
	"docket/eventstore/sqllog"
)

// Survey looks at the log at path, which a server may have open, and which need not exist.
func Survey(ctx context.Context, path, category string) (s eventstore.Survey, err error) {
	err = peek(path, func(db *sql.DB) error {
		var made bool
		err := db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE name = 'docket_events'`).Scan(&made)
		if made {
			s, err = sqllog.Survey(ctx, db, migrations, category)
		}
		return err
	})
	return s, err
}

// Check reads every page of the database at path, if there is one, and returns the first damage that it finds.
func Check(ctx context.Context, path string) error {
	return peek(path, func(db *sql.DB) error {
		var verdict string
		if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil || verdict == "ok" {
			return err
		}
		return errors.New(verdict)
	})
}

func peek(path string, read func(*sql.DB) error) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// Even a reader creates the write-ahead files, and leaves them behind. If there are none, nobody has the database open.
	mode := "?mode=ro&_pragma=busy_timeout(10000)"
	if _, err := os.Stat(path + "-wal"); err != nil {
		mode += "&immutable=1"
	}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+mode)
	if err != nil {
		return err
	}
	defer db.Close()
	return read(db)
}
