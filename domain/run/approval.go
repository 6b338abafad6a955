package run

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
)

// evolveApproval has the run wait for one approval at a time.
func (r *Run) evolveApproval(e event.Event) {
	r.approvals.Evolve(e)
	switch a := r.approvals.Last(); {
	case a.State == approval.Pending:
		r.State = Waiting
	case a.State == approval.Approved && a.Kind == approval.OutcomeUnknown:
		r.State, r.underWay = Queued, nil // the call may be begun again
	default:
		r.State = Queued
	}
}

// Clearance returns what has been approved for the next call. A call that is made again after an interruption is
// made on the approval that says so, and under the terms of the first.
func (r *Run) Clearance() (cleared approval.Approval) {
	for _, a := range r.approvals {
		switch {
		case a.State != approval.Approved || a.Used:
		case a.Kind == approval.OutcomeUnknown:
			cleared.ID = a.ID
		default:
			cleared = a
		}
	}
	return cleared
}

// A Gate is what stands between a call that has passed its checks, and its being made.
type Gate struct {
	// Request is put to people first, unless it needs none.
	approval.Request
	Repeatable bool
}

// BeginCall begins the next call if it needs no approval, or has one for exactly this preview. Otherwise it asks for one.
func (r *Run) BeginCall(g Gate, expires time.Time) Record {
	switch cleared := r.Clearance(); {
	case r.underWay != nil && !g.Repeatable: // it was safe to repeat when it was begun, and is not now
		return r.AskAboutOutcome(expires)
	case g.Needs > 0 && !cleared.Covers(g.Request):
		return r.request(g.Request, expires)
	default:
		return Record{ToolCalled{Call: r.Call().ID, Tool: r.Call().Tool, Approval: cleared.ID, Repeatable: g.Repeatable}}
	}
}

// AskAboutOutcome asks people about a call that was begun and has no result. It is never made again on a guess.
func (r *Run) AskAboutOutcome(expires time.Time) Record {
	return r.request(approval.Request{Kind: approval.OutcomeUnknown, Needs: max(r.Clearance().Needs, 1), Preview: struct {
		Tool      string         `json:"tool"`
		Arguments jsontext.Value `json:"arguments"`
		Question  string         `json:"question"`
	}{r.Call().Tool, r.Call().JSON(), "This call was interrupted, and may have taken effect. Approve to make it again; deny to go on without."}}, expires)
}

func (r *Run) request(request approval.Request, expires time.Time) Record {
	asked := r.approvals.Ask(string(r.ID), request, expires)
	asked.Call = r.Call().ID
	return Record{asked}
}

// Decide approves or denies the call that the run waits for. After a denial the run goes on, and its model is told.
func (r *Run) Decide(d approval.Decision, now time.Time) ([]event.Event, error) {
	a, err := r.approvals.Find(d.ID)
	if err == nil && (!a.Names(d.By) || !d.By.Holds(access.Viewer, r.Workspace)) { // whoever is named need not see the run
		err = d.By.May(access.Builder, "approval", r.Audience())
	}
	if err != nil {
		return nil, err
	}
	events, err := a.Decide(d, r.Person, r.Workspace, now)
	if err != nil {
		return nil, err
	} else if d.State == approval.Denied {
		return r.refuse(approval.Denied, d.Reason), nil
	} else if err := r.admitsAnswer(d.Reason); err != nil {
		return nil, err
	}
	return events, nil
}

// HandOver passes the run's approval to another, if it waits for the leaver.
func (r *Run) HandOver(h access.Handover) []event.Event { return r.approvals.HandOver(h) }

const declined = "A person declined this, and it was not done."

func (r *Run) refuse(state approval.State, reason string) []event.Event {
	a, outcome, told := r.approvals.Last(), Denied, declined
	if state == approval.Expired {
		told = "Nobody approved this in time, and it was not done."
	}
	if a.Kind == approval.OutcomeUnknown {
		outcome, told = Unknown, "The call was interrupted, and may or may not have taken effect. It was not made again."
	}
	if reason != "" {
		told += " Their reason: " + reason
	}
	return append([]event.Event{a.Close(state, reason)}, r.Return(Refused(outcome, "%s", told), 0)...)
}
