package tests

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/modeltest"
)

func TestAnAdminsReadsOfAFullDiskAreRecordedOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	disk := harness.NewDisk(t, 32)
	c := newCast(t, &harness.Deployment{
		Backend: "sqlite", Data: filepath.Join(disk.Path, "data"),
		Env: []string{"DOCKET_MODEL_URL=" + modeltest.Start(t, talkEcho).OpenAIURL(), "DOCKET_MODEL=scripted"},
	})
	admin, conversation := c.admin.Client, talkOpen(c.builder, c.builder.Post("/bots", botProfile("public")).ID())
	talkAsk(c.builder, conversation, "Between us.")
	auditor := newAuditor(t, admin)
	admin.Get("/audit/checkpoint")

	disk.Fill(0)
	// The log refuses this whole, so the projections lack nothing and go on serving.
	admin.Do(http.MethodPost, "/documents", harness.Markdown(strings.Repeat("Some words.\n\n", 2000))).Problem(503, "disk_full")
	cliHas(t, admin.Get(conversation).Text, "Between us.")
	auditor.verify(admin.Get("/audit/export").Text).exits(0)

	disk.Free()
	for eventType, late := range map[string]string{"log.exported": "data.taken_at", "conversation.read": "data.shown_at"} {
		var records []harness.JSON
		harness.Eventually(t, eventType+" is on record", func() bool {
			records = admin.Do(http.MethodGet, "/events?type="+eventType, nil).List("items")
			return len(records) > 0
		})
		wantList(t, eventType, harness.Column(records, "actor.id"), c.admin.id)
		wantEqual(t, late+" is set", records[0].Str(late) != "", true)
	}
}
