package coworkers

import (
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/domain/approval"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/projections"
	"docket/transport/console/ui"
)

// A turn is a run as a conversation shows it.
type turn struct {
	projections.Run
	acts     []*act
	thinking string // the event of a model's call that has no answer yet
	behind   bool   // an earlier turn must end first
}

// The kinds of work.
const (
	aTool = "Tool"
	aStep = "Step"
)

// An act is one thing that the coworker did: it said some words, or it did some work, which may have waited for people.
type act struct {
	id        string
	words     string
	partial   bool // the words are not a whole reply
	reasoning string

	work           string
	name           string
	given, outcome string
	result         string
	approvals      []projections.Approval
	internal       bool // a buildout's own machinery, or a question, of which only the approvals concern a reader
}

// turnOf gathers each call's steps into one act.
func turnOf(v *ui.Visit, r projections.Run) (turn, error) {
	t := turn{Run: r}
	var step *act // of a buildout, while it is under way
	add := func(a act) *act {
		a.internal = a.name == run.AskPerson || strings.HasPrefix(a.name, "$") && (a.work == aStep || step != nil)
		t.acts = append(t.acts, &a)
		return &a
	}
	calls, said := map[string]*act{}, ""
	for _, s := range r.Steps {
		t.thinking = ""
		switch s.Type {
		case run.StepStarted{}.EventType():
			step = add(act{id: s.Event, work: aStep, name: s.Step, given: s.Text})
		case run.StepFinished{}.EventType():
			if step == nil || step.name != s.Step {
				step = add(act{id: s.Event, work: aStep, name: s.Step})
			}
			step.outcome, step.result, step = "done", ui.Readable(string(s.Result)), nil
		case run.ModelCalled{}.EventType():
			t.thinking = s.Event
		case run.ModelAnswered{}.EventType():
			if s.Text+s.Reasoning != "" && (step == nil || s.Partial) { // a step's words are its result, and not yet the answer
				said = add(act{id: s.Event, words: s.Text, partial: s.Partial, reasoning: s.Reasoning}).words
			}
		case run.ToolReturned{}.EventType():
			if call := calls[s.Call]; call != nil {
				call.outcome, call.result = string(s.Outcome), ui.Readable(s.Text)
			}
		case approval.Requested{}.EventType():
			approval, err := v.Views.Approval(v.Ctx, v.By, s.Approval)
			if err != nil {
				return t, err
			}
			asker := calls[s.Call]
			if asker == nil {
				asker = add(act{id: s.Event})
			}
			asker.approvals = append(asker.approvals, approval)
		}
		for i, call := range s.Calls {
			calls[call.ID] = add(act{id: fmt.Sprint(s.Event, "-", i), work: aTool, name: call.Tool, given: ui.Readable(call.Arguments)})
		}
	}
	if r.Output != "" && r.Output != said {
		add(act{id: string(r.ID), words: r.Output, partial: r.Partial})
	}
	return t, nil
}

// A hire is the coworker that came of a card.
type hire struct {
	Bot        roster.BotID `json:"bot_id"`
	Name       string       `json:"name"`
	NotGranted []string     `json:"skills_not_granted"`
}

// hired reads it from the call's recorded result, so the card links to it however long after it is drawn.
func (a *act) hired() (h hire, made bool) {
	err := json.Unmarshal([]byte(a.result), &h)
	return h, err == nil && a.outcome == string(run.OK) && h.Bot != ""
}
