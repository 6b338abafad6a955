package live

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/eventstore"
	"docket/projections"
)

// An Event is one as the feed sends it.
type Event struct {
	eventstore.Event
	// Card is, on the board's events, the version's card as of the event or later.
	Card *projections.Card `json:"card,omitzero"`
}

// A Frame is one message of the feed.
type Frame struct {
	Type     string              `json:"type"` // ready, events or delta
	Position eventstore.Position `json:"position,omitzero"`
	Events   []Event             `json:"events,omitzero"`
	Run      run.ID              `json:"run_id,omitzero"`
	Text     string              `json:"text,omitzero"`
}

// An entry is an event made ready, once, for any number of sockets.
type entry struct {
	position eventstore.Position
	topics   [2]event.Topic
	thread   string // of which it shows something, if any
	projections.Disclosure
	json []byte
}

func (e *entry) At() eventstore.Position { return e.position }
func (e *entry) Size() int               { return len(e.json) + 256 }

// prepare looks up who may see each of some events, which follow one another in the log, as things stand now, and encodes them.
func (h *Hub) prepare(ctx context.Context, events []*eventstore.Event) ([]*entry, error) {
	head, err := h.log.Head(ctx)
	if err != nil {
		return nil, err
	}
	disclosures, err := h.views.Disclosures(ctx, head, events[0].Position, events[len(events)-1].Position)
	if err != nil {
		return nil, err
	}

	entries := make([]*entry, len(events))
	boardServes := true
	for i, e := range events {
		sent := Event{Event: projections.Outward(e)}
		entries[i] = &entry{position: e.Position, topics: topicsOf(e), thread: projections.ThreadOf(e), Disclosure: disclosures[e.Position]}
		// A board that has failed costs its events their cards, and must not silence the other topics.
		if entries[i].topics[0] == event.BoardTopic && boardServes && !e.Gone() {
			sent.Card, err = h.cardOf(ctx, head, e)
			boardServes = err == nil || errors.Is(err, fault.NotFound(""))
		}
		if entries[i].json, err = json.Marshal(&sent); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func (h *Hub) cardOf(ctx context.Context, head eventstore.Position, e *eventstore.Event) (*projections.Card, error) {
	about := struct {
		Number int `json:"number"`
	}{Number: 1} // the event that opens a buildout names none
	if err := json.Unmarshal(e.Data, &about); err != nil {
		return nil, err
	}
	_, id := e.Subject()
	card, err := h.views.CardAt(ctx, head, buildout.ID(id), about.Number)
	if err != nil {
		return nil, err
	}
	return &card, nil
}
