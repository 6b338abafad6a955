package expr

import (
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/overloads"
)

// hideMapTypes wraps every map literal in dyn(). A map's type has two parts, so each link of a chain such as
// .map(x, {x: x}) would double it, and twenty links keep CEL's type checker busy for minutes.
func hideMapTypes(tree *ast.AST) {
	var literals []ast.Expr
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() == ast.MapKind {
			literals = append(literals, e)
		}
	}))
	factory, unused := ast.NewExprFactory(), ast.MaxID(tree)
	for i, literal := range literals {
		inner := factory.NewMap(unused+int64(i), literal.AsMap().Entries())
		place, _ := tree.SourceInfo().GetOffsetRange(literal.ID())
		tree.SourceInfo().SetOffsetRange(inner.ID(), place)
		literal.SetKindCase(factory.NewCall(literal.ID(), overloads.TypeConvertDyn, inner))
	}
}
