package run

import (
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// Resumable reports whether a person's turn can be taken up again after a failure, given the outcome of its last call.
// A buildout cannot pass a step that was declined, nor one that it could only mend by repeating an effect.
func (t Ticket) Resumable(failure Failure, last Outcome) bool {
	switch {
	case t.Kind() == TrialRun, t.Kind() == LaneRun, t.Kind() == DirectCall:
		return false
	case failure == StepFailed:
		return last != Unknown && last != InvalidResult
	}
	return failure != "" && failure != Declined
}

// Resume has a failed run go on from its last recorded step, so that no call which has a result is made again.
// A run acts for its person, so only they can ask.
func (r *Run) Resume(by access.Principal, t Ticket) ([]event.Event, error) {
	if t.ID == "" {
		return nil, fault.NotFound("run")
	}
	if err := by.May(access.Builder, "run", t.Audience()); err != nil {
		return nil, err
	}
	var last Outcome
	if n := len(r.Returned); n > 0 {
		last = r.Returned[n-1].Outcome
	}
	switch {
	case by.Person != t.Person:
		return nil, fault.Denied("This is someone else's turn, and only they can resume it.")
	case r.State != Failed:
		return nil, notResumable("Only a run that has failed can be resumed.")
	case !t.Resumable(r.Failure.Code, last):
		return nil, notResumable("This run cannot go on from where it stopped. Start what it was part of afresh.")
	}
	return []event.Event{Resumed{}}, nil
}

// MayResume admits only the last turn: later ones were answered on the understanding that it had failed.
func (c *Conversation) MayResume(id ID) error {
	if slices.Index(c.runs, id) < len(c.runs)-1 {
		return notResumable("The conversation has gone on since this turn. Ask for what is left of it in a new one.")
	}
	return nil
}

func notResumable(detail string) error {
	return fault.New(fault.Conflict, "not_resumable", "%s", detail)
}

func (r *Run) evolveResumed() {
	stepFailed := r.Failure.Code == StepFailed
	r.State, r.Failure = Queued, RunFailed{}
	r.renewLimits()
	switch last := len(r.Messages) - 1; {
	case last < 0: // a buildout's call that has no result yet
	case r.Messages[last].Fault != "": // the model is asked again
		r.Messages = slices.Clip(r.Messages[:last])
	case last == 0 && stepFailed && r.Messages[0].Failed: // a buildout's step is begun again only if Resumable has judged its call
		r.Step = ""
	}
}

// renewLimits gives the run its whole allowance again, on top of what it has used.
func (r *Run) renewLimits() {
	r.Brief.Limits = Limits{
		Steps: r.steps + r.allowance.Steps, Tokens: r.usage.Total() + r.allowance.Tokens, Seconds: int(r.spent/time.Second) + r.allowance.Seconds,
	}
}
