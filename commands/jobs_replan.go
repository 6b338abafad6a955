package commands

import (
	"context"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/lane"
)

// EditPlan replaces the lanes of a plan that waits for a person.
func (svc *Service) EditPlan(ctx context.Context, call Call, id lane.JobID, edit lane.PlanEdit) (Answer, error) {
	return svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) {
		_, field, err := svc.presentField(ctx, call.By, j, edit.Lanes)
		if err != nil {
			return nil, err
		}
		return j.EditPlan(call.By, edit, field, svc.clock())
	})
}

// RetryJob runs again the lanes that failed or were cancelled.
func (svc *Service) RetryJob(ctx context.Context, call Call, id lane.JobID) (Answer, error) {
	return svc.onJob(ctx, call, id, func(j *lane.Job) ([]event.Event, error) {
		person, field, err := svc.presentField(ctx, call.By, j, j.Lanes)
		if err != nil {
			return nil, err
		}
		return j.Retry(call.By, person, field, svc.clock())
	})
}

// presentField returns the rights that a job's person has today, and who could take part in some lanes of theirs.
func (svc *Service) presentField(ctx context.Context, by access.Principal, j *lane.Job, lanes []lane.Task) (person access.Principal, f lane.Field, err error) {
	if err = j.VisibleTo(by); err == nil {
		person, err = svc.Person(ctx, j.Person)
	}
	if err == nil {
		f, err = svc.field(ctx, person, lane.Spec{Workspace: j.Workspace, Host: j.Host, Lanes: lanes[:min(len(lanes), lane.MaxLanes)]})
	}
	return person, f, err
}
