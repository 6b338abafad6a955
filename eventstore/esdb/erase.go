package esdb

import (
	"context"

	client "github.com/EventStore/EventStore-Client-Go/v4/esdb"

	"docket/eventstore"
)

// Erase implements eventstore.Log, by destroying the streams' keys.
func (l *Log) Erase(ctx context.Context, streams ...string) (outcome error) {
	for _, stream := range streams {
		first, last, err := l.ends(ctx, stream)
		switch {
		case err != nil:
			return err
		case last == nil || last.EventType != eventstore.Tombstone:
			return eventstore.ErrNotOrdered
		case !isSealed(first):
			outcome = eventstore.ErrInTheClear
		}
		if err := l.keys.destroy(ctx, l.prefix+stream); err != nil {
			return err
		}
	}
	return outcome
}

// ends returns a stream's first and last records, if it has any.
func (l *Log) ends(ctx context.Context, stream string) (first, last *client.RecordedEvent, _ error) {
	for after := int64(0); ; after = int64(last.EventNumber) + 1 { //nolint:gosec // no stream is that long
		records, err := l.records(ctx, stream, after, eventstore.PageSize)
		if err != nil || len(records) == 0 {
			return first, last, err
		}
		if last = records[len(records)-1]; first == nil {
			first = records[0]
		}
	}
}
