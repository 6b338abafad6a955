package history

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
)

func treeOf(checkpoint string) string {
	body, _, _ := strings.Cut(checkpoint, "\n\n")
	return body
}

func TestAnAuditorNeedsOnlyTheExportAndTheKey(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		node := d.Start(t)
		admin := node.Admin()
		operator, auditor := clitest.User{T: t, URL: node.URL, Token: admin.Token}, logtest.NewAuditor(t, admin)
		expect.SameText(t, operator.Run("audit", "key"), harness.Read(t, auditor.Key))
		kept := harness.TempFile(t, "kept", operator.Run("audit", "checkpoint"))
		admin.Post("/bots", harness.Obj{"name": "<é> & \u2028", "title": "T", "role_description": "Pay 30."}, "Idempotency-Key", "k")

		writers := logtest.NewCommenters(admin)
		writers.Start(admin)
		for range 3 {
			writers.Await(t, 100)
			acknowledged := admin.Post("/bots", cast.NamedProfile("Latest")).ID()
			export := operator.Run("audit", "export")
			expect.Contains(t, export, acknowledged)
			expect.Contains(t, auditor.Verify(export, "--since", kept).Exits(0).Stdout(), fmt.Sprint("Verified ", strings.Count(export, "\n")-1, " events"), "only grown")
		}
		node.Kill()
		writers.Running.Wait()
		node = d.Start(t)
		admin, operator.URL = admin.On(node), node.URL

		export := admin.Get("/audit/export").Text
		auditor.Verify("\ufeff"+strings.ReplaceAll(export, "\n", "\r\n"), "--since", kept).Exits(0)
		lines := strings.SplitAfter(export, "\n")
		i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "Pay 30.") })
		victim := harness.Parse(t, lines[i]).ID()
		for says, tampered := range map[string][]string{
			"edited":  {strings.Replace(export, "Pay 30.", "Pay 90.", 1)},
			"removed": slices.Concat(lines[:i], lines[i+1:]),
			"swapped": slices.Concat(lines[:i], []string{lines[i+1], lines[i]}, lines[i+2:]),
			"cut off": lines[:i],
		} {
			expect.Contains(t, auditor.Verify(strings.Join(tampered, "")).Exits(1).Stderr(), says, victim)
		}

		proof := operator.Run("audit", "proof", victim)
		indented, _ := json.MarshalIndent(json.RawMessage(operator.Run("audit", "proof", harness.Parse(t, lines[1]).ID())), "", "  ")
		expect.Contains(t, auditor.Run("audit", "verify-proof", harness.TempFile(t, "proof", proof), "--key", auditor.Key), victim, fmt.Sprint("event ", i+1, " of"))
		auditor.Run("audit", "verify-proof", harness.TempFile(t, "proof", string(indented)), "--key", auditor.Key)
		auditor.Fails("audit", "verify-proof", harness.TempFile(t, "proof", strings.Replace(proof, "Pay 30.", "Pay 90.", 1)), "--key", auditor.Key)
		expect.Contains(t, operator.Run("audit", "status"), "intact")
	})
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
			auditor := logtest.NewAuditor(t, admin)
			victim := admin.Get("/events?stream=bot-" + admin.Post("/bots", cast.NamedProfile("Honest")).ID()).Str("items.0.id")
			admin.Get("/audit/checkpoint")
			node.Stop()

			db := logtest.OpenTable(t, d)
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
				expect.Contains(t, node.Log(), "SEAL IS BROKEN")
				expect.Contains(t, admin.Get("//metrics").Text, "docket_seal_broken 1")
				return node
			}
			node = expectAlarm()
			expect.Contains(t, admin.Get("/audit/status").Str("reason"), victim)
			expect.Contains(t, auditor.Verify(admin.Get("/audit/export").Text).Exits(1).Stderr(), victim, "edited")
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

var positionField = regexp.MustCompile(`"position":"\w+"`)

