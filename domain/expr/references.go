package expr

import (
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// A reference is a use of steps or of handlers.
type reference struct {
	variable, name string
	named          bool // false if it takes the whole variable, or computes the name
	at             int  // in characters
}

func referencesIn(tree *cel.Ast) (found []reference) {
	native := tree.NativeRep()
	for _, e := range ast.MatchDescendants(ast.NavigateAST(native), ast.KindMatcher(ast.IdentKind)) {
		variable := strings.TrimPrefix(e.AsIdent(), ".")
		if variable != stepsName && variable != handlersName || shadowed(e) {
			continue
		}
		place, _ := native.SourceInfo().GetOffsetRange(e.ID())
		name, named := memberOf(e)
		found = append(found, reference{variable, name, named, int(place.Start)})
	}
	return found
}

// memberOf returns the X of e.X or e["X"].
func memberOf(e ast.NavigableExpr) (string, bool) {
	parent, ok := e.Parent()
	switch {
	case ok && parent.Kind() == ast.SelectKind:
		return parent.AsSelect().FieldName(), true
	case ok && parent.Kind() == ast.CallKind && parent.AsCall().FunctionName() == operators.Index:
		name, literal := parent.AsCall().Args()[1].AsLiteral().(types.String)
		return string(name), literal
	}
	return "", false
}

// shadowed reports whether a name is the variable of a loop round it.
func shadowed(ident ast.NavigableExpr) bool {
	for child := ident; ; {
		parent, ok := child.Parent()
		if !ok {
			return false
		}
		if parent.Kind() == ast.ComprehensionKind {
			if loop := parent.AsComprehension(); loop.IterVar() == ident.AsIdent() && loop.IterRange().ID() != child.ID() {
				return true
			}
		}
		child = parent
	}
}

// A callChain is the handlers that are under way, outermost first.
type callChain []string

func (c callChain) admits(name string, handlers map[string]string) error {
	switch _, known := handlers[name]; {
	case !known:
		return fmt.Errorf("there is no handler called %q", name)
	case slices.Contains(c, name):
		return fmt.Errorf("handlers form a cycle: %s uses %s", strings.Join(c, " uses "), name)
	case len(c) == maxHandlerDepth:
		return fmt.Errorf("handlers use each other more than %d deep", maxHandlerDepth)
	}
	return nil
}

func (c *callChain) enter(name string) (leave func()) {
	*c = append(*c, name)
	return func() { *c = (*c)[:len(*c)-1] }
}
