package logtest

import (
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"docket/tests/harness"
)

// Commenters write to a few documents until their node dies, and remember what was acknowledged.
type Commenters struct {
	Anchors []string
	Count   atomic.Int64
	Running sync.WaitGroup

	Mu    sync.Mutex
	Acked []string
}

// NewCommenters creates the documents.
func NewCommenters(admin *harness.Client) *Commenters {
	c := &Commenters{}
	for range 8 {
		id := admin.Post("/documents", harness.Obj{"title": "Notes"}).ID()
		c.Anchors = append(c.Anchors, admin.Get("/documents/"+id).Str("folios.0.id"))
	}
	return c
}

// Start begins commenting on every document.
func (c *Commenters) Start(admin *harness.Client) {
	for _, anchor := range c.Anchors {
		c.Running.Go(func() {
			for {
				reply, err := admin.Try(http.MethodPost, DocumentOf(anchor)+"/comments", harness.Obj{"anchor_id": anchor, "text": "Noted."})
				if err != nil {
					return
				}
				if reply.Status != http.StatusCreated {
					admin.T.Errorf("a comment got %d: %s", reply.Status, reply.Text)
					return
				}
				c.Mu.Lock()
				c.Acked = append(c.Acked, reply.ID())
				c.Mu.Unlock()
				c.Count.Add(1)
			}
		})
	}
}

// Await waits until some more comments are acknowledged.
func (c *Commenters) Await(t *testing.T, more int64) {
	t.Helper()
	target := c.Count.Load() + more
	harness.Eventually(t, "more comments are acknowledged", func() bool { return c.Count.Load() >= target })
}

// Verify compares the threads and the history with the log itself, which the feed replays.
func (c *Commenters) Verify(t *testing.T, admin *harness.Client) {
	t.Helper()
	var logged, shown []string
	log := admin.Live("after=0").Until(admin.Get("/events?limit=1").Str("position"))
	for _, e := range log {
		if e.Str("type") == "comment.added" {
			logged = append(logged, e.Str("data.comment_id"))
		}
	}
	for _, anchor := range c.Anchors {
		shown = append(shown, harness.Column(admin.All(DocumentOf(anchor)+"/thread"), "id")...)
	}
	slices.Sort(logged)
	slices.Sort(shown)
	if !slices.Equal(shown, logged) {
		t.Errorf("the threads show %d comments, and the log holds %d", len(shown), len(logged))
	}
	if history := admin.All("/events"); !slices.Equal(harness.Column(history, "id"), harness.Column(log, "id")) {
		t.Errorf("the history shows %d events, and the log holds %d", len(history), len(log))
	}
	for _, id := range c.Acked {
		if _, found := slices.BinarySearch(logged, id); !found {
			t.Fatalf("acknowledged comment %s is lost", id)
		}
	}
}

// DocumentOf returns the path of a folio's document.
func DocumentOf(folio string) string {
	id, _, _ := strings.Cut(folio, ".")
	return "/documents/" + id
}
