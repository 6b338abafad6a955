package run

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/tool"
)

// An ApprovalID is the id of its run or its job, a dot and a number.
type ApprovalID string

// Job returns the id of the approval's job, or nothing if it is a run's.
func (id ApprovalID) Job() string {
	if of := id.Run(); of.Thread() == string(of) {
		return string(of)
	}
	return ""
}

// Run returns the id of the approval's run.
func (id ApprovalID) Run() ID {
	run, _, _ := strings.Cut(string(id), ".")
	return ID(run)
}

// An ApprovalKind is what a person is asked.
type ApprovalKind string

// The kinds of approval.
const (
	BotCard        ApprovalKind = "bot_card"        // shall this coworker be made?
	ToolUse        ApprovalKind = "tool"            // shall this call be made?
	Human          ApprovalKind = "human"           // does the named person agree with this?
	OutcomeUnknown ApprovalKind = "outcome_unknown" // this call may have been made; shall it be made again?
	ReviewGate     ApprovalKind = "gate"            // does this lane's receipt pass?
	Blocked        ApprovalKind = "blocked"         // this lane cannot go on; shall it be run again?
)

// An ApprovalState is how far an approval has come.
type ApprovalState string

// The states of an approval.
const (
	Pending   ApprovalState = "pending"
	Approved  ApprovalState = "approved"
	Declined  ApprovalState = "denied"
	Expired   ApprovalState = "expired"
	Withdrawn ApprovalState = "cancelled"
)

// approvals is a run's waits. Only one is open at a time.
type approvals struct {
	asked   []access.PersonID // whom each has named as its approver, or nobody
	open    ApprovalRequested
	given   []string          // who has agreed to the open one
	words   string            // what the person said in closing the last one
	cleared ApprovalRequested // what was approved for the next call, until that call has its result
}

func (r *Run) evolveApproval(e event.Event) {
	switch e := e.(type) {
	case ApprovalRequested:
		r.State, r.asked, r.open, r.given = Waiting, append(r.asked, e.Approver), e, nil
	case ApprovalGiven:
		r.given = append(r.given, e.By)
	case ApprovalClosed:
		if e.State == Approved && r.open.Kind == OutcomeUnknown {
			r.underWay, r.cleared.ID = nil, e.ID // it may be begun again, on this approval and not on the spent one
		} else if e.State == Approved {
			r.cleared = r.open
		}
		r.State, r.open, r.words = Queued, ApprovalRequested{}, e.Reason
	}
}

// A Gate is what stands between a call that has passed its checks, and its being made.
type Gate struct {
	Kind ApprovalKind
	// Needs is how many different people must agree. With none, the rest is not needed.
	Needs int
	// Preview is everything that they are agreeing to.
	Preview    any
	Repeatable bool
	Approver   access.PersonID
}

// Pass begins the next call if it needs no approval, or has one for exactly this preview. Otherwise it asks for one.
func (r *Run) Pass(g Gate, expires time.Time) []event.Event {
	if r.underWay != nil && !g.Repeatable { // it was safe to repeat when it was begun, and is not now
		return r.Doubt(expires)
	}
	if g.Needs > 0 && (r.cleared.Needs < g.Needs || r.cleared.Hash != tool.Digest(g.Preview)) {
		return r.request(g, expires)
	}
	return []event.Event{ToolCalled{Call: r.Call().ID, Tool: r.Call().Tool, Approval: r.cleared.ID, Repeatable: g.Repeatable}}
}

// Doubt asks people about a call that was begun and has no result. It is never made again on a guess.
func (r *Run) Doubt(expires time.Time) []event.Event {
	return r.request(Gate{Kind: OutcomeUnknown, Needs: max(r.cleared.Needs, 1), Preview: struct {
		Tool      string         `json:"tool"`
		Arguments jsontext.Value `json:"arguments"`
		Question  string         `json:"question"`
	}{r.Call().Tool, r.Call().JSON(), "This call was interrupted, and may have taken effect. Approve to make it again; deny to go on without."}}, expires)
}

// JSON returns the call's arguments. Models send nothing at all for none.
func (c Call) JSON() jsontext.Value {
	return jsontext.Value(cmp.Or(strings.TrimSpace(c.Arguments), "{}"))
}

