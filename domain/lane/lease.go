package lane

import (
	"slices"
	"strconv"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// maxLapses is how often a lane is interrupted before a person is asked whether to go on.
const maxLapses = 3

// ErrLeaseLost refuses whatever comes from an attempt that is no longer the lane's.
var ErrLeaseLost = fault.New(fault.Conflict, "lease_lost", "The lease has lapsed, or its lane has ended. Stop work on the lane, and claim again.")

// An Attempt is what a host says that it is reporting on.
type Attempt struct {
	Task  TaskID
	Lease Lease
}

// Claim gives a host the first lane that waits for it, if its rung has room for one.
func (j *Job) Claim(host HostID, at Clock) ([]event.Event, *Assignment) {
	l := j.next(host)
	if l == nil {
		return nil, nil
	}
	leased, a := j.lease(l, at), j.assignment(l)
	a.Lease, a.LeaseSeconds = leased.Lease, int(at.Lease.Seconds())
	return []event.Event{leased}, &a
}

func (j *Job) next(host HostID) *lane {
	if l := j.nextMerge(); l != nil && host == j.Host { // it takes no agent, and other lanes may be waiting for it
		return l
	}
	var busy []Specialist
	for _, l := range j.lanes {
		if l.held.Lease != "" && l.turn.Role != Merge && l.turn.Host == host {
			busy = append(busy, l.specialist())
		}
	}
	route := j.route(host)
	for i, l := range j.lanes {
		paneTaken := route.Substrate == Tmux && slices.Contains(busy, l.specialist())
		if l.offered && l.turn.Role != Merge && l.turn.Host == host && len(busy) < route.Width && !paneTaken {
			return &j.lanes[i]
		}
	}
	return nil
}

// specialist is whose turn it is.
func (l *lane) specialist() Specialist {
	if l.turn.Role == Review {
		return l.Review.specialist()
	}
	return l.Specialist
}

func (j *Job) lease(l *lane, at Clock) Leased {
	return Leased{
		Task: l.ID, Turn: l.turn.Turn, Role: l.turn.Role, Lease: Lease(strconv.Itoa(j.leases + 1)),
		Until: at.Now.Add(at.Lease), Deadline: at.Now.Add(time.Duration(l.TimeoutSeconds) * time.Second),
	}
}

// party admits a host that has a part in the job.
func (j *Job) party(by access.Principal) error {
	switch {
	case by.Kind == access.KindHost && j.route(HostID(by.ID)).Host != "" && by.Holds(access.Builder, j.Workspace):
		return nil
	case j.ID == "" || !by.Sees(j.Audience()):
		return fault.NotFound("job")
	}
	return errHostsOnly
}

// heldBy is the fence.
func (j *Job) heldBy(by access.Principal, a Attempt, now time.Time) (*lane, error) {
	if err := j.party(by); err != nil {
		return nil, err
	}
	switch l := j.lane(a.Task); {
	case l == nil:
		return nil, fault.NotFound("lane")
	case a.Lease == "":
		return nil, fault.InField("lease", "is required; it came with the claim")
	case l.held.Lease != a.Lease || l.turn.Host != HostID(by.ID) || !now.Before(l.held.Until):
		return nil, ErrLeaseLost
	default:
		return l, nil
	}
}

// attempt decides on a draft, for the host that holds a lane.
func (j *Job) attempt(by access.Principal, a Attempt, at Clock, decide func(*draft, *lane) error) ([]event.Event, error) {
	d := j.draft()
	l, err := d.heldBy(by, a, at.Now)
	if err != nil {
		return nil, err
	}
	err = decide(d, l)
	return d.settle(), err
}

// LeaseStatus says how a lease stands.
func (j *Job) LeaseStatus(by access.Principal, a Attempt, now time.Time) (LeaseStatus, error) {
	l, err := j.heldBy(by, a, now)
	if err != nil {
		return LeaseStatus{}, err
	}
	s := LeaseStatus{Until: l.held.Until}
	for i, asked := range j.approvals {
		if j.waiters[i].lease == a.Lease {
			s.Asks = append(s.Asks, Answer{ID: asked.ID, State: asked.State, Reason: asked.Reason})
		}
	}
	return s, nil
}

// Renew gives an attempt more time, and notes where it runs.
func (j *Job) Renew(by access.Principal, a Attempt, where string, at Clock) ([]event.Event, error) {
	var c fault.Check
	c.OptionalLine("where", where)
	return j.attempt(by, a, at, func(d *draft, l *lane) error {
		if l.overdue(at) {
			d.timeOut(l)
			return ErrLeaseLost
		}
		if c.Err() == nil {
			d.emit(Renewed{Task: a.Task, Until: at.Now.Add(at.Lease), Where: where})
		}
		return c.Err()
	})
}

// overdue leaves a host time to say so itself.
func (l *lane) overdue(at Clock) bool { return at.Now.After(l.held.Deadline.Add(at.Lease)) }

func (d *draft) timeOut(l *lane) {
	d.fail(l, TimeLimit, "The attempt took more than "+strconv.Itoa(l.TimeoutSeconds)+" seconds.")
}

// Release hands a lane back.
func (j *Job) Release(by access.Principal, a Attempt, at Clock) ([]event.Event, error) {
	return j.attempt(by, a, at, func(d *draft, l *lane) error {
		d.lapse(l, true, at)
		return nil
	})
}

// Fail ends a lane that its host could not run.
func (j *Job) Fail(by access.Principal, a Attempt, f Failure, at Clock) ([]event.Event, error) {
	return j.attempt(by, a, at, func(d *draft, l *lane) error {
		var c fault.Check
		if fault.OneOf(&c, "code", f.Code, AgentFailed, TimeLimit, HostUnavailable) && c.Required("detail", f.Detail) {
			d.fail(l, f.Code, f.Detail)
		}
		return c.Err()
	})
}

// lapse queues a lane again. Outside a worktree its agent may have left part of the work, and the next is told so.
func (d *draft) lapse(l *lane, released bool, at Clock) {
	d.emit(Lapsed{Task: l.ID, Lease: l.held.Lease, Released: released})
	d.withdraw(l)
	switch often := "has been interrupted " + strconv.Itoa(l.lapses) + " times."; {
	case l.lapses >= maxLapses && l.turn.Role == Summary:
		d.fail(l, GivenUp, "The lead's report "+often)
	case l.lapses >= maxLapses:
		d.block(l, "The lane "+often, at)
	case d.commits(l) || l.ID == LeadTask:
		d.resume(l, "", at)
	default:
		d.resume(l, "An earlier attempt was interrupted, and may have done part of the work. Look before you repeat anything.", at)
	}
}
