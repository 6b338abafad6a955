// Package sqlitefile shares one SQLite file among many goroutines.
package sqlitefile

import (
	"context"
	"database/sql"
	"errors"
	"net/url"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	_ "modernc.org/sqlite" // the driver
)

// Durability is how hard a commit is pushed to the disk.
type Durability string

const (
	// Durable commits survive a power cut.
	Durable Durability = "FULL"
	// Disposable commits are atomic, but a power cut may take back the latest.
	Disposable Durability = "NORMAL"
)

const (
	readers           = 8
	statementsPerConn = 300
)

// A File is a SQLite database with one writing connection beside a pool of readers.
// Writers queue in Go, and WAL readers wait for nobody, so no caller meets SQLITE_BUSY.
type File struct {
	db              *sql.DB
	conns           []*Conn
	writer, readers chan *Conn
}

// Open opens the database at path, creating it if need be.
func Open(ctx context.Context, path string, durability Durability) (*File, error) {
	if err := registerVFS(); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+
		"?vfs="+vfsName+"&_pragma=secure_delete(ON)&_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous("+string(durability)+")&_pragma=temp_store(MEMORY)")
	if err != nil {
		return nil, err
	}
	f := &File{db: db, writer: make(chan *Conn, 1), readers: make(chan *Conn, readers)}
	err = f.connect(ctx, f.writer, `PRAGMA cache_size = -16384; PRAGMA wal_autocheckpoint = 4096; PRAGMA journal_size_limit = 67108864`)
	if err == nil {
		err = borrow(ctx, f.writer, (*Conn).prepareToZero)
	}
	if err == nil {
		err = f.connect(ctx, f.readers, `PRAGMA query_only = 1`)
	}
	if err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) connect(ctx context.Context, pool chan *Conn, pragmas string) error {
	for range cap(pool) {
		conn, err := f.db.Conn(ctx)
		if err != nil {
			return err
		}
		c := &Conn{conn: conn}
		c.statements, _ = simplelru.NewLRU(statementsPerConn, func(_ string, stmt *sql.Stmt) { _ = stmt.Close() })
		f.conns = append(f.conns, c)
		if _, err := conn.ExecContext(ctx, pragmas); err != nil {
			return err
		}
		pool <- c
	}
	return nil
}

// DB is the file for a library that wants a database/sql handle. It does not queue with the writers.
func (f *File) DB() *sql.DB { return f.db }

// Copy saves the database in a new file, between two writes.
func (f *File) Copy(ctx context.Context, to string) error {
	return borrow(ctx, f.writer, func(c *Conn) error { return c.Exec(`VACUUM INTO ?`, to) })
}

// Write runs a transaction on the writing connection. Once it has begun, ctx no longer cancels it.
func (f *File) Write(ctx context.Context, work func(*Conn) error) error {
	return borrow(ctx, f.writer, func(c *Conn) error { return c.transact(`BEGIN IMMEDIATE`, work) })
}

// Read lends a reading connection, on which each query sees the latest commit.
func (f *File) Read(ctx context.Context, work func(*Conn) error) error {
	return borrow(ctx, f.readers, work)
}

// Snapshot lends a reading connection on which all queries see the same commit.
func (f *File) Snapshot(ctx context.Context, work func(*Conn) error) error {
	return borrow(ctx, f.readers, func(c *Conn) error { return c.transact(`BEGIN`, work) })
}

func borrow(ctx context.Context, pool chan *Conn, work func(*Conn) error) error {
	select {
	case c := <-pool:
		defer func() { pool <- c }()
		return work(c)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close closes the file. Nobody may be using it.
func (f *File) Close() (err error) {
	for _, c := range f.conns {
		c.statements.Purge()
		err = errors.Join(err, c.conn.Close())
	}
	return errors.Join(err, f.db.Close())
}

// A Conn is a borrowed connection. It compiles each statement once. Its calls take no context,
// because a cancellable one costs the driver a goroutine for every statement.
type Conn struct {
	conn       *sql.Conn
	statements *simplelru.LRU[string, *sql.Stmt]
}

// Exec runs a statement.
func (c *Conn) Exec(query string, args ...any) error {
	stmt, err := c.compile(query)
	if err == nil {
		_, err = stmt.ExecContext(context.Background(), args...)
	}
	return err
}

// Query runs a query and hands its rows to scan.
func (c *Conn) Query(query string, args []any, scan func(*sql.Rows) error) error {
	stmt, err := c.compile(query)
	if err != nil {
		return err
	}
	rows, err := stmt.QueryContext(context.Background(), args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	if err := scan(rows); err != nil {
		return err
	}
	return rows.Err()
}

func (c *Conn) compile(query string) (*sql.Stmt, error) {
	if stmt, ok := c.statements.Get(query); ok {
		return stmt, nil
	}
	stmt, err := c.conn.PrepareContext(context.Background(), query)
	if err == nil {
		c.statements.Add(query, stmt)
	}
	return stmt, err
}

func (c *Conn) transact(begin string, work func(*Conn) error) (err error) {
	if err := c.Exec(begin); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			_ = c.Exec(`ROLLBACK`) // fails only if SQLite has rolled back by itself
		}
	}()
	if err = work(c); err == nil {
		err = c.Exec(`COMMIT`)
	}
	committed = err == nil
	return err
}
