// Package logtest fills a log, verifies and restores its exports, and compares what is read from it.
package logtest

import (
	"database/sql"
	"path/filepath"
	"slices"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib" // the driver that sql.Open is given
	_ "modernc.org/sqlite"

	"docket/tests/clitest"
	"docket/tests/harness"
)

// An Auditor has the binary and the public key, and no server.
type Auditor struct {
	clitest.User
	Key string
}

// NewAuditor fetches the public key.
func NewAuditor(t *testing.T, admin *harness.Client) Auditor {
	return Auditor{clitest.User{T: t}, harness.TempFile(t, "docket.pub", admin.Get("/audit/key").Text)}
}

// Verify starts docket audit verify on an export.
func (a Auditor) Verify(export string, flags ...string) clitest.Process {
	a.T.Helper()
	return a.Launch(append([]string{"audit", "verify", harness.TempFile(a.T, "export.jsonl", export), "--key", a.Key}, flags...)...)
}

// OpenTable opens the database that holds a deployment's log.
func OpenTable(t *testing.T, d *harness.Deployment) *sql.DB {
	t.Helper()
	driver, source := "sqlite", filepath.Join(d.Data, "log.db")
	if d.DB != "" {
		driver, source = "pgx", d.DB
	}
	db, err := sql.Open(driver, source)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Restore starts docket restore on an export.
func Restore(t *testing.T, d *harness.Deployment, export string, flags ...string) clitest.Process {
	t.Helper()
	return clitest.User{T: t}.Launch(slices.Concat([]string{"restore", harness.TempFile(t, "export.jsonl", export), "--data", d.Data, "--db", d.DB, "--log", d.Log}, d.Flags, flags)...)
}

// StartConfirmed starts a node on a restored log, and confirms all that came back with it.
func StartConfirmed(t *testing.T, d *harness.Deployment) *harness.Node {
	t.Helper()
	node := d.Start(t)
	harness.AwaitReady(t, node.Admin())
	node.Admin().Post("/restored/confirm", harness.Obj{"all_tokens": true, "all_approvals": true})
	return node
}
