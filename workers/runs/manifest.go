package runs

import (
	"cmp"
	"context"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/domain/tool"
)

// toolbox returns the manifest's tools that one step offers its model.
func (s script) toolbox(step string) (tools []tool.Definition) {
	for _, name := range s.step(step).Tools {
		declared, _ := s.bundle.Manifest.Tool(name)
		tools = append(tools, declared.Definition())
	}
	return tools
}

// declaredTool holds a buildout's call to its manifest, on top of everything that holds for any coworker's.
// Of the manifest's policy and an admin's, the stricter holds.
func (w *worker) declaredTool(ctx context.Context, now moment, name string) (usable, error) {
	step := now.script.step(now.Step)
	if step.Type == buildout.HumanStep {
		return w.askPerson(now, step), nil
	}
	declared, _ := now.script.bundle.Manifest.Tool(name)
	switch {
	case name != step.Tool && !slices.Contains(step.Tools, name) || name == "":
		return usable{}, refusal(run.NotGranted, "This step may not use %.100q. Use only the tools that you are offered.", name)
	case declared.Demands() == tool.Deny:
		return usable{}, refusal(run.Denied, "The manifest forbids %s. Do not try it again.", name)
	}
	var actual usable
	if w.order.Trial == nil {
		var err error
		if actual, err = w.grantedTool(ctx, now, name); err != nil {
			return usable{}, err
		}
	}
	return usable{declared.Definition(), func(ctx context.Context, args jsontext.Value) (gate run.Gate, act action, err error) {
		if w.order.Trial != nil { // nothing leaves a trial, so nobody need approve it
			gate, act = run.Gate{Repeatable: true}, func(context.Context, string) (run.Result, error) { return *now.supplied(), nil }
		} else if err = tool.Conforms(args, actual.Arguments); err != nil {
			return gate, nil, fault.InField("arguments", "do not suit the connector's tool: %v", err)
		} else if gate, act, err = actual.prepare(ctx, args); err == nil {
			gate.Needs = max(gate.Needs, declared.Demands().Approvals())
		}
		return gate, checked(act, declared.Result), err
	}}, nil
}

// checked holds an action's result to the manifest's schema. A result that is not JSON counts as a string.
func checked(act action, schema jsontext.Value) action {
	return func(ctx context.Context, cause string) (run.Result, error) {
		result, err := act(ctx, cause)
		if err != nil || result.Outcome != run.OK || schema == nil {
			return result, err
		}
		quoted, _ := json.Marshal(result.Content)
		if err := tool.Conforms(jsontext.Value(result.Data()), schema); err != nil && tool.Conforms(quoted, schema) != nil {
			return run.Refused(run.InvalidResult, "The tool ran, but its result does not match the manifest: %v", err), nil
		}
		return result, nil
	}
}

type humanPreview struct {
	Name string `json:"buildout"`
	Step string `json:"step"`
	Text string `json:"text"`
}

// askPerson is a human step: a call that does nothing, behind an approval that names its approver.
func (w *worker) askPerson(now moment, step buildout.Step) usable {
	definition := buildout.Tool{Name: run.AskPerson}.Definition()
	return usable{definition, func(ctx context.Context, preview jsontext.Value) (run.Gate, action, error) {
		if w.order.Trial != nil {
			return run.Gate{Repeatable: true}, func(context.Context, string) (run.Result, error) { return *now.supplied(), nil }, nil
		}
		approver, err := w.Commands.Person(ctx, step.Approver)
		if err == nil && !approver.Holds(access.Viewer, w.order.Workspace) {
			err = refusal(run.ToolFailed, "The approver %s is not a member of this workspace. Bind the step to someone who is.", step.Approver)
		}
		return run.Gate{Request: approval.Request{Kind: approval.Human, Needs: 1, Approver: step.Approver, Preview: preview}, Repeatable: true},
			func(context.Context, string) (run.Result, error) { return run.Answered("approved"), nil }, err
	}}
}

// supplied returns what an eval case gives for the next call, or nil. A tool's results are used up in order.
func (now moment) supplied() *run.Result {
	name, metadata := now.Call().Tool, now.script.trial.Metadata
	if name == run.AskPerson {
		return map[string]*run.Result{
			"approve": new(run.Answered("approved")), "deny": new(run.Refused(run.Denied, "A person declined this, and it was not done.")),
		}[metadata.Answers[now.Step]]
	}
	used := 0
	for _, returned := range now.Returned {
		if returned.Tool == name && (returned.Outcome == run.OK || returned.Outcome == run.InvalidResult) {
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
			return new(run.Answered(cmp.Or(text, string(given.Result))))
		}
	}
	return nil
}
