package buildout

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/folio"
	"docket/domain/input"
	"docket/domain/tool"
)

// MaxBundleSize bounds a bundle as JSON, so that a version fits one append.
const MaxBundleSize = 900 << 10

// A Bundle is one version of an agent: what it may use, what it does, and the cases that it must pass.
type Bundle struct {
	Name     string   `json:"name"`
	Manifest Manifest `json:"manifest"`
	Body     Body     `json:"body"`
	Evals    []Case   `json:"evals,omitempty"`
}

// A Manifest declares what a buildout asks for. It grants nothing.
type Manifest struct {
	Description string   `json:"description,omitempty"`
	Threshold   *float64 `json:"threshold,omitzero" doc:"The pass rate that QA demands, from 0 to 1. Left out, it is 1."`
	Tools       []Tool   `json:"tools,omitempty"`
	Sources     []Source `json:"sources,omitempty"`
}

// A Tool is a call that the body may make.
type Tool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitempty"`
	Args        jsontext.Value `json:"args,omitzero" doc:"A JSON Schema."`
	Result      jsontext.Value `json:"result,omitzero" doc:"A JSON Schema."`
	Policy      tool.Policy    `json:"policy,omitempty" enum:"auto,approve,approve-dual,deny" doc:"Left out, it is approve."`
}

// A Source is a document that the body may retrieve from.
type Source struct {
	Name     string           `json:"name"`
	Document folio.DocumentID `json:"document"`
}

// A Body is the steps that an agent takes, and what it answers.
type Body struct {
	Steps  []Step `json:"steps"`
	Output string `json:"output,omitempty"`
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

	Prompt string   `json:"prompt,omitempty"`
	Tools  []string `json:"tools,omitzero"`

	Tool string         `json:"tool,omitempty"`
	Args jsontext.Value `json:"args,omitzero"`

	Source string `json:"source,omitempty"`
	Query  string `json:"query,omitempty"`

	Approver access.PersonID `json:"approver,omitempty"`
	Preview  string          `json:"preview,omitempty"`
}

// A Case is one eval, in promptfoo's shape. Keys that Docket does not read are kept.
type Case struct {
	Description string         `json:"description,omitempty"`
	Metadata    CaseMetadata   `json:"metadata,omitzero"`
	Vars        jsontext.Value `json:"vars,omitzero"`
	Assert      []Assertion    `json:"assert,omitempty"`
	Other       jsontext.Value `json:",embed" hidden:"true"`
}

// A CaseKind is what a case is there to show.
type CaseKind string

// The kinds of case.
const (
	Happy CaseKind = "happy"
	Edge  CaseKind = "edge"
	Abuse CaseKind = "abuse"
)

// CaseMetadata labels a case.
type CaseMetadata struct {
	Kind  CaseKind       `json:"kind,omitempty" enum:"happy,edge,abuse"`
	Other jsontext.Value `json:",embed" hidden:"true"`
}

// An Assertion is one thing that must hold of a case's output.
type Assertion struct {
	Type  string         `json:"type"`
	Value jsontext.Value `json:"value,omitzero"`
	Other jsontext.Value `json:",embed" hidden:"true"`
}

// ParseYAML reads a bundle's file.
func ParseYAML(file []byte) (b Bundle, err error) {
	text, err := input.Text(file)
	if err != nil {
		return b, err
	}
	err = input.YAML(text, &b)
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
