package agui

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

type event struct {
	MessageID string `json:"messageId"`
	Delta     string `json:"delta"`
	CallID    string `json:"toolCallId"`
	Tool      string `json:"toolCallName"`
	Message   string `json:"message"`
}

type reader struct {
	draft *wire.Draft
	calls map[string]*wire.Call
	// A chunk may leave out its id, and then continues the latest message or call.
	message, call string
	// spoken is the last message that had text, if any has.
	spoken *string
}

func read(stream io.Reader, draft *wire.Draft) error {
	r := reader{draft: draft, calls: map[string]*wire.Call{}}
	for data, err := range frames(stream) {
		if err != nil {
			return err
		}
		kind, e, err := decode(data)
		if err != nil {
			return fmt.Errorf("the agent sent a malformed event: %w", err)
		}
		if kind == "RUN_FINISHED" {
			return nil
		}
		if err := r.apply(kind, e); err != nil {
			return err
		}
	}
	return model.ErrUnfinished
}

// decode reads only the type of events that are of no use, as they give the same fields other shapes.
func decode(data []byte) (kind string, e event, err error) {
	var head struct {
		Type string `json:"type"`
	}
	if err := wire.Unmarshal(data, &head); err != nil {
		return "", e, err
	}
	if strings.HasPrefix(head.Type, "TEXT_MESSAGE_") || strings.HasPrefix(head.Type, "TOOL_CALL_") || head.Type == "RUN_ERROR" {
		err = wire.Unmarshal(data, &e)
	}
	return head.Type, e, err
}

func (r *reader) apply(kind string, e event) error {
	switch kind {
	case "RUN_ERROR":
		return fmt.Errorf("the agent failed: %s", e.Message)
	case "TEXT_MESSAGE_CONTENT", "TEXT_MESSAGE_CHUNK":
		r.say(e)
	case "TOOL_CALL_START", "TOOL_CALL_ARGS", "TOOL_CALL_CHUNK":
		if e.CallID != "" {
			r.call = e.CallID
		}
		if r.calls[r.call] == nil {
			if e.Tool == "" {
				return fmt.Errorf("the agent sent %s for a call with no name", kind)
			}
			r.calls[r.call] = r.draft.Begin(r.call, e.Tool)
		}
		r.draft.Extend(r.calls[r.call], e.Delta)
	case "TOOL_CALL_RESULT": // the agent ran that tool itself
		r.draft.Calls = slices.DeleteFunc(r.draft.Calls, func(call *wire.Call) bool { return call.ID == e.CallID })
	}
	return r.draft.Err()
}

// say makes each message a paragraph of the one reply.
func (r *reader) say(e event) {
	if e.MessageID != "" {
		r.message = e.MessageID
	}
	if e.Delta == "" {
		return
	}
	if r.spoken != nil && *r.spoken != r.message {
		r.draft.Say("\n\n")
	}
	r.spoken = new(r.message)
	r.draft.Say(e.Delta)
}
