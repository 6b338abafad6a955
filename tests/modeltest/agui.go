package modeltest

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"
)

type aguiRun struct {
	ThreadID string `json:"threadId"`
	RunID    string `json:"runId"`
}

type aguiRequest struct {
	aguiRun
	Resume   []Resumption `json:"resume"`
	Messages *[]struct {
		Role    string `json:"role"`
		Content string `json:"content"`
		CallID  string `json:"toolCallId"`
		Calls   []struct {
			ID       string   `json:"id"`
			Function function `json:"function"`
		} `json:"toolCalls"`
	} `json:"messages"`
	Tools   *[]function `json:"tools"`
	Context *[]object   `json:"context"`
}

func (s *Server) parseAGUI(r *Request) error {
	var body aguiRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	if body.Messages == nil || body.Tools == nil || body.Context == nil {
		return errors.New("messages, tools and context must be lists")
	}
	r.Resume = body.Resume
	s.mu.Lock()
	open := s.interrupts[body.ThreadID]
	s.mu.Unlock()
	if !slices.EqualFunc(open, r.Resume, func(i Interrupt, answer Resumption) bool { return i.ID == answer.ID }) {
		return fmt.Errorf("resume must answer exactly the %d open interrupts", len(open))
	}
	for _, offered := range *body.Tools {
		r.Tools = append(r.Tools, offered.Name)
	}
	for _, in := range *body.Messages {
		if in.Role == "system" || in.Role == "developer" {
			r.System += in.Content
			continue
		}
		message := Message{Role: in.Role, Text: in.Content, CallID: in.CallID}
		for _, call := range in.Calls {
			message.Calls = append(message.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
		}
		r.Messages = append(r.Messages, message)
	}
	return nil
}

func (s *Server) writeAGUI(out stream, request Request, reply Reply) {
	var run aguiRun
	_ = json.Unmarshal(request.Raw, &run) // an id that is not text is echoed as empty
	s.mu.Lock()
	s.interrupts[run.ThreadID] = reply.Interrupts
	s.mu.Unlock()
	out.send(object{"type": "RUN_STARTED", "threadId": run.ThreadID, "runId": run.RunID})
	for _, piece := range pieces(reply.Reasoning) {
		out.send(object{"type": "REASONING_MESSAGE_CHUNK", "messageId": run.RunID + "-reasoning", "delta": piece})
	}
	if reply.Snapshot {
		writeSnapshot(out, run, request, reply)
	} else {
		writeMessage(out, run, reply)
	}
	end := object{"type": "RUN_FINISHED", "threadId": run.ThreadID, "runId": run.RunID}
	switch {
	case reply.Ending == Broken:
		end = object{"type": "RUN_ERROR", "message": "The agent had an error."}
	case reply.Ending == CutOff:
		end["outcome"] = object{"type": "cancelled"}
	case len(reply.Interrupts) > 0:
		out.send(object{"type": "STATE_SNAPSHOT", "snapshot": object{"stopped_in": run.RunID}})
		end["outcome"] = object{"type": "interrupt", "interrupts": reply.Interrupts}
	}
	if !reply.NoUsage { // from two models
		end["usage"] = []object{{"inputTokens": InputTokens - 1, "outputTokens": OutputTokens}, {"inputTokens": 1}}
	}
	out.send(end)
}

// writeSnapshot sends the whole conversation, under ids of the agent's own.
func writeSnapshot(out stream, run aguiRun, request Request, reply Reply) {
	var messages []object
	for i, m := range append(slices.Clip(request.Messages), Message{Role: "assistant", Text: reply.Text, Calls: reply.Calls}) {
		message := object{"id": fmt.Sprintf("%s-own-%d", run.ThreadID, i), "role": m.Role, "content": m.Text}
		var calls []object
		for _, call := range m.Calls {
			calls = append(calls, object{"id": call.ID, "type": "function", "function": function{call.Name, call.Arguments}})
		}
		switch m.Role {
		case "assistant":
			message["toolCalls"] = calls
		case "tool":
			message["toolCallId"] = m.CallID
		}
		messages = append(messages, message)
	}
	out.send(object{"type": "MESSAGES_SNAPSHOT", "messages": messages})
}

// writeMessage sends every second call in the CHUNK form.
func writeMessage(out stream, run aguiRun, reply Reply) {
	if id := run.RunID + "-text"; reply.Text != "" {
		out.send(object{"type": "TEXT_MESSAGE_START", "messageId": id, "role": "assistant"})
		for _, piece := range pieces(reply.Text) {
			out.send(object{"type": "TEXT_MESSAGE_CONTENT", "messageId": id, "delta": piece})
		}
		out.send(object{"type": "TEXT_MESSAGE_END", "messageId": id})
	}
	for i, call := range reply.Calls {
		if i%2 == 1 {
			out.send(object{"type": "TOOL_CALL_CHUNK", "toolCallId": call.ID, "toolCallName": call.Name})
			for _, piece := range pieces(call.Arguments) {
				out.send(object{"type": "TOOL_CALL_CHUNK", "delta": piece})
			}
			continue
		}
		out.send(object{"type": "TOOL_CALL_START", "toolCallId": call.ID, "toolCallName": call.Name})
		for _, piece := range pieces(call.Arguments) {
			out.send(object{"type": "TOOL_CALL_ARGS", "toolCallId": call.ID, "delta": piece})
		}
		out.send(object{"type": "TOOL_CALL_END", "toolCallId": call.ID})
	}
}
