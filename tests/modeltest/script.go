package modeltest

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// The formats that a Request may have come in.
const (
	OpenAI    = "openai"
	Responses = "responses"
	Anthropic = "anthropic"
	AGUI      = "agui"
	Ollama    = "ollama" // its own API
)

// A Request is what a model was asked, in whichever format.
type Request struct {
	Format, Model, System string
	Messages              []Message
	// Tools are named as on the wire. One in a namespace of the Responses API is NAMESPACE--NAME.
	Tools  []string
	Raw    []byte
	Header http.Header
	// Resume holds what an AG-UI agent is told of its interrupts.
	Resume []Resumption
	// Context ends when the caller hangs up or the test ends.
	Context context.Context

	prefix      string // the digest to which Anthropic binds the reply's thinking
	encrypts    bool   // the Responses API was asked for encrypted reasoning
	fingerprint string
	tokens      int // what the prompt came to, for a server that counts
}

// A Resumption answers an Interrupt.
type Resumption struct {
	ID      string         `json:"interruptId"`
	Status  string         `json:"status"`
	Payload jsontext.Value `json:"payload"`
}

// An Interrupt is an AG-UI agent's stop to ask a person.
type Interrupt struct {
	ID      string         `json:"id"`
	Reason  string         `json:"reason"`
	Message string         `json:"message,omitempty"`
	CallID  string         `json:"toolCallId,omitempty"`
	Schema  jsontext.Value `json:"responseSchema,omitzero"`
}

// An Ending is how a reply ends, other than well. Each format has its own words for it.
type Ending int

// The endings.
const (
	CutOff   Ending = iota + 1 // at the limit of output
	Filtered                   // by the provider's filter
	Refusal                    // by the model, whose text is the refusal
	Broken                     // by an error in the stream, of a kind that passes
	Paused                     // Anthropic's pause_turn
)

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
	// Reasoning is sent apart from the text.
	Reasoning string
	Ending    Ending
	// Interrupts end an AG-UI agent's run, and Snapshot has it send its reply only as a MESSAGES_SNAPSHOT.
	Interrupts []Interrupt
	Snapshot   bool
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