func (r *Run) request(g Gate, expires time.Time) []event.Event {
	asked := g.Request(ApprovalID(string(r.ID)+"."+strconv.Itoa(len(r.asked)+1)), expires)
	asked.Call = r.Call().ID
	return []event.Event{asked}
}

// Request puts the gate to people, pinned to its preview.
func (g Gate) Request(id ApprovalID, expires time.Time) ApprovalRequested {
	preview, _ := json.Marshal(g.Preview) // it is made of checked JSON
	return ApprovalRequested{ID: id, Kind: g.Kind, Preview: preview, Hash: tool.Digest(g.Preview), Needs: g.Needs, Approver: g.Approver, Expires: expires}
}

// A Verdict is a person's answer to an approval.
type Verdict struct {
	Hash   string `json:"hash" doc:"The approval's, as it was shown."`
	Reason string `json:"reason,omitempty"`
}

// Approve adds one person's agreement. With enough of them, the run goes on.
func (r *Run) Approve(by access.Principal, id ApprovalID, v Verdict, now time.Time) ([]event.Event, error) {
	if err := r.decidable(by, id, v, now); err != nil {
		return nil, err
	}
	if err := r.admitsAnswer(v.Reason); err != nil {
		return nil, err
	}
	if r.open.Kind == BotCard && by.Person != r.Person {
		return nil, fault.Denied("The coworker would be made in the name of the person who was interviewed, so only they can approve it.")
	}
	if slices.Contains(r.given, by.ID) {
		return nil, fault.New(fault.Conflict, "already_approved", "You have approved this. It needs a different person as well.")
	}
	events := []event.Event{ApprovalGiven{ID: id, By: by.ID, Hash: v.Hash, Reason: v.Reason}}
	if len(r.given)+1 >= r.open.Needs {
		events = append(events, ApprovalClosed{ID: id, State: Approved, Reason: v.Reason})
	}
	return events, nil
}

// Deny refuses the call. The run goes on, and its model is told.
func (r *Run) Deny(by access.Principal, id ApprovalID, v Verdict, now time.Time) ([]event.Event, error) {
	if err := r.decidable(by, id, v, now); err != nil {
		return nil, err
	}
	return r.refuse(Declined, v.Reason), nil
}

// decidable admits the run's person, while they are a builder, and admins; or else the one member who is named.
func (r *Run) decidable(by access.Principal, id ApprovalID, v Verdict, now time.Time) error {
	number, _ := strconv.Atoi(strings.TrimPrefix(string(id), string(r.ID)+"."))
	if number < 1 || number > len(r.asked) {
		return fault.NotFound("approval")
	}
	named := r.asked[number-1]
	if named == "" || by.ID != string(named) || !by.Holds(access.Viewer, r.Workspace) {
		if err := by.May(access.Builder, "approval", r.Audience()); err != nil {
			return err
		} else if named != "" && id == r.open.ID {
			return fault.Denied("This step names its approver, and only they can decide it.")
		}
	}
	return r.open.Admit(v, id == r.open.ID, now)
}

// Admit takes a verdict only in time, and only on exactly what was asked.
func (asked ApprovalRequested) Admit(v Verdict, pending bool, now time.Time) error {
	var c fault.Check
	c.Required("hash", v.Hash)
	c.Prose("reason", v.Reason)
	switch {
	case c.Err() != nil:
		return c.Err()
	case !pending:
		return fault.New(fault.Conflict, "approval_decided", "This approval is no longer pending.")
	case !now.Before(asked.Expires):
		return fault.New(fault.Conflict, "approval_decided", "This approval has expired.")
	case v.Hash != asked.Hash:
		return fault.New(fault.Conflict, "hash_mismatch", "That is not the hash of what this approval covers. Read it again.")
	}
	return nil
}

func (r *Run) refuse(state ApprovalState, reason string) []event.Event {
	outcome, told := Denied, "A person declined this, and it was not done."
	if state == Expired {
		told = "Nobody approved this in time, and it was not done."
	}
	if r.open.Kind == OutcomeUnknown {
		outcome, told = Unknown, "The call was interrupted, and may or may not have taken effect. It was not made again."
	}
	if reason != "" {
		told += " Their reason: " + reason
	}
	return append([]event.Event{ApprovalClosed{ID: r.open.ID, State: state, Reason: reason}}, r.Return(Refused(outcome, "%s", told), 0)...)
}
