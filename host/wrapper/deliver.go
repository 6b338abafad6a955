package wrapper

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"docket/domain/access"
	"docket/domain/file"
	"docket/domain/lane"
	"docket/host/git"
)

// With the artifacts, these fit in one frame.
const (
	MaxBundle = 100 << 20
	MaxDiff   = 16 << 20
)

const maxSubject = 72

// A Parcel is a delivery, and the files that it names.
type Parcel struct {
	lane.Delivery
	Contents map[file.Digest][]byte `json:"contents,omitempty"`
}

// Add keeps a file, and returns its reference.
func (p *Parcel) Add(content []byte) file.Ref {
	ref := file.RefTo(content)
	if p.Contents == nil {
		p.Contents = map[file.Digest][]byte{}
	}
	p.Contents[ref.Digest] = content
	return ref
}

// AddHistory keeps a diff and a bundle, either of which may be empty.
func (p *Parcel) AddHistory(diff, bundle []byte) {
	if p.Diff, p.Bundle = (file.Ref{}), (file.Ref{}); len(diff) > 0 {
		p.Diff = p.Add(withoutTokens(diff))
	}
	if len(bundle) > 0 {
		p.Bundle = p.Add(bundle)
	}
}

// Fetch returns a way to the parcel's files, and through next to any other.
func (p *Parcel) Fetch(next func(context.Context, file.Ref) ([]byte, error)) func(context.Context, file.Ref) ([]byte, error) {
	return func(ctx context.Context, ref file.Ref) ([]byte, error) {
		if content, found := p.Contents[ref.Digest]; found {
			return content, nil
		}
		return next(ctx, ref)
	}
}

// An agentsFault is something in an agent's work that the agent can mend.
type agentsFault struct{ error }

func faultf(format string, args ...any) error { return agentsFault{fmt.Errorf(format, args...)} }

// With returns the outcome with its parcel, or with the reason that it has none.
func (o Outcome) With(p *Parcel, err error) Outcome {
	o.Parcel = nil
	if fault, mendable := errors.AsType[agentsFault](err); mendable {
		o.Fault = fault.Error()
	} else if err != nil {
		o.Failure = undelivered(err).Failure
	} else {
		o.Parcel = p
	}
	return o
}

func undelivered(err error) Outcome {
	return Failed(lane.HostUnavailable, "The host cannot deliver the lane's work: %v", err)
}

// deliver gathers the evidence for a receipt, once the agent and all that it started have gone.
func (at *attempt) deliver(ctx context.Context, root *os.Root, receipt lane.Receipt) (p *Parcel, err error) {
	p = new(Parcel)
	if err := at.packArtifacts(ctx, root, receipt, p); err != nil {
		return nil, err
	}
	if at.tree != nil {
		if err := p.Seal(ctx, at.tree, *at.Assignment, receipt); err != nil {
			return nil, err
		}
	}
	if len(at.Checks) == 0 || receipt.Status != lane.OK || p.Conflict != nil {
		return p, nil
	}
	place := at.place
	if at.tree != nil {
		// In a tree of their own, the checks see nothing that is not in the commit, and nothing that they write is committed.
		plan := at.Plan(p.Fetch(at.supply.bundle))
		plan.Checkout.Onto, plan.Checkout.Earlier = []lane.Revision{p.Revision}, lane.Revision{}
		tree, err := at.store.Checkout(ctx, plan)
		if err != nil {
			return nil, err
		}
		defer func() { _ = tree.Remove() }() // or else it is swept
		place = PlaceOf(tree)
	}
	p.Checks, err = at.check(ctx, place)
	return p, err
}

// Seal commits a worktree as the work that a receipt describes, and puts the commit in the parcel.
func (p *Parcel) Seal(ctx context.Context, tree *git.Tree, a lane.Assignment, receipt lane.Receipt) (err error) {
	if p.Commit = tree.Start; a.Permission != lane.Deny {
		p.Commit, p.Conflict, err = tree.Commit(ctx, message(receipt))
	}
	if errors.Is(err, git.ErrUndeliverable) {
		return agentsFault{err}
	} else if err != nil {
		return err
	}
	// The server cannot see into a bundle, and what is in the log stays there.
	if leaks, err := tree.Adds(ctx, tree.Start, p.Commit, func(line []byte) bool { return !bytes.Equal(withoutTokens(line), line) }); err != nil {
		return err
	} else if leaks {
		return faultf("the change holds a Docket token, which begins with %s; take it out of the files", access.TokenPrefix)
	}
	diff, err := tree.Diff(ctx, tree.Start, p.Commit, MaxDiff)
	if err != nil {
		return err
	}
	bundle, err := tree.Bundle(ctx, p.Commit, MaxBundle)
	if errors.Is(err, git.ErrTooLarge) {
		return faultf("the change is larger than %d MiB; delete or ignore what a build produced", MaxBundle>>20)
	}
	p.AddHistory(diff, bundle)
	return err
}

func message(receipt lane.Receipt) git.Message {
	summary := strings.TrimSpace(receipt.Summary)
	first, _, _ := strings.Cut(summary, "\n")
	m := git.Message{Subject: first, Lane: receipt.Task, Receipt: receipt.Hash}
	if letters := []rune(first); len(letters) > maxSubject {
		m.Subject = string(letters[:maxSubject-1]) + "…"
	}
	if m.Subject != summary {
		m.Body = summary
	}
	return m
}

func withoutTokens(text []byte) []byte {
	return access.StrikeTokens(text, func(string) bool { return true })
}
