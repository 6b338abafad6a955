package seal

import (
	"context"

	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
)

type visitor func(number int64, e *eventstore.Event, sealed tlog.Hash) error

// walkLog visits a tree's events after the first few, with the leaves that they hash to. The tree need not be stored.
func (s *Seal) walkLog(ctx context.Context, tree tlog.Tree, skip int64, visit visitor) error {
	return s.walkFrom(ctx, tree, 0, eventstore.Start, skip, visit)
}

// walkFrom is walkLog from the event with the number n, which is at a position.
func (s *Seal) walkFrom(ctx context.Context, tree tlog.Tree, n int64, at eventstore.Position, skip int64, visit visitor) error {
	if skip >= tree.N {
		return nil
	}
	for e, err := range eventstore.All(ctx, s.log, at) {
		if n++; err == nil && n > skip {
			err = visit(n, &e, e.Leaf())
		}
		if err != nil || n == tree.N {
			return err
		}
	}
	return breachf("the log ends after %d events, and %d were sealed", n, tree.N)
}

// walk is walkLog with the leaves that were sealed, and notes any event that differs from its own.
func (s *Seal) walk(ctx context.Context, tree tlog.Tree, skip int64, visit visitor) error {
	from, at, err := s.tiles.landmark(ctx, skip)
	if err != nil {
		return s.note(err)
	}
	var leaves []tlog.Hash
	return s.note(s.walkFrom(ctx, tree, from, at, skip, func(n int64, e *eventstore.Event, leaf tlog.Hash) (err error) {
		i := (n - 1) % tileWidth
		if i == 0 || leaves == nil {
			if leaves, err = s.tiles.leaves(ctx, tree, n-1-i); err != nil {
				return err
			}
		}
		if leaf != leaves[i] {
			_ = s.note(breachf("event %d, now %s at position %s, is not the one that was sealed", n, e.ID, e.Position))
		}
		return visit(n, e, leaves[i])
	}))
}
