package live

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestTopicsNarrowTheFeed(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		by := cast.Actor{Client: d.Start(t).Admin()}
		l, other := doctest.NewLease(by), doctest.NewLease(by)
		start := by.Get("/bots").Str("position")
		topics := map[string]string{
			"roster": "bot.created skill.saved", "document:" + l.ID: "comment.added", "board,document:" + other.ID: "folio.text_edited buildout.created version.created",
			"all,roster": "bot.created comment.added folio.text_edited buildout.created version.created skill.saved",
		}
		feeds := map[string]*harness.Feed{}
		for topic := range topics {
			feeds[topic] = by.Live("topics=" + topic)
			expect.Equal(t, "ready", feeds[topic].Ready, start)
		}
		for round := range 2 { // the second round shows that nothing else came of the first
			by.Post("/bots", cast.BotProfile("private"))
			by.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "Hm."})
			other.Change(by, doctest.TextEdit(other.Due, fmt.Sprint(round)))
			by.Post("/buildouts", harness.RawJSON("{"+buildtest.SmallBundle+"}"))
			by.Post("/skills", harness.Obj{"name": fmt.Sprint(round), "description": "Counts."})
		}
		for topic, types := range topics {
			replay := by.Live("after=" + start + "&topics=" + topic)
			expect.Equal(t, "ready to replay", replay.Ready, start)
			for want := range strings.FieldsSeq(types + " " + types) {
				event := feeds[topic].Next()
				expect.Equal(t, topic, event.Str("type"), want)
				expect.Equal(t, "replayed", replay.Next().String(), event.String())
				delete(event.Value.(map[string]any), "card")
				expect.Equal(t, "in the history", by.Get("/events/"+event.ID()).String(), event.String())
			}
		}
	})
}

func TestSubscribingAndResumingUnderWritesGivesExactlyTheLog(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		admin := d.Start(t).Admin()
		const writers, each = 4, 80
		var writing sync.WaitGroup
		defer writing.Wait()
		resumed := admin.Live("after=0")
		total := len(admin.All("/events")) + writers*each
		for range writers {
			writing.Go(func() {
				for range each {
					if reply, err := admin.Try(http.MethodPost, "/bots", cast.BotProfile("private")); reply.Status != 201 {
						t.Errorf("write: %s %v", reply.Text, err)
					}
				}
			})
		}
		var got []string
		var joiners []*harness.Feed
		for len(got) < total {
			if got = append(got, resumed.Next().Str("position")); len(got)%13 == 0 {
				_ = resumed.Conn.Close()
				resumed = admin.Live("after=" + got[len(got)-1])
				// In the first half there are moments with no socket at all, when the server prepares nothing.
				if len(got) > total/2 {
					joiners = append(joiners, admin.Live(""), admin.Live("after=0"))
				}
			}
		}
		writing.Wait()
		expect.List(t, "resumed", got, harness.Column(admin.All("/events"), "position")...)
		last := admin.Post("/bots", cast.BotProfile("private")).Str("position")
		for _, feed := range joiners {
			want := slices.DeleteFunc(append(slices.Clone(got), last), func(position string) bool { return position <= feed.Ready })
			expect.List(t, "joined after "+feed.Ready, harness.Column(feed.Until(last), "position"), want...)
		}
	})
}

func TestAReaderThatNeverReadsCostsOnlyItself(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	const size, stretch = 256 << 10, 32 << 20
	d.Env = append(d.Env, "GOGC=50")
	by := cast.Actor{Client: d.Start(t).Admin()}
	l := doctest.NewLease(by)
	stalled, prompt := by.Live(""), by.Live("")
	var positions []string
	// write returns the least that the collector aimed for near the end, which follows what is in use and not the garbage.
	write := func() float64 {
		var goals []float64
		for n := stretch / size; n > 0; n-- {
			position := l.Change(by, doctest.TextEdit(l.Due, strings.Repeat(string(rune('a'+n%2)), size))).Str("position")
			expect.Equal(t, "the prompt reader's event", prompt.Next().Str("position"), position)
			if positions = append(positions, position); n <= 24 && n%3 == 0 {
				goals = append(goals, by.Metric("go_memstats_next_gc_bytes"))
			}
		}
		return slices.Min(goals)
	}
	// The first stretch fills every buffer that is bounded.
	if full, later := write(), write(); later > full+stretch*3/4 {
		t.Errorf("the heap grew from %.0f to %.0f MiB with the backlog", full/(1<<20), later/(1<<20))
	}

	// On a slow machine the server may have given up on it by now, and then it resumes.
	got := []string{stalled.Ready}
	for len(got) <= len(positions) {
		var frame struct{ Events []struct{ Position string } }
		_ = stalled.Conn.SetReadDeadline(time.Now().Add(time.Minute))
		if err := stalled.Conn.ReadJSON(&frame); err != nil {
			got = append(got, harness.Column(by.Live("after="+got[len(got)-1]).Until(positions[len(positions)-1]), "position")...)
			break
		}
		for _, e := range frame.Events {
			got = append(got, e.Position)
		}
	}
	expect.List(t, "the stalled reader's events", got[1:], positions...)
}

