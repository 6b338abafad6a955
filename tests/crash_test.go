package tests

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"docket/tests/harness"
)

func crashBot(name string) harness.Obj {
	return harness.Obj{"name": name, "title": "Tester", "role_description": "You test."}
}

// commenters write to a few documents until their node dies, and remember what was acknowledged.
type commenters struct {
	anchors []string
	count   atomic.Int64
	running sync.WaitGroup

	mu    sync.Mutex
	acked []string
}

func newCommenters(admin *harness.Client) *commenters {
	c := &commenters{}
	for range 8 {
		id := admin.Post("/documents", harness.Obj{"title": "Notes"}).ID()
		c.anchors = append(c.anchors, admin.Get("/documents/"+id).Str("folios.0.id"))
	}
	return c
}

func documentOf(folio string) string {
	id, _, _ := strings.Cut(folio, ".")
	return "/documents/" + id
}

func (c *commenters) start(admin *harness.Client) {
	for _, anchor := range c.anchors {
		c.running.Go(func() {
			for {
				reply, err := admin.Try(http.MethodPost, documentOf(anchor)+"/comments", harness.Obj{"anchor_id": anchor, "text": "Noted."})
				if err != nil {
					return
				}
				if reply.Status != http.StatusCreated {
					admin.T.Errorf("a comment got %d: %s", reply.Status, reply.Text)
					return
				}
				c.mu.Lock()
				c.acked = append(c.acked, reply.ID())
				c.mu.Unlock()
				c.count.Add(1)
			}
		})
	}
}

func (c *commenters) await(t *testing.T, more int64) {
	t.Helper()
	target := c.count.Load() + more
	harness.Eventually(t, "more comments are acknowledged", func() bool { return c.count.Load() >= target })
}

// verify compares the threads and the history with the log itself, which the feed replays.
func (c *commenters) verify(t *testing.T, admin *harness.Client) {
	t.Helper()
	var logged, shown []string
	log := admin.Live("after=0").Until(admin.Get("/events?limit=1").Str("position"))
	for _, e := range log {
		if e.Str("type") == "comment.added" {
			logged = append(logged, e.Str("data.comment_id"))
		}
	}
	for _, anchor := range c.anchors {
		shown = append(shown, harness.Column(admin.All(documentOf(anchor)+"/thread"), "id")...)
	}
	slices.Sort(logged)
	slices.Sort(shown)
	if !slices.Equal(shown, logged) {
		t.Errorf("the threads show %d comments, and the log holds %d", len(shown), len(logged))
	}
	if history := admin.All("/events"); !slices.Equal(harness.Column(history, "id"), harness.Column(log, "id")) {
		t.Errorf("the history shows %d events, and the log holds %d", len(history), len(log))
	}
	for _, id := range c.acked {
		if _, found := slices.BinarySearch(logged, id); !found {
			t.Fatalf("acknowledged comment %s is lost", id)
		}
	}
}

func awaitLiveProjections(t testing.TB, admin *harness.Client) {
	t.Helper()
	harness.Eventually(t, "every projection is live", func() bool {
		reply := admin.Do(http.MethodGet, "/projections", nil)
		states := slices.Compact(harness.Column(reply.List("items"), "state"))
		return slices.Equal(states, []string{"live"})
	})
}

func TestCountsAreExactAfterKillsDuringWritesAndRebuilds(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		node := d.Start(t)
		writers := newCommenters(node.Admin())
		for round := range 4 {
			admin := node.Admin()
			writers.start(admin)
			writers.await(t, 400)
			if round%2 == 1 {
				admin.Post("/projections/threads/rebuild", nil)
				admin.Post("/projections/history/rebuild", nil)
				writers.await(t, int64(round))
			}
			node.Kill()
			writers.running.Wait()
			node = d.Start(t)
		}
		writers.verify(t, node.Admin())
		awaitLiveProjections(t, node.Admin())
		writers.verify(t, node.Admin())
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
		bot := "/bots/" + admin.Post("/bots", crashBot("Before")).ID()
		requests := []struct {
			method, path string
			body         any
		}{
			{http.MethodPost, "/bots", crashBot("Once")},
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
		node.Admin().Post("/bots", crashBot(fmt.Sprint("Bot ", i)))
	}
	before := node.Admin().Get("/bots").Text
	node.Stop()
	if err := os.Remove(filepath.Join(d.Data, "views.db")); err != nil {
		t.Fatal(err)
	}
	admin := d.Start(t).Admin()
	awaitLiveProjections(t, admin)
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
