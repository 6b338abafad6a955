package seal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"

	"docket/eventstore"
)

// A Proof shows that one event is in the log, and shows nothing of any other.
type Proof struct {
	Event      eventstore.Event `json:"event"`
	Number     int64            `json:"number" doc:"The event's place in the log, from 1."`
	Path       []string         `json:"path" doc:"The RFC 6962 audit path from its leaf to the root, in base64."`
	Checkpoint Checkpoint       `json:"checkpoint"`
}

// Prove proves the event with a given version in a stream, as the log itself has it.
func (s *Seal) Prove(ctx context.Context, stream string, version int64) (Proof, error) {
	proof, err := s.prove(ctx, stream, version)
	return proof, s.note(err)
}

func (s *Seal) prove(ctx context.Context, stream string, version int64) (p Proof, err error) {
	signed, err := s.sign(ctx)
	if err != nil {
		return p, err
	}
	found, err := s.log.ReadStream(ctx, stream, version-1, 1)
	if err != nil {
		return p, err
	}
	if len(found) == 0 {
		return p, breachf("event %d of %s has left the log", version, stream)
	}
	p = Proof{Event: found[0], Checkpoint: signed.checkpoint}
	start, err := s.tiles.tileOf(ctx, p.Event.Position)
	if err != nil {
		return p, err
	}
	leaves, err := s.tiles.leaves(ctx, signed.Tree, start)
	if err != nil {
		return p, err
	}
	i := slices.Index(leaves, p.Event.Leaf())
	if i < 0 {
		return p, breachf("event %s at position %s is not the one that was sealed", p.Event.ID, p.Event.Position)
	}
	p.Number = start + int64(i) + 1
	path, err := tlog.ProveRecord(signed.N, p.Number-1, s.tiles.within(ctx, signed.Tree))
	for _, h := range path {
		p.Path = append(p.Path, h.String())
	}
	return p, err
}

// ParseProof reads a proof. Docket writes payloads without spacing, so one that a tool has indented still checks.
func ParseProof(text string) (p Proof, err error) {
	compact := jsontext.Value(text)
	if err = compact.Compact(); err == nil {
		err = json.Unmarshal(compact, &p, json.RejectUnknownMembers(true))
	}
	if err != nil {
		return p, fmt.Errorf("this is not a proof from docket audit proof: %w", err)
	}
	return p, nil
}

// Check returns the tree in which the proof places its event.
func (p Proof) Check(key PublicKey) (tlog.Tree, error) {
	tree, err := key.Open(p.Checkpoint)
	if err != nil {
		return tree, fmt.Errorf("the checkpoint: %w", err)
	}
	path := make(tlog.RecordProof, len(p.Path))
	for i, text := range p.Path {
		if path[i], err = tlog.ParseHash(text); err != nil {
			return tree, fmt.Errorf("the path: %w", err)
		}
	}
	if !p.Event.WellFormed() || tlog.CheckRecord(path, tree.N, tree.Hash, p.Number-1, p.Event.Leaf()) != nil {
		return tree, errors.New("the event is not in the signed log: it, or its proof, was edited")
	}
	return tree, nil
}
