package buildout

import (
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	dt "docket/domain/domaintest"
	"docket/domain/input"
)

const everyStep = `
name: sales-followup
manifest:
  description: Chases stalled deals.
  threshold: 0.9
  tools:
    - {name: sales.send_followup, description: Sends., args: {type: object}, result: {type: string}, policy: approve}
  sources:
    - {name: terms, document: d}
body:
  steps:
    - {id: find, type: retrieval, source: terms, query: "{{ input.question }}"}
    - {id: draft, type: llm, prompt: "Use {{ steps.find.text }}", tools: []}
    - {id: saved, type: checkpoint}
    - {id: review, type: human, approver: builder, preview: "{{ steps.draft.text }}"}
    - {id: send, type: tool, tool: sales.send_followup, args: {to: x}, when: input.send}
  output: "{{ steps.draft.text }}"
evals:
  - {description: Asks, metadata: {kind: happy}, vars: {question: Why}, assert: [{type: icontains, value: because}]}
`

func digestOfYAML(text string) (Digest, error) {
	b, err := ParseYAML([]byte(text))
	if err != nil {
		return "", err
	}
	return validate(b)
}

func TestTheExampleIsValid(t *testing.T) {
	file, err := os.ReadFile("../../examples/sales-followup.yaml")
	if err == nil {
		_, err = digestOfYAML(string(file))
	}
	if err != nil {
		t.Error(err)
	}
}

func TestFaultsAreReportedByField(t *testing.T) {
	const schema, args = "{type: object}", "invalid manifest.tools[0].args"
	tool := "    - {name: t, args: {enum: [" + strings.Repeat("1,", 2000-2) + "]}}\n"
	var tools string
	for _, letter := range "abcdefghij" {
		tools += strings.Replace(tool, "name: t", "name: "+string(letter), 1)
	}
	for _, c := range []struct{ name, from, to, want string }{
		{"as it is", "", "", ""},
		{"empty", everyStep, "", "invalid name body.steps"},
		{"a percentage", "0.9", "90", "invalid manifest.threshold"},
		{"a misspelt key", "threshold", "treshold", "invalid manifest.treshold"},
		{"an unknown policy", "policy: approve", "policy: maybe", "invalid manifest.tools[0].policy"},
		{"a bad tool name", "name: sales.send_followup", "name: a b", "invalid manifest.tools[0].name body.steps[4].tool"},
		{"an undeclared source", "source: terms", "source: prices", "invalid body.steps[0].source"},
		{"an undeclared tool", "tools: []", "tools: [crm.find]", "invalid body.steps[1].tools[0]"},
		{"a repeated id", "id: saved", "id: find", "invalid body.steps[2].id"},
		{"an id that is no identifier", "id: saved", "id: save-it", "invalid body.steps[2].id"},
		{"an unknown type", "checkpoint", "shell", "invalid body.steps[2].type"},
		{"another type's fields", "type: llm", "type: tool", "invalid body.steps[1].prompt body.steps[1].tool"},
		{"arguments in a list", "{to: x}", "[x]", "invalid body.steps[4].args"},
		{"an unknown kind of case", "happy", "sad", "invalid evals[0].metadata.kind"},
		{"vars in a list", "{question: Why}", "[Why]", "invalid evals[0].vars"},
		{"an assertion with no type", "type: icontains, ", "", "invalid evals[0].assert[0].type"},
		{"promptfoo's other keys", "kind: happy}", "kind: happy, team: a}, options: {b: 1}", ""},
		{"too large", "Use", strings.Repeat("x", MaxBundleSize), "too_large"},

		{"a schema that is wrong", schema, "{type: thing}", args},
		{"a schema elsewhere", schema, `{$ref: "other.json"}`, args},
		{"a schema that refers to nothing", schema, `{$ref: "#/$defs/a"}`, args},
		{"a recursive schema", schema, `{items: {$ref: "#"}}`, ""},
		{"a pattern", schema, `{pattern: "^a+$"}`, ""},
		{"a broken pattern", schema, `{pattern: "("}`, args},
		{"an intricate schema", schema, "{allOf: [" + strings.Repeat("{},", 2000) + "]}", args},
		{"intricate schemas", "  sources:", tools + "  sources:", "invalid manifest.tools[10].args"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, err := digestOfYAML(strings.Replace(everyStep, c.from, c.to, 1)); dt.Refusal(err) != c.want {
				t.Errorf("got %q (%v), want %q", dt.Refusal(err), err, c.want)
			}
		})
	}
}

