package lane

import (
	"cmp"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/fault"
)

// These bound the calls that a job's agents put to people: in all, and unanswered.
const maxAsks, maxPending = 2000, 200

// maxPreview leaves room, in bytes, for the largest receipt in the same append.
const maxPreview = 448 << 10

// A waiter is the lane that waits for an approval, and the lease under which its agent asked.
type waiter struct {
	task  TaskID
	lease Lease
}

func (j *Job) waiterFor(id approval.ID) waiter { return j.waiters[j.approvals.Index(id)] }

func (j *Job) evolveApproval(e event.Event) {
	switch e := e.(type) {
	case Asked:
		j.approvals.Evolve(e.Requested)
		j.waiters = append(j.waiters, waiter{e.Task, e.Lease})
	case Answered:
		if j.approvals.Evolve(e.Closed); j.approvals[j.approvals.Index(e.ID)].Kind == approval.Blocked {
			j.lane(e.Task).lapses = 0
		} else if e.Task == LeadTask && e.State == approval.Denied {
			j.lane(e.Task).reworks++
		}
	}
}

// ask needs one person, whom Answered then names.
func (d *draft) ask(l *lane, r approval.Request, expires time.Time) approval.ID {
	r.Needs = 1
	asked := d.approvals.Ask(string(d.ID), r, expires)
	if len(asked.Preview) > maxPreview {
		d.fail(l, GivenUp, "What a person would have to be shown is too long to store.")
	} else {
		d.emit(Asked{Task: l.ID, Under: Under{l.held.Lease}, Requested: asked})
	}
	return asked.ID
}

func (d *draft) close(closed approval.Closed, by access.PersonID) *lane {
	task := d.waiterFor(closed.ID).task
	d.emit(Answered{Task: task, By: by, Closed: closed})
	return d.lane(task)
}

// withdraw takes out of the inbox what a lane no longer waits for.
func (d *draft) withdraw(l *lane) {
	for _, a := range d.approvals.Pending() {
		if d.waiterFor(a.ID).task == l.ID {
			d.close(a.Close(approval.Cancelled, ""), "")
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

// An Impasse is why a lane cannot go on. It is the preview of an approval of the kind blocked.
type Impasse struct {
	about
	Why      string    `json:"why"`
	Conflict *Conflict `json:"conflict,omitzero"`
	Receipt  string    `json:"receipt,omitempty"`
	Question string    `json:"question"`
}

func (d *draft) block(l *lane, why string, at Clock) {
	d.ask(l, approval.Request{Kind: approval.Blocked, Preview: Impasse{
		about{d.ID, l.ID, l.Specialist, l.turn.Host}, why, l.work.Conflict, l.receipt.Markdown,
		"Approve to run the lane again; its agent is told your reason. Deny to fail it.",
	}}, at.Now.Add(at.ApprovalLife))
}

// Ask puts an agent's call to a person. The answer is good for that attempt only.
func (j *Job) Ask(by access.Principal, a Attempt, q Question, at Clock) (id approval.ID, events []event.Event, err error) {
	events, err = j.attempt(by, a, at, func(d *draft, l *lane) error {
		var c fault.Check
		c.Line("tool", q.Tool)
		c.Size("input", len(q.Input), MaxReport)
		switch {
		case l.held.Role != Work || l.Permission == Deny:
			return fault.Denied("This lane may only read, and nobody can allow it more.")
		case c.Err() != nil:
			return c.Err()
		case len(d.approvals) >= maxAsks:
			return fault.New(fault.Conflict, "too_many_pending", "This job has asked people %d times, and may ask no more.", maxAsks)
		case len(d.approvals.Pending()) >= maxPending:
			return fault.New(fault.Conflict, "too_many_pending", "%d of this job's questions are unanswered. Wait for them.", maxPending)
		}
		id = d.ask(l, approval.Request{Kind: approval.ToolUse, Preview: struct {
			about
			Question
		}{about{d.ID, l.ID, l.Specialist, l.turn.Host}, q}}, l.held.Deadline)
		return nil
	})
	return id, events, err
}

// Decide answers an item of the inbox, and draws the consequences for its lane.
func (j *Job) Decide(v approval.Decision, at Clock) ([]event.Event, error) {
	a, err := j.approvals.Find(v.ID)
	if err = cmp.Or(err, j.may(v.By, access.Viewer, "approval")); err != nil {
		return nil, err
	}
	if _, err := a.Decide(v, j.Person, j.Workspace, at.Now); err != nil {
		return nil, err
	}
	d := j.draft()
	switch l, yes := d.close(a.Close(v.State, v.Reason), v.By.Person), v.State == approval.Approved; {
	case a.Kind == approval.ReviewGate && yes:
		d.rule(l, Ruling{ReceiptHash: l.receipt.Hash, Decision: Pass, Findings: slices.DeleteFunc([]string{v.Reason}, func(s string) bool { return s == "" })})
	case a.Kind == approval.ReviewGate:
		d.rule(l, Ruling{ReceiptHash: l.receipt.Hash, Decision: Rework, Findings: []string{cmp.Or(v.Reason, "The reviewer gave no reason.")}})
	case a.Kind == approval.Plan && yes:
		d.adoptPlan()
	case a.Kind == approval.Plan:
		d.refusePlan(l, v.Reason)
	case a.Kind != approval.Blocked:
	case !yes:
		d.fail(l, GivenUp, "It was blocked, and a person chose not to go on. "+v.Reason)
	default:
		d.resume(l, "An earlier attempt could not go on, and a person asks you to try again. "+v.Reason, at)
	}
	return d.settle(), nil
}
