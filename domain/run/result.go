package run

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/fault"
	"docket/domain/folio"
)

// An Outcome is how a tool call went. A model must never take one of these for another, or for an empty answer.
type Outcome string

// The outcomes.
const (
	OK               Outcome = "ok"
	ToolFailed       Outcome = "failed"
	NotGranted       Outcome = "not_granted"
	Denied           Outcome = "denied"
	InvalidArguments Outcome = "invalid_arguments"
	InvalidResult    Outcome = "invalid_result"
	OutOfScope       Outcome = "out_of_scope"
	Unknown          Outcome = "outcome_unknown"
	ProposalStale    Outcome = "proposal_stale"
)

// A Result is what a model is told of a tool call.
type Result struct {
	Outcome Outcome `json:"outcome" enum:"ok,failed,not_granted,denied,invalid_arguments,invalid_result,out_of_scope,outcome_unknown,proposal_stale"`
	Content string  `json:"content"`
	// Structured is the JSON that a tool gave, where Content holds its text as well.
	Structured jsontext.Value `json:"structured,omitzero"`
	// Shown names the folios that the content gives, each with its document's version then. A later proposal is pinned to that.
	Shown map[folio.ID]int64 `json:"shown,omitempty"`
}

// Data returns what a program should read of the result.
func (r Result) Data() string { return cmp.Or(string(r.Structured), r.Content) }

// Value returns the value of a buildout's step that was this call.
func (r Result) Value() Value {
	v := TextValue(r.Content)
	if r.Structured != nil {
		v.Result = r.Structured
	}
	return v
}

// MaxResultSize is how much of a tool's answer is kept, in bytes.
const MaxResultSize = 64 << 10

// Answered returns the result of a call that worked.
func Answered(content string) Result {
	if strings.TrimSpace(content) == "" {
		content = `{"ok":true,"note":"The tool succeeded, and its answer is empty."}`
	}
	return Result{Outcome: OK, Content: Shorten(Storable(content), MaxResultSize)}
}

// AnsweredWith returns the result of a call that gave both text and JSON. If they are too long, neither crowds out the other.
func AnsweredWith(text string, structured jsontext.Value) Result {
	text = Shorten(Storable(text), max(MaxResultSize/2, MaxResultSize-len(structured)))
	r := Result{Outcome: OK, Content: text + "\n\n" + Shorten(string(structured), max(MaxResultSize/2, MaxResultSize-len(text)))}
	if len(structured) <= MaxResultSize {
		r.Structured = structured
	}
	return r
}

const inProgress, awaitingApproval Outcome = "in_progress", "awaiting_approval"

// Pending reports whether the result only says that there is none yet.
func (r Result) Pending() bool { return r.Outcome == inProgress || r.Outcome == awaitingApproval }

// Unfinished returns what an outside agent is told of a call that has no result yet. It is never recorded.
func Unfinished(id ID, state State) Result {
	const advice = " Do not make it again. Ask get_call for it."
	if state == Waiting {
		return errorResult(awaitingApproval, id, "The call waits for a person to decide."+advice)
	}
	return errorResult(inProgress, id, "The call has no result yet."+advice)
}

// Refused returns the result of a call that did not work, as a structured error.
func Refused(outcome Outcome, format string, args ...any) Result {
	return errorResult(outcome, "", Shorten(Storable(fmt.Sprintf(format, args...)), MaxResultSize))
}

func errorResult(outcome Outcome, call ID, detail string) Result {
	content, _ := json.Marshal(struct {
		Error  Outcome `json:"error"`
		Call   ID      `json:"call_id,omitempty"`
		Detail string  `json:"detail"`
	}{outcome, call, detail})
	return Result{Outcome: outcome, Content: string(content)}
}

// Refusal is a fault that a model is told of under the given outcome.
func Refusal(outcome Outcome, format string, args ...any) error {
	return fault.New(fault.Conflict, string(outcome), format, args...)
}

// ResultOf turns a fault into what the model is told, and passes any other error on.
func ResultOf(err error) (Result, error) {
	f, ok := errors.AsType[*fault.Error](err)
	if !ok || f.Kind == fault.Unavailable {
		return Result{}, err
	}
	outcome := ToolFailed
	switch code := Outcome(f.Code); {
	case slices.Contains([]Outcome{NotGranted, Denied, OutOfScope, InvalidArguments}, code):
		outcome = code
	case f.Kind == fault.Invalid || f.Kind == fault.TooLarge:
		outcome = InvalidArguments
	case f.Kind == fault.Forbidden:
		outcome = NotGranted
	}
	detail := []string{f.Detail}
	for _, field := range f.Fields[min(1, len(f.Fields)):] {
		detail = append(detail, field.Field+" "+field.Message+".")
	}
	return Refused(outcome, "%s", strings.Join(detail, " ")), nil
}

// Shorten cuts text to about a size in bytes, and says that it did.
func Shorten(text string, size int) string {
	if len(text) <= size {
		return text
	}
	return fmt.Sprintf("%s\n[cut: %d more bytes]", strings.ToValidUTF8(text[:size], ""), len(text)-size)
}

// Storable mends text from outside, which unlike a person's cannot be sent back for correction.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
