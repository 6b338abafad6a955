// Package pgtest gives tests a real PostgreSQL: the one at DOCKET_TEST_POSTGRES, or else one that it starts.
package pgtest

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"
)

var shared struct {
	once   sync.Once
	server *Server
	url    string
	err    error
}

// Main runs a package's tests, and stops the server if they started one.
func Main(m *testing.M) int {
	defer Shutdown()
	return m.Run()
}

// Shutdown stops the shared server, if one was started.
func Shutdown() {
	if shared.server != nil {
		shared.server.Remove()
	}
}

// Database returns the URL of a new, empty database.
func Database(t testing.TB) string {
	t.Helper()
	database, drop, err := NewDatabase()
	need(t, err)
	t.Cleanup(drop)
	return database
}

// NewDatabase is Database for programs that are not tests.
func NewDatabase() (database string, drop func(), err error) {
	shared.once.Do(func() {
		if shared.url = os.Getenv("DOCKET_TEST_POSTGRES"); shared.url == "" {
			if shared.server, shared.err = newServer(""); shared.err == nil {
				shared.url = shared.server.URL()
			}
		}
	})
	if shared.err != nil {
		return "", nil, shared.err
	}
	u, err := url.Parse(shared.url)
	if err != nil {
		return "", nil, err
	}
	name := "docket_test_" + strings.ToLower(rand.Text())
	u.Path = "/" + name
	drop = func() { _ = exec(shared.url, "DROP DATABASE "+name+" WITH (FORCE)") }
	return u.String(), drop, exec(shared.url, "CREATE DATABASE "+name)
}

// Exec runs SQL on a database.
func Exec(t testing.TB, database, sql string, args ...any) {
	t.Helper()
	if err := exec(database, sql, args...); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

// Count returns the one number that a query selects.
func Count(t testing.TB, database, sql string, args ...any) (n int) {
	t.Helper()
	conn := Connect(t, database)
	defer conn.Close(context.Background())
	if err := conn.QueryRow(t.Context(), sql, args...).Scan(&n); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return n
}

// Connect opens a session that ends with the test.
func Connect(t testing.TB, database string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), database)
	need(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func exec(database, sql string, args ...any) error {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, database)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, sql, args...)
	return err
}

// ErrNotInstalled means that there is no PostgreSQL to be had.
var ErrNotInstalled = errors.New("PostgreSQL's programs are not installed: install them, or set DOCKET_TEST_POSTGRES to a server's URL")

func need(t testing.TB, err error) {
	t.Helper()
	if errors.Is(err, ErrNotInstalled) {
		Lacking(t, err.Error())
	}
	if err != nil {
		t.Fatal(fmt.Errorf("PostgreSQL: %w", err))
	}
}

// Lacking skips a test for want of something on the machine. In CI nothing may be lacking.
func Lacking(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(what)
	}
	t.Skip(what)
}
