package buildout

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/input"
	"docket/domain/roster"
	"docket/domain/suite"
	"docket/domain/tool"
)

// MaxBundleSize bounds a bundle as JSON, so that a version fits one append.
const MaxBundleSize = 900 << 10

// A Bundle is one version of an agent: what it may use, what it does, and the cases that it must pass.
type Bundle struct {
	Name     string       `json:"name"`
	Manifest Manifest     `json:"manifest"`
	Body     Body         `json:"body"`
	Evals    []suite.Case `json:"evals,omitempty"`
}

// A Manifest declares what a buildout asks for. It grants nothing.
type Manifest struct {
	Description string   `json:"description,omitempty"`
	Threshold   *float64 `json:"threshold,omitzero" doc:"The pass rate that QA demands, from 0 to 1. Left out, it is 1."`
	Tools       []Tool   `json:"tools,omitempty"`
	Sources     []Source `json:"sources,omitempty"`
}

// PassMark returns the threshold, or its default.
func (m Manifest) PassMark() float64 { return *cmp.Or(m.Threshold, new(1.0)) }

// Tool returns the tool that the manifest declares under a name.
func (m Manifest) Tool(name string) (Tool, bool) {
	if i := slices.IndexFunc(m.Tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return m.Tools[i], true
	}
	return Tool{}, false
}

// Document returns the document of a source, or "".
func (m Manifest) Document(source string) folio.DocumentID {
	if i := slices.IndexFunc(m.Sources, func(s Source) bool { return s.Name == source }); i >= 0 {
		return m.Sources[i].Document
	}
	return ""
}

// A Tool is a call that the body may make.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Args        jsontext.Value `json:"args,omitzero" doc:"A JSON Schema."`
	Result      jsontext.Value `json:"result,omitzero" doc:"A JSON Schema."`
	Policy      tool.Policy    `json:"policy,omitempty" enum:"auto,approve,approve-dual,deny" doc:"Left out, it is approve."`
}

// Demands returns the tool's policy.
func (t Tool) Demands() tool.Policy { return cmp.Or(t.Policy, tool.Approve) }

// Definition returns what a model is told of the tool.
func (t Tool) Definition() tool.Definition {
	d := tool.Definition{Name: t.Name, Description: t.Description, Arguments: t.Args, Result: t.Result}
	if d.Arguments == nil {
		d.Arguments = jsontext.Value(`{"type":"object"}`)
	}
	return d
}

// A Source is a document that the body may retrieve from.
type Source struct {
	Name     string           `json:"name"`
	Document folio.DocumentID `json:"document"`
}

// A Body is the steps that an agent takes, and what it answers.
type Body struct {
	Steps    []Step            `json:"steps"`
	Handlers map[string]string `json:"handlers,omitempty" doc:"Named CEL expressions, used as handlers.NAME."`
	Output   string            `json:"output,omitempty" doc:"Left out, it is the text of the last step that has any."`
}

// NeedsModel reports whether any step calls one.
func (b Body) NeedsModel() bool {
	return slices.ContainsFunc(b.Steps, func(s Step) bool { return s.Type == LLMStep })
}

func (b Bundle) needsModel() bool {
	return b.Body.NeedsModel() || slices.ContainsFunc(b.Evals, func(c suite.Case) bool { return len(c.Rubrics()) > 0 })
}

// historyReference matches input.history in each of CEL's spellings, within JSON.
var historyReference = regexp.MustCompile(`input\W{1,8}history\b`)

// ReadsHistory reports whether any expression may use input.history. Other bodies are not given it,
// which keeps a conversation out of runs, and so of saved cases, that have no use for it.
func (b Body) ReadsHistory() bool {
	text, _ := json.Marshal(b) // it has been stored
	return historyReference.Match(text)
}

// Step returns the step that has an id, or an empty one.
func (b Body) Step(id string) (step Step) {
	if i := slices.IndexFunc(b.Steps, func(s Step) bool { return s.ID == id }); i >= 0 {
		step = b.Steps[i]
	}
	return step
}

// A StepType is one of the five things that a step can be.
type StepType string

// The step types.
const (
	LLMStep        StepType = "llm"
	ToolStep       StepType = "tool"
	RetrievalStep  StepType = "retrieval"
	CheckpointStep StepType = "checkpoint"
	HumanStep      StepType = "human"
)

// A Step has an id, a type, perhaps a condition, and the fields of its type.
type Step struct {
	ID   string   `json:"id"`
	Type StepType `json:"type" enum:"llm,tool,retrieval,checkpoint,human"`
	When string   `json:"when,omitempty"`

	Prompt string      `json:"prompt,omitempty"`
	Tools  []string    `json:"tools,omitzero"`
	Tier   roster.Tier `json:"tier,omitempty" enum:"cheap,mid,powerful"`

	Tool string         `json:"tool,omitempty"`
	Args jsontext.Value `json:"args,omitzero"`

	Source string `json:"source,omitempty"`
	Query  string `json:"query,omitempty"`
	Limit  int    `json:"limit,omitzero" doc:"How many chunks, up to 20. By default, 5."`

	Approver access.PersonID `json:"approver,omitempty"`
	Preview  string          `json:"preview,omitempty"`
}

// ParseYAML reads a bundle's file.
func ParseYAML(file []byte) (b Bundle, err error) {
	err = input.YAMLFile(file, &b)
	return b, err
}

// A Digest identifies a bundle by its content, whatever the format and the order of keys it came in.
type Digest string

func digestOf(b Bundle) (digest Digest, size int, err error) {
	data, err := json.Marshal(b)
	if err != nil {
		return "", 0, err
	}
	canonical := jsontext.Value(data)
	if err := canonical.Canonicalize(jsontext.CanonicalizeRawInts(false)); err != nil {
		return "", 0, err
	}
	sum := sha256.Sum256(canonical)
	return Digest("sha256:" + hex.EncodeToString(sum[:])), len(data), nil
}
