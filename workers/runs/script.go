package runs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/expr"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/suite"
)

// A script is the version of a buildout that a run carries out, with its install's bindings.
type script struct {
	run.Program
	digest buildout.Digest
	bundle buildout.Bundle

	trial     suite.Case // if it is being run on one
	abandoned bool       // its build is over
}

// standIn is the coworker that a trial acts as. It is granted nothing, and never needs to be.
func standIn(t run.Ticket) roster.Bot {
	return roster.Bot{Active: true, BotCreated: roster.BotCreated{
		ID: t.Bot, Workspace: t.Workspace, Profile: roster.Profile{Visibility: roster.Public},
		Installation: &roster.Installation{Buildout: string(t.Trial.Buildout), Number: t.Trial.Number},
	}}
}

func (w *worker) scriptOf(ctx context.Context, now moment) (s script, err error) {
	pin := now.bot.Installation
	s.Program = *cmp.Or(now.Brief.Program, &run.Program{Buildout: buildout.ID(pin.Buildout), Number: pin.Number, Bindings: pin.Bindings, Input: w.order.ProgramInput()})
	version, err := w.Commands.Version(ctx, s.Buildout, s.Number)
	if err != nil {
		return s, err
	}
	s.digest, s.bundle = version.Digest, version.Bundle.Bind(s.Bindings)
	if trial := w.order.Trial; trial != nil {
		if s.abandoned = version.Stage != buildout.Building || version.Build.Build != trial.Build; !s.abandoned {
			s.trial = version.Bundle.Evals[trial.Case]
			s.Input = s.trial.Input()
		}
	}
	if now.Brief.Program != nil {
		s.Input = now.Brief.Program.Input
	} else if s.bundle.Body.ReadsHistory() {
		var history run.History
		history, err = w.history(ctx)
		s.Input = history.AddTo(s.Input)
	}
	return s, err
}

// history reads the run's conversation backwards, for as many turns as fit.
func (w *worker) history(ctx context.Context) (history run.History, _ error) {
	if w.order.Trial != nil || !w.order.InConversation() {
		return nil, nil
	}
	ids, err := w.Commands.EarlierRuns(ctx, w.order.ID)
	if err != nil {
		return nil, err
	}
	for i, fits := len(ids)-1, true; i >= 0 && fits; i-- {
		earlier, err := w.Commands.Run(ctx, ids[i])
		if err != nil {
			return nil, err
		}
		history, fits = history.Prepend(&earlier.Run)
	}
	return history, nil
}

// step returns a step of the body. The steps that follow the body have none.
func (s script) step(id string) buildout.Step { return s.bundle.Body.Step(id) }

// proceed ends the step that has had its answer, or begins the next.
func (w *worker) proceed(ctx context.Context, now moment) error {
	body := now.script.bundle.Body
	values := expr.Values{Input: now.script.Input, Steps: now.Values, Handlers: body.Handlers}
	next := slices.IndexFunc(body.Steps, func(s buildout.Step) bool { return now.Values[s.ID] == nil })
	switch {
	case now.Step != "" && w.order.Trial != nil && now.declined():
		preview, _ := values.Text(now.script.step(now.Step).Preview) // as it was when the step began
		return w.record(ctx, setOutput(now, preview))
	case now.Step != "":
		return w.record(ctx, endStep(now))
	case now.Values[run.OutputStep] != nil:
		return w.record(ctx, conclude(now, next))
	case next >= 0:
		events, err := w.beginStep(ctx, now, body.Steps[next], values)
		if f, refused := errors.AsType[*fault.Error](err); refused && f.Kind != fault.Unavailable {
			events = now.Fail(run.StepFailed, "Step %s failed: %s", body.Steps[next].ID, f.Detail)
		} else if err != nil {
			return err
		}
		return w.record(ctx, events)
	}
	output, err := values.Text(body.Output)
	if err != nil {
		return w.record(ctx, now.Fail(run.StepFailed, "The output %v", err))
	}
	for i := len(body.Steps) - 1; body.Output == "" && output == "" && i >= 0; i-- {
		output = now.TextOf(body.Steps[i].ID)
	}
	return w.record(ctx, setOutput(now, output))
}

func setOutput(now moment, text string) []event.Event {
	return now.Finish(run.OutputStep, run.Value{Text: run.TextValue(text).Text})
}

