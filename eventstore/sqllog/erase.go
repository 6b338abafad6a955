package sqllog

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"docket/eventstore"
)

// Erase implements eventstore.Log.
func (l *Log) Erase(ctx context.Context, streams ...string) error {
	var (
		blanked []Row
		size    int
	)
	flush := func() error {
		defer func() { blanked, size = nil, 0 }()
		return eventstore.Unavailable(l.backend.Blank(ctx, blanked))
	}
	for _, stream := range streams {
		rows, sizes, err := l.blanksOf(ctx, stream)
		if err != nil {
			return err
		}
		for i, row := range slices.Backward(rows) {
			// Appends wait for a transaction, so each is kept short.
			if blanked, size = append(blanked, row), size+sizes[i]; size >= eventstore.MaxReadSize {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	if err := flush(); err != nil {
		return err
	}
	return eventstore.Unavailable(l.backend.Scrub(ctx))
}

// blanksOf returns the new rows of a stream's events that are not blank yet, and how large each is now.
func (l *Log) blanksOf(ctx context.Context, stream string) (rows []Row, sizes []int, _ error) {
	var last string
	for e, err := range eventstore.Stream(ctx, l, stream, 0) {
		if err != nil {
			return nil, nil, err
		} else if last = e.Type; e.Erased {
			continue
		}
		var row Row
		if row.Position, err = parse(e.Position); err == nil {
			row.Metadata, err = json.Marshal(e.Blank().Metadata)
		}
		if err != nil {
			return nil, nil, err
		}
		rows, sizes = append(rows, row), append(sizes, e.Size())
	}
	if last != eventstore.Tombstone {
		return nil, nil, eventstore.ErrNotOrdered
	}
	return rows, sizes, nil
}
