package storage

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"

	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/pgtest"
	"docket/tests/webhooktest"
)

func awaitDelivered(t *testing.T, admin *harness.Client) {
	t.Helper()
	harness.Eventually(t, "the checkpoint is stored", func() bool { return admin.Get("/subscriptions").Int("items.0.lag") == 0 })
}

func execSQLite(t *testing.T, d *harness.Deployment, file, statements string, args ...any) {
	t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(d.Data, file))
	wantNoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statements, args...)
	wantNoError(t, err)
}

// keepStateInSealFile lays a data folder out as the release before state.db did, with that release's tables.
func keepStateInSealFile(t *testing.T, d *harness.Deployment) {
	execSQLite(t, d, "seal.db", `ATTACH ? AS state;
		CREATE TABLE main.docket_restored (version BIGINT NOT NULL);
		CREATE TABLE main.docket_deliveries (id TEXT PRIMARY KEY, position TEXT NOT NULL, holder TEXT NOT NULL,
			held_until BIGINT NOT NULL, failures BIGINT NOT NULL, failed_event TEXT NOT NULL, error TEXT NOT NULL);
		INSERT INTO main.docket_restored SELECT * FROM state.docket_restored WHERE version > 0;
		INSERT INTO main.docket_deliveries SELECT * FROM state.docket_deliveries`, filepath.Join(d.Data, "state.db"))
	removeFiles(t, d, "state.db*")
}

func TestRebuildingTheSealKeepsTheWebhooksCheckpointsAndThePause(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		hook := webhooktest.NewReceiver(t, d, http.StatusNoContent)
		d.Env = []string{"DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
		origin := harness.SQLite(t)
		origin.Flags, origin.Env = d.Flags, d.Env
		node := origin.Start(t)
		admin := node.Admin()
		webhooktest.SubscribeToBots(admin, hook)
		export := admin.Get("/audit/export").Text
		node.Stop()
		logtest.Restore(t, d, export).Exits(0)
		d.Env = append(d.Env, "DOCKET_ADMIN_TOKEN="+admin.Token)

		restart := func(paused string, meanwhile func()) {
			t.Helper()
			node.Stop()
			meanwhile()
			node = d.Start(t)
			admin = admin.On(node)
			harness.AwaitReady(t, admin)
			expect.Equal(t, "paused", admin.Get("/work").At("restored").String(), paused)
		}
		drop := func(files, tables string) func() {
			if d.DB == "" {
				return func() { removeFiles(t, d, files) }
			}
			return func() { pgtest.Exec(t, d.DB, `DROP TABLE `+tables) }
		}
		dropSeal := drop("seal.db*", "docket_seal, docket_seal_tiles")
		upgrade := func(paused string) {
			t.Helper()
			if d.DB == "" { // PostgreSQL's tables are as they were
				restart(paused, func() { keepStateInSealFile(t, d); expect.Lacks(t, d.Doctor(t), "note state") })
			}
		}
		node = d.Start(t)
		upgrade("true")
		restart("true", dropSeal)
		admin.Post("/work/resume", nil)
		first := webhooktest.BotEvent(admin, "First")
		awaitDelivered(t, admin)

		upgrade("false")
		restart("false", dropSeal)
		second := webhooktest.BotEvent(admin, "Second")
		expect.List(t, "deliveries", hook.Await(t, second), first, second)
		awaitDelivered(t, admin)

		upgrade("false")
		restart("true", func() {
			drop("state.db*", "docket_deliveries, docket_restored")()
			expect.Contains(t, d.Doctor(t), "note state")
		})
		expect.Contains(t, node.Log(), "runs and webhooks are paused")
	})
}
