package run_test

import (
	"reflect"
	"slices"
	"testing"

	"docket/domain/buildout"
	"docket/domain/domaintest"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/suite"
)

var (
	draftStep   = buildout.Step{ID: "draft", Type: buildout.LLMStep, Prompt: "Greet {{ input.name }}.", Tier: roster.Cheap, Tools: []string{"box.burn"}}
	confirmStep = buildout.Step{ID: "confirm", Type: buildout.HumanStep, Preview: "{{ steps.draft.text }}", Approver: "owner"}
	sendStep    = buildout.Step{ID: "send", Type: buildout.ToolStep, Tool: "box.send"}

	pinned = events{run.Briefed{Digest: "v", Limits: run.DefaultLimits, Program: &run.Program{Input: []byte(`{"name":"Ada"}`)}}}
)

func finished(step string, v run.Value) events { return new(run.Run).Finish(step, v) }

func calling(step, tool string) events {
	return events{run.StepStarted{ID: step, Call: &run.Call{ID: "step_" + step, Tool: tool}}}
}

func TestAProgramTakesItsStepsInOrder(t *testing.T) {
	next := func(steps ...buildout.Step) func(*run.Run) (events, error) {
		return func(r *run.Run) (events, error) { return r.Next(factsFor(steps...)).(run.Record), nil }
	}
	all := next(draftStep, confirmStep, sendStep)
	begun, drafted := events{run.StepStarted{ID: "draft", Prompt: "Greet Ada."}}, finished("draft", run.Value{Text: "Hello"})
	done := slices.Concat(drafted, finished("confirm", run.Value{}), finished("send", run.Value{}))
	asking := run.StepStarted{ID: "confirm", Call: &run.Call{ID: "step_confirm", Tool: run.AskPerson, Arguments: `{"buildout":"","step":"confirm","text":"Hello"}`}}
	no := run.ToolReturned{Result: run.Result{Outcome: run.Denied, Content: "No."}}
	domaintest.Run(t, run.Runs, claimed(func(*run.Ticket) {}, pinned), []runExample{
		{Name: "a prompt is filled in", When: all, Then: begun},
		{Name: "an answer ends its step", Given: events{begun[0], run.ModelAnswered{Reply: run.Reply{Text: "Hello"}}}, When: all, Then: drafted},
		{Name: "a later step sees it", Given: drafted, When: all, Then: events{asking}},
		{Name: "a person declines", Given: events{drafted[0], asking, no}, When: all, Then: events{run.RunFailed{Code: run.Declined, Detail: "Step confirm was declined: No."}}},
		{Name: "a tool fails", Given: append(calling("send", "box.send"), no), When: next(sendStep), Then: events{run.RunFailed{Code: run.StepFailed, Detail: "Step send failed: No."}}},
		{Name: "a condition skips", When: next(buildout.Step{ID: "x", Type: buildout.LLMStep, When: `input.name == "Bo"`}), Then: finished("x", run.Value{Skipped: true})},
		{Name: "the output is the last text", Given: done, When: all, Then: finished(run.OutputStep, run.Value{Text: "Hello"})},
		{Name: "and ends the run", Given: slices.Concat(done, finished(run.OutputStep, run.Value{Text: "Hello"})), When: all, Then: events{run.RunSucceeded{Output: "Hello"}}},
	})
}

func TestAProgramsCallsAreHeldToItsManifestAndATrialsToItsCase(t *testing.T) {
	installed := func(then ...events) events { return claimed(func(*run.Ticket) {}, pinned, slices.Concat(then...)) }
	trial := func(then ...events) events {
		return claimed(func(t *run.Ticket) { t.Trial = &run.Trial{} }, pinned, slices.Concat(then...))
	}
	drafting := events{run.StepStarted{ID: "draft"}}
	wants := func(tool string) events {
		return events{run.ModelAnswered{Reply: run.Reply{Calls: []run.Call{{Tool: tool}}}}}
	}
	supply := func(f *run.Facts) {
		metadata := &f.Version.Bundle.Evals[0].Metadata
		metadata.Answers, metadata.ToolResults = map[string]string{"confirm": "deny"}, []suite.ToolResult{{Tool: "box.send", Result: []byte(`"sent"`)}}
	}
	sending, confirming := calling("send", "box.send"), calling("confirm", run.AskPerson)
	checkNext(t, func() run.Facts {
		f := factsFor(draftStep, confirmStep, sendStep)
		f.Version.Bundle.Evals = make([]suite.Case, 1)
		return f
	}, []nextExample{
		{"a step's own tier", installed(drafting), nil, "model cheap alone"},
		{"another step's tool", installed(drafting, wants("box.send")), nil, "refuse not_granted"},
		{"a forbidden tool", installed(drafting, wants("box.burn")), nil, "refuse denied"},
		{"a declared tool", installed(sending), nil, "call box.send"},
		{"that was not granted", installed(sending), func(f *run.Facts) { f.Coworker.Grants = nil }, "refuse not_granted"},
		{"a human step", installed(confirming), nil, "ask owner"},

		{"a supplied result", trial(sending), supply, "answer ok"},
		{"that is used up", trial(sending, events{run.ToolReturned{Tool: "box.send", Result: run.Answered("sent")}}, sending), supply, "run.failed not_supplied"},
		{"a supplied refusal", trial(confirming), supply, "answer denied"},
		{"is judged on what was shown", trial(confirming, events{run.ToolReturned{Result: run.Result{Outcome: run.Denied}}}), nil, "step.finished $output"},
		{"a later build", trial(), func(f *run.Facts) { f.Version.Build.Build++ }, "run.failed build_ended"},
	})
}

func TestARetrievalIsLeftToTheWorker(t *testing.T) {
	f := factsFor(buildout.Step{ID: "find", Type: buildout.RetrievalStep, Source: "faq", Query: "{{ input.name }}"})
	f.Version.Bundle.Manifest.Sources = []buildout.Source{{Name: "faq", Document: "d"}}
	got := domaintest.Fold[run.Run](t, run.Runs, claimed(func(*run.Ticket) {}, pinned)).Next(f)
	if want := (run.Retrieve{Step: "find", Source: "faq", Document: "d", Query: "Ada", Limit: 5}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
