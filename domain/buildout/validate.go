package buildout

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/expr"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/suite"
	"docket/domain/tool"
)

const (
	maxSteps    = 200
	maxTools    = 200
	maxHandlers = 50
	maxChunks   = 20
)

var (
	// Expressions refer to steps as steps.ID, so an id must be an identifier.
	stepID   = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`)
	toolName = regexp.MustCompile(`^[A-Za-z0-9_][A-Za-z0-9_./-]{0,127}$`)
)

// validate reports everything that is wrong with a bundle, by field, and otherwise returns its digest.
func validate(b Bundle) (Digest, error) {
	digest, size, err := digestOf(b)
	if err != nil {
		return "", err
	}
	if size > MaxBundleSize {
		return "", fault.New(fault.TooLarge, "too_large", "A bundle holds at most %d KiB. Shorten its prompts or cases.", MaxBundleSize>>10)
	}
	v := validation{tools: names{}, sources: names{}}
	v.Line("name", b.Name)
	v.manifest(b.Manifest)
	v.body(b.Body)
	suite.Check(&v.Check, "evals", b.Evals)
	return digest, v.Err()
}

type names map[string]bool

type validation struct {
	fault.Check
	tools, sources names
	schemaValues   int
}

func (v *validation) declare(field, name string, in names) {
	if in[name] && name != "" {
		v.Fail(field, "repeats %.80q; each must be different", name)
	}
	in[name] = true
}

func (v *validation) declared(field, name string, in names, section string) {
	if name != "" && !in[name] {
		v.Fail(field, "names %.80q, which manifest.%s does not declare", name, section)
	}
}

func (v *validation) manifest(m Manifest) {
	v.Prose("manifest.description", m.Description)
	if t := m.Threshold; t != nil && (*t < 0 || *t > 1) {
		v.Fail("manifest.threshold", "must be from 0 to 1; write 0.9 for 90%%")
	}
	if len(m.Tools) > maxTools {
		v.Fail("manifest.tools", "has %d tools; the limit is %d", len(m.Tools), maxTools)
		return
	}
	for i, t := range m.Tools {
		at := fmt.Sprintf("manifest.tools[%d].", i)
		if v.Required(at+"name", t.Name) && !toolName.MatchString(t.Name) {
			v.Fail(at+"name", "must be a name such as sales.send_followup")
		}
		v.declare(at+"name", t.Name, v.tools)
		fault.OneOf(&v.Check, at+"policy", t.Demands(), tool.Policies...)
		v.schema(at+"args", t.Args)
		v.schema(at+"result", t.Result)
	}
	for i, source := range m.Sources {
		at := fmt.Sprintf("manifest.sources[%d].", i)
		v.Line(at+"name", source.Name)
		v.declare(at+"name", source.Name, v.sources)
		v.Line(at+"document", string(source.Document))
	}
}

func (v *validation) body(b Body) {
	if n := len(b.Steps); n == 0 || n > maxSteps {
		v.Fail("body.steps", "must have from 1 to %d steps", maxSteps)
		return
	}
	ids, scope := names{}, expr.Scope{Handlers: b.Handlers, Survey: new(expr.Survey)}
	for i, step := range b.Steps {
		at := fmt.Sprintf("body.steps[%d].", i)
		if v.Required(at+"id", step.ID) && !stepID.MatchString(step.ID) {
			v.Fail(at+"id", "must be letters, digits and underscores, and not begin with a digit")
		}
		v.declare(at+"id", step.ID, ids)
		if fault.OneOf(&v.Check, at+"type", step.Type, LLMStep, ToolStep, RetrievalStep, CheckpointStep, HumanStep) {
			v.step(at, step)
			v.expressions(at, step, scope)
		}
		scope.Steps = append(scope.Steps, step.ID)
	}
	for _, name := range slices.Sorted(maps.Keys(b.Handlers)) {
		if !stepID.MatchString(name) || len(b.Handlers) > maxHandlers {
			v.Fail("body.handlers", "must be at most %d, each named with letters, digits and underscores", maxHandlers)
			return
		}
		v.expression("body.handlers."+name, scope.CheckHandler(name))
	}
	v.expression("body.output", scope.CheckText(b.Output))
}

func (v *validation) step(at string, s Step) {
	for _, field := range []struct {
		name            string
		of              StepType
		given, required bool
	}{
		{"prompt", LLMStep, s.Prompt != "", true}, {"tools", LLMStep, len(s.Tools) > 0, false}, {"tier", LLMStep, s.Tier != "", false},
		{"tool", ToolStep, s.Tool != "", true}, {"args", ToolStep, s.Args != nil, false},
		{"source", RetrievalStep, s.Source != "", true}, {"query", RetrievalStep, s.Query != "", true}, {"limit", RetrievalStep, s.Limit != 0, false},
		{"approver", HumanStep, s.Approver != "", true}, {"preview", HumanStep, s.Preview != "", true},
	} {
		switch {
		case field.of == s.Type && field.required && !field.given:
			v.Fail(at+field.name, "is required for a step of type %s", s.Type)
		case field.of != s.Type && field.given:
			v.Fail(at+field.name, "is for a step of type %s, and this one is %s", field.of, s.Type)
		}
	}
	fault.OneOf(&v.Check, at+"tier", cmp.Or(s.Tier, roster.Mid), roster.Tiers...)
	if s.Limit < 0 || s.Limit > maxChunks {
		v.Fail(at+"limit", "must be from 1 to %d", maxChunks)
	}
	v.declared(at+"tool", s.Tool, v.tools, "tools")
	v.declared(at+"source", s.Source, v.sources, "sources")
	for i, name := range s.Tools {
		v.declared(fmt.Sprintf("%stools[%d]", at, i), name, v.tools, "tools")
	}
	if s.Args != nil && s.Args.Kind() != '{' {
		v.Fail(at+"args", "must be an object of named arguments")
	}
}

// expressions checks a step's, in which only earlier steps have values.
func (v *validation) expressions(at string, s Step, scope expr.Scope) {
	for _, template := range [][2]string{{"prompt", s.Prompt}, {"query", s.Query}, {"preview", s.Preview}} {
		v.expression(at+template[0], scope.CheckText(template[1]))
	}
	if s.When != "" {
		v.expression(at+"when", scope.CheckCondition(s.When))
	}
	if s.Args != nil {
		v.expression(at+"args", scope.CheckJSON(s.Args))
	}
}

func (v *validation) expression(field string, err error) {
	if err != nil {
		v.Fail(field, "%v", err)
	}
}

// A Section is a part of a bundle that a guided form has checked before going on.
type Section string

// CheckSection reports the faults in one section of a bundle that may be unfinished. A body is checked against the manifest that comes with it.
func CheckSection(b Bundle, section Section) error {
	var c fault.Check
	if !fault.OneOf(&c, "section", section, "name", "manifest", "body", "evals") {
		return c.Err()
	}
	v := validation{tools: names{}, sources: names{}}
	if section == "manifest" || section == "body" {
		v.manifest(b.Manifest)
	}
	switch section {
	case "name":
		v.Line("name", b.Name)
	case "body":
		v.Check = fault.Check{}
		v.body(b.Body)
	case "evals":
		suite.Check(&v.Check, "evals", b.Evals)
	}
	return v.Err()
}

// maxBundleValues bounds the parts of all of a bundle's schemas.
const maxBundleValues = 20_000

// schema checks that a tool's arguments or result are described by a JSON Schema.
func (v *validation) schema(field string, text jsontext.Value) {
	if text == nil {
		return
	}
	schema, err := tool.ReadSchema(text)
	if v.schemaValues += schema.Values; err == nil && v.schemaValues > maxBundleValues {
		v.Fail(field, "is one too many: a bundle's schemas hold at most %d values in all", maxBundleValues)
		return
	}
	if err == nil {
		err = schema.Check()
	}
	if err != nil {
		v.Fail(field, "%v", err)
	}
}
