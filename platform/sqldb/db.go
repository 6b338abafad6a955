// Package sqldb runs the SQL of what follows the log (read models and the seal) on SQLite or PostgreSQL.
// Each query is written once, and the few real differences are in each database's Translate:
//
//	?             a parameter
//	IN list(?)    membership of a JSON array of strings
//	FROM rows(?)  the elements of a JSON array of arrays, whose columns are value->>0, value->>1 and so on
//	matches(...)  full-text search, which fulltext.go describes
//	FOR UPDATE    a row lock, where there is more than one writer
//	TEXT          text that compares byte by byte
package sqldb

import (
	"context"
	"errors"
)

// A DB is either database.
type DB interface {
	Querier
	// Lookups is for queries that find a few rows by a key. They may share a round trip, so none may be slow.
	Lookups() Querier
	// Snapshot runs queries that must all see the same commit.
	Snapshot(ctx context.Context, work func(Querier) error) error
	// Write runs a transaction.
	Write(ctx context.Context, work func(Tx) error) error
	// Alter is Write for creating and dropping tables. Only one node does so at a time.
	Alter(ctx context.Context, work func(Tx) error) error
	// Analyze tells the planner that some tables have grown, if it goes by their size.
	Analyze(ctx context.Context, tables []string) error
	// Scrub takes what has been deleted out of the database's files, where they are Docket's own, and out of the
	// full-text indexes of some tables.
	Scrub(ctx context.Context, searchable []string) error
	// Translate puts a query into the database's dialect. Every query goes through it first.
	Translate(query string) string
	// CreateSearchable returns the statements that create a table with a full-text index, and the tables to drop in the end.
	CreateSearchable(table, columns string) (statements, tables []string)
	// Shared reports whether other processes may be using the database.
	Shared() bool
	// CheckWritable returns an error while the database is one that takes no writes, such as a standby.
	CheckWritable(ctx context.Context) error
	Close() error
}

// A Querier reads.
type Querier interface {
	// Query calls each for every row, until it returns an error. ErrEnough stops it without one.
	Query(ctx context.Context, query string, args []any, each func(Row) error) error
	// Replanned is for queries whose best index depends on their parameters, as a page's does. Each is
	// planned afresh, where others are prepared once.
	Replanned() Querier
}

// A Row is one row of a result.
type Row interface{ Scan(into ...any) error }

// A Tx reads and writes.
type Tx interface {
	Querier
	// Exec runs statements in order. If the database refuses one, the error is a *StatementError.
	Exec(ctx context.Context, statements ...Statement) error
}

// A Statement is one write.
type Statement struct {
	SQL  string
	Args []any
}

// A StatementError says which statement failed.
type StatementError struct {
	Index int
	Err   error
}

func (e *StatementError) Error() string { return e.Err.Error() }
func (e *StatementError) Unwrap() error { return e.Err }

// ErrEnough ends a query early.
var ErrEnough = errors.New("enough rows")

type rows interface {
	Row
	Next() bool
	Err() error
}

func eachRow(r rows, each func(Row) error) error {
	for r.Next() {
		if err := each(r); errors.Is(err, ErrEnough) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return r.Err()
}
