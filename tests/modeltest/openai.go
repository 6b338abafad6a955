package modeltest

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type openAIRequest struct {
	Model    string `json:"model"`
	Stream   bool   `json:"stream"`
	Messages []struct {
		Role    string `json:"role"`
		Content string `json:"content"`
		CallID  string `json:"tool_call_id"`
		Calls   []struct {
			ID       string   `json:"id"`
			Function function `json:"function"`
			Extra    struct {
				Signature string `json:"signature"`
			} `json:"extra_content"`
		} `json:"tool_calls"`
	} `json:"messages"`
	Tools *[]struct {
		Function function `json:"function"`
	} `json:"tools"`
}

func (s *Server) parseOpenAI(r *Request) error {
	var body openAIRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	if !body.Stream {
		return errors.New("this server only streams")
	}
	r.Model = body.Model
	if body.Tools != nil {
		if len(*body.Tools) == 0 {
			return errors.New("tools may not be an empty list")
		}
		for _, offered := range *body.Tools {
			r.Tools = append(r.Tools, offered.Function.Name)
		}
	}
	for i, in := range body.Messages {
		if in.Role == "system" {
			if i > 0 {
				return errors.New("the system message must come first")
			}
			r.System = in.Content
			continue
		}
		message := Message{Role: in.Role, Text: in.Content, CallID: in.CallID}
		for _, call := range in.Calls {
			if s.wasSigned(OpenAI, call.ID) && call.Extra.Signature != signature(call.ID) {
				return fmt.Errorf("the call %q is missing its extra_content", call.ID)
			}
			if !jsontext.Value(call.Function.Arguments).IsValid() {
				return fmt.Errorf("the arguments of %q are not JSON", call.ID)
			}
			message.Calls = append(message.Calls, Call{call.ID, call.Function.Name, call.Function.Arguments})
		}
		r.Messages = append(r.Messages, message)
	}
	return nil
}

// writeOpenAI puts every call at index 0 and ends with "stop" even after calls, as some servers do.
func writeOpenAI(out stream, request Request, reply Reply) {
	chunk := func(usage any, choices ...object) {
		out.send(object{
			"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": request.Model,
			"choices": choices, "usage": usage,
		})
	}
	delta := func(delta object) { chunk(nil, object{"index": 0, "delta": delta, "finish_reason": nil}) }
	delta(object{"role": "assistant", "content": ""})
	for _, piece := range pieces(reply.Text) {
		delta(object{"content": piece})
	}
	for _, call := range reply.Calls {
		delta(object{"tool_calls": []object{{
			"index": 0, "id": call.ID, "type": "function", "function": function{Name: call.Name},
			"extra_content": object{"signature": signature(call.ID)},
		}}})
		for _, piece := range pieces(call.Arguments) {
			delta(object{"tool_calls": []object{{"index": 0, "function": object{"arguments": piece}}}})
		}
	}
	chunk(nil, object{"index": 0, "delta": object{}, "finish_reason": "stop"})
	if !reply.NoUsage {
		chunk(object{"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens})
	}
	out.line("[DONE]")
}
