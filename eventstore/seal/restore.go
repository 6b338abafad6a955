package seal

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"docket/eventstore"
)

// Restore appends the events of a chain that has been verified to a log, in their order and with everything but their positions.
// What a later file shows to be erased is blanked on the way. The log must be empty, or hold the start of the same chain.
func Restore(ctx context.Context, log eventstore.Log, chain []Export, key PublicKey, verified Verified) error {
	present, stop := iter.Pull2(eventstore.All(ctx, log, eventstore.Start))
	defer stop()
	var page []eventstore.Event
	size := 0
	flush := func() error {
		err := load(ctx, log, page)
		page, size = page[:0], 0
		return err
	}
	_, err := Verify(chain, key, verified.Tree, func(e *eventstore.Event) error {
		if had, err, more := present(); err != nil {
			return err
		} else if more {
			if had.Leaf() != e.Leaf() {
				return fmt.Errorf("the log holds event %s where the export has %s: restore into an empty log", had.ID, e.ID)
			}
			return nil
		}
		if verified.gone[e.Stream] {
			*e = e.Blank()
		}
		if page, size = append(page, *e), size+e.Size(); size >= eventstore.MaxReadSize {
			return flush()
		}
		return nil
	})
	if err != nil {
		return err
	}
	// A restore that was cut short may have gone on to repeat later erasures.
	if had, err, more := present(); more && (err != nil || had.Actor.Via != eventstore.ViaRestore) {
		return errors.Join(err, errors.New("the log holds more than the export: restore into an empty log"))
	}
	return flush()
}

// A loader is a log that can commit the events of many streams together, in order.
type loader interface {
	Load(ctx context.Context, events []eventstore.Event) error
}

func load(ctx context.Context, log eventstore.Log, events []eventstore.Event) error {
	if bulk, ok := log.(loader); ok {
		return bulk.Load(ctx, events)
	}
	for len(events) > 0 {
		n, size := 1, events[0].Size()
		for ; n < len(events) && events[n].Stream == events[0].Stream && size+events[n].Size() <= eventstore.MaxAppendSize; n++ {
			size += events[n].Size()
		}
		if _, err := log.Append(ctx, events[0].Stream, events[0].Version-1, events[:n]); err != nil {
			return fmt.Errorf("append event %s: %w", events[0].ID, err)
		}
		events = events[n:]
	}
	return nil
}
