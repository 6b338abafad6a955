package server

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
	"docket/tests/cast"
	"docket/tests/harness"
)

func TestTheFirstStartFoundsTheDeploymentOnce(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		node := d.Start(t)
		admin := node.Admin()
		if info, err := os.Stat(filepath.Join(d.Data, "admin.token")); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("admin.token: %v, %v", info, err)
		}
		if admin.Get("/me").Str("role") != "admin" || len(admin.All("/workspaces")) != 1 || len(admin.All("/projects")) != 1 {
			t.Error("want an admin, a workspace and a project")
		}
		before := admin.Get("/events").Text
		node.Stop()
		if after := admin.On(d.Start(t)).Get("/events").Text; after != before {
			t.Errorf("a second start changed the history:\n%s", after)
		}
	})
}

func TestTheOperatorCanChooseOrReplaceTheAdminToken(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	d.Env = []string{"DOCKET_ADMIN_TOKEN=the-first-token-of-the-operator"}
	node := d.Start(t)
	first := node.As("the-first-token-of-the-operator")
	me := first.Get("/me")
	if _, err := os.Stat(filepath.Join(d.Data, "admin.token")); err == nil {
		t.Error("a token file was written as well")
	}
	first.Do(http.MethodDelete, "/tokens/"+me.Str("token_id"), nil).OK()
	node.Stop()

	node = d.Start(t)
	first.On(node).Do(http.MethodGet, "/me", nil).Problem(http.StatusUnauthorized, "unauthenticated")
	node.Stop()

	d.Env = []string{"DOCKET_ADMIN_TOKEN=the-second-token-of-the-operator"}
	if again := d.Start(t).As("the-second-token-of-the-operator").Get("/me"); again.ID() != me.ID() {
		t.Errorf("the new token belongs to %s", again.Text)
	}
}

func TestFlagsBeatVariablesWhichBeatTheFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	config := filepath.Join(dir, "docket.yaml")
	if err := os.WriteFile(config, []byte("\ufeffdata: from-file\r\nlisten: not an address\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		env, flags []string
		want       string
	}{
		{nil, nil, "from-file"},
		{[]string{"DOCKET_DATA=" + filepath.Join(dir, "from-variable")}, nil, "from-variable"},
		{[]string{"DOCKET_DATA=" + filepath.Join(dir, "unused")}, []string{"--data", filepath.Join(dir, "from-flag")}, "from-flag"},
	} {
		// The address ends the server, once it has made its data folder.
		out, _ := harness.Command(t.Context(), append(c.env, "DOCKET_CONFIG="+config), append([]string{"serve"}, c.flags...)...).CombinedOutput()
		if _, err := os.Stat(filepath.Join(dir, c.want, "log.db")); err != nil || !strings.Contains(string(out), "--listen") {
			t.Errorf("%s: %v: %s", c.want, err, out)
		}
	}
}

func TestAServerThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	d.Start(t)
	config := filepath.Join(t.TempDir(), "docket.yaml")
	if err := os.WriteFile(config, []byte("rate_limt: 5\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, flags := range map[string][]string{
		"another Docket is already using it": nil,
		"rate_limt is not a known field":     {"--config", config},
		"--db must be a postgres:// URL":     {"--db", "mysql://localhost"},
		"neither agents.yaml nor skills":     {"--package", t.TempDir()},
		`docket: --allow-host "no-port"`:     {"--allow-host", "no-port"},
	} {
		args := append([]string{"serve", "--data", d.Data, "--listen", "127.0.0.1:0"}, flags...)
		if out, err := harness.Command(t.Context(), nil, args...).CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
			t.Errorf("want %q, got %v: %s", want, err, out)
		}
	}
}

func TestAnEventThatCannotBeReadStopsOneProjection(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		schema int
		data   string
		ready  int
	}{
		"damaged":              {1, `{"number": "one"}`, http.StatusOK},
		"from a newer release": {2, `{}`, http.StatusServiceUnavailable},
	} {
		t.Run(name, func(t *testing.T) {
			d := harness.SQLite(t)
			node := d.Start(t)
			harness.AwaitLiveProjections(t, node.Admin())
			node.Stop()
			log, err := sqlite.Open(t.Context(), filepath.Join(d.Data, "log.db"))
			if err != nil {
				t.Fatal(err)
			}
			bad := logtest.Event(c.data)
			bad.Type, bad.Schema = "version.created", c.schema
			logtest.Append(t, log, "buildout-x", 0, bad)
			_ = log.Close()

			admin := d.Start(t).Admin()
			if problem := admin.Do(http.MethodGet, "/board", nil).Problem(http.StatusServiceUnavailable, "projection_failed"); !strings.Contains(problem.Text, bad.ID) {
				t.Errorf("the problem does not name the event: %s", problem.Text)
			}
			for _, p := range admin.Get("/projections").List("items") {
				if p.Str("name") == "erasures" { // it reads that event too, and may not have reached it yet
					continue
				}
				if failed := p.Str("state") == "failed"; failed != (p.Str("name") == "board") || failed && p.Str("failed_event") != bad.ID {
					t.Errorf("got %s", p)
				}
			}
			feed := admin.Live("")
			bot := admin.Post("/bots", cast.NamedProfile("Unaffected"))
			admin.Get("/bots/" + bot.ID())
			if e := feed.Next(); e.Str("position") != bot.Str("position") {
				t.Errorf("the feed sent %s", e)
			}
			if ready := admin.Do(http.MethodGet, "//readyz", nil); ready.Status != c.ready {
				t.Errorf("readiness is %d: %s", ready.Status, ready.Text)
			}
			if !strings.Contains(admin.Get("//metrics").Text, `docket_projection_state{projection="board",state="failed"} 1`) {
				t.Error("the metrics do not show the failure")
			}
		})
	}
}
