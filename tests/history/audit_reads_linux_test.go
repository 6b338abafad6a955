package history

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestAnAdminsReadsOfAFullDiskAreRecordedOnceThereIsRoom(t *testing.T) {
	t.Parallel()
	disk := harness.NewDisk(t, 32)
	c := cast.New(t, &harness.Deployment{
		Backend: "sqlite", Data: filepath.Join(disk.Path, "data"),
		Env: []string{"DOCKET_MODEL_URL=" + modeltest.Start(t, runtest.Echo).OpenAIURL(), "DOCKET_MODEL=scripted"},
	})
	admin, conversation := c.Admin.Client, runtest.Open(c.Builder, c.Builder.Post("/bots", cast.BotProfile("public")).ID())
	runtest.Ask(c.Builder, conversation, "Between us.")
	auditor := logtest.NewAuditor(t, admin)
	harness.AwaitCaughtUp(t, admin)
	admin.Get("/audit/checkpoint")

	disk.Fill(0)
	// The log refuses this whole, so the projections lack nothing and go on serving.
	admin.Do(http.MethodPost, "/documents", harness.Markdown(strings.Repeat("Some words.\n\n", 2000))).Problem(503, "disk_full")
	expect.Contains(t, admin.Get(conversation).Text, "Between us.")
	auditor.Verify(admin.Get("/audit/export").Text).Exits(0)

	disk.Free()
	for eventType, late := range map[string]string{"log.exported": "data.taken_at", "conversation.read": "data.shown_at"} {
		var records []harness.JSON
		harness.Eventually(t, eventType+" is on record", func() bool {
			records = admin.Do(http.MethodGet, "/events?type="+eventType, nil).List("items")
			return len(records) > 0
		})
		expect.List(t, eventType, harness.Column(records, "actor.id"), c.Admin.ID)
		expect.Equal(t, late+" is set", records[0].Str(late) != "", true)
	}
}
