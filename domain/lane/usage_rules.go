package lane

import (
	"cmp"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// maxUsageReports is how often one attempt may report. Docket's own host does so twice at most.
const maxUsageReports = 10

// Ran admits the host that has or had a lease, since an agent that was stopped has still said and spent something.
func (j *Job) Ran(by access.Principal, a Attempt) error {
	if err := j.party(by); err != nil {
		return err
	}
	switch i := j.memory.attempt(a); {
	case j.lane(a.Task) == nil:
		return fault.NotFound("lane")
	case a.Lease == "":
		return fault.InField("lease", "is required; it came with the claim")
	case i < 0 || j.memory.attempts[i].Host != HostID(by.ID):
		return ErrLeaseLost
	}
	return nil
}

// ReportUsage records what one run of an agent took.
func (j *Job) ReportUsage(by access.Principal, a Attempt, u Usage) ([]event.Event, error) {
	if err := cmp.Or(j.Ran(by, a), u.Check()); err != nil {
		return nil, err
	}
	if j.memory.attempts[j.memory.attempt(a)].reports >= maxUsageReports {
		return nil, fault.New(fault.Conflict, "too_many_reports", "An attempt may report its usage %d times. Report once for each run of its agent.", maxUsageReports)
	}
	return []event.Event{UsageReported{Task: a.Task, Lease: a.Lease, Usage: u}}, nil
}

func (j *Job) telemetry() Telemetry {
	attempts := make([]AttemptUsage, len(j.memory.attempts))
	for i, a := range j.memory.attempts {
		attempts[i] = a.AttemptUsage
	}
	return NewTelemetry(attempts)
}

// Output says how an attempt stands, all but its text. Without a lease, that is the lane's latest.
func (j *Job) Output(by access.Principal, a Attempt) (Output, error) {
	if err := j.may(by, access.Viewer, "job"); err != nil {
		return Output{}, err
	}
	l := j.lane(a.Task)
	if l == nil {
		return Output{}, fault.NotFound("lane")
	}
	out := Output{Over: l.ended != "" || j.Ended != ""}
	for _, past := range slices.Backward(j.memory.attempts) {
		switch {
		case past.Task != a.Task:
		case a.Lease == "" || a.Lease == past.Lease:
			out.Lease, out.Role, out.Run, out.Running = past.Lease, past.Role, past.Run, l.held.Lease == past.Lease
			return out, nil
		default:
			out.Next = past.Lease
		}
	}
	if a.Lease != "" {
		return Output{}, fault.NotFound("attempt")
	}
	return out, nil
}
