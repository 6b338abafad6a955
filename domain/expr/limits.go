package expr

import (
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"

	"docket/domain/input"
)

const (
	// MaxSource bounds one expression, in bytes.
	MaxSource = 4 << 10
	// MaxOutput bounds a template, and what a field comes to, in bytes.
	MaxOutput = 256 << 10

	maxExpressions  = 256 // in one template
	maxNesting      = 32  // of an expression's syntax
	maxHandlerDepth = 16
	maxRegexProgram = 2000
	maxSurveyed     = 256 << 10 // bytes of a buildout's different expressions
	maxPatterns     = 256       // in those, as compiling one can cost a thousand times its length
	maxCost         = 1_000_000 // in CEL's units, for one field and the handlers that it uses
	maxValue        = 8 << 20   // the size of a handler's result, and of what one call may add to a string
)

var (
	errTooLarge  = fmt.Errorf("comes to more than %d KiB; insert less", MaxOutput>>10)
	errTooCostly = fmt.Errorf("it costs more than the limit of %d; do less here, or use a tool", maxCost)
)

// sizes measures values with all that is in them. By default, CEL takes any more than 5 deep for endless.
var sizes = types.NewSizeCalculator(types.SizeCalculatorMaxDepth(2*input.MaxNesting),
	types.SizeCalculatorMaxTraversal(maxCost), types.SizeCalculatorStringUnitLength(1))

// lateBound prices the calls whose overload is chosen only as they run, as most calls on JSON are.
// CEL would charge them 1, however much they handle. It would also compare nested values, and gather them in a loop, for next to nothing.
type lateBound struct{}

func (lateBound) CallCost(function, overload string, args []ref.Val, _ ref.Val) *uint64 {
	switch {
	case function == operators.Equals, function == operators.NotEquals:
		return new(1 + uint64(min(sizes.AggregateSize(args[0]), sizes.AggregateSize(args[1])))/10)
	case (function == operators.In || function == operators.Add) && args[1].Type() == types.ListType:
		return new(1 + uint64(sizes.AggregateSize(args[1]))/10)
	case overload != "":
		return nil
	}
	total := 0
	for _, arg := range args {
		switch arg := arg.(type) {
		case types.String:
			total += len(arg)
		case types.Bytes:
			total += len(arg)
		case traits.Lister:
			if function != "size" {
				total += 10 * length(arg)
			}
		}
	}
	return new(uint64(1 + total/10))
}

func length(v traits.Sizer) int {
	n, _ := v.Size().(types.Int)
	return int(n)
}

// growth says how much a call would add to its receiver, for the functions that multiply their arguments' sizes.
var growth = map[string]func(args []ref.Val) int{
	"replace": func(args []ref.Val) int {
		text, _ := args[0].(types.String)
		old, _ := args[1].(types.String)
		with, _ := args[2].(types.String)
		return strings.Count(string(text), string(old)) * (len(with) - len(old))
	},
	"join": func(args []ref.Val) int {
		list, ok := args[0].(traits.Lister)
		if !ok {
			return 0
		}
		separator, _ := args[len(args)-1].(types.String)
		return length(list)*len(separator) + int(sizes.AggregateSize(list))
	},
	"format": func(args []ref.Val) int { return int(sizes.AggregateSize(args[1])) },
}

// guardGrowth refuses such a call beforehand, because CEL charges for it only once the memory is taken.
func guardGrowth(env *cel.Env) (*cel.Env, error) {
	var guarded []cel.EnvOption
	for name, grows := range growth {
		function := env.Functions()[name]
		bindings, err := function.Bindings()
		if err != nil {
			return nil, err
		}
		for _, b := range bindings {
			call := func(args ...ref.Val) ref.Val {
				switch {
				case grows(args) > maxValue:
					return types.WrapErr(errTooCostly)
				case b.Unary != nil:
					return b.Unary(args[0])
				case b.Binary != nil:
					return b.Binary(args[0], args[1])
				}
				return b.Function(args...)
			}
			for _, o := range function.OverloadDecls() {
				if o.ID() == b.Operator {
					guarded = append(guarded, cel.Function(name, cel.MemberOverload(o.ID(), o.ArgTypes(), o.ResultType(), cel.FunctionBinding(call))))
				}
			}
		}
	}
	return env.Extend(guarded...)
}

// hideNestedTypes wraps in dyn() every literal whose type could hold another's. Each link of a chain such as
// .map(x, {x: x}) would double its type, and of .map(x, [[x]]) deepen it, and either keeps CEL's checker busy for minutes.
func hideNestedTypes(tree *ast.AST) {
	var literals []ast.Expr
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.MapKind || e.Kind() == ast.ListKind && slices.ContainsFunc(e.AsList().Elements(), computed) {
			literals = append(literals, e)
		}
	}))
	factory, unused := ast.NewExprFactory(), ast.MaxID(tree)
	for i, literal := range literals {
		inner := factory.NewUnspecifiedExpr(unused + int64(i))
		inner.SetKindCase(literal)
		place, _ := tree.SourceInfo().GetOffsetRange(literal.ID())
		tree.SourceInfo().SetOffsetRange(inner.ID(), place)
		literal.SetKindCase(factory.NewCall(literal.ID(), overloads.TypeConvertDyn, inner))
	}
}

func computed(e ast.Expr) bool { return e.Kind() != ast.LiteralKind }
