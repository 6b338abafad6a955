package storage

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"docket/tests/clitest"
	"docket/tests/esdbtest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/pgtest"
	"docket/tests/webhooktest"
)

func wantNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// copyOf returns a deployment with a copy of another's data folder.
func copyOf(t *testing.T, d *harness.Deployment) *harness.Deployment {
	t.Helper()
	copied := *d
	copied.Data = t.TempDir()
	wantNoError(t, os.CopyFS(copied.Data, os.DirFS(d.Data)))
	return &copied
}

func removeFiles(t *testing.T, d *harness.Deployment, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		paths, _ := filepath.Glob(filepath.Join(d.Data, pattern))
		for _, path := range paths {
			wantNoError(t, os.Remove(path))
		}
	}
}

func writeFile(t *testing.T, d *harness.Deployment, name, content string) {
	t.Helper()
	wantNoError(t, os.WriteFile(filepath.Join(d.Data, name), []byte(content), 0o600))
}

// wantRefusal checks that a server does not start, that the doctor agrees, and that neither changes the data folder.
func wantRefusal(t *testing.T, d *harness.Deployment, says ...string) {
	t.Helper()
	before := harness.FolderDigest(t, d.Data)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	out, err := harness.Command(ctx, d.Env, "serve", "--listen", "127.0.0.1:0", "--data", d.Data, "--db", d.DB, "--log", d.Log).CombinedOutput()
	if err == nil || ctx.Err() != nil {
		t.Fatalf("the server started:\n%s", out)
	}
	expect.Contains(t, string(out), says...)
	expect.Contains(t, d.Doctor(t), append(says, "FAIL")...)
	expect.SameText(t, harness.FolderDigest(t, d.Data), before)
}

func acceptLoss(t *testing.T, d *harness.Deployment) clitest.Process {
	return clitest.User{T: t}.Launch("accept-loss", "--data", d.Data, "--db", d.DB, "--log", d.Log)
}

// startSealed starts a node, and waits until the read models, the seal and the checkpoint have one more coworker.
func startSealed(t *testing.T, d *harness.Deployment, name string) *harness.Node {
	t.Helper()
	node := d.Start(t)
	admin := node.Admin()
	harness.AwaitReady(t, admin)
	webhooktest.BotEvent(admin, name)
	admin.Get("/bots")
	admin.Get("/audit/checkpoint")
	return node
}

func TestAServerDoesNotStartOnALogThatHasLostEvents(t *testing.T) {
	t.Parallel()
	stopped := harness.SQLite(t)
	startSealed(t, stopped, "Early").Stop()
	olderLog := harness.Read(t, filepath.Join(stopped.Data, "log.db"))
	killed := copyOf(t, stopped)
	startSealed(t, stopped, "Late").Stop()
	startSealed(t, killed, "Late").Kill()

	const empty, short = "log.db is missing or empty", "log.db has lost events"
	for name, c := range map[string]struct {
		from    *harness.Deployment
		removed []string
		log     *string
		says    []string
	}{
		"missing":                   {stopped, []string{"log.db"}, nil, []string{empty, "views.db", "seal.db", "audit.checkpoint"}},
		"emptied":                   {stopped, nil, new(""), []string{empty}},
		"missing after a kill":      {killed, []string{"log.db"}, nil, []string{empty, "log.db-wal", "views.db"}},
		"emptied after a kill":      {killed, nil, new(""), []string{empty, "log.db-wal"}},
		"without its journal":       {killed, []string{"log.db-*"}, nil, []string{short}},
		"only the token is left":    {stopped, []string{"*.db", "*.checkpoint"}, nil, []string{empty, "admin.token"}},
		"older, by the read models": {stopped, []string{"seal.db", "*.checkpoint"}, &olderLog, []string{short, "views.db", "accept-loss"}},
		"older, by the seal":        {stopped, []string{"views.db", "*.checkpoint"}, &olderLog, []string{short, "seal.db"}},
		"older, by the checkpoint":  {stopped, []string{"views.db", "seal.db"}, &olderLog, []string{short, "audit.checkpoint"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := copyOf(t, c.from)
			if removeFiles(t, d, c.removed...); c.log != nil {
				writeFile(t, d, "log.db", *c.log)
			}
			wantRefusal(t, d, c.says...)
		})
	}

	writeFile(t, stopped, "audit.checkpoint", "")
	wantRefusal(t, stopped, "audit.checkpoint is damaged")
	removeFiles(t, stopped, "audit.checkpoint")
	expect.Contains(t, stopped.Doctor(t), "note checkpoint")
	node := startSealed(t, stopped, "Unanchored")
	expect.Contains(t, node.Log(), "no checkpoint")
	writeFile(t, stopped, "audit.checkpoint", "")
	harness.Eventually(t, "the checkpoint is written again", func() bool { return harness.Read(t, filepath.Join(stopped.Data, "audit.checkpoint")) != "" })

	removeFiles(t, killed, "log.db*")
	expect.Contains(t, acceptLoss(t, killed).Exits(1).Stderr(), "nothing to go on with")
}

