package modeltest

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type block struct {
	Type      string         `json:"type"`
	Text      string         `json:"text"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     jsontext.Value `json:"input"`
	CallID    string         `json:"tool_use_id"`
	Content   content        `json:"content"`
	Thinking  string         `json:"thinking"`
	Signature string         `json:"signature"`
}

type anthropicRequest struct {
	Model     string  `json:"model"`
	Stream    bool    `json:"stream"`
	MaxTokens int     `json:"max_tokens"`
	System    []block `json:"system"`
	Messages  []struct {
		Role    string  `json:"role"`
		Content content `json:"content"`
	} `json:"messages"`
	Tools []struct {
		Name   string `json:"name"`
		Schema struct {
			Type string `json:"type"`
		} `json:"input_schema"`
	} `json:"tools"`
}

const thinking = "A tool would help here."

var callID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func (s *Server) parseAnthropic(r *Request) (err error) {
	var body anthropicRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	if !body.Stream || body.MaxTokens < 1 {
		return errors.New("stream and max_tokens are required")
	}
	r.Model = body.Model
	if r.System, err = textOf(body.System...); err != nil {
		return err
	}
	for _, offered := range body.Tools {
		if offered.Schema.Type != "object" {
			return fmt.Errorf("the input_schema of %q must have the type object", offered.Name)
		}
		r.Tools = append(r.Tools, offered.Name)
	}
	ids := map[string]bool{}
	for i, in := range body.Messages {
		switch {
		case len(in.Content) == 0:
			err = errors.New("content may not be empty")
		case i > 0 && body.Messages[i-1].Role == in.Role:
			err = errors.New("roles must alternate")
		case in.Role == "system" && i > 0:
			r.System += "\n\n" + in.Content.text()
		case in.Role == "assistant":
			err = s.parseAssistant(r, in.Content, ids)
		default:
			err = parseUser(r, in.Content)
		}
		if err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return nil
}

func parseUser(r *Request, content []block) error {
	for _, b := range content {
		role, parts := "user", []block{b}
		if b.Type == "tool_result" {
			role, parts = "tool", b.Content
		}
		text, err := textOf(parts...)
		if err != nil {
			return err
		}
		r.Messages = append(r.Messages, Message{Role: role, Text: text, CallID: b.CallID})
	}
	return nil
}

func (s *Server) parseAssistant(r *Request, content []block, ids map[string]bool) (err error) {
	message := Message{Role: "assistant"}
	var signed string
	for _, b := range content {
		switch {
		case b.Type == "thinking" && b.Thinking == thinking:
			signed = b.Signature
		case b.Type != "tool_use":
		case !callID.MatchString(b.ID) || ids[b.ID]:
			return fmt.Errorf("the id %q must be unique and match %s", b.ID, callID)
		case b.Input.Kind() != '{':
			return fmt.Errorf("the input of %q must be an object", b.ID)
		case len(message.Calls) == 0 && s.wasSigned(Anthropic, b.ID) && signed != signature(b.ID):
			return fmt.Errorf("the call %q is missing its thinking block", b.ID)
		default:
			ids[b.ID] = true
			message.Calls = append(message.Calls, Call{b.ID, b.Name, string(b.Input)})
		}
	}
	message.Text, err = textOf(content...)
	r.Messages = append(r.Messages, message)
	return err
}

func textOf(blocks ...block) (string, error) {
	var texts []string
	for _, b := range blocks {
		if b.Type != "text" {
			continue
		}
		if strings.TrimSpace(b.Text) == "" {
			return "", errors.New("text blocks may not be empty")
		}
		texts = append(texts, b.Text)
	}
	return strings.Join(texts, "\n\n"), nil
}

// writeAnthropic thinks before it calls tools.
func writeAnthropic(out stream, request Request, reply Reply) {
	message := object{"id": "msg_1", "type": "message", "role": "assistant", "model": request.Model, "content": []object{}}
	end := object{"delta": object{"stop_reason": "end_turn"}}
	if !reply.NoUsage {
		message["usage"] = object{"input_tokens": InputTokens, "output_tokens": 1}
		end["usage"] = object{"output_tokens": OutputTokens}
	}
	out.named("message_start", object{"message": message})
	out.named("ping", object{})

	index := 0
	write := func(start object, kind, field, text string, last ...object) {
		out.named("content_block_start", object{"index": index, "content_block": start})
		var deltas []object
		for _, piece := range pieces(text) {
			deltas = append(deltas, object{"type": kind, field: piece})
		}
		for _, delta := range append(deltas, last...) {
			out.named("content_block_delta", object{"index": index, "delta": delta})
		}
		out.named("content_block_stop", object{"index": index})
		index++
	}
	if len(reply.Calls) > 0 {
		end["delta"] = object{"stop_reason": "tool_use"}
		write(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", thinking,
			object{"type": "signature_delta", "signature": signature(reply.Calls[0].ID)})
	}
	if reply.Text != "" {
		write(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	for _, call := range reply.Calls {
		write(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}},
			"input_json_delta", "partial_json", call.Arguments)
	}
	out.named("message_delta", end)
	out.named("message_stop", object{})
}