func TestALogMovesAcrossAllThreeBackendsUnchanged(t *testing.T) {
	t.Parallel()
	origin := harness.SQLite(t)
	node := origin.Start(t)
	admin := node.Admin()
	logtest.PlayRandomly(t, admin, 7, 200)
	admin.Post("/documents", harness.Markdown(strings.Repeat("1. "+strings.Repeat("word ", 200)+"\n", 2000)))
	first := admin.Post("/bots", cast.NamedProfile("Keyed"), "Idempotency-Key", "across")
	answers := func() []string {
		all := logtest.Answers(admin)
		for i := range all {
			all[i] = positionField.ReplaceAllString(all[i], "")
		}
		return all
	}
	kept, auditor := admin.Get("/audit/checkpoint").Text, logtest.NewAuditor(t, admin)
	key := filepath.Join(origin.Data, "audit.key")

	for _, d := range []*harness.Deployment{harness.Postgres(t), harness.ESDB(t), harness.SQLite(t)} {
		export := admin.Get("/audit/export").Text
		before, tree := answers(), treeOf(admin.Get("/audit/checkpoint").Text)
		node.Stop()
		logtest.Restore(t, d, export, "--key", auditor.Key).Exits(0)
		expect.Contains(t, logtest.Restore(t, d, export).Exits(1).Stderr(), "not empty")

		d.Env = append(d.Env, "DOCKET_ADMIN_TOKEN="+admin.Token) // or else the start would append a new one
		node = d.Start(t, "--audit-key", key)
		admin = admin.On(node)
		harness.AwaitLiveProjections(t, admin)
		logtest.WantSameAnswers(t, before, answers())
		if retry := admin.Post("/bots", cast.NamedProfile("Keyed"), "Idempotency-Key", "across"); retry.ID() != first.ID() {
			t.Errorf("on %s a retry got %s", d.Backend, retry.Text)
		}
		expect.Equal(t, "the tree on "+d.Backend, treeOf(admin.Get("/audit/checkpoint").Text), tree)
		auditor.Verify(admin.Get("/audit/export").Text, "--since", harness.TempFile(t, "kept", kept)).Exits(0)
	}
	admin.Post("/bots", cast.NamedProfile("Afterwards"))
	auditor.Verify(admin.Get("/audit/export").Text, "--since", harness.TempFile(t, "kept", kept)).Exits(0)
}

func TestRestoreLoadsNothingFromABadExportAndHidesNoLoss(t *testing.T) {
	t.Parallel()
	source := harness.SQLite(t)
	node := source.Start(t)
	admin := node.Admin()
	older := admin.Get("/audit/export").Text
	admin.Post("/bots", cast.NamedProfile("Honest"))
	export := admin.Get("/audit/export").Text
	node.Stop()

	d := harness.SQLite(t)
	expect.Contains(t, logtest.Restore(t, d, strings.Replace(export, "Honest", "Forged", 1)).Exits(1).Stderr(), "nothing was restored", "edited")
	expect.Contains(t, logtest.Restore(t, d, export[:len(export)/2]).Exits(1).Stderr(), "cut off")
	stranger := logtest.NewAuditor(t, harness.SQLite(t).Start(t).Admin())
	expect.Contains(t, logtest.Restore(t, d, export, "--key", stranger.Key).Exits(1).Stderr(), "this key")
	logtest.Restore(t, d, export).Exits(0)

	// As an interrupted restore leaves it.
	if err := os.WriteFile(filepath.Join(d.Data, "restoring"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	expect.Contains(t, clitest.User{T: t}.Fails("serve", "--data", d.Data, "--listen", "127.0.0.1:0"), "run docket restore again")
	logtest.Restore(t, d, export).Exits(0)
	d.Start(t).Admin().Get("/audit/checkpoint")

	if err := os.Remove(filepath.Join(source.Data, "log.db")); err != nil {
		t.Fatal(err)
	}
	expect.Contains(t, logtest.Restore(t, source, older).Exits(1).Stderr(), "to accept the loss")
	logtest.Restore(t, source, export).Exits(0)
	source.Start(t).Admin().Get("/audit/checkpoint")
}

func TestOneDataFolderServesSQLiteAndThenPostgreSQL(t *testing.T) {
	t.Parallel()
	d := harness.Postgres(t)
	first := d.Start(t, "--db", "")
	first.Admin().Get("/audit/checkpoint")
	first.Stop()
	d.Start(t).Admin().Get("/audit/checkpoint")
}
