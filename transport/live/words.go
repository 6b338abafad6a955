package live

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/eventstore"
	"docket/projections"
)

// wordsCapacity is how far, in bytes, a socket can lag behind a model before it misses words.
const wordsCapacity = 4 << 20

// words is what this node's models are saying. None of it is stored: the whole reply follows as an event.
type words struct {
	mu     sync.Mutex
	count  uint64
	recent *eventstore.Window[*entry] // whose positions are counts, not the log's
}

// forget drops what has been said, but for the last words, which a socket may be about to send.
func (w *words) forget() { w.recent.Forget(w.recent.End()) }

// Say passes a model's words to the sockets that follow the run's thread and may see the run.
func (h *Hub) Say(t run.Ticket, text string) {
	if h.Sockets() == 0 || text == "" {
		return
	}
	thread := run.Conversations
	if t.Kind() == run.DocumentTurn {
		thread = folio.Documents
	}
	frame, _ := json.Marshal(Frame{Type: "delta", Run: t.ID, Text: strings.ToValidUTF8(text, "\uFFFD")})
	h.words.mu.Lock()
	defer h.words.mu.Unlock()
	h.words.count++
	h.words.recent.Add([]*entry{{
		position: eventstore.Position(fmt.Sprintf("%020d", h.words.count)),
		topics:   [2]event.Topic{thread.Topic(t.ID.Thread())}, thread: t.ID.Thread(), json: frame,
		Disclosure: projections.Disclosure{Readers: projections.Readers{Audience: t.Audience()}},
	}})
}

// relay writes the words that have been said since it last did. A socket that has fallen too far behind skips them.
func (s *socket) relay(ctx context.Context) error {
	for end := s.hub.words.recent.End(); s.heard < end; {
		said, held := s.hub.words.recent.After(s.heard)
		if !held {
			s.heard = end
		}
		if err := s.reauthenticate(ctx); err != nil {
			return err
		}
		for _, e := range said {
			if s.heard = e.position; s.wants(e) {
				if err := s.hub.views.NoteReading(ctx, s.by, e.thread); err != nil {
					return err
				}
				if err := s.write(e.json); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
