package lane

import (
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/run"
)

// HandOver gives the host to another, if it is still the leaver's.
func (h *Host) HandOver(over access.Handover) []event.Event {
	if !h.Active || h.Owner != over.From {
		return nil
	}
	return []event.Event{HostHandedOver{over}}
}

// ReviewerReplaced has another person review the lanes that have yet to succeed, and those of a plan that waits.
type ReviewerReplaced struct{ access.Handover }

func (ReviewerReplaced) EventType() string { return "job.reviewer_replaced" }

func (t Task) reviewedBy(person access.PersonID) bool {
	return t.Review != nil && t.Review.Person == person
}

// AwaitsReviewBy reports whether a person has been asked to review one of the job's lanes, or may yet be.
func (j *Job) AwaitsReviewBy(person access.PersonID) bool {
	return j.unfinished() && (slices.ContainsFunc(j.lanes, func(l lane) bool { return l.ended != run.Succeeded && l.reviewedBy(person) }) ||
		slices.ContainsFunc(j.plan.Lanes, func(t Task) bool { return t.reviewedBy(person) }))
}

// HandOver passes a leaver's reviews to another.
func (j *Job) HandOver(h access.Handover) []event.Event {
	if !j.AwaitsReviewBy(h.From) {
		return nil
	}
	return append([]event.Event{ReviewerReplaced{h}}, j.approvals.HandOver(h)...)
}

// replaceReviewer copies what it changes, as a draft or an event may share it.
func (j *Job) replaceReviewer(h access.Handover) {
	replace := func(t *Task) {
		if t.reviewedBy(h.From) {
			review := *t.Review
			review.Person = h.To
			t.Review = &review
		}
	}
	for i := range j.lanes {
		if l := &j.lanes[i]; l.ended != run.Succeeded {
			replace(&l.Task)
		}
	}
	j.plan.Lanes = slices.Clone(j.plan.Lanes)
	for i := range j.plan.Lanes {
		replace(&j.plan.Lanes[i])
	}
}
