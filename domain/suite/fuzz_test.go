package suite_test

import (
	"testing"

	"github.com/go-json-experiment/json"

	dt "docket/domain/domaintest"
	"docket/domain/input"
	"docket/domain/suite"
)

func FuzzASuiteIsRefusedOrCanBeStored(f *testing.F) {
	f.Add([]byte("defaultTest: {vars: {a: 1}}\nt: &t {type: regex, value: 'x+'}\ntests:\n- vars: {b: [1, 2]}\n  assert: [*t, {$ref: '#/t'}, {type: assert-set, assert: [*t]}]\n"))
	f.Add([]byte("q,__expected,__expected2,__metadata:kind,__threshold\n\"a,b\",not-contains:x,similar(0.5):y,abuse,0.5\n"))
	f.Add([]byte(`[{"vars": {"a": "b"}, "assert": [{"type": "is-json", "value": {"type": "object"}, "weight": 2}]}]`))
	f.Fuzz(func(t *testing.T, file []byte) {
		for _, format := range []suite.Format{suite.YAML, suite.JSON, suite.CSV} {
			cases, err := suite.Parse(file, format)
			if dt.Refusal(err) == dt.NotAFault {
				t.Fatalf("as %s: %v", format, err)
			} else if err != nil {
				continue
			}
			suite.Unsupported(cases)
			var back []suite.Case
			stored, err := json.Marshal(cases)
			if err == nil {
				err = input.JSON(stored, &back)
			}
			if err != nil || len(back) != len(cases) {
				t.Fatalf("as %s, %d cases became %d: %v", format, len(cases), len(back), err)
			}
		}
	})
}
