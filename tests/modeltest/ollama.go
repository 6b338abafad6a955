package modeltest

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ollamaContext is the size of Ollama's context, in tokens, unless a request to its own API names another.
const ollamaContext = 4096

// truncate drops the oldest messages and then the start of the rest, as Ollama does, without a word to the caller.
func (r *Request) truncate(context int) {
	for len(r.Messages) > 1 && (tokensOf(r.System, r.Messages) > context || r.Messages[0].Role == "tool") {
		r.Messages = r.Messages[1:]
	}
	if over := (tokensOf(r.System, r.Messages) - context) * bytesPerToken; over > 0 && len(r.Messages) > 0 {
		fromSystem := min(over, len(r.System))
		r.System, r.Messages[0].Text = r.System[fromSystem:], r.Messages[0].Text[over-fromSystem:]
	}
	r.tokens = tokensOf(r.System, r.Messages)
}

func (s *Server) parseOllamaAsOpenAI(r *Request) error {
	err := s.parseOpenAI(r)
	r.fingerprint = "fp_ollama"
	r.truncate(ollamaContext)
	return err
}

type ollamaRequest struct {
	Model    string `json:"model"`
	Truncate *bool  `json:"truncate"`
	Options  struct {
		Context int `json:"num_ctx"`
	} `json:"options"`
	Messages []chatMessage[jsontext.Value] `json:"messages"`
	Tools    []struct {
		Function definition `json:"function"`
	} `json:"tools"`
}

func parseOllama(r *Request) error {
	var body ollamaRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	r.Model = body.Model
	for _, offered := range body.Tools {
		r.Tools = append(r.Tools, offered.Function.Name)
	}
	for _, in := range body.Messages {
		if in.Role == "system" {
			r.System += in.Content
			continue
		}
		message := Message{Role: in.Role, Text: in.Content, CallID: in.CallID}
		for _, call := range in.Calls {
			if call.Function.Arguments.Kind() != '{' {
				return fmt.Errorf("the arguments of %q must be an object", call.ID)
			}
			message.Calls = append(message.Calls, Call{call.ID, call.Function.Name, string(call.Function.Arguments)})
		}
		r.Messages = append(r.Messages, message)
	}
	switch context := cmp.Or(body.Options.Context, ollamaContext); {
	case tokensOf(r.System, r.Messages) <= context:
	case body.Truncate == nil || *body.Truncate:
		r.truncate(context)
	default:
		return errors.New("the input length exceeds the context length")
	}
	return nil
}

// writeOllama sends a line for each piece, and each call whole. It sends none that it could not parse.
func writeOllama(out stream, request Request, reply Reply) {
	say := func(message object) {
		message["role"] = "assistant"
		out.bare(object{"model": request.Model, "message": message, "done": false})
	}
	for _, piece := range pieces(reply.Reasoning) {
		say(object{"content": "", "thinking": piece})
	}
	for _, piece := range pieces(reply.Text) {
		say(object{"content": piece})
	}
	for _, call := range reply.Calls {
		if arguments := jsontext.Value(call.Arguments); arguments.IsValid() {
			say(object{"content": "", "tool_calls": []object{{"id": call.ID, "function": object{"name": call.Name, "arguments": arguments}}}})
		}
	}
	last := object{"model": request.Model, "message": object{"role": "assistant", "content": ""}, "done": true, "done_reason": "stop"}
	if !reply.NoUsage {
		last["prompt_eval_count"], last["eval_count"] = InputTokens, OutputTokens
	}
	switch reply.Ending {
	case CutOff:
		last["done_reason"] = "length"
	case Broken:
		last = object{"error": "an error was encountered while running the model"}
	default: // it has no word for any other
	}
	out.bare(last)
}
