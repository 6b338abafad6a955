package run

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// A Role is who speaks in a transcript.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Tool      Role = "tool"
)

// A Message is one entry of what a model is shown.
type Message struct {
	Role Role
	Text string
	// An assistant's.
	Calls  []Call
	Opaque jsontext.Value
	Fault  Failure // why the reply was no answer, if it was none
	// A tool's: the id of the call that it answers, and whether that went wrong.
	CallID string
	Failed bool
	// Unanswered marks Docket's own note, in the place of a reply or a result that never came.
	Unanswered bool
}

// A Call is a model's request to use a tool.
type Call struct {
	ID   string `json:"id"`
	Tool string `json:"tool"`
	// Arguments are as the model wrote them, which need not be JSON.
	Arguments string `json:"arguments"`
	// Opaque is whatever the provider attached and wants back.
	Opaque jsontext.Value `json:"opaque,omitzero"`
}

// JSON returns the call's arguments. Models send nothing at all for none.
func (c Call) JSON() jsontext.Value {
	return jsontext.Value(cmp.Or(strings.TrimSpace(c.Arguments), "{}"))
}

// A Reply is what a model answered.
type Reply struct {
	Text string `json:"text"`
	// Reasoning is what the model thought on its way to the reply. It is no part of the answer.
	Reasoning string         `json:"reasoning,omitempty"`
	Calls     []Call         `json:"tool_calls,omitempty"`
	Opaque    jsontext.Value `json:"opaque,omitzero"`
	// Truncated says that the model was cut off before the reply's end.
	Truncated bool `json:"truncated,omitzero"`
	// Refused says that the model declined, or that its provider's filter stopped it.
	Refused bool `json:"refused,omitzero"`
	// Dropped holds the calls of a reply that was cut off or refused, as far as they got. They are never made.
	Dropped []Call `json:"dropped_calls,omitempty"`
	Usage   Usage  `json:"usage"`
}

// The failures of a run whose model replied, but with no answer.
const (
	ReplyCutOff  Failure = "reply_cut_off"
	ReplyRefused Failure = "reply_refused"
	ReplyEmpty   Failure = "reply_empty"
)

// Partial reports whether the text is less than an answer, and must be shown as such.
func (r Reply) Partial() bool { return r.Truncated || r.Refused }

// Fault says why the reply is no answer. It is empty for one that is.
func (r Reply) Fault() Failure {
	switch {
	case r.Refused:
		return ReplyRefused
	case r.Truncated:
		return ReplyCutOff
	case strings.TrimSpace(r.Text) == "" && len(r.Calls) == 0:
		return ReplyEmpty
	}
	return ""
}

// Message returns the reply as an entry of the transcript.
func (r Reply) Message() Message {
	return Message{Role: Assistant, Text: r.Text, Calls: r.Calls, Opaque: r.Opaque, Fault: r.Fault()}
}

// Usage counts tokens.
type Usage struct {
	Input  int `json:"input_tokens"`
	Output int `json:"output_tokens"`
	// Estimated says that the provider gave no count, so this one is Docket's, from the length of the text.
	Estimated bool `json:"estimated,omitzero"`
}

// Plus adds two usages.
func (u Usage) Plus(other Usage) Usage {
	return Usage{u.Input + other.Input, u.Output + other.Output, u.Estimated || other.Estimated}
}

// Total counts the tokens in and out.
func (u Usage) Total() int { return u.Input + u.Output }

// BytesPerToken errs towards too many tokens, as limits are safer so.
const BytesPerToken = 3

// Size is the message's length in bytes.
func (m Message) Size() int {
	size := len(m.Text) + len(m.Opaque)
	for _, call := range m.Calls {
		size += len(call.ID) + len(call.Tool) + len(call.Arguments) + len(call.Opaque)
	}
	return size
}
