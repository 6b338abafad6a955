// Package seal makes the log's history provable. A follower adds every event to a Merkle tree, and the
// server signs checkpoints of that tree, which an auditor can check against an export with the public key alone.
//
// The tree is in the database, and is not trusted. What is trusted is outside it: the key, and the anchor,
// which is the last checkpoint that this node signed. No tree is signed unless it provably extends the anchor,
// so whoever can rewrite the database still cannot get an altered past signed.
package seal

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/platform/wait"
)

const (
	// rest is how long events may gather before they are added to the tree.
	rest = 200 * time.Millisecond
	// signEvery bounds how long an event goes unanchored.
	signEvery = 2 * time.Second
	// auditEvery is how often the whole log is read and compared with the tree, besides at every start.
	auditEvery = 24 * time.Hour
	// alarmEvery is how often a breach is logged again.
	alarmEvery = time.Minute
	// patience is how long a caller waits for the seal to catch up.
	patience = 30 * time.Second
)

// A Breach says that the log is at odds with what was sealed.
type Breach struct {
	Reason string
	// treeSuspect means that damage to the stored tree alone would look the same.
	treeSuspect bool
}

func breachf(format string, args ...any) *Breach {
	return &Breach{Reason: fmt.Sprintf(format, args...)}
}

func treeBreachf(format string, args ...any) *Breach {
	return &Breach{Reason: fmt.Sprintf(format, args...), treeSuspect: true}
}

func (b *Breach) Error() string { return "the log is at odds with its seal: " + b.Reason }

// ErrBehind means that the seal has not yet checked, or reached the end of, the log.
var ErrBehind = errors.New("the seal is still working through the log")

// An Anchor keeps a node's last checkpoint outside the database.
type Anchor interface {
	// Load returns "" if there is none.
	Load() (Checkpoint, error)
	Save(Checkpoint) error
}

// A Seal is one node's part in sealing the log.
type Seal struct {
	log    *eventstore.Tail
	tiles  tiles
	key    Key
	anchor Anchor
	pace   *eventstore.Pace

	signing sync.Mutex

	mu      sync.Mutex
	sealed  extent
	signed  signedTree
	audited time.Time
	breach  *Breach
	stuck   error // while the tree cannot grow, for want of space or because of damage
	moved   wait.Signal
}

type signedTree struct {
	tlog.Tree
	checkpoint Checkpoint
}

// Open prepares the seal. It needs both its Handler and Guard to be running.
func Open(ctx context.Context, db sqldb.DB, log *eventstore.Tail, key Key, anchor Anchor) (s *Seal, err error) {
	s = &Seal{log: log, tiles: tiles{db}, key: key, anchor: anchor, pace: eventstore.NewPace(rest)}
	if s.signed.checkpoint, err = anchor.Load(); err == nil && s.signed.checkpoint != "" {
		s.signed.Tree, err = s.signed.checkpoint.Claim()
	}
	if err != nil {
		return nil, fmt.Errorf("read the last checkpoint: %w", err)
	}
	if _, foreign := key.Public.Open(s.signed.checkpoint); s.signed.N > 0 && foreign != nil {
		slog.WarnContext(ctx, "the last checkpoint was signed with another key, so auditors will need the new public key; to keep the old one, give it as --audit-key")
	}
	if err = s.tiles.run(ctx, schema...); err == nil {
		s.sealed, err = readExtent(ctx, db, "")
	}
	if s.sealed.size > 0 && s.signed.N == 0 {
		slog.WarnContext(ctx, "the log has been sealed before, but this node has no checkpoint to hold it to; unless the node is new, its checkpoint file has been lost")
	}
	return s, err
}

// Forget empties the stored tree, because it is damaged, or because a restore has given the events new positions.
// The anchor still holds the new tree to the old one.
func Forget(ctx context.Context, db sqldb.DB) error {
	return tiles{db}.run(ctx, append([]string{`DROP TABLE IF EXISTS docket_seal`, `DROP TABLE IF EXISTS docket_seal_tiles`}, schema...)...)
}

// PublicKey returns the key that checks this node's checkpoints.
func (s *Seal) PublicKey() PublicKey { return s.key.Public }

// Handler returns the follower that grows the tree.
func (s *Seal) Handler() eventstore.Handler {
	failing := false
	return eventstore.Handler{
		Name: "seal",
		Pace: s.pace,
		Checkpoint: func(ctx context.Context) (context.Context, eventstore.Position, error) {
			s.mu.Lock()
			defer s.mu.Unlock()
			return ctx, s.sealed.position, nil
		},
		Handle: func(ctx context.Context, batch eventstore.Batch) error {
			sealed, err := s.tiles.extend(ctx, batch)
			if err == nil {
				failing = false
				s.update(func() { s.sealed, s.stuck = sealed, nil })
			} else if disk.Full(err) {
				s.update(func() { s.stuck = err })
			}
			return s.note(err)
		},
		Failed: func(err error) {
			if !failing {
				slog.Error("the seal has stopped, and will keep trying", "error", err)
			}
			failing = true
		},
	}
}

