package run

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/buildout"
	"docket/domain/expr"
	"docket/domain/fault"
	"docket/domain/suite"
	"docket/domain/tool"
)

// An interpreter decides the steps of a run that carries out a buildout.
type interpreter struct {
	*Run
	facts    Facts
	bundle   buildout.Bundle // with the install's bindings
	step     buildout.Step   // the one that is begun, if it is the body's
	evalCase suite.Case      // a trial's
}

func (r *Run) interpreter(f Facts) interpreter {
	in := interpreter{Run: r, facts: f, bundle: f.Version.Bundle.Bind(r.Brief.Program.Bindings)}
	if in.step = in.bundle.Body.Step(r.Step); r.Kind() == TrialRun {
		in.evalCase = f.Version.Bundle.Evals[r.Trial.Case]
	}
	return in
}

// next ends the step that has had its answer, or begins the next. After the last come the output, and a trial's rubrics.
func (in interpreter) next() Action {
	body := in.bundle.Body
	values := expr.Values{Input: in.Brief.Program.Input, Steps: in.Values, Handlers: body.Handlers}
	unfinished := slices.IndexFunc(body.Steps, func(s buildout.Step) bool { return in.Values[s.ID] == nil })
	switch {
	case in.Step != "":
		return in.endStep(values)
	case in.Values[OutputStep] != nil:
		return in.conclude(unfinished)
	case unfinished >= 0:
		action, err := in.beginStep(body.Steps[unfinished], values)
		if err != nil {
			return in.FailStep(body.Steps[unfinished].ID, err.Error())
		}
		return action
	}
	output, err := values.Text(body.Output)
	if err != nil {
		return in.Fail(StepFailed, "The output %v", err)
	}
	for i := len(body.Steps) - 1; body.Output == "" && output == "" && i >= 0; i-- {
		output = in.TextOf(body.Steps[i].ID)
	}
	return in.Finish(OutputStep, Value{Text: Storable(output)})
}

const defaultChunks = 5

type humanPreview struct {
	Name string `json:"buildout"`
	Step string `json:"step"`
	Text string `json:"text"`
}

func (in interpreter) beginStep(step buildout.Step, values expr.Values) (Action, error) {
	if step.When != "" {
		if wanted, err := values.Condition(step.When); err != nil {
			return nil, fault.InField("when", "%v", err)
		} else if !wanted {
			return in.Finish(step.ID, Value{Skipped: true}), nil
		}
	}
	text, err := values.Text(step.Prompt + step.Query + step.Preview) // a step has at most one
	if text = Storable(text); err != nil {
		return nil, fault.InField("its text", "%v", err)
	}
	call := func(name string, args jsontext.Value) Record {
		return Record{StepStarted{ID: step.ID, Call: &Call{ID: "step_" + step.ID, Tool: name, Arguments: string(args)}}}
	}
	switch step.Type {
	case buildout.LLMStep:
		return Record{StepStarted{ID: step.ID, Prompt: text}}, nil
	case buildout.RetrievalStep: // a trial reads with the rights of whoever started its build
		return Retrieve{
			Step: step.ID, Source: step.Source, Document: in.bundle.Manifest.Document(step.Source),
			Query: text, Limit: cmp.Or(step.Limit, defaultChunks), AsPerson: in.Kind() == TrialRun,
		}, nil
	case buildout.HumanStep:
		preview, err := json.Marshal(humanPreview{in.bundle.Name, step.ID, text})
		return call(AskPerson, preview), err
	case buildout.ToolStep:
		args := jsontext.Value(`{}`)
		if step.Args != nil {
			if args, err = values.JSON(step.Args); err != nil {
				return nil, fault.InField("args", "%v", err)
			}
		}
		return call(step.Tool, args), nil
	default: // every step is durable, so a checkpoint has only to be named in the record
		return in.Finish(step.ID, Value{}), nil
	}
}

