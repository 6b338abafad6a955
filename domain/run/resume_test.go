package run_test

import (
	"slices"
	"testing"

	"docket/domain/access"
	"docket/domain/domaintest"
	"docket/domain/run"
)

func TestOnlyItsPersonResumesATurnAndOnlyOneThatCanGoOn(t *testing.T) {
	resume := func(by access.Principal, ticket run.Ticket) func(*run.Run) (events, error) {
		return func(r *run.Run) (events, error) { return r.Resume(by, ticket) }
	}
	own, ofALane := resume(domaintest.Builder, runTicket), runTicket
	ofALane.Lane = &run.LaneTerms{}
	failed := events{run.RunFailed{Code: run.ModelError}}
	stepGave := func(outcome run.Outcome) events {
		return events{run.ToolReturned{Call: "1", Result: run.Result{Outcome: outcome}}, run.RunFailed{Code: run.StepFailed}}
	}
	domaintest.Run(t, run.Runs, aboutToAct, []runExample{
		{Name: "its person", Given: failed, When: own, Then: events{run.Resumed{}}},
		{Name: "an admin", Given: failed, When: resume(domaintest.Admin, runTicket), Refused: "forbidden"},
		{Name: "a colleague", Given: failed, When: resume(domaintest.Colleague, runTicket), Refused: "not_found"},
		{Name: "not over", When: own, Refused: "not_resumable"},
		{Name: "twice", Given: events{failed[0], run.Resumed{}}, When: own, Refused: "not_resumable"},
		{Name: "cancelled", Given: events{run.RunCancelled{}}, When: own, Refused: "not_resumable"},
		{Name: "a lane's", Given: failed, When: resume(domaintest.Builder, ofALane), Refused: "not_resumable"},
		{Name: "a declined step", Given: events{run.RunFailed{Code: run.Declined}}, When: own, Refused: "not_resumable"},
		{Name: "a step that was refused", Given: stepGave(run.NotGranted), When: own, Then: events{run.Resumed{}}},
		{Name: "a step that may have had its effect", Given: stepGave(run.Unknown), When: own, Refused: "not_resumable"},
		{Name: "a step that had its effect", Given: stepGave(run.InvalidResult), When: own, Refused: "not_resumable"},
	})
}

func TestAResumedRunTakesTheStepThatItStoppedAt(t *testing.T) {
	done := func(call string) run.ToolReturned { return run.ToolReturned{Call: call, Result: run.Answered("sent")} }
	program := events{run.Briefed{Digest: "d", Limits: run.DefaultLimits, Program: &run.Program{Input: []byte(`{}`)}}, run.StepStarted{ID: "send", Call: &run.Call{ID: "s", Tool: "box.send"}}}
	for name, c := range map[string]struct {
		given   events
		next    string
		step    string
		retains int // messages
	}{
		"between two calls":         {events{done("1")}, "call box.send", "", 3},
		"during a call":             {events{run.ToolCalled{Call: "1"}}, "approval.requested outcome_unknown", "", 2},
		"after its calls":           {events{done("1"), done("2")}, "model mid", "", 4},
		"a reply cut off":           {events{done("1"), done("2"), run.ModelAnswered{Reply: run.Reply{Text: "Se", Truncated: true}}}, "model mid", "", 4},
		"out of steps":              {events{run.Briefed{Digest: "d", Limits: run.Limits{Steps: 1, Tokens: 9, Seconds: 9}}, done("1")}, "call box.send", "", 3},
		"a step not yet called":     {program, "call box.send", "send", 0},
		"a step that was done":      {slices.Concat(program, events{done("s")}), "step.finished send", "send", 1},
		"a step that was denied":    {slices.Concat(program, events{run.ToolReturned{Call: "s", Result: run.Refused(run.Denied, "No.")}, run.RunFailed{Code: run.StepFailed}}), "step.started send", "", 1},
		"a step that was cut short": {slices.Concat(program, events{run.ToolReturned{Call: "s", Result: run.Refused(run.Unknown, "Ended.")}}), "run.failed step_failed", "send", 1},
	} {
		if _, failed := c.given[len(c.given)-1].(run.RunFailed); !failed {
			c.given = slices.Concat(c.given, events{run.RunFailed{Code: run.AccessEnded}})
		}
		r := domaintest.Fold[run.Run](t, run.Runs, slices.Concat(aboutToAct, c.given, events{run.Resumed{}, leased}))
		if next := describe(r.Next(factsFor(sendStep))); next != c.next || r.Step != c.step || len(r.Messages) != c.retains {
			t.Errorf("%s: next %v, in step %q, with %d messages", name, next, r.Step, len(r.Messages))
		}
	}
}
