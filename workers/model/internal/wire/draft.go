package wire

import (
	"bytes"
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
	Calls              []*Call
	Opaque             jsontext.Value
	Truncated, Refused bool
	Usage              run.Usage

	text      splitter
	reasoning []byte // what the server itself sent apart from the text
	size      int

	speaker *speaker
	// wary holds the words back until it is known that they are not reasoning.
	wary  bool
	watch *watch
}

// A Call is a tool call that is still arriving.
type Call struct {
	ID, Tool  string
	Opaque    jsontext.Value
	arguments strings.Builder
}

// Arguments returns them as far as they have come.
func (c *Call) Arguments() string { return c.arguments.String() }

// Charge counts bytes that are being kept towards the reply's size.
func (d *Draft) Charge(bytes int) {
	if d.size += bytes; bytes > 0 {
		d.watch.begin()
	}
}

// Err is model.ErrTooLong once reading should stop.
func (d *Draft) Err() error {
	if d.size > model.MaxReplySize {
		return model.ErrTooLong
	}
	return nil
}

// Say adds to the text, and hands on the words that are not reasoning.
func (d *Draft) Say(words string) {
	d.Charge(len(words))
	if words == "" || d.Err() != nil {
		return
	}
	if d.text.write(words); !d.wary || d.text.tagged {
		d.speaker.follow(d.text.answer)
	}
}

// Restate replaces the text.
func (d *Draft) Restate(text string) {
	d.size -= len(d.text.answer)
	d.reasoning, d.text = append(d.reasoning, d.text.reasoning...), splitter{}
	d.Say(text)
}

// Think adds to the reasoning, of which only the beginning is kept.
func (d *Draft) Think(thought string) {
	if thought == "" {
		return
	}
	d.watch.begin()
	d.text.tagged = true // a server that sends reasoning apart leaves none at the head of the text
	if len(d.reasoning) < model.MaxReplySize {
		d.reasoning = append(d.reasoning, thought...)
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
	if d.Charge(len(arguments)); d.Err() == nil {
		call.arguments.WriteString(arguments)
	}
}

// callIDLength is the only one that Mistral's chat templates take.
const callIDLength = 9

// Reply returns the reply as it stands.
func (d *Draft) Reply() run.Reply {
	d.text.flush(!d.Truncated && !d.Refused)
	reply := run.Reply{
		Text: string(d.text.answer), Reasoning: strings.TrimSpace(string(d.reasoning) + "\n" + string(d.text.reasoning)),
		Opaque: d.Opaque, Truncated: d.Truncated, Refused: d.Refused, Usage: d.Usage,
	}
	taken := map[string]bool{"": true}
	for _, call := range d.Calls {
		id := call.ID
		if taken[id] { // a result must be able to name its call
			id = rand.Text()[:callIDLength]
		}
		taken[id] = true
		arguments := call.Arguments()
		if !reply.Partial() { // then no arguments were meant, rather than lost
			arguments = cmp.Or(arguments, "{}")
		}
		reply.Calls = append(reply.Calls, run.Call{ID: id, Tool: call.Tool, Arguments: arguments, Opaque: call.Opaque})
	}
	return reply
}

// A speaker hands on one call's words, over all its attempts. Words cannot be taken back, so it says only what continues them.
type speaker struct {
	words func(string)
	said  []byte
}

func (s *speaker) follow(answer []byte) {
	rest, continues := bytes.CutPrefix(answer, s.said)
	if s.words == nil || !continues || len(rest) == 0 || len(s.said) == 0 && len(bytes.TrimSpace(rest)) == 0 {
		return
	}
	s.said = append(s.said, rest...)
	s.words(string(rest))
}
