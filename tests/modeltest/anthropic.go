package modeltest

import (
	"bytes"
	"cmp"
	"crypto/sha256"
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
	Input     jsontext.Value `json:"input,omitzero"`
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
		Name        string `json:"name"`
		Description string `json:"description"`
		Schema      schema `json:"input_schema"`
	} `json:"tools"`
}

const thinking = "A tool would help here."

// maxCacheMarks is how many blocks of a request may have a cache_control.
const maxCacheMarks = 4

// bind extends the digest of what came before a thinking block, of which cache marks are no part.
func bind(prefix string, next ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(prefix+encode(next))))
}

// seal signs a thinking block: its words, what came before its reply, and the kinds of block before it in the reply.
func seal(prefix string, before []string, words string) string {
	return "signed-" + bind(prefix, before, words)
}

var callID = regexp.MustCompile(`^[a-zA-Z0-9_-]+$`)

func (s *Server) parseAnthropic(r *Request) (err error) {
	var body anthropicRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	if !body.Stream || body.MaxTokens < 1 {
		return errors.New("stream and max_tokens are required")
	}
	if limit := 8192; strings.HasPrefix(body.Model, "claude-3") && body.MaxTokens > limit && !s.Tolerant {
		return fmt.Errorf("max_tokens: %d > %d, which is the maximum allowed number of output tokens for %s", body.MaxTokens, limit, body.Model)
	}
	if bytes.Count(r.Raw, []byte(`"cache_control":`)) > maxCacheMarks {
		return fmt.Errorf("at most %d blocks may have a cache_control", maxCacheMarks)
	}
	r.Model, r.prefix = body.Model, bind("", body.System, body.Tools)
	if r.System, err = textOf(body.System...); err != nil {
		return err
	}
	for _, offered := range body.Tools {
		if err := offered.Schema.check(offered.Name); err != nil {
			return err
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
		r.prefix = bind(r.prefix, in.Role, in.Content)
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
	var before []string
	for i, b := range content {
		switch {
		case b.Type == "thinking" && b.Signature != seal(r.prefix, before, b.Thinking) && !s.Tolerant:
			return fmt.Errorf("content.%d: invalid `signature` in `thinking` block: it is bound to a different conversation", i)
		case b.Type != "tool_use":
		case !callID.MatchString(b.ID) || ids[b.ID]:
			return fmt.Errorf("the id %q must be unique and match %s", b.ID, callID)
		case b.Input.Kind() != '{':
			return fmt.Errorf("the input of %q must be an object", b.ID)
		case s.wasSigned(Anthropic, b.ID) && s.prefixOf(b.ID) == r.prefix && (i == 0 || content[i-1].Type != "thinking"):
			return fmt.Errorf("the call %q is missing its thinking block", b.ID)
		default:
			ids[b.ID] = true
			message.Calls = append(message.Calls, Call{b.ID, b.Name, string(b.Input)})
		}
		before = append(before, b.Type)
	}
	message.Text, err = textOf(content...)
	r.Messages = append(r.Messages, message)
	return err
}

func (s *Server) prefixOf(call string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.prefixes[call]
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

// writeAnthropic thinks before each call, and so after its text.
func (s *Server) writeAnthropic(out stream, request Request, reply Reply) {
	message := object{"id": "msg_1", "type": "message", "role": "assistant", "model": request.Model, "content": []object{}}
	end := object{}
	if !reply.NoUsage {
		message["usage"] = object{"input_tokens": InputTokens, "output_tokens": 1}
		end["usage"] = object{"output_tokens": OutputTokens}
	}
	out.named("message_start", object{"message": message})
	out.named("ping", object{})

	var before []string
	write := func(start object, kind, field, text string, last ...object) {
		index := len(before)
		out.named("content_block_start", object{"index": index, "content_block": start})
		var deltas []object
		for _, piece := range pieces(text) {
			deltas = append(deltas, object{"type": kind, field: piece})
		}
		for _, delta := range append(deltas, last...) {
			out.named("content_block_delta", object{"index": index, "delta": delta})
		}
		out.named("content_block_stop", object{"index": index})
		before = append(before, fmt.Sprint(start["type"]))
	}
	think := func(words string) {
		write(object{"type": "thinking", "thinking": "", "signature": ""}, "thinking_delta", "thinking", words,
			object{"type": "signature_delta", "signature": seal(request.prefix, before, words)})
	}
	if reply.Reasoning != "" {
		think(reply.Reasoning)
	}
	if reply.Text != "" {
		write(object{"type": "text", "text": ""}, "text_delta", "text", reply.Text)
	}
	reason := "end_turn"
	for _, call := range reply.Calls {
		s.mu.Lock()
		s.prefixes[call.ID], reason = request.prefix, "tool_use"
		s.mu.Unlock()
		think(thinking)
		write(object{"type": "tool_use", "id": call.ID, "name": call.Name, "input": object{}},
			"input_json_delta", "partial_json", call.Arguments)
	}
	if reply.Ending == Broken {
		out.named("error", object{"error": object{"type": "overloaded_error", "message": "Overloaded"}})
		return
	}
	reasons := map[Ending]string{CutOff: "max_tokens", Filtered: "refusal", Refusal: "refusal", Paused: "pause_turn"}
	end["delta"] = object{"stop_reason": cmp.Or(reasons[reply.Ending], reason)}
	out.named("message_delta", end)
	out.named("message_stop", object{})
}
