package outages

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/pgtest"
)

func TestNodesRecoverByThemselvesFromACrashOfTheDatabase(t *testing.T) {
	harness.OnRoutesAtOnce(t, func(t *testing.T, route string) {
		server := pgtest.Private(t)
		surviveOutage(t, harness.NewCluster(t, route, server.URL()), server.Crash, func() {
			if err := server.Start(); err != nil {
				t.Fatal(err)
			}
		})
	})
}

func TestNodesRecoverByThemselvesFromASilentDatabase(t *testing.T) {
	harness.OnRoutesAtOnce(t, func(t *testing.T, route string) {
		c := harness.NewCluster(t, route, pgtest.Database(t))
		network := pgtest.NewProxy(t, c.DB)
		c.DB = network.URL
		surviveOutage(t, c, network.Silence, network.Resume)
	})
}

func surviveOutage(t *testing.T, c harness.Cluster, begin, end func()) {
	a, b := c.StartPair(t)
	writers := logtest.NewCommenters(a)
	feed := b.Live("after=0")
	var keys atomic.Int64
	// Each writer does as a 503 tells it to: it tries again with the same key.
	stop := harness.InBackground(t, 4, func() bool {
		key := keys.Add(1)
		anchor, node := writers.Anchors[key%3], []*harness.Client{a, b}[key%2]
		for ; t.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
			reply, err := node.Try(http.MethodPost, logtest.DocumentOf(anchor)+"/comments", harness.Obj{"anchor_id": anchor, "text": "Noted."},
				"Idempotency-Key", fmt.Sprint(key))
			if reply.Status == http.StatusCreated {
				writers.Mu.Lock()
				defer writers.Mu.Unlock()
				writers.Acked = append(writers.Acked, reply.ID())
				writers.Count.Add(1)
				return true
			} else if reply.Status != http.StatusServiceUnavailable {
				t.Errorf("a comment got %d: %s %v", reply.Status, reply.Text, err)
				break
			}
		}
		return false
	})
	writers.Await(t, 50)

	begin()
	var checks sync.WaitGroup
	checks.Go(func() { _, _ = b.Try(http.MethodGet, "//readyz", nil) })
	for _, path := range []string{"/bots", "/me", "/projections", "//readyz"} {
		began := time.Now()
		refused := a.Do(http.MethodGet, path, nil).Problem(http.StatusServiceUnavailable, "unavailable")
		t.Logf("%s was refused after %v", path, time.Since(began).Round(time.Millisecond))
		expect.Equal(t, "Retry-After", refused.Header.Get("Retry-After"), "1")
	}
	checks.Wait()
	b.Do(http.MethodPost, "/bots", cast.NamedProfile("Refused")).Problem(http.StatusServiceUnavailable, "unavailable")
	_, status, _ := b.Dial("", nil)
	expect.Equal(t, "a new websocket", status, http.StatusServiceUnavailable)
	a.Get("//healthz")
	a.Get("//metrics")

	end()
	writers.Await(t, 50)
	stop()
	for _, node := range []*harness.Client{a, b} {
		harness.AwaitLiveProjections(t, node)
		harness.AwaitReady(t, node)
		var burst sync.WaitGroup // wide enough to meet any stale connection
		for range 16 {
			burst.Go(func() {
				if made, ok := node.Succeeds(http.MethodPost, "/bots", cast.NamedProfile("Afterwards")); ok {
					node.Succeeds(http.MethodGet, "/bots/"+made.ID(), nil)
				}
			})
		}
		burst.Wait()
	}
	writers.Verify(t, a)
	writers.Verify(t, b)
	history, comments := a.All("/events"), 0
	for _, e := range history {
		if e.Str("type") == "comment.added" {
			comments++
		}
	}
	expect.Equal(t, "comments in the log", comments, len(writers.Acked))
	positions := harness.Column(history, "position")
	expect.List(t, "the feed", followResuming(t, b, feed, positions[len(positions)-1]), positions...)
}

// followResuming reads a feed's positions up to the last, and resumes if the node tells it to.
func followResuming(t *testing.T, node *harness.Client, feed *harness.Feed, last string) (positions []string) {
	for at := feed.Ready; at < last; {
		_ = feed.Conn.SetReadDeadline(time.Now().Add(time.Minute))
		_, data, err := feed.Conn.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok && closed.Code == 4408 {
			feed = node.Live("after=" + at)
			continue
		}
		var frame harness.JSON
		if err := errors.Join(err, json.Unmarshal(data, &frame.Value)); err != nil {
			t.Fatal(err)
		}
		positions = append(positions, harness.Column(frame.List("events"), "position")...)
		at = positions[len(positions)-1]
	}
	return positions
}

func TestANodeStopsCleanlyWhileTheDatabaseIsSilent(t *testing.T) {
	t.Parallel()
	d := harness.Postgres(t)
	network := pgtest.NewProxy(t, d.DB)
	d.DB = network.URL
	node := d.Start(t)
	node.Admin().Live("")
	network.Silence()
	node.Stop()
}
