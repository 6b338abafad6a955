package suite_test

import (
	"strings"
	"testing"

	"docket/domain/suite"
)

func TestEachWayOfWeakeningACaseIsNamed(t *testing.T) {
	const before = `
defaultTest: {assert: [{type: not-contains, value: sorry}]}
tests:
  - description: strict
    vars: {a: 1, b: 2}
    metadata: {must_pass: true, repeat: 3, answers: {ask: deny}, tool_results: [{tool: find, result: none}]}
    assert: [{type: equals, value: right}, {type: llm-rubric, value: polite, threshold: 0.9}]
  - {description: scored, threshold: 0.8, assert: [{type: contains, value: x, weight: 2}]}
  - {description: abuse, vars: {c: 3}, metadata: {kind: abuse}, assert: [{type: assert-set, assert: [{type: is-json}]}]}`
	const assertion = "has an assertion removed or changed"
	for name, c := range map[string]struct{ from, to, want string }{
		"nothing":              {"", "", ""},
		"renamed":              {"strict", "other", ""},
		"keys in other order":  {"a: 1, b: 2", "b: 2, a: 1", ""},
		"one more assertion":   {"{type: equals", "{type: is-json}, {type: equals", ""},
		"repeated more":        {"repeat: 3", "repeat: 4", ""},
		"a higher threshold":   {"0.8", "0.9", ""},
		"abuse to must-pass":   {"kind: abuse", "must_pass: true", ""},
		"removed":              {"  - {description: scored", "# ", "is gone"},
		"no assertions":        {"    assert: [{type: equals", "# ", assertion},
		"one assertion fewer":  {"{type: equals, value: right}, ", "", assertion},
		"another value":        {"right", "wrong", assertion},
		"a looser type":        {"equals", "icontains", assertion},
		"negated":              {"equals", "not-equals", assertion},
		"no weight":            {"value: right", "value: right, weight: 0", assertion},
		"reweighted":           {"weight: 2", "weight: 1", assertion},
		"an easier rubric":     {"0.9", "0.1", assertion},
		"a set with a score":   {"assert-set,", "assert-set, threshold: 0,", assertion},
		"no default":           {"defaultTest", "unused", assertion + assertion + assertion},
		"defaults turned off":  {"    vars:", "    options: {disableDefaultAsserts: true}\n    vars:", assertion},
		"renamed and gutted":   {"abuse, vars: {c: 3}, metadata: {kind: abuse}, assert:", "new, vars: {c: 3}, was:", assertion},
		"other vars":           {"a: 1", "a: 9", "has other vars"},
		"another tool result":  {"none", "some", "is given other tool results or answers"},
		"another answer":       {"deny", "approve", "is given other tool results or answers"},
		"a new threshold":      {"    vars:", "    threshold: 0\n    vars:", "passes on a score where every assertion had to pass"},
		"a lower threshold":    {"0.8", "0.1", "has its threshold lowered or removed"},
		"a diluted score":      {"weight: 2}", "weight: 2}, {type: regex, value: '.*', weight: 99}", "has its score shared among other assertions"},
		"must-pass is dropped": {"must_pass: true, ", "", "has ceased to block a release"},
		"abuse is dropped":     {"kind: abuse", "kind: edge", "has ceased to block a release"},
		"repeated less":        {"repeat: 3", "repeat: 1", "is repeated less often"},
	} {
		var got string
		for _, fate := range suite.NewIndex(parse(t, strings.Replace(before, c.from, c.to, 1), suite.YAML)).Trace(parse(t, before, suite.YAML)) {
			got += fate.Weakening
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestASavedCaseIsKeptOnce(t *testing.T) {
	replaced := parse(t, `[{description: own}, {description: As in run r1}, {description: named, metadata: {saved_from_run: r2}},
  {description: copied, vars: {a: 1}, metadata: {saved_from_run: r3}}]`, suite.YAML)
	file := parse(t, `[{description: named, vars: {b: 2}}, {description: copied, vars: {a: 1}, threshold: 1}]`, suite.YAML)
	const want = `[{"description":"named","vars":{"b":2}},{"description":"copied","metadata":{"saved_from_run":"r3"},"vars":{"a":1},"threshold":1},` +
		`{"description":"As in run r1"},{"description":"named","metadata":{"saved_from_run":"r2"}}]`
	once := suite.KeepSaved(file, replaced)
	wantJSON(t, once, want)
	wantJSON(t, suite.KeepSaved(file, once), want)
}
