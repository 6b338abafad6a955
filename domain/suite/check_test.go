package suite_test

import (
	"slices"
	"strings"
	"testing"

	"docket/domain/fault"
	"docket/domain/suite"
)

func check(cases []suite.Case) error {
	var c fault.Check
	suite.Check(&c, "evals", cases)
	return c.Err()
}

func TestCheckNamesTheField(t *testing.T) {
	for file, want := range map[string]string{
		"vars: [1]":                                            "vars must be an object",
		"threshold: 80":                                        "threshold must be from 0 to 1",
		"metadata: {kind: sad}":                                "metadata.kind",
		"metadata: {repeat: 21}":                               "metadata.repeat",
		"metadata: {answers: {send: ok}}":                      "metadata.answers.send",
		"metadata: {tool_results: [{result: 1}]}":              "metadata.tool_results[0].tool",
		"assert: [{value: x}]":                                 "assert[0].type is required",
		"assert: [{type: contains}]":                           "assert[0].value is required",
		"assert: [{type: contains-all, value: []}]":            "assert[0].value must list",
		"assert: [{type: equals, value: '{{who}}'}]":           "assert[0].value uses {{who}}",
		"assert: [{type: regex, value: '(?=x)'}]":              "assert[0].value is not a pattern",
		"assert: [{type: is-json, value: {type: 1}}]":          "assert[0].value is not a valid JSON Schema",
		"assert: [{type: is-json, weight: -1}]":                "assert[0].weight",
		"assert: [{type: word-count, value: {mni: 1}}]":        "assert[0].value must be a number",
		"assert: [{type: assert-set, assert: [{type: null}]}]": "assert[0].assert[0].type",
	} {
		wantFault(t, check(parse(t, "[{"+file+"}]", suite.YAML)), "evals[0]."+want)
	}
	wantFault(t, check(make([]suite.Case, 1001)), "1001 cases")
	wantFault(t, check(slices.Repeat([]suite.Case{{Metadata: suite.Metadata{Repeat: 20}}}, 101)), "2020 times")
}

func TestWhatCannotBeRunIsNamedButIsNoFault(t *testing.T) {
	cases := parse(t, `
- {vars: {a: "file://a.txt"}, options: {transform: x}}
- {vars: {a: "{{b}}", b: "{{ 7*7 }}"}, providerOutput: x}
- assert:
  - {type: assert-set, assert: [{type: not-similar}]}
  - {type: contains, value: x, transform: y}
  - {type: is-json, value: "file://schema.json"}
  - {type: contains-any, value: ["{{ a | upper }}"]}
`, suite.YAML)
	cases = append(cases, parse(t, "__expected1,__expected2\nfn:true,rouge-n(0.5):x", suite.CSV)...)
	const want = "file:// values, file:// vars, javascript, not-similar, options.transform, providerOutput, rouge-n, " +
		"template syntax beyond {{var}}, transform, {{var}} inside vars"
	if got := strings.Join(suite.Unsupported(cases), ", "); got != want || check(cases) != nil {
		t.Errorf("got %s, and the fault %v", got, check(cases))
	}
}
