// Package expr checks and evaluates the expressions in a buildout: CEL over input, steps and handlers,
// alone or inside {{ }} in text. Its errors complete a sentence that begins with a field's name.
package expr

import (
	"fmt"
	"strings"
	"sync"
	"unicode/utf8"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/ext"
)

const (
	inputName    = "input"
	stepsName    = "steps"
	handlersName = "handlers"
)

var language = sync.OnceValues(func() (*cel.Env, error) {
	env, err := cel.NewEnv(
		cel.Variable(inputName, cel.DynType),
		cel.Variable(stepsName, cel.MapType(cel.StringType, cel.DynType)),
		cel.Variable(handlersName, cel.MapType(cel.StringType, cel.DynType)),
		ext.Strings(), cel.CrossTypeNumericComparisons(true), cel.ParserRecursionLimit(maxNesting),
		cel.ASTValidators(cel.ValidateRegexLiterals()), cel.RegexProgramSizeLimit(maxRegexProgram),
	)
	if err != nil {
		return nil, err
	}
	return guardGrowth(env)
})

// An expression is the CEL between two offsets of a field's text.
type expression struct {
	field      string
	start, end int
}

func whole(source string) expression { return expression{source, 0, len(source)} }

func (x expression) source() string { return x.field[x.start:x.end] }

func (x expression) compile() (*cel.Ast, error) {
	if strings.TrimSpace(x.source()) == "" {
		return nil, x.fail(0, "the expression is empty")
	}
	if len(x.source()) > MaxSource {
		return nil, x.fail(0, "the expression is longer than %d KiB; move parts of it into handlers", MaxSource>>10)
	}
	env, err := language()
	if err != nil {
		return nil, err
	}
	tree, issues := env.Parse(x.source())
	if issues.Err() == nil {
		hideNestedTypes(tree.NativeRep())
		tree, issues = env.Check(tree)
	}
	if issues.Err() == nil {
		return tree, nil
	}
	first := issues.Errors()[0]
	at := max(first.Location.Column(), 0)
	for i, line := range strings.SplitAfter(x.source(), "\n") {
		if i+1 < first.Location.Line() {
			at += utf8.RuneCountInString(line)
		}
	}
	return nil, x.fail(at, "%s", strings.TrimSuffix(first.Message, " (in container '')"))
}

// fail reports a fault so many characters into the expression, by its place in the whole field.
func (x expression) fail(at int, format string, args ...any) error {
	source := []rune(x.source())
	before := x.field[:x.start] + string(source[:min(max(at, 0), len(source))])
	line, column := 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(before[strings.LastIndex(before, "\n")+1:])
	return fmt.Errorf("has an error at line %d, column %d: %w", line, column, fmt.Errorf(format, args...))
}
