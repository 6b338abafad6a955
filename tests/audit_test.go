package tests

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	_ "github.com/jackc/pgx/v5/stdlib"

	"docket/tests/harness"
)

// An auditor has the binary and the public key, and no server.
type auditor struct {
	cliUser
	key string
}

func newAuditor(t *testing.T, admin *harness.Client) auditor {
	return auditor{cliUser{t: t}, cliFile(t, "docket.pub", admin.Get("/audit/key").Text)}
}

func (a auditor) verify(export string, flags ...string) cliProcess {
	a.t.Helper()
	return a.launch(append([]string{"audit", "verify", cliFile(a.t, "export.jsonl", export), "--key", a.key}, flags...)...)
}

func treeOf(checkpoint string) string {
	body, _, _ := strings.Cut(checkpoint, "\n\n")
	return body
}

func TestAnAuditorNeedsOnlyTheExportAndTheKey(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		node := d.Start(t)
		admin := node.Admin()
		operator, auditor := cliUser{t: t, url: node.URL, token: admin.Token}, newAuditor(t, admin)
		cliEqual(t, operator.run("audit", "key"), harness.Read(t, auditor.key))
		kept := cliFile(t, "kept", operator.run("audit", "checkpoint"))
		admin.Post("/bots", harness.Obj{"name": "<é> & \u2028", "title": "T", "role_description": "Pay 30."}, "Idempotency-Key", "k")

		writers := newCommenters(admin)
		writers.start(admin)
		for range 3 {
			writers.await(t, 100)
			acknowledged := admin.Post("/bots", crashBot("Latest")).ID()
			export := operator.run("audit", "export")
			cliHas(t, export, acknowledged)
			cliHas(t, auditor.verify(export, "--since", kept).exits(0).stdout(), fmt.Sprint("Verified ", strings.Count(export, "\n")-1, " events"), "only grown")
		}
		node.Kill()
		writers.running.Wait()
		node = d.Start(t)
		admin, operator.url = admin.On(node), node.URL

		export := admin.Get("/audit/export").Text
		auditor.verify("\ufeff"+strings.ReplaceAll(export, "\n", "\r\n"), "--since", kept).exits(0)
		lines := strings.SplitAfter(export, "\n")
		i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "Pay 30.") })
		victim := cliParse(t, lines[i]).ID()
		for says, tampered := range map[string][]string{
			"edited":  {strings.Replace(export, "Pay 30.", "Pay 90.", 1)},
			"removed": slices.Concat(lines[:i], lines[i+1:]),
			"swapped": slices.Concat(lines[:i], []string{lines[i+1], lines[i]}, lines[i+2:]),
			"cut off": lines[:i],
		} {
			cliHas(t, auditor.verify(strings.Join(tampered, "")).exits(1).stderr(), says, victim)
		}

		proof := operator.run("audit", "proof", victim)
		indented, _ := json.MarshalIndent(json.RawMessage(operator.run("audit", "proof", cliParse(t, lines[1]).ID())), "", "  ")
		cliHas(t, auditor.run("audit", "verify-proof", cliFile(t, "proof", proof), "--key", auditor.key), victim, fmt.Sprint("event ", i+1, " of"))
		auditor.run("audit", "verify-proof", cliFile(t, "proof", string(indented)), "--key", auditor.key)
		auditor.fails("audit", "verify-proof", cliFile(t, "proof", strings.Replace(proof, "Pay 30.", "Pay 90.", 1)), "--key", auditor.key)
		cliHas(t, operator.run("audit", "status"), "intact")
	})
}

func openLogTable(t *testing.T, d *harness.Deployment) *sql.DB {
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

func TestTheSQLLogsRefuseChangesAndTheServerFindsThoseMadeAnyway(t *testing.T) {
	for name, c := range map[string]struct {
		deploy                func(testing.TB) *harness.Deployment
		refused, unlock, edit string
	}{
		"sqlite": {
			harness.SQLite, `REPLACE INTO docket_events SELECT * FROM docket_events WHERE position = 1`,
			`DROP TRIGGER docket_events_no_update`, `CAST(replace(CAST(data AS TEXT), 'Honest', 'Forged') AS BLOB)`,
		},
		"postgres": {
			harness.Postgres, `TRUNCATE docket_events`,
			`ALTER TABLE docket_events DISABLE TRIGGER ALL`, `convert_to(replace(convert_from(data, 'UTF8'), 'Honest', 'Forged'), 'UTF8')`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := c.deploy(t)
			node := d.Start(t)
			admin := node.Admin()
			auditor := newAuditor(t, admin)
			victim := admin.Get("/events?stream=bot-" + admin.Post("/bots", crashBot("Honest")).ID()).Str("items.0.id")
			admin.Get("/audit/checkpoint")
			node.Stop()

			db := openLogTable(t, d)
			for _, statement := range []string{`UPDATE docket_events SET type = 'x'`, `DELETE FROM docket_events`, c.refused} {
				if _, err := db.ExecContext(t.Context(), statement); err == nil || !strings.Contains(err.Error(), "append-only") {
					t.Errorf("%s: %v", statement, err)
				}
			}
			for _, statement := range []string{c.unlock, `UPDATE docket_events SET data = ` + c.edit} {
				if _, err := db.ExecContext(t.Context(), statement); err != nil {
					t.Fatal(err)
				}
			}

			expectAlarm := func() *harness.Node {
				node := d.Start(t)
				admin = admin.On(node)
				admin.Do(http.MethodGet, "/audit/checkpoint", nil).Problem(http.StatusServiceUnavailable, "seal_broken")
				admin.Do(http.MethodGet, "//readyz", nil).Problem(http.StatusServiceUnavailable, "seal_broken")
				cliHas(t, node.Log(), "SEAL IS BROKEN")
				cliHas(t, admin.Get("//metrics").Text, "docket_seal_broken 1")
				return node
			}
			node = expectAlarm()
			cliHas(t, admin.Get("/audit/status").Str("reason"), victim)
			cliHas(t, auditor.verify(admin.Get("/audit/export").Text).exits(1).stderr(), victim, "edited")
			node.Stop()

			// Throwing the tree away does not get the forgery signed either.
			if d.DB == "" {
				_ = os.Remove(filepath.Join(d.Data, "seal.db"))
			} else if _, err := db.ExecContext(t.Context(), `DROP TABLE docket_seal, docket_seal_tiles`); err != nil {
				t.Fatal(err)
			}
			expectAlarm()
			admin.Do(http.MethodGet, "/audit/export", nil).Problem(http.StatusServiceUnavailable, "seal_broken")
		})
	}
}

