package expr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"github.com/go-json-experiment/json/jsontext"
)

// A Scope is what an expression may refer to at one point of a buildout.
type Scope struct {
	Steps    []string          // the ids of those that have run by this point
	Handlers map[string]string // each one's CEL, by name
	Survey   *Survey           // shared by a buildout's scopes; without one, each check has its own
}

// CheckText checks text with {{ CEL }} in it.
func (s Scope) CheckText(template string) error { return s.checker().text(template) }

// CheckCondition checks CEL, bare or in one {{ }}, that must be able to give true or false.
func (s Scope) CheckCondition(source string) error {
	x := bare(source)
	gives, err := s.checker().expression(x)
	if err == nil && gives.Kind() != types.BoolKind && gives.Kind() != types.DynKind {
		return x.fail(0, "it gives %s, not true or false", gives)
	}
	return err
}

// CheckJSON checks every string in a value as a template, apart from the names of members.
func (s Scope) CheckJSON(value jsontext.Value) error {
	c := s.checker()
	_, err := mapStrings(value, func(template string) (jsontext.Value, error) { return jsontext.Value(`""`), c.text(template) })
	return err
}

// CheckHandler checks a handler, and those that it uses.
func (s Scope) CheckHandler(name string) error {
	if _, known := s.Handlers[name]; !known {
		return errors.New("is not a handler")
	}
	return s.checker().handler(name)
}

type checker struct {
	Scope
	chain callChain
	sound map[string]bool
}

func (s Scope) checker() *checker {
	s.Survey = cmp.Or(s.Survey, new(Survey))
	return &checker{Scope: s, sound: map[string]bool{}}
}

func (c *checker) text(template string) error {
	found, err := expressionsIn(template)
	for _, x := range found {
		if _, err := c.expression(x); err != nil {
			return err
		}
	}
	return err
}

func (c *checker) expression(x expression) (*cel.Type, error) {
	o, err := c.Survey.outline(x)
	if err != nil {
		return nil, err
	}
	for _, r := range o.references {
		if err := c.reference(r); err != nil {
			return nil, x.fail(r.at, "%w", err)
		}
	}
	return o.gives, nil
}

func (c *checker) reference(r reference) error {
	switch {
	case r.variable == stepsName && (!r.named || slices.Contains(c.Steps, r.name)):
		return nil
	case r.variable == stepsName && len(c.Steps) == 0:
		return fmt.Errorf("steps.%s is not an earlier step; none has run by then", r.name)
	case r.variable == stepsName:
		return fmt.Errorf("steps.%s is not an earlier step; use one of: %s", r.name, strings.Join(c.Steps, ", "))
	case !r.named:
		return errors.New("a handler must be named outright, as in handlers.NAME")
	}
	if err := c.chain.admits(r.name, c.Handlers); err != nil {
		return err
	}
	if err := c.handler(r.name); err != nil {
		return fmt.Errorf("handlers.%s %w", r.name, err)
	}
	return nil
}

func (c *checker) handler(name string) error {
	if c.sound[name] {
		return nil
	}
	defer c.chain.enter(name)()
	_, err := c.expression(bare(c.Handlers[name]))
	c.sound[name] = err == nil
	return err
}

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
