package suite_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"docket/domain/fault"
	"docket/domain/suite"
	"docket/tests/harness"
)

func parse(t *testing.T, file string, f suite.Format) []suite.Case {
	t.Helper()
	cases, err := suite.Parse([]byte(file), f)
	if err != nil {
		t.Fatalf("%q: %v", file, err)
	}
	return cases
}

func wantJSON(t *testing.T, cases []suite.Case, want string) {
	t.Helper()
	if got, err := json.Marshal(cases); err != nil || string(got) != want {
		t.Errorf("got  %s (%v)\nwant %s", got, err, want)
	}
}

func wantFault(t *testing.T, err error, want string) {
	t.Helper()
	if f, ok := errors.AsType[*fault.Error](err); !ok || !strings.Contains(f.Detail, want) {
		t.Errorf("got %v, want a fault with %q", err, want)
	}
}

func TestDefaultsAndReferencesAreWrittenOut(t *testing.T) {
	wantJSON(t, parse(t, `
defaultTest: {vars: {a: 1, b: 2}, metadata: {must_pass: true}, threshold: 0.5, assert: [{type: is-json}]}
templates: {polite: {type: contains, value: please}}
tests:
  - {vars: {b: Yes}, metadata: {must_pass: false, team: x}, assert: [{$ref: "#/templates/polite", weight: 2}], note: kept}
  - {options: {disableDefaultAsserts: true}, assert: [{type: is-json, value: {items: {$ref: "#/$defs/x"}}}]}
`, suite.YAML), `[{"metadata":{"team":"x"},"vars":{"a":1,"b":"Yes"},`+
		`"assert":[{"type":"is-json"},{"type":"contains","value":"please","weight":2}],"threshold":0.5,"note":"kept"},`+
		`{"metadata":{"must_pass":true},"vars":{"a":1,"b":2},"assert":[{"type":"is-json","value":{"items":{"$ref":"#/$defs/x"}}}],`+
		`"threshold":0.5,"options":{"disableDefaultAsserts":true}}]`)
}

func TestCSVReadsTheSameHoweverItWasSaved(t *testing.T) {
	const plain = "ask,__expected,__expected2,__threshold,__metadata:must_pass\nHi,not-icontains: bye,note: x,0.5,true\n"
	for _, file := range []string{
		plain,
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		strings.ReplaceAll(plain, ",", "\t"),
		strings.ReplaceAll(plain, ",", ", "),
		"Our \"evals\", May\n\n" + plain + ",,,,\n\n",
		"ask; __Expected ;__EXPECTED2;__Threshold;__Metadata:Must_Pass;\nHi;not-icontains: bye;note: x;0,5;TRUE;\n",
	} {
		wantJSON(t, parse(t, file, suite.CSV), `[{"metadata":{"must_pass":true},"vars":{"ask":"Hi"},`+
			`"assert":[{"type":"not-icontains","value":"bye"},{"type":"equals","value":"note: x"}],"threshold":0.5}]`)
	}
}

func TestAFileThatCannotBeReadSaysWhere(t *testing.T) {
	var bomb strings.Builder
	for i := range 40 {
		fmt.Fprintf(&bomb, "n%d: [{$ref: '#/n%d'}, {$ref: '#/n%[2]d'}]\n", i, i+1)
	}
	for _, c := range []struct {
		format     suite.Format
		file, want string
	}{
		{suite.YAML, "", "has no cases"},
		{suite.YAML, "tests: file://more.csv", "tests points to another file"},
		{suite.YAML, "[{}, 'file://more.csv']", "tests[1] points to another file"},
		{suite.YAML, "[{assert: [{$ref: '#/gone'}]}]", "tests[0].assert[0].$ref is"},
		{suite.YAML, "tests: [{$ref: '#/tests/0'}]", "leads back to itself"},
		{suite.YAML, "tests: [{assert: [{$ref: '#/tests/0'}]}]", "leads back to itself"},
		{suite.YAML, bomb.String() + "n40: x\ntests: [{vars: {$ref: '#/n0'}}]", "grows by more than"},
		{suite.YAML, "defaultTest: {assert: x}\ntests: [{}]", "defaultTest.assert must be a list"},
		{suite.YAML, "scenarios: []\ntests: [{}]", "scenarios cannot be run"},
		{suite.JSON, `[{"assert":[{"weight":"2"}]}]`, "tests[0].assert[0].weight must be a number"},
		{suite.JSON, "[\n{", "line 2"},
		{suite.CSV, "ask,expected\nHi,Ho", "__expected"},
		{suite.CSV, "Title\nask,__expected\nHi,Ho,Hum", "3 cells at line 3"},
		{suite.CSV, "ask,__expected\n\"Hi,Ho", "line 2"},
		{suite.CSV, "__expected,__threshold\nHi,half", "line 2: threshold must be a number"},
		{suite.CSV, "__expected,__treshold\nHi,1", "__treshold"},
		{"toml", "", "YAML, JSON or CSV"},
	} {
		_, err := suite.Parse([]byte(c.file), c.format)
		wantFault(t, err, c.want)
	}
}

func TestRealSuitesAreRead(t *testing.T) {
	want := map[string]string{
		"mistral-code-generation.yaml": "4 []",
		"self-grading.tests.csv":       "10 []",
		"separate-tests1.yaml":         "6 [javascript]",
		"simple-csv.tests.csv":         "4 []",
		"simple-test.yaml":             "5 [javascript python similar]",
	}
	for _, path := range harness.Samples(t, "evals/*") {
		cases := parse(t, harness.Read(t, path), suite.Format(filepath.Ext(path)[1:]))
		var check fault.Check
		suite.Check(&check, "evals", cases)
		if got := fmt.Sprint(len(cases), suite.Unsupported(cases)); got != want[filepath.Base(path)] || check.Err() != nil {
			t.Errorf("%s: got %s, %v", path, got, check.Err())
		}
	}
}