func TestAServerDoesNotStartOnADatabaseThatHasLostItsLog(t *testing.T) {
	t.Parallel()
	const tables = `SELECT count(*) FROM pg_tables WHERE tablename LIKE 'docket%'`
	d := harness.Postgres(t)
	startSealed(t, d, "Lost").Stop()
	pgtest.Exec(t, d.DB, `DROP TABLE docket_events, docket_head, docket_migrations`)
	before := pgtest.Count(t, d.DB, tables)
	wantRefusal(t, d, "docket_events is missing or empty", ".checkpoint")
	wantRefusal(t, &harness.Deployment{Data: t.TempDir(), DB: d.DB}, "docket_projections", "docket_seal")
	expect.Equal(t, "tables", pgtest.Count(t, d.DB, tables), before)
	pgtest.Exec(t, d.DB, `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	wantRefusal(t, d, "missing or empty", ".checkpoint")
	expect.Equal(t, "tables", pgtest.Count(t, d.DB, tables), 0)

	d = harness.ESDB(t)
	startSealed(t, d, "Lost").Stop()
	d.Log = esdbtest.New(t, esdbtest.Options{}).URL()
	wantRefusal(t, d, "EventStoreDB is missing or empty", "docket_projections")
	d.Log = ""
	wantRefusal(t, d, "docket_events is missing or empty")
}

func TestAnAcceptedLossPausesWorkAndSkipsNoLaterWebhook(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		hook := webhooktest.NewReceiver(t, d, http.StatusNoContent)
		d.Env = []string{"DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
		node := d.Start(t)
		webhooktest.SubscribeToBots(node.Admin(), hook)
		kept := webhooktest.BotEvent(node.Admin(), "Kept")
		events := len(node.Admin().All("/events"))
		node.Stop()
		older := copyOf(t, d)
		node = d.Start(t)
		admin := node.Admin()
		webhooktest.BotEvent(admin, "Lost")
		webhooktest.BotEvent(admin, "Lost too")
		admin.Get("/audit/checkpoint")
		awaitDelivered(t, admin)
		node.Stop()
		if d.DB == "" {
			writeFile(t, d, "log.db", harness.Read(t, filepath.Join(older.Data, "log.db")))
		} else {
			pgtest.Exec(t, d.DB, `ALTER TABLE docket_events DISABLE TRIGGER ALL`)
			pgtest.Exec(t, d.DB, `WITH lost AS (DELETE FROM docket_events WHERE position > $1) UPDATE docket_head SET position = $1`, events)
		}
		wantRefusal(t, d, "has lost events", "webhooks", "docket accept-loss")

		acceptLoss(t, d).Exits(0)
		admin = d.Start(t).Admin()
		harness.AwaitReady(t, admin)
		expect.List(t, "coworkers' events", harness.Column(admin.All("/events?type=bot.created&from="+admin.Get("/subscriptions").Str("items.0.since")), "id"), kept)
		expect.Equal(t, "the pause", admin.Get("/work").At("restored").String(), "true")
		next := webhooktest.BotEvent(admin, "Next") // at a position that the subscription had passed
		admin.Post("/work/resume", nil)
		hook.Await(t, next)
		logtest.NewAuditor(t, admin).Verify(admin.Get("/audit/export").Text).Exits(0)
	})
}
