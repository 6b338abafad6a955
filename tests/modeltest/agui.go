package modeltest

import (
	"errors"

	"github.com/go-json-experiment/json"
)

type aguiRun struct {
	ThreadID string `json:"threadId"`
	RunID    string `json:"runId"`
}

type aguiRequest struct {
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

func parseAGUI(r *Request) error {
	var body aguiRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	if body.Messages == nil || body.Tools == nil || body.Context == nil {
		return errors.New("messages, tools and context must be lists")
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

// writeAGUI sends every second call in the CHUNK form.
func writeAGUI(out stream, request Request, reply Reply) {
	var run aguiRun
	_ = json.Unmarshal(request.Raw, &run) // an id that is not text is echoed as empty
	out.send(object{"type": "RUN_STARTED", "threadId": run.ThreadID, "runId": run.RunID})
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
	out.send(object{"type": "RUN_FINISHED", "threadId": run.ThreadID, "runId": run.RunID})
}
