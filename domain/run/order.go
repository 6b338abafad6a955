package run

import (
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/folio"
)

// Queue names the queue in which a run takes its turn. This file is the whole order of turns: a run joins the back
// of its thread's queue when it is asked for or resumed, and leaves when it is over. Only the front of a queue may
// be worked on, so a run that waits for a person holds up the later turns of its own thread, and no others.
func (id ID) Queue() string { return id.Thread() }

// Asking is an event that asks for runs, in an area that builds on this one.
type Asking interface{ Tickets() []Ticket }

// AskedFor returns the new runs that an event puts in their queues, in order.
func AskedFor(e event.Event, in access.WorkspaceID) []Ticket {
	switch e := e.(type) {
	case TurnAdded:
		return []Ticket{e.Turn}
	case folio.TurnSent:
		return []Ticket{TicketFor(e, in)}
	case buildout.BuildStarted:
		return TicketsFor(e, in)
	case Asking:
		return e.Tickets()
	}
	return nil
}

// A Move is what one of a run's own events does to its place in its queue.
type Move struct {
	State           State
	Rejoins, Leaves bool
	// Until is when a run that stays at the front next needs a worker, or zero for at once. Worker holds it meanwhile, if any does.
	Until  time.Time
	Worker string
}

// MoveOf returns the move that an event makes, if it makes one.
func MoveOf(e event.Event) (_ Move, moves bool) {
	switch e := e.(type) {
	case Leased:
		return Move{State: Running, Until: e.Until, Worker: e.Worker}, true
	case approval.Requested:
		return Move{State: Waiting, Until: e.Expires}, true
	case Released, approval.Closed:
		return Move{State: Queued}, true
	case Resumed:
		return Move{State: Queued, Rejoins: true}, true
	case RunSucceeded:
		return Move{State: Succeeded, Leaves: true}, true
	case RunFailed:
		return Move{State: Failed, Leaves: true}, true
	case RunCancelled:
		return Move{State: Cancelled, Leaves: true}, true
	}
	return Move{}, false
}
