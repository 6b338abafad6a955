package storage

import (
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
)

func TestASoundFolderIsNotTakenForOneThatHasLostEvents(t *testing.T) {
	t.Parallel()
	origin := harness.SQLite(t)
	node := startSealed(t, origin, "Early")
	earlyBots, earlyExport := node.Admin().Get("/bots").At("items").String(), node.Admin().Get("/audit/export").Text
	node.Kill()
	early := copyOf(t, origin)
	node = startSealed(t, origin, "Late")
	lateBots := node.Admin().Get("/bots").At("items").String()
	node.Stop()
	fileOf := func(t *testing.T, d *harness.Deployment, name string) string {
		return harness.Read(t, filepath.Join(d.Data, name))
	}
	wantServing := func(t *testing.T, d *harness.Deployment, bots, paused string) {
		t.Helper()
		expect.Lacks(t, d.Doctor(t), "FAIL")
		admin := d.Start(t).Admin()
		harness.AwaitReady(t, admin)
		expect.Equal(t, "coworkers", admin.Get("/bots").At("items").String(), bots)
		expect.Equal(t, "paused", admin.Get("/work").At("restored").String(), paused)
		admin.Get("/audit/checkpoint")
	}
	wantSetAside := func(t *testing.T, d *harness.Deployment) {
		t.Helper()
		kept, _ := filepath.Glob(filepath.Join(d.Data, "before-*", "views.db"))
		expect.Equal(t, "read models set aside", len(kept), 1)
	}

	t.Run("killed between a journal's header and its first page", func(t *testing.T) {
		d := copyOf(t, origin)
		for _, file := range []string{"log.db", "state.db", "seal.db", "views.db"} {
			writeFile(t, d, file+"-wal", fileOf(t, early, "log.db-wal")[:32])
			writeFile(t, d, file+"-shm", fileOf(t, early, "log.db-shm"))
		}
		writeFile(t, d, "views.db-wal", strings.Repeat("spoilt", 1000))
		wantServing(t, d, lateBots, "false")
	})
	t.Run("an older export restored into it", func(t *testing.T) {
		d := copyOf(t, origin)
		removeFiles(t, d, "log.db*", "audit.checkpoint")
		logtest.Restore(t, d, earlyExport).Exits(0)
		wantServing(t, d, earlyBots, "true")
		wantSetAside(t, d)
	})
	t.Run("copied file by file from a running server", func(t *testing.T) {
		d := copyOf(t, early)
		removeFiles(t, d, "seal.db*", "views.db*")
		for _, file := range []string{"seal.db", "views.db", "audit.checkpoint"} {
			writeFile(t, d, file, fileOf(t, origin, file))
		}
		wantRefusal(t, d, "audit.checkpoint has signed", "accept-loss")
		writeFile(t, d, "audit.checkpoint", fileOf(t, early, "audit.checkpoint"))
		wantServing(t, d, earlyBots, "true")
		wantSetAside(t, d)
	})
}
