package sqldb

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"docket/platform/sqlitefile"
)

// OpenSQLite opens a file, creating it if need be.
func OpenSQLite(ctx context.Context, path string, durability sqlitefile.Durability) (DB, error) {
	file, err := sqlitefile.Open(ctx, path, durability)
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, err)
	}
	return sqliteDB{file}, nil
}

// PeekSQLite lends the database at path for reading, if there is one, and changes none of its files.
func PeekSQLite(path string, read func(Querier) error) error {
	return sqlitefile.Peek(path, func(db *sql.DB) error { return read(sqlitePeek{db}) })
}

type sqlitePeek struct{ db *sql.DB }

func (p sqlitePeek) Query(ctx context.Context, query string, args []any, each func(Row) error) error {
	r, err := p.db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer r.Close()
	return eachRow(r, each)
}

func (p sqlitePeek) Replanned() Querier { return p }

type sqliteDB struct{ file *sqlitefile.File }

var sqliteDialect = strings.NewReplacer("list(?)", "(SELECT value FROM json_each(?))", "rows(?)", "json_each(?)", " FOR UPDATE", "")

func (sqliteDB) Translate(query string) string {
	return sqliteDialect.Replace(expandMatches(query, sqliteMatches))
}

func (sqliteDB) Shared() bool    { return false }
func (db sqliteDB) Close() error { return db.file.Close() }

func (db sqliteDB) Query(ctx context.Context, query string, args []any, each func(Row) error) error {
	return db.file.Read(ctx, func(c *sqlitefile.Conn) error { return sqliteConn{c}.Query(ctx, query, args, each) })
}

func (db sqliteDB) Lookups() Querier   { return db }
func (db sqliteDB) Replanned() Querier { return db }

func (db sqliteDB) Snapshot(ctx context.Context, work func(Querier) error) error {
	return db.file.Snapshot(ctx, func(c *sqlitefile.Conn) error { return work(sqliteConn{c}) })
}

func (db sqliteDB) Write(ctx context.Context, work func(Tx) error) error {
	return db.file.Write(ctx, func(c *sqlitefile.Conn) error { return work(sqliteConn{c}) })
}

func (db sqliteDB) Alter(ctx context.Context, work func(Tx) error) error { return db.Write(ctx, work) }

func (sqliteDB) CheckWritable(context.Context) error { return nil }

func (sqliteDB) Analyze(context.Context, []string) error { return nil }

type sqliteConn struct{ conn *sqlitefile.Conn }

func (c sqliteConn) Query(_ context.Context, query string, args []any, each func(Row) error) error {
	return c.conn.Query(query, args, func(r *sql.Rows) error { return eachRow(r, each) })
}

func (c sqliteConn) Replanned() Querier { return c }

func (c sqliteConn) Exec(_ context.Context, statements ...Statement) error {
	for i, s := range statements {
		if err := c.conn.Exec(s.SQL, s.Args...); err != nil {
			return &StatementError{Index: i, Err: err}
		}
	}
	return nil
}
