package sqllog

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"

	"docket/eventstore"
)

// Peek lends a log whose tables exist, for reading only. It creates, migrates and locks nothing.
func Peek(ctx context.Context, db *sql.DB, files fs.FS, read func(eventstore.Log) error) error {
	if err := checkFormat(ctx, db, files); err != nil {
		return err
	}
	log := New(readOnly{db})
	return errors.Join(read(log), log.Close())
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
