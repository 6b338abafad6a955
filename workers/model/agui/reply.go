package agui

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

type event struct {
	Type      string `json:"type"`
	MessageID string `json:"messageId"`
	Delta     string `json:"delta"`
	CallID    string `json:"toolCallId"`
	Tool      string `json:"toolCallName"`
	Message   string `json:"message"`

	Messages []snapshotMessage `json:"messages"`
	Snapshot jsontext.Value    `json:"snapshot"`

	// Before version 1.0 of the protocol the outcome was a word, with the interrupts beside it.
	Outcome    jsontext.Value `json:"outcome"`
	Interrupts []interrupt    `json:"interrupts"`
	Usage      jsontext.Value `json:"usage"`
}

// useful are the beginnings of the types of events that are read. Others give the same fields other shapes.
var useful = []string{"TEXT_MESSAGE_", "TOOL_CALL_", "REASONING_MESSAGE_", "THINKING_TEXT_", "MESSAGES_SNAPSHOT", "STATE_SNAPSHOT", "RUN_"}

type reader struct {
	draft *wire.Draft
	sent  input
	calls map[string]*wire.Call
	// A chunk may leave out its id, and then continues the latest message or call.
	message, call string
	// spoken is the last message that had text, if any has.
	spoken *string
	state  jsontext.Value
}

// read pieces the answer to an input together. It passes each event through strike first.
func read(stream io.Reader, sent input, draft *wire.Draft, strike func(string) string) error {
	r := reader{draft: draft, sent: sent, calls: map[string]*wire.Call{}}
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxEvent)
	for {
		data, err := nextEvent(lines)
		if err != nil {
			return err
		}
		e, err := decode([]byte(strike(string(data))))
		if err != nil {
			return fmt.Errorf("the agent sent a malformed event: %w", err)
		}
		if err := cmp.Or(r.apply(e), draft.Err()); err != nil || e.Type == "RUN_FINISHED" {
			return err
		}
	}
}

// maxEvent allows for snapshots of a whole conversation.
const maxEvent = 4 << 20

// nextEvent returns the data of the next server-sent event that has any.
func nextEvent(lines *bufio.Scanner) (data []byte, _ error) {
	for len(data) <= maxEvent && lines.Scan() {
		if value, ok := bytes.CutPrefix(lines.Bytes(), []byte("data:")); ok {
			data = append(append(data, value...), '\n')
		} else if len(lines.Bytes()) == 0 {
			if len(bytes.TrimSpace(data)) > 0 {
				return data, nil
			}
			data = nil
		}
	}
	if len(data) > maxEvent || errors.Is(lines.Err(), bufio.ErrTooLong) {
		return nil, model.ErrTooLong
	}
	return nil, cmp.Or(lines.Err(), model.ErrUnfinished)
}

func decode(data []byte) (e event, err error) {
	var head struct {
		Type string `json:"type"`
	}
	if err = wire.Unmarshal(data, &head); err == nil && slices.ContainsFunc(useful, func(prefix string) bool { return strings.HasPrefix(head.Type, prefix) }) {
		err = wire.Unmarshal(data, &e)
	}
	return e, err
}

func (r *reader) apply(e event) error {
	switch e.Type {
	case "RUN_ERROR":
		r.count(e.Usage)
		return fmt.Errorf("the agent failed: %s", e.Message)
	case "RUN_FINISHED":
		r.count(e.Usage)
		return r.finish(e)
	case "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK":
		r.say(e)
	case "REASONING_MESSAGE_CONTENT", "REASONING_MESSAGE_CHUNK", "THINKING_TEXT_MESSAGE_CONTENT":
		r.draft.Think(e.Delta)
	case "TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK":
		r.call = cmp.Or(e.CallID, r.call)
		if r.calls[r.call] == nil {
			if e.Tool == "" {
				return fmt.Errorf("the agent sent %s for a call with no name", e.Type)
			}
			r.calls[r.call] = r.draft.Begin(r.call, e.Tool)
		}
		r.draft.Extend(r.calls[r.call], e.Delta)
	case "TOOL_CALL_RESULT": // the agent ran that tool itself
		r.drop(e.CallID)
	case "MESSAGES_SNAPSHOT":
		r.restate(e.Messages)
	case "STATE_SNAPSHOT":
		r.state = e.Snapshot
	}
	return nil
}

// drop takes a call out of those that Docket is asked to make.
func (r *reader) drop(id string) {
	r.draft.Calls = slices.DeleteFunc(r.draft.Calls, func(call *wire.Call) bool { return call == r.calls[id] })
}

// say makes each message a paragraph of the one reply.
func (r *reader) say(e event) {
	if r.message = cmp.Or(e.MessageID, r.message); e.Delta == "" {
		return
	}
	if r.spoken != nil && *r.spoken != r.message {
		r.draft.Say("\n\n")
	}
	r.spoken = new(r.message)
	r.draft.Say(e.Delta)
}

// count adds up the usage of each model that the agent called.
func (r *reader) count(usage jsontext.Value) {
	var entries []struct {
		Input  int32 `json:"inputTokens"`
		Output int32 `json:"outputTokens"`
	}
	if usage.Kind() == '{' {
		usage = jsontext.Value("[" + string(usage) + "]")
	}
	_ = wire.Unmarshal(usage, &entries) // what is missing is estimated
	for _, entry := range entries {
		r.draft.Usage = r.draft.Usage.Plus(run.Usage{Input: int(max(0, entry.Input)), Output: int(max(0, entry.Output))})
	}
}

func (r *reader) finish(e event) error {
	var outcome struct {
		Type       string      `json:"type"`
		Interrupts []interrupt `json:"interrupts"`
	}
	if e.Outcome.Kind() == '"' {
		_ = wire.Unmarshal(e.Outcome, &outcome.Type) // it is text
		outcome.Interrupts = e.Interrupts
	} else if e.Outcome != nil {
		if err := wire.Unmarshal(e.Outcome, &outcome); err != nil {
			return fmt.Errorf("the agent sent a malformed outcome: %w", err)
		}
	}
	switch outcome.Type {
	case "", "success":
		return nil
	case "cancelled":
		r.draft.Truncated = true
		return nil
	}
	if len(outcome.Interrupts) == 0 {
		return fmt.Errorf("the agent ended with the outcome %.50q, and asked nothing", outcome.Type)
	}
	if r.state != nil && r.state.Kind() != 'n' {
		r.draft.Opaque = wire.Seal(provider, r.state)
		r.draft.Charge(len(r.state))
	}
	for _, i := range outcome.Interrupts {
		if err := r.ask(i); err != nil {
			return err
		}
	}
	return nil
}