func (s *Seal) update(change func()) {
	defer s.moved.Broadcast()
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// note passes an error on. If it is a breach, this node signs nothing more. If it is damage, nobody waits for the tree.
func (s *Seal) note(err error) error {
	if disk.Damaged(err) {
		s.update(func() { s.stuck = err })
	}
	if breach, ok := errors.AsType[*Breach](err); ok {
		s.update(func() {
			if s.breach == nil {
				s.breach = breach
				alarm(breach)
			}
		})
	}
	return err
}

func alarm(breach *Breach) {
	slog.Error("THE AUDIT SEAL IS BROKEN: history has been altered or lost, and this node will sign no more checkpoints", "reason", breach.Reason)
}

// Guard audits the log, and anchors the tree as it grows, until ctx ends.
func (s *Seal) Guard(ctx context.Context) {
	for pause := time.Duration(0); wait.Sleep(ctx, pause); {
		status := s.Status()
		var err error
		switch pause = signEvery; {
		case status.State == Broken:
			if wait.Sleep(ctx, alarmEvery) {
				alarm(&Breach{Reason: status.Reason})
			}
		case time.Since(status.AuditedAt) > auditEvery:
			if err = s.audit(ctx); err == nil {
				pause = 0
			}
		case status.Sealed > status.Signed:
			_, err = s.Checkpoint(ctx)
		default:
			err = s.keepAnchor(ctx)
		}
		if err != nil && ctx.Err() == nil && s.Status().State != Broken && !errors.Is(err, ErrBehind) {
			slog.Log(ctx, disk.RetryLevel(err), "could not sign a checkpoint; will try again", "error", err)
		}
	}
}

// SignOff anchors the last events of a node that is stopping, if it can do so at once.
func (s *Seal) SignOff(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, signEvery)
	defer cancel()
	_ = s.keepAnchor(ctx) // the next start would say what is wrong with it
	if s.Status().State == Intact {
		_, _ = s.Checkpoint(ctx) // the next start would anchor them anyway
	}
}

// audit reads the whole log, and compares it with the tree and the tree with the anchor.
func (s *Seal) audit(ctx context.Context) error {
	s.signing.Lock()
	tree, end, err := s.current(ctx)
	s.signing.Unlock()
	if err == nil {
		err = s.walk(ctx, tree, 0, func(number int64, e *eventstore.Event, _ tlog.Hash) error {
			if number == tree.N && e.Position != end {
				return breachf("the seal has passed over the events from position %s to %s", e.Position, end)
			}
			if s.Status().State == Broken {
				return errBreachFound
			}
			return nil
		})
	}
	if err == nil {
		s.update(func() { s.audited = time.Now() })
	}
	return s.note(err)
}

var errBreachFound = errors.New("a breach was found")

// current waits for the tree to cover the head of the log, and proves that it extends the anchor.
// It also returns the position at which the tree is said to end. The caller holds signing.
func (s *Seal) current(ctx context.Context) (tree tlog.Tree, end eventstore.Position, err error) {
	head, err := s.log.Head(ctx)
	if err != nil {
		return tree, end, err
	}
	if err := s.await(ctx, func() bool { return s.sealed.position >= head }); err != nil {
		return tree, end, err
	}
	sealed, err := readExtent(ctx, s.tiles.db, "")
	if err != nil {
		return tree, end, eventstore.Unavailable(err)
	}
	if sealed.position < head && s.tiles.db.Shared() { // another node has begun the tree again
		return tree, end, ErrBehind
	}
	// A position that had been moved on would leave events out of the tree, to be altered at leisure.
	if head, err = s.log.Head(ctx); err != nil {
		return tree, end, err
	} else if end = sealed.position; end > head {
		return tree, end, breachf("the seal reaches position %s, and the log ends at %s", end, head)
	}
	anchored := s.last()
	if sealed.size < anchored.N {
		return tree, end, treeBreachf("the last checkpoint covers %d events, and only %d are left", anchored.N, sealed.size)
	}
	if tree, err = s.tiles.tree(ctx, sealed.size); err != nil || anchored.N == 0 || tree == anchored.Tree {
		return tree, end, err
	}
	proof, err := tlog.ProveTree(tree.N, anchored.N, s.tiles.within(ctx, tree))
	if err == nil && tlog.CheckTree(proof, tree.N, tree.Hash, anchored.N, anchored.Hash) != nil {
		err = treeBreachf("the first %d events no longer hash to the last checkpoint", anchored.N)
	}
	return tree, end, err
}

func (s *Seal) last() signedTree {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.signed
}

// await waits for a condition on what mu guards.
func (s *Seal) await(ctx context.Context, holds func() bool) error {
	for deadline := time.After(patience); ; {
		moved := s.moved.Next()
		s.mu.Lock()
		done, breach, stuck := holds(), s.breach, s.stuck
		s.mu.Unlock()
		switch {
		case breach != nil:
			return breach
		case done:
			return nil
		case stuck != nil:
			return eventstore.Unavailable(stuck)
		}
		s.pace.Hurry()
		select {
		case <-moved:
		case <-deadline:
			return ErrBehind
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Checkpoint signs a tree that covers every acknowledged event. It is anchored before anyone sees it.
func (s *Seal) Checkpoint(ctx context.Context) (Checkpoint, error) {
	signed, err := s.sign(ctx)
	return signed.checkpoint, err
}

func (s *Seal) sign(ctx context.Context) (signed signedTree, err error) {
	if err := s.await(ctx, func() bool { return !s.audited.IsZero() }); err != nil {
		return signed, err
	}
	s.signing.Lock()
	defer s.signing.Unlock()
	if signed.Tree, _, err = s.current(ctx); err != nil {
		return signedTree{}, s.note(err)
	}
	if signed.checkpoint, err = s.key.sign(signed.Tree); err == nil && signed != s.last() {
		err = s.anchor.Save(signed.checkpoint)
	}
	if err != nil {
		return signedTree{}, eventstore.Unavailable(err)
	}
	s.update(func() { s.signed = signed })
	return signed, nil
}
