package run

import (
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/roster"
)

// A Trial is one attempt at one eval case.
type Trial struct {
	Buildout buildout.ID `json:"buildout_id"`
	Number   int         `json:"number"`
	Build    int         `json:"build"`
	Case     int         `json:"case"`
}

// TicketsFor returns the tickets of a build's runs. They act as the buildout itself, which is on no roster.
func TicketsFor(e buildout.BuildStarted, in access.WorkspaceID) (tickets []Ticket) {
	for index, attempts := range e.Attempts {
		for attempt := range attempts {
			tickets = append(tickets, Ticket{
				ID: ID(e.RunOf(index, attempt)), Bot: roster.BotID(e.Buildout), Person: e.Person, Workspace: in,
				StoredKind: TrialRun, Trial: &Trial{Buildout: e.Buildout, Number: e.Number, Build: e.Build, Case: index},
			})
		}
	}
	return tickets
}

// A Program is the version of a buildout that a run carries out, and what it was given.
type Program struct {
	Buildout buildout.ID       `json:"buildout_id"`
	Number   int               `json:"number"`
	Bindings map[string]string `json:"bindings,omitempty"`
	Input    jsontext.Value    `json:"input"`
}

// The steps of a program. Each holds model calls, tool calls and waits like any other run's.
type (
	// StepStarted begins a step with a prompt for a model, or with one call.
	StepStarted struct {
		sequel
		ID     string `json:"step"`
		Prompt string `json:"prompt,omitempty"`
		Call   *Call  `json:"call,omitzero"`
		// Passage is set if the step is a review's.
		Passage *Passage `json:"passage,omitzero"`
	}
	// StepFinished gives a step the value that later ones see.
	StepFinished struct {
		sequel
		ID    string         `json:"step"`
		Value jsontext.Value `json:"value"`
	}
)

func (StepStarted) EventType() string  { return "step.started" }
func (StepFinished) EventType() string { return "step.finished" }

// Progress is how far a run has come through its program.
type Progress struct {
	Step   string                    // the one that is begun and not finished
	Values map[string]jsontext.Value // of the finished
	// Returned holds the results of all the run's calls, in order.
	Returned []ToolReturned
	// Models holds each model that each step called.
	Models []buildout.ModelCall
	// Findings are a review's.
	Findings Findings
}

func (r *Run) evolveProgram(e event.Event) {
	switch e := e.(type) {
	case StepStarted:
		r.Step, r.Messages, r.pending = e.ID, []Message{{Role: User, Text: e.Prompt}}, nil
		if e.Call != nil {
			r.Messages, r.pending = nil, []Call{*e.Call}
		}
		if e.Passage != nil {
			r.evolvePassageStarted(*e.Passage)
		}
	case ModelCalled:
		if call := (buildout.ModelCall{Step: r.Step, Model: e.Model}); !slices.Contains(r.Models, call) {
			r.Models = append(r.Models, call)
		}
	case StepFinished:
		if r.Review != nil {
			r.evolvePassageFinished()
		}
		values := map[string]jsontext.Value{e.ID: e.Value} // a snapshot may be holding the old map
		maps.Copy(values, r.Values)
		r.Step, r.Values = "", values
	}
}

// Program returns the version that the run carries out, if any: the one that it began with, or else its coworker's.
func (r *Run) Program(coworker roster.Bot) *Program {
	if pin := coworker.Installation; r.Brief.Program == nil && pin != nil && r.Kind() != DirectCall {
		return &Program{Buildout: buildout.ID(pin.Buildout), Number: pin.Number, Bindings: pin.Bindings}
	}
	return r.Brief.Program
}

// NeedsHistory reports whether the run is about to begin a version that reads its conversation's earlier messages.
func (r *Run) NeedsHistory(v buildout.Version) bool {
	return r.Brief.Program == nil && r.InConversation() && v.Bundle.Body.ReadsHistory()
}

// A Value is what a finished step gives to expressions. Every step has text.
type Value struct {
	Text    string         `json:"text"`
	Skipped bool           `json:"skipped"`
	Result  jsontext.Value `json:"result,omitzero"` // the text again, if it is JSON
	Chunks  jsontext.Value `json:"chunks,omitzero"`
}

// TextValue returns the value of a step that gave some text.
func TextValue(text string) Value {
	v := Value{Text: Storable(text)}
	if result := jsontext.Value(strings.TrimSpace(v.Text)); result.IsValid() {
		v.Result = result
	}
	return v
}

// Finish ends a step.
func (*Run) Finish(step string, v Value) Record {
	value, _ := json.Marshal(v) // its parts are valid
	return Record{StepFinished{ID: step, Value: value}}
}

// FailStep ends the run at a step.
func (r *Run) FailStep(step, why string) Record {
	return r.Fail(StepFailed, "Step %s failed: %s", step, why)
}

// TextOf returns the text of a finished step.
func (p Progress) TextOf(step string) string {
	var v Value
	_ = json.Unmarshal(p.Values[step], &v) // a step that is not finished has none
	return v.Text
}
