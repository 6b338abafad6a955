package tests

import (
	"net/http"
	"path/filepath"
	"testing"

	"docket/tests/harness"
)

func TestABackupOfAFullDiskIsRecordedOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	disk := harness.NewDisk(t, 32)
	admin := (&harness.Deployment{Backend: "sqlite", Data: filepath.Join(disk.Path, "data")}).Start(t).Admin()
	diary := &diary{anchor: admin.Get("/documents/" + admin.Post("/documents", harness.Obj{"title": "Diary"}).ID()).Str("folios.0.id")}
	auditor := newAuditor(t, admin)
	admin.Get("/audit/checkpoint")

	disk.Fill(0)
	diary.writeUntilRefused(admin)
	for admin.Do(http.MethodPost, "/people", harness.Obj{"name": "Test filler"}).Status == http.StatusCreated { // a small event may still fit
		continue
	}
	auditor.verify(admin.Get("/audit/export").Text).exits(0)

	disk.Free()
	var exports []harness.JSON
	harness.Eventually(t, "the export is on record", func() bool {
		exports = admin.Do(http.MethodGet, "/events?type=log.exported", nil).List("items")
		return len(exports) > 0
	})
	wantList(t, "the exports", harness.Column(exports, "data.format"), "audit")
}
