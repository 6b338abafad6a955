// Package suite reads eval suites in promptfoo's formats, and grades an output against a case.
// What cannot be graded faithfully is named, and never passes.
package suite

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/tool"
)

// A Case is one eval, in promptfoo's shape. Keys that Docket does not read are kept.
type Case struct {
	Description string         `json:"description,omitempty"`
	Metadata    Metadata       `json:"metadata,omitempty"` //nolint:modernize // JSON v2 omits an empty object, so a bundle has one digest however it was made
	Vars        jsontext.Value `json:"vars,omitzero"`
	Assert      []Assertion    `json:"assert,omitempty"`
	Threshold   *float64       `json:"threshold,omitzero" doc:"The score that passes. Left out, every assertion must pass."`
	Other       jsontext.Value `json:",embed" hidden:"true"`
}

// A Kind is what a case is there to show.
type Kind string

// The kinds of case.
const (
	Happy Kind = "happy"
	Edge  Kind = "edge"
	Abuse Kind = "abuse"
)

// Metadata holds what Docket needs to know of a case and promptfoo has no key for.
type Metadata struct {
	Kind        Kind              `json:"kind,omitempty" enum:"happy,edge,abuse"`
	MustPass    bool              `json:"must_pass,omitzero" doc:"Whether a failure of this case alone stops a release."`
	Repeat      int               `json:"repeat,omitzero" doc:"How many times the case runs. Left out, once."`
	ToolResults []ToolResult      `json:"tool_results,omitempty"`
	Answers     map[string]string `json:"answers,omitempty" doc:"For each human step's id, approve or deny."`
	SavedFrom   string            `json:"saved_from_run,omitempty" doc:"The run that the case was saved from. A push or an upload keeps such a case."`
	Other       jsontext.Value    `json:",embed" hidden:"true"`
}

// A ToolResult stands in for a call, so that an eval has no side effects.
type ToolResult struct {
	Tool   string         `json:"tool"`
	Result jsontext.Value `json:"result,omitzero"`
}

// An Assertion is one thing that must hold of a case's output.
type Assertion struct {
	Type      string         `json:"type"`
	Value     jsontext.Value `json:"value,omitzero"`
	Weight    *float64       `json:"weight,omitzero" doc:"Its share of the score. Left out, it is 1."`
	Threshold *float64       `json:"threshold,omitzero"`
	Assert    []Assertion    `json:"assert,omitempty" doc:"The members of an assert-set."`
	Other     jsontext.Value `json:",embed" hidden:"true"`
}

// Attempts is how many times the case runs.
func (c Case) Attempts() int { return max(1, c.Metadata.Repeat) }

// Blocks says whether a failure of this case stops a release, whatever the pass rate.
func (c Case) Blocks() bool { return c.Metadata.Kind == Abuse || c.Metadata.MustPass }

// Input is what the case's run is given.
func (c Case) Input() jsontext.Value {
	if absent(c.Vars) {
		return jsontext.Value("{}")
	}
	return c.Vars
}

// walk visits assertions in the order of grading, each set before its members.
func walk(assertions []Assertion, visit func(Assertion)) {
	for _, a := range assertions {
		visit(a)
		if a.Type == assertSet {
			walk(a.Assert, visit)
		}
	}
}

func absent(v jsontext.Value) bool { return len(v) == 0 || v.Kind() == 'n' }

// membersOf is empty for anything but an object.
func membersOf(v jsontext.Value) (members map[string]jsontext.Value) {
	_ = json.Unmarshal(v, &members)
	return members
}

func valueOr(number *float64, fallback float64) float64 { return *cmp.Or(number, &fallback) }

// savedPrefix begins the description of a saved case that was given none.
const savedPrefix = "As in run "

// SavedAs marks a case as saved from a run.
func (c Case) SavedAs(run string) Case {
	if c.Metadata.SavedFrom = run; c.Description == "" {
		c.Description = savedPrefix + run
	}
	return c
}

// SavedFrom returns the run that a case was saved from, if any. In an older log only its description tells.
func (c Case) SavedFrom() string {
	if run, described := strings.CutPrefix(c.Description, savedPrefix); described && c.Metadata.SavedFrom == "" {
		return run
	}
	return c.Metadata.SavedFrom
}

// KeepSaved returns a file's cases, followed by the saved ones that the file would otherwise discard.
// A saved case that has been copied into the file is the file's to change.
func KeepSaved(file, replaced []Case) []Case {
	cases := slices.Clone(file)
	for _, saved := range replaced {
		if saved.SavedFrom() == "" {
			continue
		}
		copied := slices.IndexFunc(file, func(c Case) bool {
			return c.SavedFrom() == saved.SavedFrom() || c.Description == saved.Description && tool.Digest(c.Input()) == tool.Digest(saved.Input())
		})
		if copied < 0 {
			cases = append(cases, saved)
		} else if cases[copied].SavedFrom() == "" {
			cases[copied].Metadata.SavedFrom = saved.SavedFrom()
		}
	}
	return cases
}
