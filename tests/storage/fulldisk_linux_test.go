package storage

import (
	"crypto/rand"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/modeltest"
	"docket/tests/pgtest"
	"docket/tests/runtest"
	"docket/tests/webhooktest"
)

func onSmallDisks(t *testing.T, test func(t *testing.T, d *harness.Deployment, disk harness.Disk)) {
	t.Parallel()
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		disk := harness.NewDisk(t, 32)
		test(t, &harness.Deployment{Backend: "sqlite", Data: filepath.Join(disk.Path, "data")}, disk)
	})
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		disk := harness.NewDisk(t, 128)
		database := pgtest.PrivateIn(t, disk.Path).URL()
		// PostgreSQL stops if it cannot make its next WAL file, and that is an outage like any other. This leaves it some to reuse.
		for _, sql := range []string{"SELECT pg_switch_wal()", "CHECKPOINT", "SELECT pg_switch_wal()", "CHECKPOINT"} {
			pgtest.Exec(t, database, sql)
		}
		test(t, &harness.Deployment{Backend: "postgres", Data: t.TempDir(), DB: database}, disk)
	})
}

// A diary is comments on one document, each sent under its first word as a key, and what became of them.
type diary struct {
	anchor string

	mu      sync.Mutex
	acked   []string
	refused []string
}

func (d *diary) send(admin *harness.Client, text string) (harness.Reply, error) {
	return admin.Try(http.MethodPost, logtest.DocumentOf(d.anchor)+"/comments", harness.Obj{"anchor_id": d.anchor, "text": text}, "Idempotency-Key", firstWord(text))
}

func firstWord(text string) string {
	word, _, _ := strings.Cut(text, " ")
	return word
}

// writeUntilRefused has several writers go on until each is told that the disk is full.
func (d *diary) writeUntilRefused(admin *harness.Client) {
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			for d.write(admin) {
			}
		})
	}
	writers.Wait()
}

func (d *diary) write(admin *harness.Client) (acked bool) {
	var text strings.Builder // random, so that no database can compress it
	for text.Len() < 16<<10 {
		text.WriteString(rand.Text() + " ")
	}
	reply, err := d.send(admin, text.String())
	d.mu.Lock()
	defer d.mu.Unlock()
	switch {
	case reply.Status == http.StatusCreated:
		d.acked = append(d.acked, firstWord(text.String()))
		return true
	case saysDiskFull(reply):
		d.refused = append(d.refused, text.String())
	default:
		admin.T.Errorf("a comment got %d: %s %v", reply.Status, reply.Text, err)
	}
	return false
}

// retry sends each refused comment twice more.
func (d *diary) retry(t *testing.T, admin *harness.Client) {
	t.Helper()
	for _, text := range d.refused {
		for range 2 {
			reply, err := d.send(admin, text)
			if err != nil {
				t.Fatal(err)
			}
			reply.OK()
		}
		d.acked = append(d.acked, firstWord(text))
	}
	d.refused = nil
}

// wantShown checks that each list has what was acknowledged, once, and nothing else. It returns how many said that the disk is full instead.
func (d *diary) wantShown(t *testing.T, admin *harness.Client) (unable int) {
	t.Helper()
	for list, field := range map[string]string{logtest.DocumentOf(d.anchor) + "/thread?limit=1000": "text", "/events?type=comment.added&limit=1000": "data.text"} {
		reply := admin.Do(http.MethodGet, list, nil)
		if saysDiskFull(reply) {
			unable++
			continue
		}
		var shown []string
		for _, text := range harness.Column(reply.OK().List("items"), field) {
			shown = append(shown, firstWord(text))
		}
		expect.List(t, list, slices.Sorted(slices.Values(shown)), slices.Sorted(slices.Values(d.acked))...)
	}
	return unable
}

func saysDiskFull(r harness.Reply) bool {
	return r.Status == http.StatusServiceUnavailable && r.Str("code") == "disk_full" && strings.Contains(r.Str("detail"), "disk is full")
}

// wantQuiet watches a node that nobody is asking anything, for long enough that each of its workers tries again.
func wantQuiet(t *testing.T, node *harness.Node) {
	t.Helper()
	const watch = 1500 * time.Millisecond
	logged, used := len(node.Log()), node.CPU()
	time.Sleep(watch)
	if used = node.CPU() - used; used > watch/2 {
		t.Errorf("the node worked for %v out of %v", used, watch)
	}
	said := map[string]bool{}
	for line := range strings.Lines(node.Log()[logged:]) {
		_, message, _ := strings.Cut(line, " ") // less its time
		if said[message] {
			t.Errorf("the node repeats itself: %s", line)
		}
		said[message] = true
	}
}

