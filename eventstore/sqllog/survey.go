package sqllog

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"docket/eventstore"
)

// checkFormat asks goose nothing, because goose creates what it does not find.
func checkFormat(ctx context.Context, db *sql.DB, files fs.FS) error {
	migrations, err := fs.ReadDir(files, "migrations")
	if err != nil {
		return err
	}
	known, err := goose.NumericComponent(migrations[len(migrations)-1].Name())
	if err != nil {
		return err
	}
	var stored int64
	if err := db.QueryRowContext(ctx, `SELECT max(version_id) FROM docket_migrations`).Scan(&stored); err != nil || stored <= known {
		return err
	}
	return fmt.Errorf("%w: it has format %d, and this release knows only %d", eventstore.ErrNewerFormat, stored, known)
}

// Survey reads a log whose tables exist.
func Survey(ctx context.Context, db *sql.DB, files fs.FS, category string) (s eventstore.Survey, err error) {
	if err := checkFormat(ctx, db, files); err != nil {
		return s, err
	}
	if err := db.QueryRowContext(ctx, `SELECT count(*) FROM docket_events`).Scan(&s.Events); err != nil {
		return s, err
	}
	// A dot sorts next after a hyphen, so this is a range of the index on streams.
	rows, err := db.QueryContext(ctx, `SELECT `+Columns+` FROM docket_events WHERE stream >= $1 AND stream < $2 ORDER BY stream, version`, category+"-", category+".")
	if err != nil {
		return s, err
	}
	defer rows.Close()
	for rows.Next() {
		e, err := scan(rows)
		if err != nil {
			return s, err
		}
		s.Category = append(s.Category, e)
	}
	return s, rows.Err()
}
