package disk

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"docket/platform/sqldb"
)

const (
	postgresDataCorrupted  = "XX001"
	postgresIndexCorrupted = "XX002"
	postgresNoSuchTable    = "42P01"
	postgresNoSuchFile     = "58P01"
)

// ErrDamaged means that what is stored is not what was written.
var ErrDamaged = errors.New("stored data is damaged")

// Corrupt reports whether a database has found that what it stores is not what it wrote.
func Corrupt(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		primary := failure.Code() & 0xff // the rest of an extended code says where
		return primary == codes.SQLITE_CORRUPT || primary == codes.SQLITE_NOTADB || failure.Code() == codes.SQLITE_IOERR_SHORT_READ
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		return failure.Code == postgresDataCorrupted || failure.Code == postgresIndexCorrupted || failure.Code == postgresNoSuchFile
	}
	return errors.Is(err, ErrDamaged)
}

// TableMissing reports whether a query named a table that does not exist.
func TableMissing(err error) bool {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return strings.Contains(failure.Error(), "no such table") // SQLite has no code for it
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	return ok && failure.Code == postgresNoSuchTable
}

// Damaged reports whether a table that ought to exist is corrupt or gone.
func Damaged(err error) bool { return Corrupt(err) || TableMissing(err) }

// A DamageError names the part of storage that is damaged.
type DamageError struct {
	Part string
	Err  error
}

func (e *DamageError) Error() string { return fmt.Sprintf("%s is damaged: %v", e.Part, e.Err) }
func (e *DamageError) Unwrap() error { return e.Err }

// A DamageWatch remembers the first damage that was met in one part of storage.
type DamageWatch struct {
	part     string
	isDamage func(error) bool

	once  sync.Once
	sound context.Context // ends with the damage as its cause
	end   context.CancelCauseFunc
}

// NewDamageWatch returns a watch on a file or some tables. Anyone may be told the part's name.
func NewDamageWatch(part string, isDamage func(error) bool) *DamageWatch {
	sound, end := context.WithCancelCause(context.Background())
	return &DamageWatch{part: part, isDamage: isDamage, sound: sound, end: end}
}

// Note passes an error on, and remembers it if it is damage.
func (w *DamageWatch) Note(err error) error {
	if err != nil && w.isDamage(err) {
		w.once.Do(func() {
			slog.Error("storage is damaged", "in", w.part, "error", err)
			w.end(&DamageError{Part: w.part, Err: err})
		})
	}
	return err
}

// Found is closed once there is damage.
func (w *DamageWatch) Found() <-chan struct{} { return w.sound.Done() }

// Err returns a *DamageError once there is damage.
func (w *DamageWatch) Err() error { return context.Cause(w.sound) }

// Over returns a database whose errors the watch notes.
func (w *DamageWatch) Over(db sqldb.DB) sqldb.DB { return watchedDB{db, w} }

type watchedDB struct {
	sqldb.DB
	watch *DamageWatch
}

func (db watchedDB) Query(ctx context.Context, query string, args []any, each func(sqldb.Row) error) error {
	return db.watch.Note(db.DB.Query(ctx, query, args, each))
}

func (db watchedDB) Lookups() sqldb.Querier   { return watchedQuerier{db.DB.Lookups(), db.watch} }
func (db watchedDB) Replanned() sqldb.Querier { return watchedQuerier{db.DB.Replanned(), db.watch} }

func (db watchedDB) Snapshot(ctx context.Context, work func(sqldb.Querier) error) error {
	return db.watch.Note(db.DB.Snapshot(ctx, work))
}

func (db watchedDB) Write(ctx context.Context, work func(sqldb.Tx) error) error {
	return db.watch.Note(db.DB.Write(ctx, work))
}

func (db watchedDB) Alter(ctx context.Context, work func(sqldb.Tx) error) error {
	return db.watch.Note(db.DB.Alter(ctx, work))
}

type watchedQuerier struct {
	sqldb.Querier
	watch *DamageWatch
}

func (q watchedQuerier) Query(ctx context.Context, query string, args []any, each func(sqldb.Row) error) error {
	return q.watch.Note(q.Querier.Query(ctx, query, args, each))
}

func (q watchedQuerier) Replanned() sqldb.Querier {
	return watchedQuerier{q.Querier.Replanned(), q.watch}
}
