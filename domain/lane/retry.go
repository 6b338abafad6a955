package lane

import (
	"cmp"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
)

// JobRetried opens a job again, for the lanes that failed or were cancelled.
type JobRetried struct {
	Tasks []TaskID `json:"task_ids" example:"[\"build\"]"`
}

func (JobRetried) EventType() string { return "job.retried" }

// Retry takes up each lane that did not succeed at the step where it stopped. The lanes run for the job's person, so it is
// for them and for admins, and only if that person, whose rights and field these are today, could still submit those lanes.
func (j *Job) Retry(by, person access.Principal, f Field, at Clock) ([]event.Event, error) {
	if err := j.may(by, access.Builder, "job"); err != nil {
		return nil, err
	}
	switch {
	case by.ID != string(j.Person) && !by.Admin:
		return nil, fault.Denied("A job runs on behalf of the person who submitted it, so only they or an admin can retry it.")
	case j.Ended == "":
		return nil, fault.New(fault.Conflict, "job_not_over", "The job has not ended. Wait for it, or cancel it first.")
	case j.Ended == run.Succeeded:
		return nil, fault.New(fault.Conflict, "job_over", "The job has succeeded, so there is nothing to run again.")
	case !j.Entitles(person):
		return nil, fault.Denied("The person who submitted this job is no longer a builder in its workspace.")
	}
	var retried JobRetried
	for i := range j.lanes {
		l := &j.lanes[i]
		if l.ended == run.Succeeded && l.ID != LeadTask {
			continue
		}
		if err := j.stillStaffed(l, f); err != nil {
			return nil, err
		}
		if l.ID != LeadTask || len(j.Lanes) == 0 { // a lead who has planned reports anew, at the end
			retried.Tasks = append(retried.Tasks, l.ID)
		}
	}
	d := j.draft()
	d.emit(retried)
	for _, id := range retried.Tasks {
		if l, was := d.lane(id), j.lane(id).failure; l.turn.Role != "" {
			d.resume(l, "An earlier attempt did not succeed, and a person asks you to try again. "+was.Detail, at)
		}
	}
	return d.settle(), nil
}

// stillStaffed refuses a lane whose specialist or reviewer can no longer be had.
func (j *Job) stillStaffed(l *lane, f Field) error {
	if l.Review != nil && l.place == 0 {
		if _, err := f.reviewer(*l.Review, "its review"); err != nil {
			return unavailable("Lane %s cannot be run again without its reviewer. %v", l.ID, err)
		}
	}
	host, err := f.named(j.workplace(l))
	if err != nil {
		return unavailable("The job's host has been retired.")
	}
	if why := cmp.Or(host.Unfit, f.objection(host, l.Task)); why != "" {
		return unavailable("Lane %s cannot be run again. Host %s %s.", l.ID, host.ID, why)
	}
	return nil
}

// reopen gives a lane its allowances anew, and keeps its work.
func (l *lane) reopen() {
	l.ended, l.failure, l.refused, l.lapses, l.reworks, l.failedChecks = "", Failure{}, ReportRefused{}, 0, 0, 0
}

// Entitles says whether the job may go on for its person, given their present rights.
func (j *Job) Entitles(person access.Principal) bool {
	return person.Holds(access.Builder, j.Workspace)
}

// Orphan cancels a job whose person it no longer entitles.
func (j *Job) Orphan() []event.Event {
	if !j.unfinished() {
		return nil
	}
	return j.cancel("The person who submitted the job is no longer a builder in its workspace.")
}
