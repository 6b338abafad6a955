// Package sqllog is what the SQLite and PostgreSQL logs have in common: reads, positions and group commit.
package sqllog

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"docket/eventstore"
	"docket/platform/disk"
)

// An Optimist is a Backend for which it is quicker to suppose that no append conflicts.
type Optimist interface {
	// CommitAll stores all the rows, in order, at the positions after the head, which it returns. If some stream is not at
	// its expected version, it stores none and returns eventstore.ErrConflict.
	CommitAll(ctx context.Context, expected map[string]int64, rows []Row) (head int64, err error)
}

// A Row is an event as the events table holds it.
type Row struct {
	Position, Version int64
	ID, Stream, Type  string
	Time              int64 // microseconds since 1970
	Metadata, Data    []byte
}

// Columns names the events table's columns, in the order of Row.Values.
const Columns = "position, version, id, stream, type, time, envelope, data"

// Values returns the row's columns.
func (r *Row) Values() []any {
	return []any{r.Position, r.Version, r.ID, r.Stream, r.Type, r.Time, r.Metadata, r.Data}
}

// A Backend is what differs between the two databases.
type Backend interface {
	// Commit runs one durable transaction that shuts out every other writer. It hands admit the last
	// position and the version of each named stream, and inserts the rows that admit returns.
	// Positions therefore have no gaps and become visible in order.
	Commit(ctx context.Context, streams []string, admit func(head int64, versions map[string]int64) []Row) error
	// Last returns the last committed position.
	Last(ctx context.Context) (int64, error)
	// Select hands scan the Columns of the events that match a condition, in the order of one column.
	// $1 is the most rows wanted.
	Select(ctx context.Context, where, order string, args []any, scan func(*sql.Rows) error) error
	// Blank durably gives the rows at some positions new metadata and no data, unless they have none already.
	Blank(ctx context.Context, rows []Row) error
	// Scrub takes what has been blanked out of any files that are Docket's own.
	Scrub(ctx context.Context) error
	Watch(ctx context.Context, hint func())
	Close() error
}

// Log implements eventstore.Log on a Backend.
type Log struct {
	backend Backend
	appends chan *pendingAppend
	closing chan struct{}
	closed  chan struct{}
	hear    atomic.Pointer[func(eventstore.Batch)]
}

// New starts a log, which takes ownership of the backend.
func New(backend Backend) *Log {
	l := &Log{
		backend: backend,
		appends: make(chan *pendingAppend),
		closing: make(chan struct{}),
		closed:  make(chan struct{}),
	}
	go l.commitGroups()
	return l
}

// Close implements eventstore.Log.
func (l *Log) Close() error {
	close(l.closing)
	<-l.closed
	return l.backend.Close()
}

// ReadStream implements eventstore.Log.
func (l *Log) ReadStream(ctx context.Context, stream string, after int64, limit int) ([]eventstore.Event, error) {
	return l.read(ctx, "stream = $2 AND version > $3", "version", limit, stream, after)
}

// ReadAll implements eventstore.Log.
func (l *Log) ReadAll(ctx context.Context, after eventstore.Position, limit int) ([]eventstore.Event, error) {
	n, err := parse(after)
	if err != nil {
		return nil, err
	}
	if after == eventstore.Start {
		n = math.MinInt64 // a row slipped in below the first position would count in its stream, so the seal must meet it
	}
	return l.read(ctx, "position > $2", "position", limit, n)
}

func (l *Log) read(ctx context.Context, where, order string, args ...any) (events []eventstore.Event, err error) {
	err = l.backend.Select(ctx, where, order, args, func(rows *sql.Rows) error {
		for size := 0; size < eventstore.MaxReadSize && rows.Next(); {
			e, err := scan(rows)
			if err != nil {
				return err
			}
			events = append(events, e)
			size += e.Size()
		}
		return rows.Err()
	})
	if err != nil {
		return nil, eventstore.Unavailable(err)
	}
	return events, nil
}

func scan(rows *sql.Rows) (e eventstore.Event, err error) {
	var (
		position, micros int64
		metadata         sql.RawBytes
	)
	if err := rows.Scan(&position, &e.Version, &e.ID, &e.Stream, &e.Type, &micros, &metadata, (*[]byte)(&e.Data)); err != nil {
		return e, err
	}
	if err := json.Unmarshal(metadata, &e.Metadata); err != nil {
		return e, fmt.Errorf("%w: the metadata of event %s: %w", disk.ErrDamaged, e.ID, err)
	}
	if e.Erased {
		e.Data = nil
	}
	e.Position, e.Time = format(position), time.UnixMicro(micros).UTC()
	return e, nil
}

// Head implements eventstore.Log.
func (l *Log) Head(ctx context.Context) (eventstore.Position, error) {
	last, err := l.backend.Last(ctx)
	return format(last), eventstore.Unavailable(err)
}

// Backlog implements eventstore.Log. The count is exact.
func (l *Log) Backlog(ctx context.Context, after eventstore.Position) (int64, error) {
	n, err := parse(after)
	if err != nil {
		return 0, err
	}
	last, err := l.backend.Last(ctx)
	return max(last-n, 0), eventstore.Unavailable(err)
}

// OnCommit implements eventstore.CommitNotifier.
func (l *Log) OnCommit(hear func(eventstore.Batch)) { l.hear.Store(&hear) }

// Watch implements eventstore.Log.
func (l *Log) Watch(ctx context.Context, hint func()) { l.backend.Watch(ctx, hint) }

const positionWidth = 16

func format(n int64) eventstore.Position {
	if n == 0 {
		return eventstore.Start
	}
	return eventstore.Position(fmt.Sprintf("%0*d", positionWidth, n))
}

func parse(p eventstore.Position) (int64, error) {
	n, err := strconv.ParseUint(string(p), 10, 63)
	if err != nil || len(p) != positionWidth && p != eventstore.Start {
		return 0, eventstore.ErrBadPosition
	}
	return int64(n), nil
}
