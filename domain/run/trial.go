package run

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/suite"
)

// After a program's own steps come these. No bundle's step can have such an id.
const (
	OutputStep = "$output"
	rubricStep = "$rubric"
)

// RubricStep returns the id of the step in which a model judges a case's nth rubric.
func RubricStep(n int) string { return rubricStep + strconv.Itoa(n) }

// AskPerson is the name of the call that puts a question to a person, as a human step does. No tool can have it.
const AskPerson = "$person"

// StandIn is the coworker that a trial acts as. It is granted nothing, and never needs to be.
func (t Ticket) StandIn() roster.Bot {
	return roster.Bot{Active: true, BotCreated: roster.BotCreated{
		ID: t.Bot, Workspace: t.Workspace, Profile: roster.Profile{Visibility: roster.Public},
		Installation: &roster.Installation{Buildout: string(t.Trial.Buildout), Number: t.Trial.Number},
	}}
}

// Attempt returns how a trial's run stands, for grading.
func (r *Run) Attempt() buildout.Attempt {
	a := buildout.Attempt{Over: r.State.Over(), Models: r.Models, Failure: r.Failure.Detail, Observed: suite.Observed{Output: r.TextOf(OutputStep)}}
	if a.Obstacle = r.Failure.Code == ModelError || r.Failure.Code == NoModel || r.Failure.Code == AccessEnded; r.State == Cancelled {
		a.Failure = "Its run was cancelled."
	} else if r.Failure.Code == Declined { // a case may be there to show what follows a refusal
		a.Failure = ""
	} else if a.Failure != "" && strings.HasPrefix(r.Step, rubricStep) {
		a.Failure = "A rubric could not be judged. " + a.Failure
	}
	for _, returned := range r.Returned {
		if returned.Outcome == OK {
			a.Observed.ToolsCalled = append(a.Observed.ToolsCalled, returned.Tool)
		} else {
			a.Observed.ToolsTried = append(a.Observed.ToolsTried, returned.Tool)
		}
	}
	for n := 0; r.Values[RubricStep(n)] != nil; n++ {
		a.Observed.Judgements = append(a.Observed.Judgements, r.TextOf(RubricStep(n)))
	}
	return a
}

// AsCase returns a finished run of a buildout as an eval case, on top of what a person says of it: the run's
// input, its tools' results and its people's answers. With no assertion given, it must give the same output.
func (r *Run) AsCase(by access.Principal, c suite.Case) (suite.Case, error) {
	switch {
	case r.ID == "" || !by.Sees(r.Audience()):
		return c, fault.NotFound("run")
	case r.Brief.Program == nil || !r.State.Over():
		return c, fault.New(fault.Conflict, "not_a_case", "Only a finished run of a buildout can be saved as a case.")
	case len(c.Assert) == 0 && r.State != Succeeded:
		return c, fault.InField("assert", "is required, as the run gave no output to hold later versions to")
	}
	c = c.SavedAs(string(r.ID))
	c.Vars = r.Brief.Program.Input
	if len(c.Assert) == 0 {
		c.Assert = []suite.Assertion{suite.Exactly(r.TextOf(OutputStep))}
	}
	if unsupported := suite.Unsupported([]suite.Case{c}); len(unsupported) > 0 {
		return c, fault.New(fault.Conflict, "not_a_case", "The case would stop the next build, as it uses %.200s.", strings.Join(unsupported, ", "))
	}
	c.Metadata.Answers = map[string]string{}
	for _, returned := range r.Returned {
		switch {
		case returned.Tool == AskPerson:
			c.Metadata.Answers[strings.TrimPrefix(returned.Call, "step_")] = map[bool]string{true: "approve", false: "deny"}[returned.Outcome == OK]
		case returned.Outcome == OK:
			result := jsontext.Value(returned.Data())
			if !result.IsValid() {
				result, _ = json.Marshal(returned.Data())
			}
			c.Metadata.ToolResults = append(c.Metadata.ToolResults, suite.ToolResult{Tool: returned.Tool, Result: result})
		}
	}
	return c, nil
}
