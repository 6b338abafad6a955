package expr

import (
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// An evaluation is the work on one field: its budget, and what it has worked out so far.
type evaluation struct {
	Values
	variables map[string]any
	spent     uint64
	chain     callChain
	handled   map[string]ref.Val
}

func (v Values) evaluation() *evaluation {
	e := &evaluation{Values: v, handled: map[string]ref.Val{}}
	// CEL calls these on first use, and keeps the result.
	e.variables = map[string]any{
		inputName: func() ref.Val { return fromJSON(v.Input) },
		stepsName: func() ref.Val {
			steps := make(map[string]any, len(v.Steps))
			for id, result := range v.Steps {
				steps[id] = fromJSON(result)
			}
			return newObject(steps)
		},
		handlersName: lazyHandlers{newObject(nil), e},
	}
	return e
}

func (e *evaluation) evaluate(x expression) (ref.Val, error) {
	tree, err := x.compile()
	if err != nil {
		return nil, err
	}
	env, err := language()
	if err != nil {
		return nil, err
	}
	if e.spent >= maxCost {
		return nil, x.fail(0, "%w", errTooCostly)
	}
	program, err := env.Program(tree, cel.CostTracking(lateBound{}), cel.CostLimit(maxCost-e.spent))
	if err != nil {
		return nil, x.fail(0, "%w", err)
	}
	result, details, err := program.Eval(e.variables)
	if cost := details.ActualCost(); cost != nil {
		e.spent += min(*cost, maxCost)
	}
	if _, stopped := errors.AsType[interpreter.EvalCancelledError](err); stopped || e.spent > maxCost {
		e.spent = maxCost + 1 // so that || cannot pass over it
		return nil, x.fail(0, "%w", errTooCostly)
	}
	if err == nil {
		return result, nil
	}
	at := 0
	if failure, ok := errors.AsType[*types.Err](err); ok {
		place, _ := tree.NativeRep().SourceInfo().GetOffsetRange(failure.NodeID())
		at = int(place.Start)
	}
	// CEL has no type for this error.
	if key, missing := strings.CutPrefix(err.Error(), "no such key: "); missing {
		return nil, x.fail(at, "there is no key %.100q; supply it, or test for it first with has()", key)
	}
	return nil, x.fail(at, "%.1000s", err)
}

func (e *evaluation) handler(name string) ref.Val {
	if result, done := e.handled[name]; done {
		return result
	}
	if err := e.chain.admits(name, e.Handlers); err != nil {
		return types.WrapErr(err)
	}
	defer e.chain.enter(name)()
	result, err := e.evaluate(bare(e.Handlers[name]))
	if err == nil && sizes.AggregateSize(result) > maxValue {
		err = errTooLarge
	}
	if err != nil {
		result = types.WrapErr(fmt.Errorf("handlers.%s %w", name, err))
	}
	e.handled[name] = result
	return result
}

// lazyHandlers is a map that works out a member when it is asked for one.
type lazyHandlers struct {
	traits.Mapper
	evaluation *evaluation
}

func (h lazyHandlers) Get(key ref.Val) ref.Val {
	name, _ := key.(types.String)
	return h.evaluation.handler(string(name))
}

func (h lazyHandlers) Find(key ref.Val) (ref.Val, bool) { return h.Get(key), true }
