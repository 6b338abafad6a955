package lane

import (
	"slices"

	"docket/domain/event"
	"docket/domain/run"
)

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
	for _, e := range d.memory.propose(&d.Job) {
		d.emit(e)
	}
	for again := true; again; {
		before := len(d.events)
		for i := range d.lanes {
			if l := &d.lanes[i]; l.ended == "" && l.turn.Role == "" {
				d.startIfReady(l)
			}
		}
		again = len(d.events) > before
	}
	if d.Ended != "" || d.unfinished() {
		return d.events
	}
	if lead := d.lane(LeadTask); lead != nil && len(d.Lanes) > 0 && !d.reported {
		d.queue(lead, Summary, "")
	} else {
		d.conclude()
	}
	return d.events
}

func (j *Job) unfinished() bool {
	return slices.ContainsFunc(j.lanes, func(l lane) bool { return l.ended == "" })
}

// conclude ends a job by its lanes alone: it can do without its lead's report, but not without a plan.
func (d *draft) conclude() {
	if len(d.Lanes) == 0 || slices.ContainsFunc(d.workers(), func(l lane) bool { return l.ended != run.Succeeded }) {
		d.emit(JobFailed{})
	} else {
		d.emit(JobSucceeded{})
	}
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
	if ready && l.ID == LeadTask {
		d.queue(l, Plan, "")
	} else if ready {
		d.queue(l, Work, "")
	}
}

// queue offers a turn to the host on which the lane itself runs.
func (d *draft) queue(l *lane, role Role, feedback string) {
	d.emit(Queued{Task: l.ID, Turn: d.turns + 1, Role: role, Host: d.workplace(l), Tier: l.Tier, Feedback: run.Shorten(feedback, maxFeedback)})
}

// resume takes a lane up at the step where it stopped. Only an agent that is to work or to plan is told why.
func (d *draft) resume(l *lane, why string, at Clock) {
	switch {
	case l.unjudged:
		d.queueReview(l, at)
	case l.place > 0:
		d.queue(l, Merge, "")
	case l.ID != LeadTask:
		d.queue(l, Work, why)
	case len(d.Lanes) == 0:
		d.queue(l, Plan, why)
	default:
		d.queue(l, Summary, "")
	}
}

// These bound, in bytes, one reason for running a lane again, and the reason for its failure.
const maxFeedback, maxDetail = 16 << 10, 4 << 10

func (d *draft) fail(l *lane, code FailureCode, detail string) {
	d.emit(Failed{Task: l.ID, Under: Under{l.held.Lease}, Failure: Failure{Code: code, Detail: run.Storable(run.Shorten(detail, maxDetail))}})
	d.withdraw(l)
}
