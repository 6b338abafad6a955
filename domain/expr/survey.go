package expr

import (
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
)

// A Survey remembers what compiling has shown of one buildout's expressions. Each is then compiled
// once, however many fields and handlers lead to it, and all of them within one budget.
type Survey struct {
	known          map[string]outline
	size, patterns int
}

// An outline is what checking needs of an expression.
type outline struct {
	gives      *cel.Type
	references []reference
}

func (s *Survey) outline(x expression) (outline, error) {
	source := x.source()
	if known, ok := s.known[source]; ok {
		return known, nil
	}
	if len(source) <= MaxSource { // a longer one is refused for itself, unread
		s.size, s.patterns = s.size+len(source), s.patterns+strings.Count(source, "matches(")
	}
	switch {
	case s.size > maxSurveyed:
		return outline{}, fmt.Errorf("is one too many: a bundle's expressions hold at most %d KiB in all", maxSurveyed>>10)
	case s.patterns > maxPatterns:
		return outline{}, fmt.Errorf("is one too many: a bundle's expressions call matches at most %d times", maxPatterns)
	}
	tree, err := x.compile()
	if err != nil {
		return outline{}, err
	}
	if s.known == nil {
		s.known = map[string]outline{}
	}
	s.known[source] = outline{tree.OutputType(), referencesIn(tree)}
	return s.known[source], nil
}