func (in interpreter) endStep(values expr.Values) Record {
	switch last, human := in.last(), in.step.Type == buildout.HumanStep; {
	case human && last.Failed && in.Kind() == TrialRun: // it is judged on what the person was shown
		preview, _ := values.Text(in.step.Preview) // as it was when the step began
		return in.Finish(OutputStep, Value{Text: Storable(preview)})
	case human && last.Failed:
		return in.Fail(Declined, "Step %s was declined: %s", in.Step, last.Text)
	case human:
		return in.Finish(in.Step, Value{})
	case last.Failed:
		return in.FailStep(in.Step, last.Text)
	case last.Role == Tool:
		return in.Finish(in.Step, in.Returned[len(in.Returned)-1].Value())
	default:
		return in.Finish(in.Step, TextValue(last.Text))
	}
}

// conclude has a trial's rubrics judged, and then ends the run. Only a trial that a person declined has a step left unfinished.
func (in interpreter) conclude(unfinished int) Record {
	output := in.TextOf(OutputStep)
	for n, rubric := range in.evalCase.Rubrics() {
		if in.Values[RubricStep(n)] == nil {
			return Record{StepStarted{ID: RubricStep(n), Prompt: Storable(suite.RubricPrompt(rubric, output))}}
		}
	}
	if unfinished >= 0 {
		return in.Fail(Declined, "Step %s was declined.", in.bundle.Body.Steps[unfinished].ID)
	}
	return Record{RunSucceeded{Output: output}}
}

func (in interpreter) toolset() (set Toolset) {
	for _, name := range in.step.Tools {
		declared, _ := in.bundle.Manifest.Tool(name)
		set.Declared = append(set.Declared, declared.Definition())
	}
	return set
}

// callTool holds a call to the manifest, on top of everything that holds for any coworker's.
// Nothing leaves a trial, so nobody need approve its calls.
func (in interpreter) callTool() Action {
	name, trial := in.Call().Tool, in.Kind() == TrialRun
	declared, _ := in.bundle.Manifest.Tool(name)
	supplied := in.supplied()
	switch human := in.step.Type == buildout.HumanStep; {
	case trial && supplied == nil:
		return in.Fail(NotSupplied, "The case supplies nothing for this call of %.100s: add it to metadata.tool_results or metadata.answers.", name)
	case human && trial:
		return CallTool{FixedResult{buildout.Tool{Name: AskPerson}.Definition(), Gate{Repeatable: true}, *supplied}}
	case human:
		return CallTool{HumanStep{in.question(in.step.Approver, Answered("approved")), in.Workspace}}
	case name != in.step.Tool && !slices.Contains(in.step.Tools, name) || name == "":
		return RefuseCall{Refused(NotGranted, "This step may not use %.100q. Use only the tools that you are offered.", name)}
	case declared.Demands() == tool.Deny:
		return RefuseCall{Refused(Denied, "The manifest forbids %s. Do not try it again.", name)}
	case trial:
		return CallTool{FixedResult{declared.Definition(), Gate{Repeatable: true}, ConnectorTool{declared: &declared}.Check(*supplied)}}
	}
	return in.callConnector(in.facts, &declared)
}

// supplied returns what the eval case gives for the next call, or nil. A tool's results are used up in order.
func (in interpreter) supplied() *Result {
	name, metadata := in.Call().Tool, in.evalCase.Metadata
	if name == AskPerson {
		return map[string]*Result{"approve": new(Answered("approved")), "deny": new(Refused(Denied, declined))}[metadata.Answers[in.Step]]
	}
	used := 0
	for _, returned := range in.Returned {
		if returned.Tool == name && (returned.Outcome == OK || returned.Outcome == InvalidResult) {
			used++
		}
	}
	for _, given := range metadata.ToolResults {
		if given.Tool != name {
			continue
		}
		if used--; used < 0 {
			var text string
			_ = json.Unmarshal(given.Result, &text) // a string stands for plain text, and anything else for itself
			return new(Answered(cmp.Or(text, string(given.Result))))
		}
	}
	return nil
}
