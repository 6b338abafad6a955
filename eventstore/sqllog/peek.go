package sqllog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/pressly/goose/v3"

	"docket/eventstore"
)

// Peek lends a log whose tables exist, for reading only. It creates, migrates and locks nothing.
func Peek(ctx context.Context, db *sql.DB, files fs.FS, read func(eventstore.Log) error) error {
	format, err := checkFormat(ctx, db, files)
	if err != nil {
		return err
	}
	backend := readOnly{db, Columns}
	if format < envelopeFormat {
		backend.columns = strings.Replace(Columns, "envelope", "metadata", 1)
	}
	log := New(backend)
	return errors.Join(read(peekedLog{log, backend}), log.Close())
}

// envelopeFormat is the migration that gave that column its name. A log is peeked at before it is migrated.
const envelopeFormat = 3

// checkFormat asks goose nothing, because goose creates what it does not find.
func checkFormat(ctx context.Context, db *sql.DB, files fs.FS) (stored int64, _ error) {
	migrations, err := fs.ReadDir(files, "migrations")
	if err != nil {
		return 0, err
	}
	known, err := goose.NumericComponent(migrations[len(migrations)-1].Name())
	if err != nil {
		return 0, err
	}
	if err := db.QueryRowContext(ctx, `SELECT max(version_id) FROM docket_migrations`).Scan(&stored); err != nil || stored <= known {
		return stored, err
	}
	return 0, fmt.Errorf("%w: it has format %d, and this release knows only %d", eventstore.ErrNewerFormat, stored, known)
}

// A peekedLog is an eventstore.Surveyor.
type peekedLog struct {
	*Log
	from readOnly
}

func (l peekedLog) Survey(ctx context.Context, category string) (s eventstore.Survey, err error) {
	if err := l.from.db.QueryRowContext(ctx, `SELECT count(*) FROM docket_events`).Scan(&s.Events); err != nil {
		return s, err
	}
	// A dot sorts next after a hyphen, so this is a range of the index on streams.
	rows, err := l.from.db.QueryContext(ctx, `SELECT `+l.from.columns+` FROM docket_events WHERE stream >= $1 AND stream < $2 ORDER BY stream, version`, category+"-", category+".")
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

type readOnly struct {
	db      *sql.DB
	columns string
}

var errReadOnly = errors.New("the log is open only for reading")

func (readOnly) Commit(context.Context, []string, func(int64, map[string]int64) []Row) error {
	return errReadOnly
}

func (readOnly) Blank(context.Context, []Row) error { return errReadOnly }
func (readOnly) Scrub(context.Context) error        { return errReadOnly }

func (r readOnly) Last(ctx context.Context) (last int64, err error) {
	err = r.db.QueryRowContext(ctx, `SELECT coalesce(max(position), 0) FROM docket_events`).Scan(&last)
	return last, err
}

func (r readOnly) Select(ctx context.Context, where, order string, args []any, scan func(*sql.Rows) error) error {
	rows, err := r.db.QueryContext(ctx, fmt.Sprintf(`SELECT %s FROM docket_events WHERE %s ORDER BY %s LIMIT $1`, r.columns, where, order), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	return scan(rows)
}

func (readOnly) Watch(context.Context, func()) {}
func (readOnly) Close() error                  { return nil }
