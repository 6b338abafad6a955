package modeltest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

var toolName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)

// check applies the rules that the formats share.
func check(r Request) error {
	if r.Format != AGUI && (r.Model == "" || len(r.Messages) == 0) {
		return errors.New("a model and a message are required")
	}
	names := slices.Clone(r.Tools)
	slices.Sort(names)
	if len(slices.Compact(names)) != len(r.Tools) {
		return errors.New("tool names must be unique")
	}
	names = slices.Clone(r.Tools)
	var open []string
	for _, message := range r.Messages {
		if message.Role == "tool" {
			i := slices.Index(open, message.CallID)
			if i < 0 {
				return fmt.Errorf("the result for %q follows no such call", message.CallID)
			}
			open = slices.Delete(open, i, i+1)
			continue
		}
		if len(open) > 0 {
			break
		}
		for _, call := range message.Calls {
			open, names = append(open, call.ID), append(names, call.Name)
		}
	}
	if len(open) > 0 && len(r.Resume) == 0 { // an agent's own call stays open while it asks about it
		return fmt.Errorf("the call %q has no result", open[0])
	}
	for _, name := range names {
		if !toolName.MatchString(name) { // an AG-UI agent hands names on to its own model
			return fmt.Errorf("the tool name %q does not match %s", name, toolName)
		}
	}
	return nil
}

// checkOrder is a strict chat template's: a person speaks first, and then only after a reply.
func (s *Server) checkOrder(r Request) error {
	if s.Tolerant || r.Format != OpenAI && r.Format != Ollama || r.tokens > 0 { // what Ollama has cut may begin anywhere
		return nil
	}
	before := "assistant"
	for i, m := range r.Messages {
		if m.Role == "user" && before != "assistant" || m.Role == "assistant" && before == "assistant" {
			return fmt.Errorf("messages.%d: conversation roles must alternate, but %s follows %s", i, m.Role, before)
		}
		if m.Role == "assistant" && m.Text == "" && len(m.Calls) == 0 {
			return fmt.Errorf("messages.%d: an assistant's message must have content or tool calls", i)
		}
		before = m.Role
	}
	return nil
}

const bytesPerToken = 4

func tokensOf(system string, messages []Message) int {
	size := len(system)
	for _, m := range messages {
		size += len(m.Text)
	}
	return size/bytesPerToken + 1
}

// checkSize refuses what exceeds the context, in each provider's own words.
func (s *Server) checkSize(r Request) error {
	tokens := tokensOf(r.System, r.Messages)
	switch {
	case s.Window == 0 || tokens <= s.Window:
		return nil
	case r.Format == Anthropic:
		return fmt.Errorf("prompt is too long: %d tokens > %d maximum", tokens, s.Window)
	case r.Format == Responses:
		return errors.New("your input exceeds the context window of this model")
	}
	return fmt.Errorf("this model's maximum context length is %d tokens, but your messages resulted in %d tokens", s.Window, tokens)
}

// A schema is the top level of a tool's.
type schema map[string]jsontext.Value

func (s schema) check(tool string) error {
	if string(s["type"]) != `"object"` {
		return fmt.Errorf("the schema of %q must have the type object", tool)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf", "enum", "not"} {
		if s[keyword] != nil {
			return fmt.Errorf("the schema of %q does not support %s at the top level", tool, keyword)
		}
	}
	return nil
}
