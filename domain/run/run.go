// Package run holds the rules of a coworker's work. A run is a stream of recorded steps, so any node can
// take it up where the last one stopped, and it waits for a person without anything staying in memory.
package run

import (
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/fault"
)

// A State is how far a run has come.
type State string

// The states.
const (
	Queued    State = "queued"
	Running   State = "running"
	Waiting   State = "waiting"
	Succeeded State = "succeeded"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// States lists them.
var States = []State{Queued, Running, Waiting, Succeeded, Failed, Cancelled}

// Over reports whether the state is final.
func (s State) Over() bool { return s == Succeeded || s == Failed || s == Cancelled }

// A Failure is why a run failed.
type Failure string

// The failures.
const (
	StepLimit   Failure = "step_limit"
	TokenLimit  Failure = "token_limit"
	TimeLimit   Failure = "time_limit"
	ModelError  Failure = "model_error"
	NoModel     Failure = "no_model"
	AccessEnded Failure = "access_ended"
	// Stuck is a step that Docket itself could not take, and would fail at again.
	Stuck Failure = "stuck"
	// LaneEnded is a run that its job no longer waits for.
	LaneEnded Failure = "lane_ended"

	// Those of a buildout's run.
	StepFailed  Failure = "step_failed"
	Declined    Failure = "declined"
	NotSupplied Failure = "not_supplied"
	BuildEnded  Failure = "build_ended"
)

// A Run is one turn's work.
type Run struct {
	Ticket
	State State
	Lease Lease
	Brief Briefed
	// Messages is this run's part of the transcript, from the person's turn on.
	Messages []Message
	Progress
	Answer  string
	Failure RunFailed

	pending   []Call      // the calls of the last reply that have no result yet
	underWay  *ToolCalled // the first of them, if it has been begun
	approvals approval.List

	allowance Limits // what it may use from its start, and again each time that it is resumed
	steps     int
	usage     Usage
	spent     time.Duration
	movedIn   int // the epoch in which anything but a lease was last recorded
}

// Evolve implements event.State.
func (r *Run) Evolve(e event.Event, _ int64) {
	if _, leased := e.(Leased); !leased {
		r.movedIn = r.Lease.Epoch
	}
	switch e := e.(type) {
	case Opened:
		r.Ticket, r.State, r.Messages = e.Ticket, Queued, []Message{{Role: User, Text: e.Text}}
		if e.Kind() == DirectCall {
			r.pending = []Call{*e.Direct}
			r.Messages = append(r.Messages, Message{Role: Assistant, Calls: r.pending})
		}
	case Leased:
		r.State, r.Lease = Running, e.Lease
	case Released:
		r.State = Queued
	case Briefed:
		r.Brief, r.allowance = e, e.Limits

	case StepStarted, StepFinished:
		r.evolveProgram(e)

	case ModelCalled:
		r.steps++
		r.evolveProgram(e)
	case ModelAnswered:
		r.Messages, r.pending = append(r.Messages, e.Message()), e.Calls
		r.usage, r.spent = r.usage.Plus(e.Usage), r.spent+time.Duration(e.Milliseconds)*time.Millisecond
	case ToolCalled:
		r.steps, r.underWay = r.steps+1, &e
	case ToolReturned:
		if r.underWay == nil {
			r.steps++ // a refused call is a step too, or a model could be refused for ever
		}
		r.Messages = append(r.Messages, Message{Role: Tool, Text: e.Content, CallID: e.Call, Failed: e.Outcome != OK})
		r.Returned = append(r.Returned, e)
		r.pending, r.underWay = r.pending[1:], nil
		r.approvals.Use()
		r.spent += time.Duration(e.Milliseconds) * time.Millisecond

	case approval.Requested, approval.Given, approval.Closed:
		r.evolveApproval(e)
	case approval.Reassigned:
		r.approvals.Evolve(e)

	case RunSucceeded:
		r.State, r.Answer = Succeeded, e.Output
	case RunFailed:
		r.State, r.Failure = Failed, e
	case RunCancelled:
		r.State = Cancelled
	case Resumed:
		r.evolveResumed()
	}
}

// Snapshot returns a copy that later events do not change.
func (r *Run) Snapshot() Run {
	copied := *r
	copied.Messages, copied.approvals = slices.Clip(r.Messages), slices.Clone(r.approvals)
	return copied
}

// Footprint estimates the bytes that the run takes in memory.
func (r *Run) Footprint() int {
	return len(r.Brief.Instruction) + len(r.Brief.Briefing) + SizeOf(r.Messages)
}

// ErrLeaseLost stops a worker whose run has been taken by another, or has ended.
var ErrLeaseLost = fault.New(fault.Conflict, "lease_lost", "The run is not this worker's to advance.")

// opening returns the event that begins the stream, if nothing has yet. A turn is one append to its own
// stream, so its run is opened by whoever first needs it.
func (r *Run) opening(t Ticket) []event.Event {
	if r.State == "" {
		return []event.Event{Opened{t}}
	}
	return nil
}

// Claim gives a worker a run that is queued, or whose last worker's lease has run out. With alone set,
// there is no other node, so any lease is a dead process's. A wait that has expired is ended first.
func (r *Run) Claim(t Ticket, worker string, now time.Time, term time.Duration, alone bool) ([]event.Event, error) {
	events := r.opening(t)
	switch {
	case r.State == Waiting && r.approvals.Last().Overdue(now):
		events = r.refuse(approval.Expired, "")
	case r.State.Over(), r.State == Waiting, r.State == Running && now.Before(r.Lease.Until) && !alone && r.Lease.Worker != worker:
		return nil, ErrLeaseLost
	}
	return append(events, Leased{Lease: Lease{Worker: worker, Epoch: r.Lease.Epoch + 1, Until: now.Add(term)}}), nil
}

// Tries counts the claims since the run last moved.
func (r *Run) Tries() int { return r.Lease.Epoch - r.movedIn }

// HeldUnder is the fence.
func (r *Run) HeldUnder(l Lease) error {
	if r.State != Running || r.Lease.Epoch != l.Epoch {
		return ErrLeaseLost
	}
	return nil
}

// Renew extends the lease.
func (l Lease) Renew(until time.Time) []event.Event {
	l.Until = until
	return []event.Event{Leased{Lease: l}}
}

// Cancel is for the run's person and for admins. A call that is under way may still take effect, and the record says so.
func (r *Run) Cancel(by access.Principal, t Ticket) ([]event.Event, error) {
	switch {
	case t.ID == "" || !by.Sees(t.Audience()):
		return nil, fault.NotFound("run")
	case t.Kind() == TrialRun && by.Require(access.Builder, t.Workspace) != nil:
		return nil, by.Require(access.Builder, t.Workspace)
	case r.State == Cancelled:
		return nil, nil
	case r.State.Over():
		return nil, fault.New(fault.Conflict, "run_over", "The run has already %s.", r.State)
	}
	return append(r.windUp(t), RunCancelled{}), nil
}

// End fails a run that is not over, whether it is queued, waiting or being worked on.
func (r *Run) End(t Ticket, code Failure, detail string) []event.Event {
	if r.State.Over() {
		return nil
	}
	return append(r.windUp(t), r.Fail(code, "%s", detail)...)
}

// windUp closes what a run has open when something other than its worker ends it.
func (r *Run) windUp(t Ticket) []event.Event {
	events := r.opening(t)
	if r.State == Waiting {
		events = append(events, r.approvals.Last().Close(approval.Cancelled, ""))
	}
	if r.underWay != nil {
		events = append(events, r.Return(Refused(Unknown, "The run was ended during this call, which may have taken effect."), 0)...)
	}
	return events
}