func TestAFullDiskRefusesCommandsCleanlyAndDamagesNothing(t *testing.T) {
	onSmallDisks(t, func(t *testing.T, d *harness.Deployment, disk harness.Disk) {
		script, asked, mayAnswer := runtest.Held(modeltest.Say("Done."))
		model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
			if slices.Contains(r.Tools, "doctor__check") && r.Last().Role == "user" {
				return modeltest.Use("doctor__check", `{"word":"OK"}`)
			}
			return script(r)
		})
		hook := webhooktest.NewReceiver(t, d, http.StatusNoContent)
		d.Env = []string{"DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
		d.UseModel(model.OpenAIURL())
		node := d.Start(t)
		admin := node.Admin()
		harness.AwaitReady(t, admin)
		admin.Post("/subscriptions", harness.Obj{"url": hook.URL, "types": []string{"comment.added"}, "secret": "DOCKET_SECRET_HOOK"})
		diary := &diary{anchor: admin.Get("/documents/" + admin.Post("/documents", harness.Obj{"title": "Diary"}).ID()).Str("folios.0.id")}
		talker := cast.Actor{Client: admin}
		run := runtest.Send(talker, runtest.Open(talker, admin.Post("/bots", cast.BotProfile("private")).ID()), "Wait.")
		<-asked
		auditor, kept := logtest.NewAuditor(t, admin), harness.TempFile(t, "kept", admin.Get("/audit/checkpoint").Text)

		// The log, the read models and the seal race for the last of the space.
		runOutOfSpace := func() {
			disk.Fill(512 << 10)
			diary.writeUntilRefused(admin)
		}
		wantFull := func() {
			t.Helper()
			admin.Get("//healthz")
			admin.Do(http.MethodGet, "//readyz", nil).Problem(http.StatusServiceUnavailable, "disk_full")
			admin.Get("/me")
			t.Logf("of 2 lists of %d comments, %d cannot be had", len(diary.acked), diary.wantShown(t, admin))
			auditor.Verify(admin.Get("/audit/export").Text, "--since", kept).Exits(0)
			if checkpoint := admin.Do(http.MethodGet, "/audit/checkpoint", nil); !saysDiskFull(checkpoint) {
				checkpoint.OK()
			}
		}
		wantRecovery := func() {
			t.Helper()
			disk.Free()
			harness.AwaitReady(t, admin) // with no command to show it the way
			harness.AwaitLiveProjections(t, admin)
			expect.Equal(t, "lists that cannot be had before the retries", diary.wantShown(t, admin), 0)
			diary.retry(t, admin)
			expect.Equal(t, "lists that cannot be had after the retries", diary.wantShown(t, admin), 0)
		}

		runOutOfSpace()
		close(mayAnswer)
		wantFull()
		wantQuiet(t, node)
		expect.Equal(t, "alarms in the node's log", strings.Count(node.Log(), "the disk is full;"), 1)
		wantRecovery()
		runtest.Answered(talker, run)
		expect.Equal(t, "calls of the model", len(model.Requests()), 1)

		runOutOfSpace()
		node.Kill()
		node = d.Start(t)
		admin = admin.On(node)
		wantFull()
		diary.writeUntilRefused(admin)
		wantRecovery()

		comments := harness.Column(admin.All("/events?type=comment.added"), "id")
		expect.List(t, "deliveries, less repeats", slices.Compact(hook.Await(t, comments[len(comments)-1])), comments...)
		var export harness.Reply
		harness.Eventually(t, "the seal has caught up", func() bool {
			export = admin.Do(http.MethodGet, "/audit/export", nil)
			return !saysDiskFull(export)
		})
		expect.Contains(t, auditor.Verify(export.OK().Text, "--since", kept).Exits(0).Stdout(), "only grown")
		node.Stop()
		doctor := clitest.User{T: t, Env: d.Env}
		doctor.Run("doctor", "--data", d.Data, "--db", d.DB)
	})
}

// A clean stop removes SQLite's journals, and a start cannot do without them.
func TestAServerWithNoRoomToStartSaysSo(t *testing.T) {
	t.Parallel()
	disk := harness.NewDisk(t, 16)
	d := &harness.Deployment{Backend: "sqlite", Data: filepath.Join(disk.Path, "data")}
	node := d.Start(t)
	bot := node.Admin().Post("/bots", cast.BotProfile("public")).ID()
	node.Stop()

	disk.Fill(0)
	expect.Contains(t, clitest.User{T: t}.Launch("serve", "--listen", "127.0.0.1:0", "--data", d.Data).Exits(1).Stderr(), "the disk is full")
	disk.Free()
	d.Start(t).Admin().Get("/bots/" + bot)
}
