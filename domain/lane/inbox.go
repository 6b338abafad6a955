package lane

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
)

// These bound the calls that a job's agents put to people: in all, and unanswered.
const maxAsks, maxPending = 2000, 200

// maxPreview leaves room, in bytes, for the largest receipt in the same append.
const maxPreview = 448 << 10

// An approval is one of a job's items in the inbox.
type approval struct {
	Answer
	request run.ApprovalRequested
	task    TaskID
	lease   Lease // under which an agent asked
}

func (j *Job) approval(id run.ApprovalID) *approval {
	if i := slices.IndexFunc(j.approvals, func(a approval) bool { return a.ID == id }); i >= 0 {
		return &j.approvals[i]
	}
	return nil
}

func (j *Job) evolveApproval(e event.Event) {
	switch e := e.(type) {
	case Asked:
		e.Preview = nil
		j.approvals = append(j.approvals, approval{Answer{ID: e.ID, State: run.Pending}, e.ApprovalRequested, e.Task, e.Lease})
	case Answered:
		a := j.approval(e.ID)
		if a.State, a.Reason = e.State, e.Reason; a.request.Kind == run.Blocked {
			j.lane(e.Task).lapses = 0
		}
	}
}

func (d *draft) ask(l *lane, g run.Gate, expires time.Time) run.ApprovalID {
	g.Needs = 1
	request := g.Request(run.ApprovalID(string(d.ID)+"."+strconv.Itoa(len(d.approvals)+1)), expires)
	if len(request.Preview) > maxPreview {
		d.fail(l, GivenUp, "What a person would have to be shown is too long to store.")
	} else {
		d.emit(Asked{Task: l.ID, Under: Under{l.held.Lease}, ApprovalRequested: request})
	}
	return request.ID
}

func (d *draft) close(a *approval, state run.ApprovalState, by access.PersonID, reason string) {
	d.emit(Answered{Task: a.task, By: by, ApprovalClosed: run.ApprovalClosed{ID: a.ID, State: state, Reason: reason}})
}

// withdraw takes out of the inbox what a lane no longer waits for.
func (d *draft) withdraw(l *lane) {
	for i, a := range d.approvals {
		if a.task == l.ID && a.State == run.Pending {
			d.close(&d.approvals[i], run.Withdrawn, "", "")
		}
	}
}

// about begins every preview but a review's.
type about struct {
	Job        JobID      `json:"job_id"`
	Task       TaskID     `json:"task_id"`
	Specialist Specialist `json:"specialist"`
	Host       HostID     `json:"host_id"`
}

func (d *draft) block(l *lane, why string, at Moment) {
	d.ask(l, run.Gate{Kind: run.Blocked, Preview: struct {
		about
		Why      string `json:"why"`
		Receipt  string `json:"receipt,omitempty"`
		Question string `json:"question"`
	}{
		about{d.ID, l.ID, l.Specialist, l.turn.Host}, why, l.receipt.Markdown,
		"Approve to run the lane again; its agent is told your reason. Deny to fail it.",
	}}, at.Now.Add(at.ApprovalLife))
}

// Ask puts an agent's call to a person. The answer is good for that attempt only.
func (j *Job) Ask(by access.Principal, a Attempt, q Question, at Moment) (id run.ApprovalID, events []event.Event, err error) {
	events, err = j.attempt(by, a, at, func(d *draft, l *lane) error {
		var c fault.Check
		c.Line("tool", q.Tool)
		c.Size("input", len(q.Input), MaxReport)
		switch {
		case l.held.Role == Review || l.Permission == Deny:
			return fault.Denied("This lane may only read, and nobody can allow it more.")
		case c.Err() != nil:
			return c.Err()
		case len(d.approvals) >= maxAsks:
			return fault.New(fault.Conflict, "too_many_pending", "This job has asked people %d times, and may ask no more.", maxAsks)
		case len(slices.DeleteFunc(slices.Clone(d.approvals), func(a approval) bool { return a.State != run.Pending })) >= maxPending:
			return fault.New(fault.Conflict, "too_many_pending", "%d of this job's questions are unanswered. Wait for them.", maxPending)
		}
		id = d.ask(l, run.Gate{Kind: run.ToolUse, Preview: struct {
			about
			Question
		}{about{d.ID, l.ID, l.Specialist, l.turn.Host}, q}}, l.held.Deadline)
		return nil
	})
	return id, events, err
}

// Decide answers an item of the inbox. A review is for the person whom it names, and anything else for the job's person and admins.
func (j *Job) Decide(by access.Principal, id run.ApprovalID, state run.ApprovalState, v run.Verdict, at Moment) ([]event.Event, error) {
	d := j.draft()
	a := d.approval(id)
	if a == nil {
		return nil, fault.NotFound("approval")
	}
	if err := j.may(by, access.Viewer, "approval"); err != nil {
		return nil, err
	}
	switch named := a.request.Approver; {
	case named != "" && by.Person != named:
		return nil, fault.Denied("This review names its reviewer, and only they can decide it.")
	case named == "" && !by.Admin && (by.Person != j.Person || !by.Holds(access.Builder, j.Workspace)):
		return nil, fault.Denied("This is for the builder who submitted the job, or an admin.")
	}
	if err := a.request.Admit(v, a.State == run.Pending, at.Now); err != nil {
		return nil, err
	}
	d.close(a, state, by.Person, v.Reason)

	switch l, yes := d.lane(a.task), state == run.Approved; {
	case a.request.Kind == run.ReviewGate && yes:
		d.rule(l, Ruling{ReceiptHash: l.receipt.Hash, Decision: Pass, Findings: slices.DeleteFunc([]string{v.Reason}, func(s string) bool { return s == "" })})
	case a.request.Kind == run.ReviewGate:
		d.rule(l, Ruling{ReceiptHash: l.receipt.Hash, Decision: Rework, Findings: []string{cmp.Or(v.Reason, "The reviewer gave no reason.")}})
	case a.request.Kind != run.Blocked:
	case !yes:
		d.fail(l, GivenUp, "It was blocked, and a person chose not to go on. "+v.Reason)
	case l.unjudged:
		d.queueReview(l, at)
	default:
		d.queueWork(l, "An earlier attempt could not go on, and a person asks you to try again. "+v.Reason)
	}
	return d.settle(), nil
}
