package seal

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"docket/eventstore"
)

// An Erasure is an order that an export holds, and what the export lacks because of it.
type Erasure struct {
	ID     string    `json:"id"`
	Stream string    `json:"stream"`
	By     string    `json:"by"`
	Time   time.Time `json:"time"`
	Reason string    `json:"reason"`
	Events int64     `json:"events"`
	Done   bool      `json:"done"`
	// Streams are all that it covers.
	Streams map[string]bool `json:"-"`
}

// The types of an erasure's own events, which are part of the export's format.
const (
	erasureOrdered = "erasure.ordered"
	erasureDone    = "erasure.done"
)

// Erasures gathers those that some events record, in order.
type Erasures struct {
	List []*Erasure
	byID map[string]*Erasure
}

// Note takes the next event, of any stream.
func (es *Erasures) Note(e *eventstore.Event) error {
	if !strings.HasPrefix(e.Type, "erasure.") || e.Erased {
		return nil
	}
	var said struct {
		Stream  string `json:"stream"`
		Reason  string `json:"reason"`
		Streams []struct {
			Stream string `json:"stream"`
		} `json:"streams"`
	}
	if err := json.Unmarshal(e.Data, &said); err != nil {
		return fmt.Errorf("event %s cannot be read: %w", e.ID, err)
	}
	_, id := e.Subject()
	if es.byID[id] == nil && e.Type == erasureOrdered {
		if es.byID == nil {
			es.byID = map[string]*Erasure{}
		}
		es.byID[id] = &Erasure{ID: id, Stream: said.Stream, By: e.Actor.ID, Time: e.Time, Reason: said.Reason, Streams: map[string]bool{}}
		es.List = append(es.List, es.byID[id])
	}
	if order := es.byID[id]; order != nil {
		order.Done = order.Done || e.Type == erasureDone
		for _, target := range said.Streams {
			order.Streams[target.Stream] = true
		}
	}
	return nil
}

// A ledger accounts for an export's blank events. Each must be in a stream that an erasure's tombstone ends.
//
// An old event may keep only its leaf, which says nothing of its stream, so a forger could hide one by saying that it was
// an erased stream's. That stream would then have more events than its tombstone's version, which is why all are counted.
type ledger struct {
	Erasures
	counts  map[string]int64
	ends    map[string]ending
	blanked map[string]*blanks
}

type ending struct {
	erasure *Erasure
	version int64
}

type blanks struct {
	first Finding
	count int64
}

func newLedger() ledger {
	return ledger{counts: map[string]int64{}, ends: map[string]ending{}, blanked: map[string]*blanks{}}
}

func (g *ledger) take(l *line) error {
	if g.counts[l.Stream]++; l.Erased {
		if g.blanked[l.Stream] == nil {
			g.blanked[l.Stream] = &blanks{first: Finding{Line: l.number, Number: l.Seal.Number, ID: l.ID}}
		}
		g.blanked[l.Stream].count++
	}
	id, ordered := strings.CutPrefix(l.Actor.Via, eventstore.ViaErasure)
	vouched := !l.Erased || l.Digest != "" // or else its leaf does not cover its envelope
	if order := g.byID[id]; l.Type == eventstore.Tombstone && ordered && vouched && order != nil && order.Streams[l.Stream] {
		g.ends[l.Stream] = ending{order, l.Version}
	}
	return g.Note(&l.Event)
}

// close returns the first blank event that nothing accounts for, if there is one.
func (g *ledger) close() (erased int64, _ error) {
	for _, stream := range slices.SortedFunc(maps.Keys(g.blanked), func(a, b string) int { return int(g.blanked[a].first.Number - g.blanked[b].first.Number) }) {
		blank, end := g.blanked[stream], g.ends[stream]
		switch {
		case end.erasure == nil:
			blank.first.What = "was blanked, and no erasure covers it"
			return 0, &blank.first
		case g.counts[stream] != end.version:
			blank.first.What = fmt.Sprintf("is one of %d that are said to be of %.100q, which had %d: another event was blanked in their name", g.counts[stream], stream, end.version)
			return 0, &blank.first
		}
		erased, end.erasure.Events = erased+blank.count, end.erasure.Events+blank.count
	}
	return erased, nil
}

// gone returns the streams of which nothing may be restored: those that are blank in part, and those of erasures that are done.
func (g *ledger) gone() map[string]bool {
	gone := map[string]bool{}
	for stream, end := range g.ends {
		if end.erasure.Done || g.blanked[stream] != nil {
			gone[stream] = true
		}
	}
	return gone
}
