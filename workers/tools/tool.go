// Package tools holds what a coworker can call: Docket's own tools and its connectors'. A run's worker uses them,
// and so does an outside agent.
package tools

import (
	"context"
	_ "embed"
	"errors"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/run"
	"docket/domain/tool"
)

// A Tool is one that its holder may call now.
type Tool struct {
	tool.Definition
	prepare func(args jsontext.Value) (Call, error)
}

// A Call has passed its checks, and may be made once its gate is open.
type Call struct {
	Gate run.Gate
	// Make is given the id of the event that recorded the intent. An error that is a fault is for the model.
	// Any other is Docket's own, and the step is taken again later.
	Make func(ctx context.Context, cause string) (run.Result, error)
}

// Prepare checks a call's arguments.
func (t Tool) Prepare(args jsontext.Value) (Call, error) {
	if err := errors.Join(input.JSON(args, new(jsontext.Value)), tool.Conforms(args, t.Arguments)); err != nil {
		return Call{}, run.Refusal(run.InvalidArguments, "%v", err)
	}
	return t.prepare(args)
}

// Definitions returns what a model is told of some tools.
func Definitions(tools []Tool) (definitions []tool.Definition) {
	for _, t := range tools {
		definitions = append(definitions, t.Definition)
	}
	return definitions
}

// Fixed returns a tool whose result is known.
func Fixed(f run.FixedResult) Tool {
	call := Call{f.Gate, func(context.Context, string) (run.Result, error) { return f.Result, nil }}
	return Tool{f.Definition, func(jsontext.Value) (Call, error) { return call, nil }}
}

//go:embed tools.yaml
var toolsFile string

var builtIns = sync.OnceValue(func() (byName map[string]tool.Definition) {
	if err := input.YAML(toolsFile, &byName); err != nil {
		panic(err)
	}
	return byName
})

// builtIn declares a tool of Docket's own, which is harmless to repeat. Arguments that A lacks are ignored.
func builtIn[A any](name string, do func(ctx context.Context, args A, cause string) (run.Result, error)) Tool {
	definition := builtIns()[name]
	definition.Name = name
	return Tool{definition, func(raw jsontext.Value) (Call, error) {
		var args A
		if err := json.Unmarshal(raw, &args); err != nil {
			return Call{}, fault.InField("arguments", "cannot be read: %v", err)
		}
		return Call{run.Gate{Repeatable: true}, func(ctx context.Context, cause string) (run.Result, error) {
			return do(context.WithoutCancel(ctx), args, cause)
		}}, nil
	}}
}

// inJSON returns an answer as a result, unless there was an error.
func inJSON(answer any, err error) (run.Result, error) {
	if err != nil {
		return run.Result{}, err
	}
	return showing(answer, nil)
}
