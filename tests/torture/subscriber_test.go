//go:build torture

package torture

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"docket/tests/expect"
	"docket/tests/harness"
)

// A subscriber follows the whole log on any node, and resumes after its last position whenever its socket ends.
type subscriber struct {
	mu       sync.Mutex
	conn     *websocket.Conn
	position string
	heard    []string // each event's fingerprint
}

func subscribe(t *testing.T, f *fleet, token string) *subscriber {
	s := &subscriber{position: "0"}
	harness.InBackground(t, 1, func() bool {
		time.Sleep(25 * time.Millisecond)
		if node := f.client(token); node != nil {
			s.follow(t, node)
		}
		return true
	})
	return s
}

func (s *subscriber) follow(t *testing.T, node *harness.Client) {
	conn, _, err := node.Dial("after="+s.position, nil)
	if err != nil {
		return
	}
	s.mu.Lock()
	s.conn = conn
	s.mu.Unlock()
	defer s.drop()
	defer context.AfterFunc(t.Context(), func() { s.drop() })()
	for {
		_, data, err := conn.ReadMessage()
		if err != nil {
			return
		}
		var frame harness.JSON
		if err := json.Unmarshal(data, &frame.Value); err != nil {
			t.Errorf("a frame is not JSON: %.300s", data)
		}
		s.mu.Lock()
		for _, e := range frame.List("events") {
			s.heard, s.position = append(s.heard, fingerprint(e)), e.Str("position")
		}
		s.mu.Unlock()
	}
}

// drop cuts the connection with no closing handshake, and reports whether there was one.
func (s *subscriber) drop() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	conn := s.conn
	s.conn = nil
	return conn != nil && conn.Close() == nil
}

func fingerprint(e harness.JSON) string {
	return fmt.Sprintln(e.Str("position"), e.ID(), e.Str("type"), e.Str("stream"), e.Int("version"), e.At("actor"), e.At("data"))
}

func (s *subscriber) check(t *testing.T, log []harness.JSON) {
	var heard []string
	harness.Eventually(t, "the subscriber reaches the end of the log", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		heard = s.heard
		return s.position >= log[len(log)-1].Str("position")
	})
	for i, e := range log[:min(len(log), len(heard))] {
		// It may have heard an event before that was erased.
		if blank := strings.TrimSuffix(fingerprint(e), "null\n"); heard[i] != fingerprint(e) && (e.At("erased").Value == nil || !strings.HasPrefix(heard[i], blank)) {
			t.Errorf("event %d differs\nin the log:      %.300s\nat a subscriber: %.300s", i+1, fingerprint(e), heard[i])
			return
		}
	}
	expect.Equal(t, "events at a subscriber", len(heard), len(log))
}
