package storage

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/esdbtest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
)

func TestAnEventStoreDBOutageIsA503AndDocketRecovers(t *testing.T) {
	t.Parallel()
	d := harness.ESDB(t)
	admin := d.Start(t).Admin()
	before := len(admin.All("/bots"))
	seen := admin.Get("/bots").Str("position")

	d.ESDB.Stop()
	// Were each of these to wait out a timeout, they would outlast the harness's patience.
	asked := 0
	harness.Eventually(t, "fifty rounds of requests are refused", func() bool {
		admin.Do(http.MethodGet, "/bots", nil).Problem(http.StatusServiceUnavailable, "unavailable")
		admin.Do(http.MethodPost, "/bots", cast.NamedProfile("During")).Problem(http.StatusServiceUnavailable, "unavailable")
		asked++
		return asked == 50
	})
	expect.Equal(t, "readiness", admin.Do(http.MethodGet, "//readyz", nil).Status, http.StatusServiceUnavailable)
	admin.Get("//healthz")

	d.ESDB.Start()
	harness.Eventually(t, "the node is ready", func() bool { return admin.Do(http.MethodGet, "//readyz", nil).Status == http.StatusOK })
	bot := admin.Post("/bots", cast.NamedProfile("After"))
	expect.Equal(t, "bots", len(admin.All("/bots")), before+1)
	expect.Equal(t, "the resumed feed's next position", admin.Live("after="+seen).Next().Str("position"), bot.Str("position"))
}

func TestRepliesThatEventStoreDBLosesHaveOneEffect(t *testing.T) {
	t.Parallel()
	d := harness.ESDB(t)
	d.ESDB.FailAppends(esdbtest.Every(3, esdbtest.LoseReply))
	admin := d.Start(t).Admin()
	writers := logtest.NewCommenters(admin)
	for _, anchor := range writers.Anchors {
		for range 3 {
			reply := admin.Post(logtest.DocumentOf(anchor)+"/comments", harness.Obj{"anchor_id": anchor, "text": "Noted."})
			writers.Acked = append(writers.Acked, reply.ID())
		}
		expect.Equal(t, "comments", len(admin.All(logtest.DocumentOf(anchor)+"/thread")), 3)
	}
	writers.Verify(t, admin)
	if d.ESDB.Injected() == 0 {
		t.Error("no reply was lost")
	}

	// When every reply is lost the caller cannot be told the outcome, and its key settles it.
	before := len(admin.All("/bots"))
	d.ESDB.FailAppends(esdbtest.Every(1, esdbtest.LoseReply))
	admin.Do(http.MethodPost, "/bots", cast.NamedProfile("Once"), "Idempotency-Key", "k").Problem(http.StatusServiceUnavailable, "unavailable")
	d.ESDB.FailAppends(nil)
	admin.Post("/bots", cast.NamedProfile("Once"), "Idempotency-Key", "k")
	expect.Equal(t, "bots", len(admin.All("/bots")), before+1)
}

func TestTwoNodesShareOneEventStoreDB(t *testing.T) {
	t.Parallel()
	d := harness.ESDB(t)
	first, second := d.Launch(t), d.Launch(t)
	first.Await()
	second.Await()
	nodes := []*harness.Client{first.Admin(), second.Admin()}
	expect.Equal(t, "workspaces", len(nodes[0].All("/workspaces")), 1)

	bot := "/bots/" + nodes[0].Post("/bots", cast.NamedProfile("Shared")).ID()
	for i, name := range []string{"One", "Two", "Three", "Four"} {
		writer, reader := nodes[i%2], nodes[1-i%2]
		feed := reader.Live("after=" + writer.Get(bot).Str("position"))
		d.ESDB.DropSubscriptions()
		renamed := writer.Do(http.MethodPatch, bot, harness.Obj{"name": name}).OK()
		expect.Equal(t, "the name on the other node", reader.Get(bot).Str("name"), name)
		feed.Until(renamed.Str("position"))
	}

	first.Kill()
	nodes[1].Do(http.MethodPatch, bot, harness.Obj{"name": "Alone"}).OK()
	expect.Equal(t, "the name on the last node", nodes[1].Get(bot).Str("name"), "Alone")
}

func TestAMistakenLogSettingIsExplainedWithoutItsPassword(t *testing.T) {
	t.Parallel()
	d := harness.ESDB(t)
	login := "esdb://admin:sesame@" + d.ESDB.Address()
	config := filepath.Join(t.TempDir(), "docket.yaml")
	if err := os.WriteFile(config, []byte("log: "+login+"?tls=false\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]struct{ env, flags []string }{
		"--log must be an esdb://": {nil, []string{"--db", d.DB, "--log", "debug"}},
		"--log needs --db":         {[]string{"DOCKET_LOG=" + login}, nil},
		"only sent over TLS":       {nil, []string{"--db", d.DB, "--config", config}},
	} {
		args := append([]string{"serve", "--data", d.Data, "--listen", "127.0.0.1:0"}, c.flags...)
		out, err := harness.Command(t.Context(), c.env, args...).CombinedOutput()
		if err == nil || !strings.Contains(string(out), want) || strings.Contains(string(out), "sesame") {
			t.Errorf("want %q, got %v: %s", want, err, out)
		}
	}
}