func TestASchemaWithAVastNumberIsRefused(t *testing.T) {
	var v validation
	if v.schema("args", jsontext.Value(`{"multipleOf":1e9999999}`)); dt.Refusal(v.Err()) != "invalid args" {
		t.Errorf("got %v", v.Err())
	}
}

func TestADigestIsOfTheContentNotTheFormat(t *testing.T) {
	const asYAML = "name: é\nbody: {steps: [{id: a, type: checkpoint}]}\nevals: [{vars: {x: 1.0, y: b}, note: kept}]"
	var b Bundle
	if err := input.JSON([]byte(`{"evals":[{"note":"kept","vars":{"y":"b", "x":1}}],
		"body":{"steps":[{"type":"checkpoint","id":"a"}]},"name":"\u00e9"}`), &b); err != nil {
		t.Fatal(err)
	}
	want, _ := validate(b)
	if got, err := digestOfYAML(asYAML); err != nil || got != want {
		t.Errorf("YAML gives %s (%v), and JSON %s", got, err, want)
	}
	if got, _ := digestOfYAML(strings.Replace(asYAML, "kept", "other", 1)); got == want {
		t.Error("a key that Docket does not read is left out of the digest")
	}
}

func TestVersions(t *testing.T) {
	type events = dt.Events
	type command = func(*Buildout) (events, error)
	steps := Body{Steps: []Step{{ID: "a", Type: CheckpointStep}}}
	first, second := Bundle{Name: "first", Body: steps}, Bundle{Name: "second", Body: steps}
	firstDigest, _ := validate(first)
	secondDigest, _ := validate(second)
	adds := func(by access.Principal, bundle Bundle) command {
		return func(b *Buildout) (events, error) {
			_, decided, err := b.AddVersion(by, bundle)
			return decided, err
		}
	}
	revises := func(by access.Principal, number int, bundle Bundle) command {
		return func(b *Buildout) (events, error) { return b.Revise(by, number, bundle) }
	}
	created := events{Created{ID: "b", Workspace: dt.Workspace}, VersionCreated{About: About{1}, Owner: "builder", Digest: firstDigest, Bundle: first}}
	revised := events{VersionRevised{About: About{1}, Author: "builder", Digest: secondDigest, Bundle: second}}
	dt.Run(t, Buildouts, nil, []dt.Example[Buildout]{
		{Name: "the first", When: func(*Buildout) (events, error) { return Create(dt.Builder, "b", dt.Workspace, first) }, Then: created},
		{Name: "of no buildout", When: adds(dt.Admin, first), Refused: "not_found"},
	})
	dt.Run(t, Buildouts, created, []dt.Example[Buildout]{
		{Name: "the next", When: adds(dt.Colleague, second), Then: events{VersionCreated{About: About{2}, Owner: "colleague", Digest: secondDigest, Bundle: second}}},
		{Name: "an invalid one", When: adds(dt.Builder, Bundle{Body: steps}), Refused: "invalid name"},
		{Name: "a viewer adds", When: adds(dt.Viewer, second), Refused: "forbidden"},
		{Name: "an outsider adds", When: adds(dt.Outsider, second), Refused: "not_found"},
		{Name: "a revision", When: revises(dt.Builder, 1, second), Then: revised},
		{Name: "the same revision", Given: revised, When: revises(dt.Builder, 1, second)},
		{Name: "no such version", When: revises(dt.Builder, 2, second), Refused: "not_found"},
		{Name: "a viewer revises", When: revises(dt.Viewer, 1, second), Refused: "forbidden"},
	})
}
