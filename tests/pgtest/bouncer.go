package pgtest

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	osexec "os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// Bouncer puts a PgBouncer in transaction mode before a database, with so many connections to it,
// and returns the URL to use instead.
func Bouncer(t testing.TB, database string, connections int) string {
	t.Helper()
	program, err := osexec.LookPath("pgbouncer")
	if err != nil {
		if program, err = osexec.LookPath("/usr/sbin/pgbouncer"); err != nil {
			Lacking(t, "PgBouncer is not installed")
		}
	}
	server, err := pgconn.ParseConfig(database)
	need(t, err)
	port, err := FreePort()
	need(t, err)
	dir, err := os.MkdirTemp("", "docket-pgbouncer-") // the test's own folder is closed to other users
	need(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	config := fmt.Sprintf(`[databases]
docket = host=%s port=%d dbname=%s user=%s password='%s'
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = %d
max_client_conn = 200
server_login_retry = 1
; Each transaction gets another session than the last, which finds out whatever relies on one.
server_round_robin = 1
`, server.Host, server.Port, server.Database, server.User, cmp.Or(server.Password, "none"), port, connections)
	need(t, os.WriteFile(filepath.Join(dir, "pgbouncer.ini"), []byte(config), 0o644))
	process, err := Unprivileged(dir, program, "pgbouncer.ini")
	need(t, err)
	need(t, process.Start())
	t.Cleanup(func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	})
	pooled := url.URL{Scheme: "postgres", User: url.User(server.User), Host: fmt.Sprint("127.0.0.1:", port), Path: "docket", RawQuery: "sslmode=disable"}
	need(t, awaitAnswer(pooled.String()))
	return pooled.String()
}

func awaitAnswer(database string) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if err := exec(database, "SELECT 1"); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
