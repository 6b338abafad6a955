package esdb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"
	"github.com/go-json-experiment/json"
	"github.com/google/uuid"
	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
)

// The server cannot change an event, so what an erasure must remove is stored encrypted, under its stream's key.
// A record's metadata is its event's envelope, as it will be once the event is blank. Its data is the event's content.
type (
	envelope struct {
		// Time is here because the server stamps its own, which a restore would change.
		Time time.Time `json:"at"`
		// Notice stands where an earlier release expects a time, which stops that from misreading the record, and is its error.
		Notice string `json:"time"`
		eventstore.Metadata
	}
	// A content is followed by a line break and the payload.
	content struct {
		Salt          string              `json:"salt,omitempty"`
		CorrelationID string              `json:"correlation_id"`
		Request       *eventstore.Request `json:"request,omitzero"`
	}
	// A clearEnvelope is that of a record which an earlier release stored, with its payload as the data.
	clearEnvelope struct {
		Time time.Time `json:"time"`
		eventstore.Metadata
	}
)

const notice = "this event is encrypted: run a newer Docket"

func isSealed(r *client.RecordedEvent) bool { return r.ContentType == "application/octet-stream" }

var errErased = fmt.Errorf("%w: it has been erased in this namespace", eventstore.ErrConflict)

// encode checks the size as the server counts it, because the server's refusal may arrive as a bare io.EOF.
func (l *Log) encode(ctx context.Context, stream string, expected int64, events []eventstore.Event) ([]client.EventData, error) {
	if err := eventstore.CheckAppend(events); err != nil {
		return nil, err
	}
	key, err := l.keys.obtain(ctx, l.prefix+stream)
	if err != nil {
		return nil, err
	}
	records, size := make([]client.EventData, len(events)), 0
	for i, e := range events {
		e.Stream, e.Version = stream, expected+int64(i)+1
		if records[i], err = seal(&e, key); err != nil {
			return nil, err
		}
		size += len(records[i].Data) + len(records[i].Metadata) + 2*len(e.Type)
	}
	if size > eventstore.MaxAppendSize {
		return nil, eventstore.ErrTooLarge
	}
	return records, nil
}

func seal(e *eventstore.Event, key streamKey) (r client.EventData, err error) {
	// The client swaps the nil id for a random one, which a retry would not repeat.
	if r.EventID, err = uuid.Parse(e.ID); err != nil || r.EventID == uuid.Nil || r.EventID.String() != e.ID {
		return r, fmt.Errorf("event id %q is not a lower-case UUID", e.ID)
	}
	r.EventType, r.ContentType = e.Type, client.ContentTypeBinary
	if !e.Erased {
		if key == nil {
			return r, errErased
		}
		plain, err := json.Marshal(content{e.Salt, e.CorrelationID, e.Request})
		if err != nil {
			return r, err
		}
		r.Data = key.Seal(nil, nil, slices.Concat(plain, []byte("\n"), e.Data), []byte(e.ID))
	}
	r.Metadata, err = json.Marshal(&envelope{e.Time.Truncate(time.Microsecond).UTC(), notice, e.Blank().Metadata})
	return r, err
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

func (l *Log) decode(ctx context.Context, records []*client.RecordedEvent) ([]eventstore.Event, error) {
	streams := map[string]bool{}
	for _, r := range records {
		streams[r.StreamID] = true
	}
	keys, err := l.keys.find(ctx, slices.Collect(maps.Keys(streams)))
	if err != nil {
		return nil, err
	}
	events := make([]eventstore.Event, len(records))
	for i, r := range records {
		e := &events[i]
		*e = eventstore.Event{
			ID: r.EventID.String(), Type: r.EventType, Stream: strings.TrimPrefix(r.StreamID, l.prefix),
			Version: int64(r.EventNumber) + 1, Position: position(r.Position).format(),
		}
		read := readClear
		if isSealed(r) {
			read = readSealed
		}
		if err := read(e, r, keys); err != nil {
			return nil, eventstore.Unavailable(fmt.Errorf("event %s in %s: %w", r.EventID, r.StreamID, err))
		}
	}
	return events, nil
}

func readClear(e *eventstore.Event, r *client.RecordedEvent, keys map[string]streamKey) error {
	var env clearEnvelope
	err := json.Unmarshal(r.UserMetadata, &env)
	e.Time, e.Metadata, e.Data = env.Time.UTC(), env.Metadata, r.Data
	if key, has := keys[r.StreamID]; has && key == nil {
		*e = e.Blank()
	}
	return err
}

var errNoKey = errors.New("its key is not in the table docket_stream_keys, and no erasure destroyed it: use the database that this log was written with, or a backup of it")

func readSealed(e *eventstore.Event, r *client.RecordedEvent, keys map[string]streamKey) error {
	var env envelope
	if err := json.Unmarshal(r.UserMetadata, &env); err != nil {
		return err
	}
	e.Time, e.Metadata = env.Time.UTC(), env.Metadata
	key, has := keys[r.StreamID]
	if len(r.Data) == 0 || has && key == nil {
		return nil
	} else if !has {
		return errNoKey
	}
	plain, err := key.Open(nil, nil, r.Data, []byte(e.ID))
	if err != nil {
		return fmt.Errorf("its stream's key does not open it: %w", err)
	}
	var c content
	header, payload, _ := bytes.Cut(plain, []byte("\n"))
	err = json.Unmarshal(header, &c)
	e.Erased, e.Digest, e.KeptLeaf = false, "", tlog.Hash{}
	e.Salt, e.CorrelationID, e.Request, e.Data = c.Salt, c.CorrelationID, c.Request, payload
	return err
}
