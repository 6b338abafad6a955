package expr

import (
	"slices"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/overloads"
)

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
