package wire

import (
	"cmp"
	"crypto/rand"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/run"
	"docket/workers/model"
)

// PartCost is charged for each call or block, so that a stream of empty ones is bounded too.
const PartCost = 32

// A Draft is a reply that is still arriving.
type Draft struct {
	Calls     []*Call
	Opaque    jsontext.Value
	Truncated bool
	Usage     run.Usage

	words func(string)
	text  strings.Builder
	size  int
}

// A Call is a tool call that is still arriving.
type Call struct {
	ID, Tool  string
	Opaque    jsontext.Value
	arguments strings.Builder
}

// Charge counts bytes that are being kept towards the reply's size.
func (d *Draft) Charge(bytes int) { d.size += bytes }

// Err is model.ErrTooLong once reading should stop.
func (d *Draft) Err() error {
	if d.size > model.MaxReplySize {
		return model.ErrTooLong
	}
	return nil
}

// Say adds to the text, and hands the words on.
func (d *Draft) Say(words string) {
	d.Charge(len(words))
	if words == "" || d.Err() != nil {
		return
	}
	d.text.WriteString(words)
	if d.words != nil {
		d.words(words)
	}
}

// Begin adds a call.
func (d *Draft) Begin(id, tool string) *Call {
	d.Charge(PartCost + len(id) + len(tool))
	call := &Call{ID: id, Tool: tool}
	d.Calls = append(d.Calls, call)
	return call
}

// Extend adds to a call's arguments.
func (d *Draft) Extend(call *Call, arguments string) {
	d.Charge(len(arguments))
	call.arguments.WriteString(arguments)
}

func (d *Draft) reply() run.Reply {
	reply := run.Reply{Text: d.text.String(), Opaque: d.Opaque, Truncated: d.Truncated, Usage: d.Usage}
	taken := map[string]bool{"": true}
	for _, call := range d.Calls {
		id := call.ID
		if taken[id] { // a result must be able to name its call
			id = "call_" + rand.Text()
		}
		taken[id] = true
		arguments := call.arguments.String()
		if !d.Truncated { // then no arguments were meant, rather than lost
			arguments = cmp.Or(arguments, "{}")
		}
		reply.Calls = append(reply.Calls, run.Call{ID: id, Tool: call.Tool, Arguments: arguments, Opaque: call.Opaque})
	}
	return reply
}
