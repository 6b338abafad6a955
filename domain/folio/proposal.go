package folio

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// A ProposalID identifies a proposal.
type ProposalID string

// A State is how far a proposal has come. Only Pending can change.
type State string

// The states of a proposal.
const (
	Pending  State = "pending"
	Accepted State = "accepted"
	Rejected State = "rejected"
	Stale    State = "stale"
)

// A Via is the way in which a proposal was accepted.
type Via string

// The ways to accept.
const (
	Explicit Via = "explicit"
	MovedOn  Via = "moved_on"
)

// The refusals of a decision.
var (
	ErrProposalStale = fault.New(fault.Conflict, "proposal_stale",
		"The folio has changed, moved or gone since this proposal was filed. File a new one.")
	ErrProposalDecided = fault.New(fault.Conflict, "proposal_decided", "This proposal has already been decided.")
)

type proposal struct {
	id      ProposalID
	anchor  ID
	change  Change
	filed   int64           // the document's version
	builder access.PersonID // whose turn it answers, if anyone's
	origin  Origin
}

func (p *proposal) size() (size int) {
	outline := p.change.Outline()
	outline.Walk(func(o *Outline, _ int) { size += o.size() })
	return size
}

// proposals is a document's proposals, indexed so that no command reads them all.
type proposals struct {
	pending   map[ProposalID]*proposal
	pinned    index[ID]              // the pending, by target
	answering index[access.PersonID] // the pending, by builder
	closed    map[ProposalID]State
	held      int // bytes, in the pending
}

func newProposals() proposals {
	return proposals{
		pending: map[ProposalID]*proposal{}, closed: map[ProposalID]State{},
		pinned: index[ID]{}, answering: index[access.PersonID]{},
	}
}

type index[K comparable] map[K]map[ProposalID]*proposal

func (x index[K]) put(key K, p *proposal) {
	if x[key] == nil {
		x[key] = map[ProposalID]*proposal{}
	}
	x[key][p.id] = p
}

func (ps *proposals) open(p *proposal) {
	ps.pending[p.id] = p
	ps.held += p.size()
	ps.pinned.put(p.change.pin(), p)
	ps.answering.put(p.builder, p)
}

func (ps *proposals) amend(id ProposalID, change Change) {
	p := ps.pending[id]
	ps.held -= p.size()
	p.change = change
	ps.held += p.size()
}

func (ps *proposals) close(id ProposalID, state State) {
	p := ps.pending[id]
	delete(ps.pending, id)
	ps.held -= p.size()
	delete(ps.pinned[p.change.pin()], id)
	delete(ps.answering[p.builder], id)
	ps.closed[id] = state
}

// Accept applies a pending proposal.
func (d *Document) Accept(by access.Principal, id ProposalID, reason string) ([]event.Event, error) {
	p, err := d.decidable(by, id, reason)
	if err != nil {
		return nil, err
	}
	draft := d.draft()
	if err := draft.accept(p, Explicit, reason); err != nil {
		return nil, err
	}
	if p.origin.Round > 0 && d.root.folio().IsWord() { // their file holds its own renumbering
		return draft.events, nil
	}
	return draft.renumber(), nil
}

// Reject closes a pending proposal.
func (d *Document) Reject(by access.Principal, id ProposalID, reason string) ([]event.Event, error) {
	if _, err := d.decidable(by, id, reason); err != nil {
		return nil, err
	}
	return []event.Event{ProposalRejected{ID: id, Reason: reason}}, nil
}

func (d *Document) decidable(by access.Principal, id ProposalID, reason string) (*proposal, error) {
	if err := d.buildableBy(by); err != nil {
		return nil, err
	}
	switch state, closed := d.closed[id]; {
	case state == Stale:
		return nil, ErrProposalStale
	case closed:
		return nil, ErrProposalDecided
	case d.pending[id] == nil:
		return nil, fault.NotFound("proposal")
	}
	var c fault.Check
	c.Prose("reason", reason)
	return d.pending[id], c.Err()
}

// accept leaves the draft as it was if the change no longer fits the document's limits, or would reach what is locked.
func (d *draft) accept(p *proposal, via Via, reason string) error {
	if d.breaksLock(p.change) {
		return ErrLocked
	}
	before := d.events
	d.settled[p.id] = true
	d.events = append(d.events, ProposalAccepted{ID: p.id, Via: via, Reason: reason})
	err := d.apply(p.change, p.id)
	if err != nil {
		d.events, d.settled[p.id] = before, false
	}
	return err
}
