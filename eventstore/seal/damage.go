package seal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/platform/wait"
)

// Extent returns how many events a stored tree holds, and the position of the last. It changes nothing.
func Extent(ctx context.Context, q sqldb.Querier) (size int64, end eventstore.Position, err error) {
	e, err := readExtent(ctx, q, "")
	return e.size, e.position, err
}

// AwaitDamage returns disk.ErrDamaged if a breach proves to be only in the stored tree, as the log itself
// still hashes to the anchor. The tree can then be made again. For any other breach, and when ctx ends, it returns nil.
func (s *Seal) AwaitDamage(ctx context.Context) error {
	breach := s.awaitBreach(ctx)
	if breach == nil || !breach.treeSuspect {
		return nil
	}
	for {
		_, err := s.hashLog(ctx)
		if _, altered := errors.AsType[*Breach](err); altered {
			return nil
		} else if err == nil {
			return fmt.Errorf("%w: the log matches the last checkpoint, and the stored tree does not: %s", disk.ErrDamaged, breach.Reason)
		}
		if !wait.Sleep(ctx, signEvery) {
			return nil
		}
	}
}

func (s *Seal) awaitBreach(ctx context.Context) *Breach {
	for {
		moved := s.moved.Next()
		s.mu.Lock()
		breach := s.breach
		s.mu.Unlock()
		if breach != nil {
			return breach
		}
		select {
		case <-moved:
		case <-ctx.Done():
			return nil
		}
	}
}

// hashLog works out the whole log's tree without the stored one, and proves that it extends the anchor.
func (s *Seal) hashLog(ctx context.Context) (tlog.Tree, error) {
	anchored := s.last().Tree
	var hashed frontier
	for e, err := range eventstore.All(ctx, s.log, eventstore.Start) {
		if err != nil {
			return tlog.Tree{}, err
		}
		if hashed.add(e.Leaf()); hashed.size == anchored.N && hashed.tree() != anchored {
			return tlog.Tree{}, breachf("the first %d events no longer hash to the last checkpoint", anchored.N)
		}
	}
	if hashed.size < max(anchored.N, 1) {
		return tlog.Tree{}, breachf("the last checkpoint covers %d events, and only %d are left", anchored.N, hashed.size)
	}
	return hashed.tree(), nil
}

// keepAnchor saves the last checkpoint again if it has been deleted or spoilt.
func (s *Seal) keepAnchor(ctx context.Context) error {
	s.signing.Lock()
	defer s.signing.Unlock()
	stored, err := s.anchor.Load()
	if err == nil {
		_, err = stored.Claim()
	}
	last := s.last()
	if err == nil || last.N == 0 {
		return nil
	}
	slog.ErrorContext(ctx, "the file of the last checkpoint has been deleted or damaged, and is written again")
	return s.anchor.Save(last.checkpoint)
}
