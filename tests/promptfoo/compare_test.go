// Package promptfoo_test checks Docket's verdicts and scores against those of the real promptfoo.
package promptfoo_test

import (
	"embed"
	"encoding/csv"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"docket/domain/suite"
	"docket/tests/npmtest"
	"docket/tests/pgtest"
)

//go:embed package.json package-lock.json
var manifest embed.FS

//go:embed testdata/composite.yaml
var composite []byte

var outputs = []string{
	"Hello world", "hello, WORLD! It costs 42 €", "Héllo wörld 😀", "one\ntwo  three\n", "42",
	`{"name":"Ada","age":36,"mail":"ada@example.com"}`, `{"age":36.0, "name":"Ada", "mail":"none"}`,
	`First {"a":{"name":"Ada"}} and then {"name":7}.`, "```json\n{\"name\":\"Bo\"}\n```", `[1,"world"]`,
}

const named = `{"type":"object","required":["name"],"properties":{"name":{"type":"string"},"mail":{"format":"email"}}}`

// Each of these meets every output, both as it is and in its not- form.
var assertions = []struct{ kind, rest string }{
	{"equals", `"value":"Hello {{ who }}"`},
	{"equals", `"value":42`},
	{"equals", `"value":{"name":"Ada","age":36,"mail":"none"}`},
	{"contains", `"value":"{{who}}"`},
	{"contains", `"value":42`},
	{"icontains", `"value":"WÖRLD"`},
	{"contains-any", `"value":["Ada","{{who}}"]`},
	{"contains-any", `"value":"two, \"hello, W\""`},
	{"contains-all", `"value":["name","Ada"]`},
	{"icontains-any", `"value":["ADA","TWO"]`},
	{"icontains-all", `"value":"HELLO, world"`},
	{"starts-with", `"value":"Hello"`},
	{"regex", `"value":"^\\w+$|\\d{2} €"`},
	{"regex", `"value":"one.two|three$"`},
	{"is-json", `"weight":2`},
	{"is-json", `"value":` + named},
	{"contains-json", `"weight":1`},
	{"contains-json", `"value":` + named},
	{"levenshtein", `"value":"Hello world"`},
	{"levenshtein", `"value":"Hello world","threshold":4`},
	{"word-count", `"value":2`},
	{"word-count", `"value":{"min":3,"max":5}`},
}

var cells = []string{
	"Hello world", "note: Hello", "contains: world", "not-icontains:HELLO", `contains-any:Ada,"hello, W"`, "is-json",
	"is-json:" + named, "levenshtein(5):Hello world", "levenshtein:Hello worl", "regex:^H.llo", "word-count:2",
}

func TestVerdictsAndScoresAgreeWithPromptfoo(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		pgtest.Lacking(t, "promptfoo's SQLite module is pinned for linux/amd64")
	}
	dir := t.TempDir()
	ours := map[string]suite.Case{}
	for format, file := range map[suite.Format][]byte{suite.JSON: everyAssertion(), suite.CSV: everyCell(t), suite.YAML: composite} {
		write(t, dir, "tests."+string(format), file)
		cases, err := suite.Parse(file, format)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range cases {
			ours[c.Description] = c
		}
	}

	theirs := evaluate(t, dir)
	if len(theirs) != len(ours) {
		t.Errorf("promptfoo graded %d cases, and Docket read %d", len(theirs), len(ours))
	}
	for _, want := range theirs {
		got := ours[want.TestCase.Description].Grade(suite.Observed{Output: want.Response.Output, Judgements: want.TestCase.Metadata.Judgements})
		if got.Pass != want.Success || math.Abs(got.Score-want.Score) > 1e-9 {
			t.Errorf("%s: got %+v; promptfoo gives %v, %v: %.200s", want.TestCase.Description, got, want.Success, want.Score, want.Error)
		}
	}
	t.Logf("compared %d cases", len(theirs))
}

func everyAssertion() []byte {
	var tests []string
	for _, output := range outputs {
		for _, a := range assertions {
			for _, kind := range []string{a.kind, "not-" + a.kind} {
				tests = append(tests, fmt.Sprintf(`{"description":%q,"vars":{"output":%q,"who":"world"},"assert":[{"type":%q,%s}]}`,
					fmt.Sprintf("%s %s on %q", kind, a.rest, output), output, kind, a.rest))
			}
		}
	}
	return []byte("[" + strings.Join(tests, ",") + "]")
}

func everyCell(t *testing.T) []byte {
	rows := [][]string{{"__description", "output", "__expected1", "__expected2", "__threshold"}}
	for _, output := range outputs {
		for _, cell := range cells {
			rows = append(rows, []string{fmt.Sprintf("the cell %q on %q", cell, output), output, cell, "", ""})
		}
		rows = append(rows, []string{fmt.Sprintf("two cells on %q", output), output, "is-json", "contains:Ada", "0.5"})
	}
	var file strings.Builder
	if err := csv.NewWriter(&file).WriteAll(rows); err != nil {
		t.Fatal(err)
	}
	return []byte(file.String())
}

type result struct {
	Success  bool
	Score    float64
	Error    string
	Response struct{ Output string }
	TestCase struct {
		Description string
		Metadata    struct{ Judgements []string }
	}
}

// The grader echoes too, and its prompt is the rubric: so a rubric that is a judgement gets that judgement.
const config = `
prompts: ["{{output}}"]
providers: [echo]
defaultTest: {options: {provider: echo, rubricPrompt: "{{rubric}}"}}
tests: [file://tests.json, file://tests.csv, file://tests.yaml]
`

func evaluate(t *testing.T, dir string) []result {
	// Its optional packages are the SDKs of providers, and a browser.
	installed := npmtest.Install(t, manifest, "--omit=optional")
	write(t, dir, "promptfooconfig.yaml", []byte(config))
	node := exec.CommandContext(t.Context(), npmtest.Node(t), filepath.Join(installed, "node_modules", ".bin", "promptfoo"),
		"eval", "--no-cache", "--no-write", "--no-share", "--no-table", "--no-progress-bar", "--output", "results.json")
	node.Dir, node.SysProcAttr = dir, pgtest.DieWithParent()
	node.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "PROMPTFOO_FAILED_TEST_EXIT_CODE=0", "PROMPTFOO_CACHE_ENABLED=false",
		"PROMPTFOO_DISABLE_TELEMETRY=1", "PROMPTFOO_DISABLE_UPDATE=1", "PROMPTFOO_DISABLE_REMOTE_GENERATION=1",
	}
	// With telemetry off it still reports that fact, so it is given no way to.
	write(t, dir, "offline.cjs", []byte(`globalThis.fetch = async () => new Response("{}");`))
	node.Env = append(node.Env, "NODE_OPTIONS=--require ./offline.cjs")
	log, err := node.CombinedOutput()
	if err != nil {
		t.Fatalf("promptfoo: %v\n%s", err, log)
	}
	data, err := os.ReadFile(filepath.Join(dir, "results.json"))
	var file struct{ Results struct{ Results []result } }
	if err == nil {
		err = json.Unmarshal(data, &file, json.MatchCaseInsensitiveNames(true))
	}
	if err != nil {
		t.Fatalf("%v\n%s", err, log)
	}
	return file.Results.Results
}

func write(t *testing.T, dir, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
		t.Fatal(err)
	}
}
