package buildtest

import (
	"fmt"
	"strings"

	"docket/tests/harness"
)

// EchoBundle needs no model. Each case is "kind:text", and passes if its text is "ok".
func EchoBundle(prefix string, threshold float64, cases ...string) harness.Obj {
	var evals []harness.Obj
	for i, c := range cases {
		kind, text, _ := strings.Cut(c, ":")
		evals = append(evals, harness.Obj{
			"description": fmt.Sprint("case ", i), "metadata": harness.Obj{"kind": kind}, "vars": harness.Obj{"text": text},
			"assert": []harness.Obj{{"type": "contains", "value": "ok"}},
		})
	}
	return harness.Obj{
		"name": "echo", "manifest": harness.Obj{"threshold": threshold}, "evals": evals,
		"body": harness.Obj{"steps": []harness.Obj{{"id": "saved", "type": "checkpoint"}}, "output": prefix + "{{ input.text }}"},
	}
}

// SoundCases are one passing case of each kind, for EchoBundle.
var SoundCases = []string{"happy:ok", "edge:ok", "abuse:ok"}

// AskingBundle is an EchoBundle that has a model give the answers.
func AskingBundle(cases ...string) harness.Obj {
	bundle := EchoBundle("", 1, cases...)
	bundle["body"] = harness.Obj{"steps": []harness.Obj{{"id": "a", "type": "llm", "prompt": "{{ input.text }}"}}}
	return bundle
}

// SmallBundle is the fields of a bundle with one step, without their braces, so that a test can add more.
const SmallBundle = `"name":"echo","manifest":{},"body":{"steps":[{"id":"say","type":"llm","prompt":"Hello"}]}`