// conclude has a trial's rubrics judged, and then ends the run. Only a trial that a person declined has a step
// left unfinished, and its output is what that person was shown.
func conclude(now moment, unfinished int) []event.Event {
	output := now.TextOf(run.OutputStep)
	for n, rubric := range now.script.trial.Rubrics() {
		if now.Values[run.RubricStep(n)] == nil {
			return now.Prompt(run.RubricStep(n), suite.RubricPrompt(rubric, output))
		}
	}
	if unfinished >= 0 {
		return now.Fail(run.Declined, "Step %s was declined.", now.script.bundle.Body.Steps[unfinished].ID)
	}
	return now.Succeed(output)
}

// declined reports whether the step that has had its answer is a human step that was refused.
func (now moment) declined() bool {
	return now.Messages[len(now.Messages)-1].Failed && now.script.step(now.Step).Type == buildout.HumanStep
}

func endStep(now moment) []event.Event {
	switch last := now.Messages[len(now.Messages)-1]; {
	case now.declined():
		return now.Fail(run.Declined, "Step %s was declined: %s", now.Step, last.Text)
	case last.Failed:
		return now.Fail(run.StepFailed, "Step %s failed: %s", now.Step, last.Text)
	case now.script.step(now.Step).Type == buildout.HumanStep:
		return now.Finish(now.Step, run.Value{})
	case last.Role == run.Tool:
		return now.Finish(now.Step, now.Returned[len(now.Returned)-1].Value())
	default:
		return now.Finish(now.Step, run.TextValue(last.Text))
	}
}

func (w *worker) beginStep(ctx context.Context, now moment, step buildout.Step, values expr.Values) ([]event.Event, error) {
	if step.When != "" {
		if wanted, err := values.Condition(step.When); err != nil {
			return nil, fault.InField("when", "%v", err)
		} else if !wanted {
			return now.Finish(step.ID, run.Value{Skipped: true}), nil
		}
	}
	text, err := values.Text(step.Prompt + step.Query + step.Preview) // a step has at most one
	if err != nil {
		return nil, fault.InField("its text", "%v", err)
	}
	switch step.Type {
	case buildout.LLMStep:
		return now.Prompt(step.ID, text), nil
	case buildout.RetrievalStep:
		value, err := w.retrieve(ctx, now, step, run.TextValue(text).Text)
		return now.Finish(step.ID, value), err
	case buildout.HumanStep:
		preview, err := json.Marshal(humanPreview{Name: now.script.bundle.Name, Step: step.ID, Text: run.TextValue(text).Text})
		return now.Invoke(step.ID, run.AskPerson, preview), err
	case buildout.ToolStep:
		args := jsontext.Value(`{}`)
		if step.Args != nil {
			if args, err = values.JSON(step.Args); err != nil {
				return nil, fault.InField("args", "%v", err)
			}
		}
		return now.Invoke(step.ID, step.Tool, args), nil
	default: // every step is durable, so a checkpoint has only to be named in the record
		return now.Finish(step.ID, run.Value{}), nil
	}
}

const (
	defaultChunks = 5
	maxChunkSize  = 8 << 10
)

// retrieve reads with the rights of whoever started the build or, once installed, with the coworker's grants.
func (w *worker) retrieve(ctx context.Context, now moment, step buildout.Step, query string) (v run.Value, err error) {
	reader, document := w.actor(now), now.script.bundle.Manifest.Document(step.Source)
	if w.order.Trial != nil {
		reader = now.person
	}
	chunks, err := w.Views.Retrieve(ctx, reader, document, query, cmp.Or(step.Limit, defaultChunks))
	if errors.Is(err, fault.NotFound("")) {
		return v, refusal(run.NotGranted, "The coworker has not been granted the source %s. A builder can grant it the folio %s.", step.Source, document.Folio(0))
	}
	var text []string
	for i, chunk := range chunks {
		chunks[i].Text = run.Shorten(chunk.Text, maxChunkSize)
		text = append(text, fmt.Sprintf("%s [%s@%d]", chunks[i].Text, chunk.Folio, chunk.Revision))
	}
	v.Text = strings.Join(text, "\n\n")
	v.Chunks, _ = json.Marshal(chunks) // they came from the database
	return v, err
}
