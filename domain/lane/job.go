// Package lane holds the rules of jobs: lanes of work that are routed to agent hosts by what those can do,
// and that count only once they have handed over a valid receipt.
package lane

import (
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
)

// Terms are the operator's settings for jobs.
type Terms struct {
	// Lease is how long a dead host's lane waits to be queued again.
	Lease time.Duration
	// Silence is how long a host may say nothing and still be given new jobs.
	Silence time.Duration
	// ApprovalLife is how long a lane waits for a person.
	ApprovalLife time.Duration
}

// A Clock is the time of a decision, and the time limits that apply to it.
type Clock struct {
	Now time.Time
	Terms
}

// A Job is an objective and its lanes.
type Job struct {
	Submitted
	// Ended is its final state, once it has one.
	Ended run.State

	head      MergeResult // the last merge that moved its branch
	lanes     []lane
	turns     int
	leases    int
	approvals approval.List
	waiters   []waiter // one for each approval
}

// A lane's Task has the tier that it has been escalated to.
type lane struct {
	Task
	ended run.State
	// turn is what it needs, or last needed, from a host. It is zero until the lanes that it depends on have succeeded.
	turn     Queued
	offered  bool          // a host may take the turn
	held     Leased        // the attempt under way, if it has a lease
	lost     Lease         // the last that lapsed, until a report has come under it
	refused  ReportRefused // if a report is being mended
	attempts int
	lapses   int // since a person last looked at it
	feedback []string
	receipt  Receipt
	work     Delivery // what came with the receipt
	unjudged bool     // the receipt waits for its review
	packets  []Packet // with reviews, the rounds that are over
	reviews  []Reviewed
}

func (j *Job) lane(id TaskID) *lane {
	if i := slices.IndexFunc(j.lanes, func(l lane) bool { return l.ID == id }); i >= 0 {
		return &j.lanes[i]
	}
	return nil
}

// Evolve implements event.State. Slices are clipped before they grow, as a draft shares them.
func (j *Job) Evolve(e event.Event, _ int64) {
	switch e := e.(type) {
	case Submitted:
		j.Submitted = e
		for _, t := range e.Lanes {
			j.lanes = append(j.lanes, lane{Task: t})
		}
	case JobSucceeded:
		j.Ended = run.Succeeded
	case JobFailed:
		j.Ended = run.Failed
	case JobCancelled:
		j.Ended = run.Cancelled

	case Queued:
		l := j.lane(e.Task)
		j.turns, l.turn, l.offered = e.Turn, e, true
		if e.Feedback != "" {
			l.feedback = append(slices.Clip(l.feedback), e.Feedback)
		}
	case Leased:
		l := j.lane(e.Task)
		j.leases++
		if l.held, l.offered = e, false; e.Role == Work {
			l.attempts++
		}
	case Renewed:
		j.lane(e.Task).held.Until = e.Until
	case Lapsed:
		l := j.lane(e.Task)
		l.lapses, l.lost, l.held = l.lapses+1, l.held.Lease, Leased{}
	case Escalated:
		j.lane(e.Task).Tier = e.To
	case Succeeded:
		j.lane(e.Task).end(run.Succeeded)
	case Failed:
		j.lane(e.Task).end(run.Failed)
	case Cancelled:
		j.lane(e.Task).end(run.Cancelled)

	case ReceiptAccepted:
		l := j.lane(e.Task)
		l.receipt, l.held, l.refused, l.unjudged = e.Receipt, Leased{}, ReportRefused{}, e.Status == OK && l.Review != nil
	case ReportRefused:
		if l := j.lane(e.Task); e.Late {
			l.lost = ""
		} else {
			l.refused = e
		}
	case Reviewed:
		l := j.lane(e.Task)
		l.packets = append(slices.Clip(l.packets), j.packet(l))
		l.reviews, l.held, l.refused, l.unjudged = append(slices.Clip(l.reviews), e), Leased{}, ReportRefused{}, false
	case Asked, Answered:
		j.evolveApproval(e)
	}
}

func (l *lane) end(state run.State) { l.ended, l.offered, l.held = state, false, Leased{} }

// Footprint estimates the bytes that the job takes in memory.
func (j *Job) Footprint() (size int) {
	for _, l := range j.lanes {
		size += len(l.Prompt) + (2+len(l.packets))*len(l.receipt.Markdown) + len(l.refused.Text)
	}
	return size + len(j.Objective) + len(j.Notes) + 256*len(j.approvals)
}

// A draft is a copy of a job on which a decision tries its events, as each may lead to another.
type draft struct {
	Job
	events []event.Event
}

func (j *Job) draft() *draft {
	d := &draft{Job: *j}
	d.lanes, d.approvals, d.waiters = slices.Clone(j.lanes), slices.Clone(j.approvals), slices.Clip(j.waiters)
	return d
}

func (d *draft) emit(e event.Event) {
	d.Evolve(e, 0)
	d.events = append(d.events, e)
}

// settle draws the consequences for the other lanes and for the job, and returns all the events.
func (d *draft) settle() []event.Event {
	for again := true; again; {
		before := len(d.events)
		for i := range d.lanes {
			if l := &d.lanes[i]; l.ended == "" && l.turn.Role == "" {
				d.startIfReady(l)
			}
		}
		again = len(d.events) > before
	}
	switch {
	case d.Ended != "" || slices.ContainsFunc(d.lanes, func(l lane) bool { return l.ended == "" }):
	case slices.ContainsFunc(d.lanes, func(l lane) bool { return l.ended != run.Succeeded }):
		d.emit(JobFailed{})
	default:
		d.emit(JobSucceeded{})
	}
	return d.events
}

func (d *draft) startIfReady(l *lane) {
	ready := true
	for _, id := range l.DependsOn {
		switch d.lane(id).ended {
		case run.Succeeded:
		case "":
			ready = false
		default:
			d.emit(Cancelled{Task: l.ID, Reason: "It depends on " + string(id) + ", which did not succeed."})
			return
		}
	}
	if ready {
		d.queueWork(l, "")
	}
}

func (d *draft) queueWork(l *lane, feedback string) {
	d.emit(Queued{Task: l.ID, Turn: d.turns + 1, Role: Work, Host: d.Host, Tier: l.Tier, Feedback: run.Shorten(feedback, maxFeedback)})
}

// maxFeedback bounds one reason for running a lane again, in bytes.
const maxFeedback = 16 << 10

func (d *draft) fail(l *lane, code FailureCode, detail string) {
	d.emit(Failed{Task: l.ID, Under: Under{l.held.Lease}, Failure: Failure{Code: code, Detail: run.Storable(run.Shorten(detail, 4<<10))}})
	d.withdraw(l)
}

// Cancel is for the workspace's builders. A host learns of it from its lease.
func (j *Job) Cancel(by access.Principal) ([]event.Event, error) {
	if err := j.may(by, access.Builder, "job"); err != nil || j.Ended == run.Cancelled {
		return nil, err
	}
	if j.Ended != "" {
		return nil, fault.New(fault.Conflict, "job_over", "The job has already %s.", j.Ended)
	}
	d := j.draft()
	d.emit(JobCancelled{})
	for i := range d.lanes {
		if l := &d.lanes[i]; l.ended == "" {
			d.emit(Cancelled{Task: l.ID, Reason: "The job was cancelled."})
			d.withdraw(l)
		}
	}
	return d.events, nil
}

func (j *Job) may(by access.Principal, role access.Role, what string) error {
	if j.ID == "" {
		return fault.NotFound(what)
	}
	return by.May(role, what, j.Audience())
}
