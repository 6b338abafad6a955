package sqllog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"github.com/pressly/goose/v3"

	"docket/eventstore"
)

// Peek lends a log whose tables exist, for reading only. It creates, migrates and locks nothing.
func Peek(ctx context.Context, db *sql.DB, files fs.FS, read func(eventstore.Log) error) error {
	if err := checkFormat(ctx, db, files); err != nil {
		return err
	}
	log := New(readOnly{db})
	return errors.Join(read(peekedLog{log, db}), log.Close())
}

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

// A peekedLog is an eventstore.Surveyor.
type peekedLog struct {
	*Log
	db *sql.DB
}

func (l peekedLog) Survey(ctx context.Context, category string) (s eventstore.Survey, err error) {
	if err := l.db.QueryRowContext(ctx, `SELECT count(*) FROM docket_events`).Scan(&s.Events); err != nil {
		return s, err
	}
	// A dot sorts next after a hyphen, so this is a range of the index on streams.
	rows, err := l.db.QueryContext(ctx, `SELECT `+Columns+` FROM docket_events WHERE stream >= $1 AND stream < $2 ORDER BY stream, version`, category+"-", category+".")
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

type readOnly struct{ db *sql.DB }

func (readOnly) Commit(context.Context, []string, func(int64, map[string]int64) []Row) error {
	return errors.New("the log is open only for reading")
}

func (r readOnly) Last(ctx context.Context) (last int64, err error) {
	err = r.db.QueryRowContext(ctx, `SELECT coalesce(max(position), 0) FROM docket_events`).Scan(&last)
	return last, err
}

func (r readOnly) Select(ctx context.Context, where, order string, args []any, scan func(*sql.Rows) error) error {
	rows, err := r.db.QueryContext(ctx, fmt.Sprintf(`SELECT %s FROM docket_events WHERE %s ORDER BY %s LIMIT $1`, Columns, where, order), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return scan(rows)
}

func (readOnly) Watch(context.Context, func()) {}
func (readOnly) Close() error                  { return nil }
