// Package sqlite keeps the log in one SQLite file, for a deployment of one process.
package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"

	"docket/eventstore"
	"docket/eventstore/sqllog"
	"docket/platform/sqlitefile"
	"docket/platform/wait"
)

const nameCheckEvery = 500 * time.Millisecond

//go:embed migrations
var migrations embed.FS

// ErrInUse means that another process has the log open.
var ErrInUse = errors.New("another Docket is already using it: stop that one, or use --db postgres://... to run several")

// Open opens the log at path, creating it if need be, and keeps every other process out until Close.
func Open(ctx context.Context, path string) (eventstore.Log, error) {
	b := &backend{path: path, lock: flock.New(path + ".lock")}
	b.lost, b.lose = context.WithCancelCause(context.Background())
	if err := b.open(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open %s: %w", path, err), b.Close())
	}
	return sqllog.New(b), nil
}

type backend struct {
	path string
	lock *flock.Flock
	file *sqlitefile.File
	last atomic.Int64 // the lock makes this process the only writer, so it knows the head

	opened os.FileInfo
	rescue sync.Once
	lost   context.Context // ends, with the damage as its cause, once the path no longer leads to the file
	lose   context.CancelCauseFunc
}

func (b *backend) open(ctx context.Context) error {
	locked, err := b.lock.TryLock()
	if err != nil {
		return err
	}
	if !locked {
		return ErrInUse
	}
	if b.file, err = sqlitefile.Open(ctx, b.path, sqlitefile.Durable); err != nil {
		return err
	}
	if b.opened, err = os.Stat(b.path); err != nil {
		return err
	}
	if err := sqllog.Migrate(ctx, b.file.DB(), goose.DialectSQLite3, migrations); err != nil {
		return err
	}
	return b.file.Read(ctx, func(c *sqlitefile.Conn) error {
		last, err := highest(c, selectLast)
		b.last.Store(last)
		return err
	})
}

const (
	selectLast    = `SELECT position FROM docket_events ORDER BY position DESC LIMIT 1`
	selectVersion = `SELECT version FROM docket_events WHERE stream = ? ORDER BY version DESC LIMIT 1`
	insertEvent   = `INSERT INTO docket_events (` + sqllog.Columns + `) VALUES (?, ?, ?, ?, ?, ?, ?, ?)`
)

// highest returns the number that a query selects, or 0 if it selects none.
func highest(c *sqlitefile.Conn, query string, args ...any) (n int64, err error) {
	err = c.Query(query, args, func(rows *sql.Rows) error {
		if !rows.Next() {
			return nil
		}
		return rows.Scan(&n)
	})
	return n, err
}

func (b *backend) Commit(ctx context.Context, streams []string, admit func(int64, map[string]int64) []sqllog.Row) error {
	if err := b.checkName(ctx); err != nil {
		return err
	}
	var last int64
	err := b.file.Write(ctx, func(c *sqlitefile.Conn) (err error) {
		if last, err = highest(c, selectLast); err != nil {
			return err
		}
		versions := make(map[string]int64, len(streams))
		for _, stream := range streams {
			if versions[stream], err = highest(c, selectVersion, stream); err != nil {
				return err
			}
		}
		for _, row := range admit(last, versions) {
			if err := c.Exec(insertEvent, row.Values()...); err != nil {
				return err
			}
			last = row.Position
		}
		return nil
	})
	if err == nil {
		b.last.Store(last)
	}
	return err
}

func (b *backend) Blank(ctx context.Context, rows []sqllog.Row) error {
	return b.file.Write(ctx, func(c *sqlitefile.Conn) error {
		for _, row := range rows {
			if err := c.Exec(`UPDATE docket_events SET envelope = ?, data = x'' WHERE position = ? AND length(data) > 0`, row.Metadata, row.Position); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *backend) Scrub(ctx context.Context) error { return b.file.Scrub(ctx) }

func (b *backend) Last(context.Context) (int64, error) { return b.last.Load(), context.Cause(b.lost) }

func (b *backend) Select(ctx context.Context, where, order string, args []any, scan func(*sql.Rows) error) error {
	// A commit is readable an instant before last moves, and no read may run ahead of Head.
	query := fmt.Sprintf(`SELECT %s FROM docket_events WHERE %s AND +position <= $%d ORDER BY %s LIMIT $1`,
		sqllog.Columns, where, len(args)+1, order)
	return b.file.Read(ctx, func(c *sqlitefile.Conn) error { return c.Query(query, append(args, b.last.Load()), scan) })
}

// Watch has no other process to hear of, but one may delete the file.
func (b *backend) Watch(ctx context.Context, hint func()) {
	for wait.Sleep(ctx, nameCheckEvery) {
		if b.checkName(ctx) != nil {
			hint()
			return
		}
	}
}

func (b *backend) Close() error {
	var err error
	if b.file != nil {
		err = b.file.Close()
	}
	return errors.Join(err, b.lock.Close())
}

// checkName looks whether the path still leads to the file that is open, and if not saves a copy beside it. SQLite goes
// on committing to a file that has been deleted, and all that it holds is lost when the process ends.
func (b *backend) checkName(ctx context.Context) error {
	found, err := os.Stat(b.path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(found, b.opened) {
		b.rescue.Do(func() {
			rescued := b.path + ".rescued-" + time.Now().UTC().Format("20060102T150405")
			outcome := "it is saved as " + rescued + ": stop the server, and give that file the old name"
			if err := b.file.Copy(context.WithoutCancel(ctx), rescued); err != nil {
				outcome = fmt.Sprint("no copy could be saved: ", err)
			}
			b.lose(damage("the file was deleted or replaced while it was open, and " + outcome))
		})
	}
	return context.Cause(b.lost)
}