func restore(t *testing.T, d *harness.Deployment, export string, flags ...string) cliProcess {
	t.Helper()
	return cliUser{t: t}.launch(slices.Concat([]string{"restore", cliFile(t, "export.jsonl", export), "--data", d.Data, "--db", d.DB, "--log", d.Log}, d.Flags, flags)...)
}

var positionField = regexp.MustCompile(`"position":"\w+"`)

func TestALogMovesAcrossAllThreeBackendsUnchanged(t *testing.T) {
	t.Parallel()
	origin := harness.SQLite(t)
	node := origin.Start(t)
	admin := node.Admin()
	playRandomly(t, admin, 7, 200)
	admin.Post("/documents", harness.Markdown(strings.Repeat("1. "+strings.Repeat("word ", 200)+"\n", 2000)))
	first := admin.Post("/bots", crashBot("Keyed"), "Idempotency-Key", "across")
	answers := func() []string {
		all := everything(admin)
		for i := range all {
			all[i] = positionField.ReplaceAllString(all[i], "")
		}
		return all
	}
	kept, auditor := admin.Get("/audit/checkpoint").Text, newAuditor(t, admin)
	key := filepath.Join(origin.Data, "audit.key")

	for _, d := range []*harness.Deployment{harness.Postgres(t), harness.ESDB(t), harness.SQLite(t)} {
		export := admin.Get("/audit/export").Text
		before, tree := answers(), treeOf(admin.Get("/audit/checkpoint").Text)
		node.Stop()
		restore(t, d, export, "--key", auditor.key).exits(0)
		cliHas(t, restore(t, d, export).exits(1).stderr(), "not empty")

		node = d.Start(t, "--audit-key", key)
		admin = admin.On(node)
		awaitLiveProjections(t, admin)
		expectSameAnswers(t, before, answers())
		if retry := admin.Post("/bots", crashBot("Keyed"), "Idempotency-Key", "across"); retry.ID() != first.ID() {
			t.Errorf("on %s a retry got %s", d.Backend, retry.Text)
		}
		wantEqual(t, "the tree on "+d.Backend, treeOf(admin.Get("/audit/checkpoint").Text), tree)
		auditor.verify(admin.Get("/audit/export").Text, "--since", cliFile(t, "kept", kept)).exits(0)
	}
	admin.Post("/bots", crashBot("Afterwards"))
	auditor.verify(admin.Get("/audit/export").Text, "--since", cliFile(t, "kept", kept)).exits(0)
}

func TestRestoreLoadsNothingFromABadExportAndHidesNoLoss(t *testing.T) {
	t.Parallel()
	source := harness.SQLite(t)
	node := source.Start(t)
	admin := node.Admin()
	older := admin.Get("/audit/export").Text
	admin.Post("/bots", crashBot("Honest"))
	export := admin.Get("/audit/export").Text
	node.Stop()

	d := harness.SQLite(t)
	cliHas(t, restore(t, d, strings.Replace(export, "Honest", "Forged", 1)).exits(1).stderr(), "nothing was restored", "edited")
	cliHas(t, restore(t, d, export[:len(export)/2]).exits(1).stderr(), "cut off")
	stranger := newAuditor(t, harness.SQLite(t).Start(t).Admin())
	cliHas(t, restore(t, d, export, "--key", stranger.key).exits(1).stderr(), "this key")
	restore(t, d, export).exits(0)

	// As an interrupted restore leaves it.
	if err := os.WriteFile(filepath.Join(d.Data, "restoring"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	cliHas(t, cliUser{t: t}.fails("serve", "--data", d.Data, "--listen", "127.0.0.1:0"), "run docket restore again")
	restore(t, d, export).exits(0)
	admin.On(d.Start(t)).Get("/audit/checkpoint")

	if err := os.Remove(filepath.Join(source.Data, "log.db")); err != nil {
		t.Fatal(err)
	}
	cliHas(t, restore(t, source, older).exits(1).stderr(), "to accept the loss")
	restore(t, source, export).exits(0)
	admin.On(source.Start(t)).Get("/audit/checkpoint")
}

func TestOneDataFolderServesSQLiteAndThenPostgreSQL(t *testing.T) {
	t.Parallel()
	d := harness.Postgres(t)
	first := d.Start(t, "--db", "")
	first.Admin().Get("/audit/checkpoint")
	first.Stop()
	d.Start(t).Admin().Get("/audit/checkpoint")
}
