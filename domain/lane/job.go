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

	base      Commit
	plan      PlanProposed // the latest
	reported  bool         // the lead has been asked for its report
	head      MergeResult  // the last merge that moved its branch
	lanes     []lane       // with the lead first, if there is one
	turns     int
	leases    int
	approvals approval.List
	waiters   []waiter // one for each approval
	memory    memory
}

// A lane's Task has the tier that it has been escalated to.
type lane struct {
	Task
	ended   run.State
	failure Failure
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
	// These count how often it has been sent back, since it began or was retried.
	reworks, failedChecks int

	place   int    // in the merge queue, once its work has passed
	behind  bool   // it could not be merged, so it builds on the branch from now on
	builtOn Commit // the branch when its latest attempt began
}

func (j *Job) lane(id TaskID) *lane {
	if i := slices.IndexFunc(j.lanes, func(l lane) bool { return l.ID == id }); i >= 0 {
		return &j.lanes[i]
	}
	return nil
}

// Evolve implements event.State. Slices are clipped before they grow, as a draft shares them.
func (j *Job) Evolve(e event.Event, _ int64) {
	j.memory.evolve(j, e)
	switch e := e.(type) {
	case Submitted:
		j.Submitted = e
		if lead, led := e.Lead(); led {
			j.add(lead)
		}
		j.add(e.Lanes...)
	case JobSucceeded:
		j.Ended = run.Succeeded
	case JobFailed:
		j.Ended = run.Failed
	case JobCancelled:
		j.Ended = run.Cancelled
	case JobRetried:
		j.Ended, j.reported = "", false
		for _, id := range e.Tasks {
			j.lane(id).reopen()
		}

	case PlanProposed:
		l := j.lane(LeadTask)
		j.plan, l.held, l.refused = e, Leased{}, ReportRefused{}
	case Planned:
		j.Lanes, j.Routes, j.plan = e.Lanes, e.Routes, PlanProposed{}
		j.lane(LeadTask).end(run.Succeeded)
		j.add(e.Lanes...)

	case BasePinned:
		j.base = e.Commit
	case Merged:
		j.head = e.MergeResult
	case MergeRefused:
		l := j.lane(e.Task)
		if l.held, l.place, l.behind, l.work.Conflict = (Leased{}), 0, true, e.Conflict; e.Conflict == nil {
			l.failedChecks++
		}

	case Queued:
		l := j.lane(e.Task)
		if e.Role == Summary && !j.reported {
			j.reported = true
			l.reopen()
		} else if e.Role == Merge && l.place == 0 {
			l.place = e.Turn
		}
		j.turns, l.turn, l.offered = e.Turn, e, true
		if e.Feedback != "" {
			l.feedback = append(slices.Clip(l.feedback), e.Feedback)
		}
	case Leased:
		l := j.lane(e.Task)
		j.leases++
		if l.held, l.offered = e, false; e.Role.Attempts() {
			l.attempts, l.builtOn = l.attempts+1, j.head.Commit
		}
	case Renewed:
		j.lane(e.Task).held.Until = e.Until
	case Lapsed:
		l := j.lane(e.Task)
		l.lapses, l.lost, l.held = l.lapses+1, l.held.Lease, Leased{}
		if j.commits(l) && l.turn.Role == Work {
			l.refused = ReportRefused{} // the work that it described has gone with its worktree
		}
	case Escalated:
		j.lane(e.Task).Tier = e.To
	case Succeeded:
		j.lane(e.Task).end(run.Succeeded)
	case Failed:
		j.lane(e.Task).failure = e.Failure
		j.lane(e.Task).end(run.Failed)
	case Cancelled:
		j.lane(e.Task).end(run.Cancelled)

	case ReceiptAccepted:
		j.lane(e.Task).receive(e)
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
		if e.Decision == Rework {
			l.reworks++
		}
	case ReviewerReplaced:
		j.replaceReviewer(e.Handover)
	case approval.Reassigned:
		j.approvals.Evolve(e)
	case Asked, Answered:
		j.evolveApproval(e)
	}
}

func (j *Job) add(tasks ...Task) {
	for _, t := range tasks {
		j.lanes = append(j.lanes, lane{Task: t})
	}
}

// receive keeps no commit that has a conflict left in it, so that the next attempt meets the same conflict.
func (l *lane) receive(e ReceiptAccepted) {
	l.receipt, l.held, l.refused, l.unjudged = e.Receipt, Leased{}, ReportRefused{}, e.Status == OK && e.Work.sound() && l.Review != nil
	if e.Work.Conflict != nil {
		l.work.Conflict = e.Work.Conflict
	} else if l.work = e.Work; e.Status == OK && !e.Work.sound() {
		l.failedChecks++
	}
}

// workplace is the host on which a lane's own work runs.
func (j *Job) workplace(l *lane) HostID {
	if l.ID == LeadTask {
		return j.Host
	}
	return j.hostOf(l.Specialist)
}

func (l *lane) end(state run.State) { l.ended, l.offered, l.held = state, false, Leased{} }

// Footprint estimates the bytes that the job takes in memory.
func (j *Job) Footprint() (size int) {
	for _, l := range j.lanes {
		size += len(l.Prompt) + (2+len(l.packets))*len(l.receipt.Markdown) + len(l.refused.Text) + (1+len(l.packets))*(len(l.work.Artifacts)<<8+len(l.work.Checks)<<14)
	}
	return size + len(j.Objective) + len(j.Notes) + 256*len(j.approvals)
}

// Cancel is for the workspace's builders. A host learns of it from its lease.
func (j *Job) Cancel(by access.Principal) ([]event.Event, error) {
	if err := j.may(by, access.Builder, "job"); err != nil || j.Ended == run.Cancelled {
		return nil, err
	}
	if j.Ended != "" {
		return nil, fault.New(fault.Conflict, "job_over", "The job has already %s.", j.Ended)
	}
	return j.cancel("The job was cancelled."), nil
}

func (j *Job) cancel(why string) []event.Event {
	d := j.draft()
	d.emit(JobCancelled{})
	for i := range d.lanes {
		if l := &d.lanes[i]; l.ended == "" {
			d.emit(Cancelled{Task: l.ID, Reason: why})
			d.withdraw(l)
		}
	}
	return d.events
}

func (j *Job) may(by access.Principal, role access.Role, what string) error {
	if j.ID == "" {
		return fault.NotFound(what)
	}
	return by.May(role, what, j.Audience())
}
