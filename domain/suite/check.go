package suite

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"docket/domain/fault"
)

const (
	maxCases      = 1_000
	maxRepeat     = 20
	maxAttempts   = 2_000
	maxAssertions = 100 // in one case
	maxWeight     = 1e6
)

// Check records what is wrong with a suite, in fields that begin with at. What is merely Unsupported is no fault.
func Check(c *fault.Check, at string, cases []Case) {
	if len(cases) > maxCases {
		c.Fail(at, "has %d cases; keep at most %d", len(cases), maxCases)
		return
	}
	attempts, filled := 0, 0
	for i, one := range cases {
		one.check(c, fmt.Sprintf("%s[%d]", at, i), &filled)
		attempts += min(one.Attempts(), maxRepeat)
	}
	if attempts > maxAttempts {
		c.Fail(at, "would run %d times, repeats included; keep to %d", attempts, maxAttempts)
	}
}

func (c Case) check(check *fault.Check, at string, filled *int) {
	check.Prose(at+".description", c.Description)
	if kind := c.Vars.Kind(); !absent(c.Vars) && kind != '{' && kind != '"' { // text names a file, which is Unsupported
		check.Fail(at+".vars", "must be an object of named fields")
	}
	checkShare(check, at+".threshold", c.Threshold)
	c.Metadata.check(check, at+".metadata")
	count := 0
	walk(c.Assert, func(Assertion) { count++ })
	if count > maxAssertions {
		check.Fail(at+".assert", "has %d assertions; keep at most %d", count, maxAssertions)
		return
	}
	checkAssertions(check, at, c.Assert, c.variables(filled))
}

func (m Metadata) check(c *fault.Check, at string) {
	fault.OneOf(c, at+".kind", cmp.Or(m.Kind, Happy), Happy, Edge, Abuse)
	if m.Repeat < 0 || m.Repeat > maxRepeat {
		c.Fail(at+".repeat", "must be from 1 to %d", maxRepeat)
	}
	for i, r := range m.ToolResults {
		c.Line(fmt.Sprintf("%s.tool_results[%d].tool", at, i), r.Tool)
		if len(r.Result) == 0 {
			c.Fail(fmt.Sprintf("%s.tool_results[%d].result", at, i), "is required")
		}
	}
	for _, step := range slices.Sorted(maps.Keys(m.Answers)) {
		fault.OneOf(c, at+".answers."+step, m.Answers[step], "approve", "deny")
	}
}

func checkAssertions(c *fault.Check, at string, assertions []Assertion, vars variables) {
	for i, a := range assertions {
		a.check(c, fmt.Sprintf("%s.assert[%d]", at, i), vars)
	}
}

func (a Assertion) check(c *fault.Check, at string, vars variables) {
	c.Line(at+".type", a.Type)
	if weight := valueOr(a.Weight, 1); weight < 0 || weight > maxWeight {
		c.Fail(at+".weight", "must be from 0 to %.0f", maxWeight)
	}
	if !a.supported() || unsupportedValue(a.Value) != "" {
		return
	}
	var err error
	switch name, _ := a.base(); name {
	case assertSet:
		if len(a.Assert) == 0 {
			c.Fail(at+".assert", "is required")
		}
		checkShare(c, at+".threshold", a.Threshold)
		checkAssertions(c, at, a.Assert, vars)
		return
	case llmRubric:
		checkShare(c, at+".threshold", a.Threshold)
		_, err = vars.someText(a.Value)
	default:
		if valueOr(a.Threshold, 0) < 0 {
			c.Fail(at+".threshold", "must not be negative")
		}
		_, err = readers[name](a, vars)
	}
	if err != nil {
		c.Fail(at+".value", "%v", err)
	}
	if len(a.Assert) > 0 {
		c.Fail(at+".assert", "belongs only in an assert-set")
	}
}

func checkShare(c *fault.Check, field string, share *float64) {
	if n := valueOr(share, 0); n < 0 || n > 1 {
		c.Fail(field, "must be from 0 to 1")
	}
}
