package modeltest

import (
	"context"

	"github.com/go-json-experiment/json"
)

// The formats that a Request may have come in.
const (
	OpenAI    = "openai"
	Responses = "responses"
	Anthropic = "anthropic"
	AGUI      = "agui"
)

// A Request is what a model was asked, in whichever format.
type Request struct {
	Format, Model, System string
	Messages              []Message
	// Tools are named as on the wire. One in a namespace of the Responses API is NAMESPACE--NAME.
	Tools []string
	Raw   []byte
	// Context ends when the caller hangs up or the test ends.
	Context context.Context
}

// Last returns the last message, if there is one.
func (r Request) Last() Message {
	if len(r.Messages) == 0 {
		return Message{}
	}
	return r.Messages[len(r.Messages)-1]
}

// A Message has the role user, assistant or tool. Each of Anthropic's user blocks is a message of its own.
type Message struct {
	Role, Text string
	Calls      []Call
	CallID     string
}

// A Call is a use of a tool. In a Reply, an empty ID is filled in.
type Call struct{ ID, Name, Arguments string }

// A Reply is what a script answers.
type Reply struct {
	Text    string
	Calls   []Call
	NoUsage bool
	// Unsigned lets the caller drop the opaque fields that come with the calls, as most servers would.
	Unsigned bool
	// Status, if it is set and not 200, makes this a refusal with Text as its message.
	Status     int
	RetryAfter string
}

// The usage of every reply that has one.
const (
	InputTokens  = 100
	OutputTokens = 20
)

// Say answers with text.
func Say(text string) Reply { return Reply{Text: text} }

// Use answers with a call of the tool that has this name on the wire. A string is taken as the arguments' own text.
func Use(name string, args any) Reply {
	arguments, written := args.(string)
	switch {
	case args == nil:
		arguments = "{}"
	case !written:
		arguments = encode(args)
	}
	return Reply{Calls: []Call{{Name: name, Arguments: arguments}}}
}

func encode(v any) string {
	data, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(data)
}
