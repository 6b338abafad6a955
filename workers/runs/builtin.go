package runs

import (
	"context"
	_ "embed"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/input"
	"docket/domain/run"
	"docket/domain/tool"
)

//go:embed tools.yaml
var toolsFile string

var definitions = sync.OnceValue(func() (byName map[string]tool.Definition) {
	if err := input.YAML(toolsFile, &byName); err != nil {
		panic(err)
	}
	return byName
})

func definitionOf(name string) tool.Definition {
	d := definitions()[name]
	d.Name = name
	return d
}

// builtInTool declares a tool that needs no approval, is harmless to repeat, and answers with JSON.
func builtInTool[A any](name string, do func(ctx context.Context, args A, cause string) (any, error)) usable {
	return resultTool(name, func(ctx context.Context, args A, cause string) (run.Result, error) {
		answer, err := do(ctx, args, cause)
		if err != nil {
			return run.Result{}, err
		}
		return showing(answer, nil)
	})
}

// resultTool is builtInTool for one that makes its own result. Arguments that A lacks are ignored.
func resultTool[A any](name string, do func(ctx context.Context, args A, cause string) (run.Result, error)) usable {
	return usable{definitionOf(name), func(_ context.Context, raw jsontext.Value) (run.Gate, action, error) {
		var args A
		if err := json.Unmarshal(raw, &args); err != nil {
			return run.Gate{}, nil, fault.InField("arguments", "cannot be read: %v", err)
		}
		return run.Gate{Repeatable: true}, func(ctx context.Context, cause string) (run.Result, error) {
			return do(context.WithoutCancel(ctx), args, cause)
		}, nil
	}}
}
