package lane

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/roster"
	"docket/domain/run"
)

// maxTicket leaves a coworker's ticket room in one append, in bytes of JSON.
const maxTicket = 768 << 10

// An Outcome is how a coworker's run stands.
type Outcome struct {
	State         run.State
	Output, Error string
}

// Surroundings are what tending must know of other streams.
type Surroundings struct {
	Outcome func(run.ID) (Outcome, error)
	Pauses  access.Pauses
	// Retired are those of the job's hosts that will never claim again.
	Retired []HostID
}

// Advance does the first thing that is due and that no host and no person will do: it ends what has run out of time,
// and it is the adapter of Docket's own runtime. One thing at a time fits in one append.
func (j *Job) Advance(at Clock, s Surroundings) ([]event.Event, error) {
	d := j.draft()
	for i := 0; i < len(d.lanes) && d.events == nil; i++ {
		if err := d.advanceAttempt(&d.lanes[i], at, s); err != nil {
			return nil, err
		}
	}
	overdue := slices.IndexFunc(d.approvals, func(a approval.Approval) bool { return a.Overdue(at.Now) })
	switch l := d.next(RuntimeID); {
	case d.events != nil || j.ID == "":
	case overdue >= 0:
		a := d.approvals[overdue]
		if waiting := d.close(a.Close(approval.Expired, ""), ""); a.Kind != approval.ToolUse {
			d.fail(waiting, GivenUp, "It waited for a person, and nobody decided in time.")
		}
	case l != nil && !s.Pauses.All:
		d.delegate(l, at)
	}
	if d.events == nil {
		return nil, nil
	}
	return d.settle(), nil
}

// GiveUp fails a job that cannot be tended, and each of its lanes that is not over.
func (j *Job) GiveUp(cause string) []event.Event {
	if !j.unfinished() {
		return nil
	}
	d := j.draft()
	for i := range d.lanes {
		if l := &d.lanes[i]; l.ended == "" {
			d.fail(l, Stuck, "Docket could not move the job along, and gave up: "+run.Shorten(cause, 1<<10))
		}
	}
	d.conclude()
	return d.events
}

func (d *draft) advanceAttempt(l *lane, at Clock, s Surroundings) error {
	held := l.held
	if (l.offered || held.Lease != "") && slices.Contains(s.Retired, l.turn.Host) {
		d.fail(l, HostUnavailable, "Its host was retired.")
		return nil
	}
	if held.Lease == "" {
		return nil
	}
	var (
		o   Outcome
		err error
	)
	if held.Run != nil {
		o, err = s.Outcome(held.Run.ID)
	}
	switch {
	case err != nil:
	case o.State == run.Succeeded:
		if d.take(l, Report{Role: held.Role, File: []byte(o.Output)}, at) != nil && l.ended == "" {
			d.delegate(l, at)
		}
	case o.State.Over():
		d.fail(l, AgentFailed, cmp.Or(o.Error, "Its run was cancelled."))
	case held.Run == nil && !at.Now.Before(held.Until):
		d.lapse(l, false, at)
	case l.overdue(at) && (held.Run == nil || !s.Pauses.Hold(string(held.Run.Bot))):
		d.timeOut(l)
	}
	return err
}

// delegate begins a coworker's run on a lane, for the job's person. Each has a thread of its own, so they run side by side.
func (d *draft) delegate(l *lane, at Clock) {
	a, leased := d.assignment(l), d.lease(l, at)
	leased.Run = &run.Ticket{
		ID: run.NewID(fmt.Sprintf("%s-%s", d.ID, leased.Lease), "lane"), Bot: roster.BotID(a.Specialist), Person: d.Person, Workspace: d.Workspace,
		StoredKind: run.LaneRun, Text: a.Instructions,
		Lane: &run.LaneTerms{Job: string(d.ID), Task: string(l.ID), Tier: a.Tier, ReadOnly: a.Permission == Deny, Asks: a.Permission == Ask},
	}
	if stored, _ := json.Marshal(leased.Run); len(stored) > maxTicket {
		d.fail(l, AgentFailed, "Its prompt, with the receipts that it depends on, is too long for a coworker.")
		return
	}
	d.emit(leased)
}

// Runs returns those that the job's lanes are waiting for.
func (j *Job) Runs() (ids []run.ID) {
	for _, l := range j.lanes {
		if l.held.Run != nil {
			ids = append(ids, l.held.Run.ID)
		}
	}
	return ids
}
