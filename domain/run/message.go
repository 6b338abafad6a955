package run

import "github.com/go-json-experiment/json/jsontext"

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
	// A tool's: the id of the call that it answers, and whether that went wrong.
	CallID string
	Failed bool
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

// A Reply is what a model answered.
type Reply struct {
	Text   string         `json:"text"`
	Calls  []Call         `json:"tool_calls,omitempty"`
	Opaque jsontext.Value `json:"opaque,omitzero"`
	// Truncated says that the model was cut off at its limit of output.
	Truncated bool  `json:"truncated,omitzero"`
	Usage     Usage `json:"usage"`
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