func TestOnlyPagesFromAllowedOriginsOpenTheFeed(t *testing.T) {
	t.Parallel()
	node := harness.SQLite(t).Start(t, "--allow-origin", "https://app.example/")
	for origin, want := range map[string]int{
		"": 101, node.URL: 101, "https://app.example": 101,
		"http://app.example": 403, "https://app.example.org": 403, "http://127.0.0.1:1": 403, "null": 403,
	} {
		conn, status, _ := node.Admin().Dial("", http.Header{"Origin": {origin}})
		if expect.Equal(t, origin, status, want); conn != nil {
			_ = conn.Close()
		}
	}
	_, status, _ := node.As("").Dial("", nil)
	expect.Equal(t, "with no token", status, 401)
	harness.Eventually(t, "closed sockets are let go", func() bool { return node.Admin().Metric("docket_live_sockets") == 0 })
}

func TestTheFeedClosesWhenAccessEnds(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		l := doctest.NewLease(c.Admin)
		retired, orphaned := c.Coworker(c.Builder, l.Rent), c.Coworker(c.Builder, l.Rent)
		for _, step := range []struct {
			reader cast.Actor
			remove string
		}{
			{c.Viewer, "/tokens/" + c.Viewer.TokenID},
			{c.Owner, "/workspaces/" + c.Workspace + "/members/" + c.Owner.ID},
			{retired, "/bots/" + retired.ID},
			{orphaned, "/workspaces/" + c.Workspace + "/members/" + c.Builder.ID},
		} {
			feeds := []*harness.Feed{step.reader.Live(""), step.reader.Live("topics=board")}
			c.Admin.Do(http.MethodDelete, step.remove, nil).OK()
			c.Admin.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "Not for them."})
			for _, feed := range feeds {
				events, code := feed.Closed()
				expect.Equal(t, step.remove, code, 4401)
				expect.List(t, "events after access ended", harness.Column(events, "type"))
			}
		}
	})
}

func TestTheFeedAnswersAPing(t *testing.T) {
	t.Parallel()
	feed := harness.SQLite(t).Start(t).Admin().Live("")
	var pong string
	feed.Conn.SetPongHandler(func(data string) error { pong = data; return nil })
	_ = feed.Conn.WriteMessage(websocket.TextMessage, []byte("ignored"))
	_ = feed.Conn.WriteMessage(websocket.PingMessage, []byte("there?"))
	_ = feed.Conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.CloseNormalClosure, ""))
	_, code := feed.Closed()
	expect.Equal(t, "pong", pong, "there?")
	expect.Equal(t, "close code", code, websocket.CloseNormalClosure)
}

func TestStoppingFinishesRequestsAndSaysGoodbyeToFeeds(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		node := d.Start(t)
		admin := node.Admin()
		feed := admin.Live("")
		const body = `{"name":"Test latecomer"}`
		request := harness.StartUpload(t, admin, "/people", len(body), "Expect: 100-continue\r\n")
		expect.Equal(t, "the request is under way", request.Status(), 100)
		_ = node.Process.Signal(syscall.SIGTERM)
		harness.Eventually(t, "the node is stopping", func() bool { return strings.Contains(node.Log(), "stopping") })
		fmt.Fprint(request, body)
		expect.Equal(t, "its answer", request.Status(), 201)
		_, code := feed.Closed()
		expect.Equal(t, "close code", code, websocket.CloseGoingAway)

	})
}
