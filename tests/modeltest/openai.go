package modeltest

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// A chatMessage is one of Chat Completions, where arguments are text, or of Ollama, where they are JSON.
type chatMessage[Arguments any] struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	CallID  string `json:"tool_call_id"`
	Calls   []struct {
		ID       string `json:"id"`
		Function struct {
			Name      string    `json:"name"`
			Arguments Arguments `json:"arguments"`
		} `json:"function"`
		Extra struct {
			Signature string `json:"signature"`
		} `json:"extra_content"`
	} `json:"tool_calls"`
}

type openAIRequest struct {
	Model     string                `json:"model"`
	Stream    bool                  `json:"stream"`
	MaxTokens int                   `json:"max_tokens"`
	Effort    string                `json:"reasoning_effort"`
	Messages  []chatMessage[string] `json:"messages"`
	Tools     *[]struct {
		Function definition `json:"function"`
	} `json:"tools"`
}

// A definition is a tool as it is offered.
type definition struct {
	Name       string `json:"name"`
	Parameters schema `json:"parameters"`
}

// checkOwnModel applies what OpenAI's current models, here any named gpt-*, refuse on Chat Completions.
func (body openAIRequest) checkOwnModel() error {
	switch {
	case !strings.HasPrefix(body.Model, "gpt-"):
	case body.MaxTokens > 0:
		return errors.New("unsupported parameter: 'max_tokens' is not supported with this model; use 'max_completion_tokens' instead")
	case body.Tools != nil && body.Effort != "none":
		return fmt.Errorf("function tools with reasoning_effort are not supported for %s in /v1/chat/completions; use /v1/responses", body.Model)
	}
	return nil
}

func (s *Server) parseOpenAI(r *Request) error {
	var body openAIRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	if !body.Stream {
		return errors.New("this server only streams")
	}
	if err := body.checkOwnModel(); err != nil && !s.Tolerant {
		return err
	}
	r.Model = body.Model
	if body.Tools != nil {
		if len(*body.Tools) == 0 {
			return errors.New("tools may not be an empty list")
		}
		for _, offered := range *body.Tools {
			if err := offered.Function.Parameters.check(offered.Function.Name); err != nil {
				return err
			}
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
			"choices": choices, "usage": usage, "system_fingerprint": request.fingerprint,
		})
	}
	delta := func(delta object) { chunk(nil, object{"index": 0, "delta": delta, "finish_reason": nil}) }
	delta(object{"role": "assistant", "content": ""})
	for _, piece := range pieces(reply.Reasoning) {
		delta(object{"reasoning_content": piece})
	}
	field := "content"
	if reply.Ending == Refusal {
		field = "refusal"
	}
	for _, piece := range pieces(reply.Text) {
		delta(object{field: piece})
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
	if reply.Ending == Broken {
		out.send(object{"error": object{"type": "server_error", "message": "The server had an error."}})
		return
	}
	reason := cmp.Or(map[Ending]string{CutOff: "length", Filtered: "content_filter"}[reply.Ending], "stop")
	chunk(nil, object{"index": 0, "delta": object{}, "finish_reason": reason})
	if input := cmp.Or(request.tokens, InputTokens); !reply.NoUsage {
		chunk(object{"prompt_tokens": input, "completion_tokens": OutputTokens, "total_tokens": input + OutputTokens})
	}
	out.line("[DONE]")
}
