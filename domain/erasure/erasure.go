package erasure

import (
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// A State is how far an erasure has come.
type State string

// The states.
const (
	Pending State = "pending"
	Done    State = "done"
)

// maxPerEvent keeps a list of targets within one append.
const maxPerEvent = 2000

// A Request asks for an erasure.
type Request struct {
	Stream string `json:"stream" example:"conversation-019b7a52-6c1e-7d40-8a53-2f0e9c4b7d11"`
	Reason string `json:"reason" doc:"It is kept for good, so do not repeat in it what is to go." example:"A password was pasted."`
	Copies bool   `json:"copies,omitzero" doc:"Also erase the copies that the preview calls erasable."`
}

// An Erasure is an order, and all that it has come to cover.
type Erasure struct {
	Order     Ordered
	Targets   []Target
	State     State
	Successor access.PersonID
	obstacle  string
	covered   map[string]bool
}

// Evolve implements event.State.
func (e *Erasure) Evolve(ev event.Event, _ int64) {
	switch ev := ev.(type) {
	case Ordered:
		e.Order, e.State, e.covered = ev, Pending, map[string]bool{}
		e.cover(ev.Streams)
	case Widened:
		e.cover(ev.Streams)
	case Stalled:
		e.obstacle = ev.Obstacle
	case Finished:
		*e = Erasure{State: Done, Successor: e.Successor}
	case SuccessorNamed:
		e.Successor = ev.To
	}
}

func (e *Erasure) cover(targets []Target) {
	for _, t := range targets {
		e.Targets, e.covered[t.Stream] = append(e.Targets, t), true
	}
}

// Footprint estimates the bytes that the erasure takes in memory.
func (e *Erasure) Footprint() int { return 512 * len(e.Targets) }

// Order is for admins, and for a person whose own conversations are all that would go.
func Order(by access.Principal, id ID, r Request, p Plan, holds Holds) ([]event.Event, error) {
	var c fault.Check
	c.Line("reason", r.Reason)
	targets := p.Targets(r.Copies)
	switch err := p.AllowedTo(by); {
	case err != nil:
		return nil, err
	case c.Err() != nil:
		return nil, c.Err()
	case !by.Admin && slices.ContainsFunc(targets, func(t Target) bool { return t.IsWhole() && !t.isConversationOf(by) }):
		return nil, fault.Denied("Some of the copies are not your own conversations. Erase it without them, or ask an admin.")
	case p.Own[0].Stream == access.People.Stream(by.ID):
		return nil, fault.Denied("Nobody can erase themselves. Ask another admin.")
	}
	if err := holds.Permit(targets); err != nil {
		return nil, err
	}
	// The worker finds the parts that do not fit, and could not find a copy once its source has gone.
	if len(targets) > maxPerEvent && r.Copies && len(p.Copies) >= maxPerEvent {
		return nil, fault.InField("copies", "would take more than %d things at once; erase some of them first", maxPerEvent)
	}
	order := Ordered{ID: id, Person: by.Person, Stream: r.Stream, Reason: r.Reason, Copies: r.Copies, Streams: targets[:min(len(targets), maxPerEvent)]}
	return append([]event.Event{order}, new(Erasure).Succeed(p.Successor)...), nil
}

// Repeat orders an erasure again, in a log that was restored from before it or from its midst.
func (e *Erasure) Repeat(id ID, r Request, targets []Target, successor access.PersonID) []event.Event {
	if e.State != "" {
		return e.Widen(targets)
	}
	return append([]event.Event{Ordered{ID: id, Stream: r.Stream, Reason: r.Reason, Streams: []Target{{Stream: r.Stream}}}}, e.Succeed(successor)...)
}

// Succeed records who has been handed the work of the person whom the erasure is of.
func (e *Erasure) Succeed(to access.PersonID) []event.Event {
	if to == e.Successor {
		return nil
	}
	return []event.Event{SuccessorNamed{to}}
}

// Widen covers some of those targets that the erasure does not yet.
func (e *Erasure) Widen(found []Target) []event.Event {
	var more []Target
	listed := map[string]bool{}
	for _, t := range found {
		if e.State == Pending && !e.covered[t.Stream] && !listed[t.Stream] && len(more) < maxPerEvent {
			more, listed[t.Stream] = append(more, t), true
		}
	}
	if more == nil {
		return nil
	}
	return []event.Event{Widened{more}}
}

// Stall records what is in the erasure's way, once.
func (e *Erasure) Stall(obstacle string) []event.Event {
	if e.State != Pending || e.obstacle == obstacle {
		return nil
	}
	return []event.Event{Stalled{obstacle}}
}

// Finish ends the erasure, if it still covers only as many streams as have been erased.
func (e *Erasure) Finish(erased int) []event.Event {
	if e.State != Pending || len(e.Targets) != erased {
		return nil
	}
	return []event.Event{Finished{}}
}
