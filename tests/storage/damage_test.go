package storage

import (
	"bytes"
	"database/sql"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/pgtest"
	"docket/tests/webhooktest"
)

const pageSize = 4096

// spoil overwrites a SQLite file in place, but for its first pages.
func spoil(t *testing.T, d *harness.Deployment, name string, keptPages int) {
	t.Helper()
	path := filepath.Join(d.Data, name)
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	wantNoError(t, err)
	defer file.Close()
	_, err = file.WriteAt(bytes.Repeat([]byte{'x'}, len(harness.Read(t, path))-keptPages*pageSize), int64(keptPages*pageSize))
	wantNoError(t, err)
}

// awaitWhole waits until a node lists its coworkers as it did, is ready, and gives a backup that verifies.
func awaitWhole(t *testing.T, admin *harness.Client, bots string) {
	t.Helper()
	var export harness.Reply
	harness.Eventually(t, "the node has mended itself", func() bool {
		// A request that arrives just as one node makes way for the next may be dropped.
		listed, _ := admin.Try(http.MethodGet, "/bots", nil)
		export, _ = admin.Try(http.MethodGet, "/audit/export", nil)
		ready, _ := admin.Try(http.MethodGet, "//readyz", nil)
		return listed.At("items").String() == bots && export.Status == http.StatusOK && ready.Status == http.StatusOK
	})
	logtest.NewAuditor(t, admin).Verify(export.Text).Exits(0)
	expect.Equal(t, "paused", admin.Get("/work").At("all").String(), "false")
}

func awaitUnready(t *testing.T, admin *harness.Client, naming string) {
	t.Helper()
	harness.Eventually(t, "the node names "+naming, func() bool {
		ready := admin.Do(http.MethodGet, "//readyz", nil)
		return ready.Str("code") == "storage_damaged" && strings.Contains(ready.Str("detail"), naming)
	})
}

func TestDamagedFilesAreRebuiltOrNamed(t *testing.T) {
	t.Parallel()
	healthy := harness.SQLite(t)
	node := startSealed(t, healthy, "Kept")
	bots := node.Admin().Get("/bots").At("items").String()
	node.Stop()

	for name, test := range map[string]func(*testing.T, *harness.Deployment){
		"the read models and the seal, at the start": func(t *testing.T, d *harness.Deployment) {
			for keptPages := range 2 {
				spoil(t, d, "views.db", keptPages)
				spoil(t, d, "seal.db", keptPages)
				expect.Contains(t, d.Doctor(t), "FAIL database", "is damaged")
				node := d.Start(t)
				harness.AwaitReady(t, node.Admin())
				node.Admin().Get("/bots")
				awaitWhole(t, node.Admin(), bots)
				node.Stop()
				expect.Lacks(t, d.Doctor(t), "FAIL")
			}
		},
		"the seal's hashes": func(t *testing.T, d *harness.Deployment) {
			execSQLite(t, d, "seal.db", `UPDATE docket_seal_tiles SET hashes = zeroblob(length(hashes))`)
			awaitWhole(t, d.Start(t).Admin(), bots)
		},
		"the text in a read model": func(t *testing.T, d *harness.Deployment) {
			d.Env = []string{"DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
			hook := webhooktest.NewReceiver(t, d, http.StatusNoContent)
			node := d.Start(t)
			admin := node.Admin()
			webhooktest.SubscribeToBots(admin, hook)
			admin.Get("/subscriptions")
			node.Stop()
			views := harness.Read(t, filepath.Join(d.Data, "views.db"))
			writeFile(t, d, "views.db", strings.ReplaceAll(views, `{"url":"`, `{"url"#"`))
			node = d.Start(t)
			harness.Eventually(t, "the list can be read", func() bool {
				listed, _ := admin.On(node).Try(http.MethodGet, "/subscriptions", nil)
				return len(listed.List("items")) == 1
			})
			expect.Contains(t, node.Log(), "is damaged")
		},
		"the read models and the seal, while running": func(t *testing.T, d *harness.Deployment) {
			node := d.Start(t)
			harness.AwaitReady(t, node.Admin())
			for _, file := range []string{"views.db", "seal.db"} {
				spoilOpen(t, d, file)
				awaitWhole(t, node.Admin(), bots)
				expect.Contains(t, node.Log(), `from the log" in=`+file)
			}
			node.Stop()
		},
		"the log or the state, at the start": func(t *testing.T, d *harness.Deployment) {
			for _, file := range []string{"state.db", "log.db"} {
				spoil(t, d, file, 1)
				wantRefusal(t, d, file+" is damaged")
			}
		},
		"the log or the state, while running": func(t *testing.T, d *harness.Deployment) {
			admin := d.Start(t).Admin()
			spoilOpen(t, d, "state.db")
			awaitUnready(t, admin, "state.db")
			spoilOpen(t, d, "log.db")
			awaitUnready(t, admin, "log.db")
		},
		"the log, deleted while running": func(t *testing.T, d *harness.Deployment) {
			node := d.Start(t)
			admin := node.Admin()
			acknowledged := admin.Post("/bots", cast.NamedProfile("Acknowledged")).ID()
			removeFiles(t, d, "log.db")
			admin.Do(http.MethodPost, "/bots", cast.NamedProfile("Refused")).Problem(http.StatusServiceUnavailable, "unavailable")
			awaitUnready(t, admin, "log.db")
			node.Stop()
			rescued, _ := filepath.Glob(filepath.Join(d.Data, "log.db.rescued-*"))
			expect.Contains(t, node.Log(), rescued[0])
			wantNoError(t, os.Rename(rescued[0], filepath.Join(d.Data, "log.db")))
			d.Start(t).Admin().Get("/bots/" + acknowledged)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, copyOf(t, healthy))
		})
	}
}

// spoilOpen damages a file that a server has open. It first empties the journal into the file, which also makes
// the server drop the pages that it has cached.
func spoilOpen(t *testing.T, d *harness.Deployment, name string) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(d.Data, name)+"?_pragma=busy_timeout(10000)")
	wantNoError(t, err)
	defer db.Close()
	flush := func() {
		_, _ = db.ExecContext(t.Context(), `PRAGMA user_version = 1; PRAGMA wal_checkpoint(TRUNCATE)`) // the caller waits for the effect
	}
	flush()
	spoil(t, d, name, 1)
	flush()
}

func TestDamagedTablesAreRebuiltOrNamed(t *testing.T) {
	t.Parallel()
	d := harness.Postgres(t)
	node := startSealed(t, d, "Kept")
	admin := node.Admin()
	bots := admin.Get("/bots").At("items").String()
	const dropRoster = `DO $$ DECLARE name text; BEGIN
		FOR name IN SELECT tablename FROM pg_tables WHERE tablename LIKE 'docket_roster_%' LOOP EXECUTE 'DROP TABLE IF EXISTS ' || name; END LOOP;
	END $$`
	for _, damage := range []string{dropRoster, `DROP TABLE docket_seal_tiles`, `TRUNCATE docket_seal_tiles`} {
		pgtest.Exec(t, d.DB, damage)
		awaitWhole(t, admin, bots)
	}
	node.Stop()
	pgtest.Exec(t, d.DB, dropRoster)
	node = d.Start(t)
	expect.Contains(t, node.Log(), "the read model is damaged")
	admin = admin.On(node)
	awaitWhole(t, admin, bots)

	pgtest.Exec(t, d.DB, `DROP TABLE docket_deliveries`)
	awaitUnready(t, admin, "docket_deliveries")
	pgtest.Exec(t, d.DB, `DROP TABLE docket_events`)
	awaitUnready(t, admin, "docket_events")
}
