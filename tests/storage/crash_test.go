package storage

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/logtest"
)

func TestCountsAreExactAfterKillsDuringWritesAndRebuilds(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		node := d.Start(t)
		writers := logtest.NewCommenters(node.Admin())
		for round := range 4 {
			admin := node.Admin()
			writers.Start(admin)
			writers.Await(t, 400)
			if round%2 == 1 {
				admin.Post("/projections/threads/rebuild", nil)
				admin.Post("/projections/history/rebuild", nil)
				writers.Await(t, int64(round))
			}
			node.Kill()
			writers.Running.Wait()
			node = d.Start(t)
		}
		writers.Verify(t, node.Admin())
		harness.AwaitLiveProjections(t, node.Admin())
		writers.Verify(t, node.Admin())
	})
}

// loseReply passes one request on to a node, and hangs up on the client once the node has begun to answer.
func loseReply(t *testing.T, node *harness.Node) (url string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		defer listener.Close()
		client, err := listener.Accept()
		if err != nil {
			return
		}
		defer client.Close()
		server, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(node.URL, "http://"))
		if err != nil {
			return
		}
		defer server.Close()
		go func() { _, _ = io.Copy(server, client) }()
		_, _ = server.Read(make([]byte, 1))
	}()
	return "http://" + listener.Addr().String()
}

func TestAReplyLostAfterCommitIsRetriedWithOneEffect(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		node := d.Start(t)
		admin := node.Admin()
		bot := "/bots/" + admin.Post("/bots", cast.NamedProfile("Before")).ID()
		requests := []struct {
			method, path string
			body         any
		}{
			{http.MethodPost, "/bots", cast.NamedProfile("Once")},
			{http.MethodPatch, bot, harness.Obj{"name": "Lost"}},
		}
		for _, r := range requests {
			lossy := &harness.Client{T: t, URL: loseReply(t, node), Token: admin.Token}
			if _, err := lossy.Try(r.method, r.path, r.body, "Idempotency-Key", "k"); err == nil {
				t.Fatal("the reply was not lost")
			}
		}
		admin.Do(http.MethodPatch, bot, harness.Obj{"name": "Later"}).OK()
		before := admin.All("/events")

		node.Kill()
		admin = d.Start(t).Admin()
		for i, r := range requests {
			first, retry := before[len(before)-3+i], admin.Do(r.method, r.path, r.body, "Idempotency-Key", "k").OK()
			if retry.Str("position") != first.Str("position") || "bot-"+retry.ID() != first.Str("stream") {
				t.Errorf("the retry got %s, and the first attempt stored %s", retry.Text, first)
			}
		}
		if after := admin.All("/events"); len(after) != len(before) || admin.Get(bot).Str("name") != "Later" {
			t.Errorf("the retries took the log from %d events to %d", len(before), len(after))
		}
	})
}

func TestDeletedReadModelsAreRebuilt(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	node := d.Start(t)
	for i := range 5 {
		node.Admin().Post("/bots", cast.NamedProfile(fmt.Sprint("Bot ", i)))
	}
	before := node.Admin().Get("/bots").Text
	node.Stop()
	if err := os.Remove(filepath.Join(d.Data, "views.db")); err != nil {
		t.Fatal(err)
	}
	admin := d.Start(t).Admin()
	harness.AwaitLiveProjections(t, admin)
	if after := admin.Get("/bots").Text; after != before {
		t.Errorf("before: %s\nafter: %s", before, after)
	}
}

func TestNoSecretReachesTheDisk(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	node := d.Start(t)
	admin := node.Admin()
	issued := admin.Post("/people/"+admin.Get("/me").ID()+"/tokens", nil, "Idempotency-Key", "k").Str("token")
	node.Stop()
	for _, name := range []string{"log.db", "views.db"} {
		content := []byte(harness.Read(t, filepath.Join(d.Data, name)) + node.Log())
		if !bytes.Contains(content, []byte("token.issued")) || bytes.Contains(content, []byte(issued)) || bytes.Contains(content, []byte(admin.Token)) {
			t.Errorf("%s should record the tokens and hold neither", name)
		}
	}
}
