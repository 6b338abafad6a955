package main

import (
	"context"
	"crypto/rand"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"docket/eventstore"
	"docket/eventstore/postgres"
	"docket/eventstore/sqlite"
	"docket/tests/harness"
	"docket/tests/pgtest"
)

// A store is an empty data folder and, on PostgreSQL, an empty database.
type store struct {
	dir, database string
	drop          func()
}

func newStore(on backend) (s store, err error) {
	if s.drop = func() {}; on == onPostgres {
		if s.database, s.drop, err = pgtest.NewDatabase(); err != nil {
			return s, err
		}
	}
	s.dir, err = os.MkdirTemp("", "docket-bench-")
	return s, err
}

func (s store) remove() {
	s.drop()
	_ = os.RemoveAll(s.dir)
}

func (s store) openLog(ctx context.Context) (eventstore.Log, error) {
	if s.database != "" {
		return postgres.Open(ctx, s.database)
	}
	return sqlite.Open(ctx, filepath.Join(s.dir, "log.db"))
}

// A deployment is the binary as it ships, with only the rate limit off, called by its admin.
type deployment struct {
	store
	server
	model   *model
	program string
}

func deploy(ctx context.Context, on backend) (*deployment, error) {
	return deployProgram(ctx, on, *binary)
}

func deployProgram(ctx context.Context, on backend, program string) (*deployment, error) {
	s, err := newStore(on)
	if err != nil {
		return nil, err
	}
	d := &deployment{store: s, server: server{token: rand.Text()}, model: startModel(), program: program}
	if err := d.start(ctx); err != nil {
		d.remove()
		return nil, err
	}
	return d, d.settle(ctx)
}

func (d *deployment) start(ctx context.Context) (err error) {
	cmd := exec.CommandContext(ctx, d.program, "serve", "--listen", "127.0.0.1:0", "--data", d.dir, "--db", d.database, "--rate-limit", "0", "--log-level", "warn")
	cmd.Env = append(harness.CleanEnv(), "DOCKET_ADMIN_TOKEN="+d.token, "DOCKET_MODEL_URL="+d.model.URL, "DOCKET_MODEL=instant")
	d.server, err = launch(cmd, d.token)
	return err
}

func (d *deployment) restart(ctx context.Context) error {
	d.stop()
	return d.start(ctx)
}

func (d *deployment) remove() {
	d.stop()
	d.model.Close()
	d.store.remove()
}

// settle waits until every projection has caught up, and a signed checkpoint covers every event.
func (d *deployment) settle(ctx context.Context) error {
	return await(ctx, func() (bool, error) {
		sc := script{ctx: ctx}
		if slices.ContainsFunc(sc.get(d.server, "/projections").List("items"), func(p harness.JSON) bool { return p.Int("lag") > 0 || p.Str("state") == "rebuilding" }) {
			return false, nil
		}
		sc.text(d.server, http.MethodGet, "/audit/checkpoint", harness.File{})
		if refused, ok := errors.AsType[*refusal](sc.err); ok && refused.status == http.StatusServiceUnavailable {
			return false, nil
		}
		return true, sc.err
	})
}

// resident returns the bytes of memory that the server's process holds.
func (d *deployment) resident(ctx context.Context) (float64, error) {
	sc := script{ctx: ctx}
	_, value, _ := strings.Cut(sc.text(d.server, http.MethodGet, "//metrics", harness.File{}), "\nprocess_resident_memory_bytes ")
	if value, _, _ = strings.Cut(value, "\n"); sc.err != nil {
		return 0, sc.err
	}
	return strconv.ParseFloat(value, 64)
}
