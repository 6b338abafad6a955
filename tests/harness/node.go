package harness

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"docket/tests/esdbtest"
	"docket/tests/pgtest"
)

// A Deployment is where nodes keep their data.
type Deployment struct {
	Backend string
	Data    string           // the data folder
	DB      string           // PostgreSQL's URL, if it is used
	Log     string           // EventStoreDB's URL, if it is used
	ESDB    *esdbtest.Server // the double at that URL
	Flags   []string         // for every node
	Env     []string
}

// SQLite returns an empty deployment on the embedded default.
func SQLite(t testing.TB) *Deployment {
	return &Deployment{Backend: "sqlite", Data: t.TempDir()}
}

// Postgres returns an empty deployment on PostgreSQL.
func Postgres(t testing.TB) *Deployment {
	t.Helper()
	return &Deployment{Backend: "postgres", Data: t.TempDir(), DB: pgtest.Database(t)}
}

// ESDB returns an empty deployment with its log in the EventStoreDB double, and its read models in PostgreSQL.
func ESDB(t testing.TB) *Deployment {
	t.Helper()
	server := esdbtest.New(t, esdbtest.Options{})
	return &Deployment{Backend: "esdb", Data: t.TempDir(), DB: pgtest.Database(t), Log: server.URL(), ESDB: server}
}

// OnEach runs a test, in parallel, on an empty deployment of each kind.
func OnEach(t *testing.T, test func(t *testing.T, d *Deployment)) {
	on(t, map[string]func(testing.TB) *Deployment{"sqlite": SQLite, "postgres": Postgres, "esdb": ESDB}, test)
}

// OnSQL is OnEach for a test of the read models, which are in one of two databases wherever the log is.
func OnSQL(t *testing.T, test func(t *testing.T, d *Deployment)) {
	on(t, map[string]func(testing.TB) *Deployment{"sqlite": SQLite, "postgres": Postgres}, test)
}

func on(t *testing.T, backends map[string]func(testing.TB) *Deployment, test func(t *testing.T, d *Deployment)) {
	t.Parallel()
	for name, deploy := range backends {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, deploy(t))
		})
	}
}

// A Node is one running docket serve.
type Node struct {
	URL     string
	Process *os.Process

	t          testing.TB
	deployment *Deployment
	cmd        *exec.Cmd
	stdout     *bufio.Scanner
	logFile    string
}

// Start runs a node on a free port, with no rate limit unless flags set one, and waits until it listens.
func (d *Deployment) Start(t testing.TB, flags ...string) *Node {
	t.Helper()
	return d.Launch(t, flags...).Await()
}

// Launch is Start without the wait.
func (d *Deployment) Launch(t testing.TB, flags ...string) *Node {
	t.Helper()
	args := append([]string{"serve", "--listen", "127.0.0.1:0", "--data", d.Data, "--db", d.DB, "--log", d.Log, "--rate-limit", "0"}, d.Flags...)
	n := &Node{t: t, deployment: d, logFile: filepath.Join(t.TempDir(), "server.log")}
	n.cmd = Command(context.Background(), d.Env, append(args, flags...)...)
	log, err := os.Create(n.logFile)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	n.cmd.Stderr = log
	stdout, err := n.cmd.StdoutPipe()
	if n.stdout = bufio.NewScanner(stdout); err == nil {
		err = n.cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	n.Process = n.cmd.Process
	t.Cleanup(func() {
		n.Kill()
		if log := n.Log(); strings.Contains(log, "status=500") || strings.Contains(log, "panic") {
			t.Error("the server met a bug")
		}
		if log := n.Log(); t.Failed() {
			t.Logf("the end of the server's log:\n%s", log[max(0, len(log)-4000):])
		}
	})
	return n
}

// Await waits until a launched node listens.
func (n *Node) Await() *Node {
	n.t.Helper()
	n.URL = n.Line("Docket is listening on ")
	return n
}

// Line returns the rest of the next line that the node prints with a prefix.
func (n *Node) Line(prefix string) string {
	n.t.Helper()
	for n.stdout.Scan() {
		if rest, ok := strings.CutPrefix(n.stdout.Text(), prefix); ok {
			return rest
		}
	}
	n.t.Fatalf("the server did not print %q:\n%s", prefix, n.Log())
	return ""
}

// Log returns what the node has logged.
func (n *Node) Log() string { return Read(n.t, n.logFile) }

// Kill ends the node with SIGKILL.
func (n *Node) Kill() {
	if n.cmd.ProcessState == nil {
		_ = n.Process.Kill()
		_ = n.cmd.Wait()
	}
}

// Stop asks the node to end, and fails the test unless it ends cleanly.
func (n *Node) Stop() {
	n.t.Helper()
	_ = n.Process.Signal(syscall.SIGTERM)
	if err := n.cmd.Wait(); err != nil {
		n.t.Fatalf("the server did not stop cleanly: %v", err)
	}
}

// Admin returns a client with the first admin's token.
func (n *Node) Admin() *Client {
	n.t.Helper()
	for _, variable := range n.deployment.Env {
		if chosen, ok := strings.CutPrefix(variable, "DOCKET_ADMIN_TOKEN="); ok {
			return n.As(chosen)
		}
	}
	return n.As(strings.TrimSpace(Read(n.t, filepath.Join(n.deployment.Data, "admin.token"))))
}

// As returns a client with the given token.
func (n *Node) As(token string) *Client { return &Client{T: n.t, URL: n.URL, Token: token} }
