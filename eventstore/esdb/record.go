package esdb

import (
	"fmt"
	"strings"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"docket/eventstore"
)

// An envelope is a record's custom metadata. It holds the time because the server stamps its own,
// which a restore would change.
type envelope struct {
	Time time.Time `json:"time"`
	eventstore.Metadata
}

// encode checks the size as the server counts it, because the server's refusal may arrive as a bare io.EOF.
func encode(events []eventstore.Event) ([]client.EventData, error) {
	if err := eventstore.CheckAppend(events); err != nil {
		return nil, err
	}
	records, size := make([]client.EventData, len(events)), 0
	for i := range events {
		e := &events[i]
		// The client swaps the nil id for a random one, which a retry would not repeat.
		id, err := uuid.Parse(e.ID)
		if err != nil || id == uuid.Nil || id.String() != e.ID {
			return nil, fmt.Errorf("event id %q is not a lower-case UUID", e.ID)
		}
		metadata, err := json.Marshal(&envelope{Time: e.Time.Truncate(time.Microsecond).UTC(), Metadata: e.Metadata})
		if err != nil {
			return nil, err
		}
		records[i] = client.EventData{EventID: id, EventType: e.Type, ContentType: client.ContentTypeJson, Data: e.Data, Metadata: metadata}
		size += len(e.Data) + len(metadata) + 2*len(e.Type)
	}
	if size > eventstore.MaxAppendSize {
		return nil, eventstore.ErrTooLarge
	}
	return records, nil
}

// owns reports whether a record is one of Docket's events. Links and tombstones have types that begin with $.
func (l *Log) owns(r *client.RecordedEvent) bool {
	return strings.HasPrefix(r.StreamID, l.prefix) && !strings.HasPrefix(r.EventType, "$")
}

// A page gathers the result of one read.
type page struct {
	limit   int
	records []*client.RecordedEvent
	size    int
}

// add reports whether there is room for more.
func (p *page) add(r *client.RecordedEvent) bool {
	p.records = append(p.records, r)
	p.size += len(r.Data) + len(r.UserMetadata)
	return !p.full()
}

func (p *page) full() bool { return len(p.records) >= p.limit || p.size >= eventstore.MaxReadSize }

func (l *Log) decode(records []*client.RecordedEvent) ([]eventstore.Event, error) {
	events := make([]eventstore.Event, len(records))
	for i, r := range records {
		var env envelope
		if err := json.Unmarshal(r.UserMetadata, &env); err != nil {
			return nil, eventstore.Unavailable(fmt.Errorf("metadata of event %s in %s: %w", r.EventID, r.StreamID, err))
		}
		events[i] = eventstore.Event{
			ID: r.EventID.String(), Type: r.EventType, Stream: strings.TrimPrefix(r.StreamID, l.prefix),
			Version: int64(r.EventNumber) + 1, Position: position(r.Position).format(),
			Time: env.Time.UTC(), Metadata: env.Metadata, Data: r.Data,
		}
	}
	return events, nil
}
