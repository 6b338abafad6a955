// Package approval holds the rules for putting something to people: what they were asked, who may decide, how many
// must agree, and until when. An approval lives in the stream of the run or the job that waits for it.
package approval

import (
	"slices"
	"strings"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/tool"
)

// An ID is the id of the run or the job that asked, a dot and a number.
type ID string

// Asker returns the id of that run or job.
func (id ID) Asker() string {
	asker, _, _ := strings.Cut(string(id), ".")
	return asker
}

// OfJob reports whether a job asked. Only a run's id has an underscore.
func (id ID) OfJob() bool { return !strings.Contains(id.Asker(), "_") }

// A Kind is what a person is asked.
type Kind string

// The kinds of approval.
const (
	BotCard        Kind = "bot_card"        // shall this coworker be made?
	ToolUse        Kind = "tool"            // shall this call be made?
	Human          Kind = "human"           // does the named person agree with this?
	OutcomeUnknown Kind = "outcome_unknown" // this call may have been made; shall it be made again?
	ReviewGate     Kind = "gate"            // does this lane's receipt pass?
	Blocked        Kind = "blocked"         // this lane cannot go on; shall it be run again?
	Plan           Kind = "plan"            // shall the job run these lanes?
)

// A State is how far an approval has come. Only Pending can change.
type State string

// The states of an approval.
const (
	Pending   State = "pending"
	Approved  State = "approved"
	Denied    State = "denied"
	Expired   State = "expired"
	Cancelled State = "cancelled"
)

// A Request is what people are to be asked.
type Request struct {
	Kind Kind
	// Needs is how many different people must agree.
	Needs int
	// Preview is everything that they are agreeing to.
	Preview any
	// Approver is the only one who may decide, if anyone is named.
	Approver access.PersonID
}

// An Approval is a request, and what has become of it.
type Approval struct {
	Requested
	State      State
	ApprovedBy []string
	// Reason is what the person who closed it said.
	Reason string
	// Used says that what it allowed has been done. It allows nothing more.
	Used bool
}

// Overdue reports whether the approval is still pending, and out of time.
func (a Approval) Overdue(now time.Time) bool { return a.State == Pending && !now.Before(a.Expires) }

// Covers reports whether enough people have agreed to exactly what a request would show them.
func (a Approval) Covers(r Request) bool {
	return a.State == Approved && !a.Used && a.Needs >= r.Needs && a.Hash == tool.Digest(r.Preview)
}

// A Verdict is a person's answer to an approval.
type Verdict struct {
	Hash   string `json:"hash" doc:"The approval's, as it was shown."`
	Reason string `json:"reason,omitempty"`
}

// A Decision is someone's approving or denying.
type Decision struct {
	By access.Principal
	ID ID
	// State is Approved or Denied.
	State State
	Verdict
}

// Names reports whether the approval waits for this person in particular.
func (a Approval) Names(by access.Principal) bool {
	return a.Approver != "" && by.ID == string(a.Approver)
}

// Decide takes a decision only in time, and only on exactly what was asked. It is for the approver who is named. With
// none, it is for admins, and for the owner of the work while they are a builder in its workspace.
func (a Approval) Decide(d Decision, owner access.PersonID, in access.WorkspaceID, now time.Time) ([]event.Event, error) {
	var c fault.Check
	c.Required("hash", d.Hash)
	c.Prose("reason", d.Reason)
	switch owns := d.By.ID == string(owner) && d.By.Holds(access.Builder, in); {
	case a.Approver != "" && !a.Names(d.By) && a.State == Pending:
		return nil, fault.Denied("This names its approver, and only they can decide it.")
	case a.Approver == "" && !owns && !d.By.Admin:
		return nil, fault.Denied("This is for the builder whose work it is, or an admin.")
	case c.Err() != nil:
		return nil, c.Err()
	case a.State != Pending:
		return nil, fault.New(fault.Conflict, "approval_decided", "This approval is no longer pending.")
	case a.Overdue(now):
		return nil, fault.New(fault.Conflict, "approval_decided", "This approval has expired.")
	case d.Hash != a.Hash:
		return nil, fault.New(fault.Conflict, "hash_mismatch", "That is not the hash of what this approval covers. Read it again.")
	case d.State == Denied:
		return []event.Event{a.Close(Denied, d.Reason)}, nil
	case a.Kind == BotCard && !owns:
		return nil, fault.Denied("The coworker would be made in the name of the person who was interviewed, so only they can approve it.")
	case slices.Contains(a.ApprovedBy, d.By.ID):
		return nil, fault.New(fault.Conflict, "already_approved", "You have approved this. It needs a different person as well.")
	}
	events := []event.Event{Given{ID: a.ID, By: d.By.ID, Hash: d.Hash, Reason: d.Reason}}
	if len(a.ApprovedBy)+1 >= a.Needs {
		events = append(events, a.Close(Approved, d.Reason))
	}
	return events, nil
}

// Close ends the wait.
func (a Approval) Close(state State, reason string) Closed {
	return Closed{ID: a.ID, State: state, Reason: reason}
}
