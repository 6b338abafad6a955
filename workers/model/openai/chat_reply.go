package openai

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/openai/openai-go/v3"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

// A chatReader pieces chunks together. The SDK's accumulator would merge calls that share an index.
type chatReader struct {
	draft      *wire.Draft
	latest     map[int64]*wire.Call
	extras     extras
	callExtras map[*wire.Call]extras
	finished   bool
}

func (r *chatReader) read(chunk sdk.ChatCompletionChunk) error {
	if usage := chunk.Usage; usage.PromptTokens > 0 || usage.CompletionTokens > 0 {
		r.draft.Usage = run.Usage{Input: int(max(0, usage.PromptTokens)), Output: int(max(0, usage.CompletionTokens))}
	}
	if len(chunk.Choices) == 0 {
		return nil
	}
	choice := chunk.Choices[0]
	r.readText(choice.Delta.RawJSON())
	if choice.Delta.Refusal != "" {
		r.draft.Refused = true
		r.draft.Say(choice.Delta.Refusal)
	}
	for _, name := range messageExtras {
		r.draft.Charge(r.extras.add(name, choice.Delta.JSON.ExtraFields[name].Raw()))
	}
	for _, piece := range choice.Delta.ToolCalls {
		r.readCall(piece)
	}
	// Whether there are calls is not for the reason to say: some servers end them with "stop".
	switch choice.FinishReason {
	case "":
		return nil
	case "length", "model_length", "max_tokens":
		r.draft.Truncated = true
	case "content_filter", "refusal":
		r.draft.Refused = true
	case "error", "abort", "insufficient_system_resource":
		return wire.ReadError(0, []byte(cmp.Or(choice.JSON.ExtraFields["error"].Raw(), "it ended with the reason "+choice.FinishReason)))
	}
	r.finished = true
	return nil
}

// readText reads a delta's text and its reasoning, which servers spell in many ways, and some in two at once.
func (r *chatReader) readText(raw string) {
	var delta map[string]jsontext.Value
	_ = wire.Unmarshal([]byte(raw), &delta) // a last chunk may have none
	for _, name := range []string{"reasoning_content", "reasoning", "reasoning_text", "thinking", "reasoning_details"} {
		thought := ""
		gather := func(piece string) { thought += piece }
		if eachText(delta[name], gather, gather); thought != "" {
			r.draft.Think(thought)
			break
		}
	}
	eachText(delta["content"], r.draft.Say, r.draft.Think)
}

// eachText walks content, which is text or a list of parts. A part is of the answer, or of the reasoning.
func eachText(content jsontext.Value, say, think func(string)) {
	var (
		text  string
		parts []jsontext.Value
		part  map[string]jsontext.Value
	)
	switch {
	case content.Kind() == '"' && wire.Unmarshal(content, &text) == nil:
		say(text)
	case content.Kind() == '[' && wire.Unmarshal(content, &parts) == nil:
		for _, each := range parts {
			eachText(each, say, think)
		}
	case content.Kind() == '{' && wire.Unmarshal(content, &part) == nil:
		if kind := string(part["type"]); kind == `"thinking"` || kind == `"reasoning"` || kind == `"reasoning_text"` {
			say = think
		}
		eachText(part["text"], say, think)
		for _, name := range []string{"thinking", "reasoning", "summary"} {
			eachText(part[name], think, think)
		}
	}
}

func (r *chatReader) readCall(piece sdk.ChatCompletionChunkChoiceDeltaToolCall) {
	call := r.latest[piece.Index]
	if call == nil || startsAnother(piece, call) {
		call = r.draft.Begin(piece.ID, piece.Function.Name)
		r.latest[piece.Index], r.callExtras[call] = call, extras{}
	}
	if call.Tool == "" {
		call.Tool = piece.Function.Name
		r.draft.Charge(len(call.Tool))
	}
	r.draft.Extend(call, piece.Function.Arguments)
	for name, field := range piece.JSON.ExtraFields {
		r.draft.Charge(r.callExtras[call].add(name, field.Raw()))
	}
}

// startsAnother tells calls at one index apart by their ids or, from a server that gives none, by their having a name.
func startsAnother(piece sdk.ChatCompletionChunkChoiceDeltaToolCall, call *wire.Call) bool {
	if piece.ID != "" {
		return piece.ID != call.ID
	}
	return call.ID == "" && call.Tool != "" && piece.Function.Name != ""
}

func (r *chatReader) finish() error {
	if !r.finished {
		return model.ErrUnfinished
	}
	r.draft.Opaque = r.extras.seal()
	for _, call := range r.draft.Calls {
		call.Opaque = r.callExtras[call].seal()
	}
	return nil
}

// messageExtras are the fields of a message that servers want back. Others are dropped, as
// some servers refuse what they themselves sent. Every unknown field of a call is kept.
var messageExtras = []string{"extra_content", "reasoning_content", "reasoning_details"}

// extras are fields that are not OpenAI's own.
type extras map[string]jsontext.Value

// add keeps a field and returns by how much the extras grew. Reasoning comes in pieces; anything else comes whole.
func (e extras) add(name, raw string) int {
	value := jsontext.Value(raw)
	if value.Compact() != nil || !value.IsValid() || string(value) == "null" || string(value) == "[]" {
		return 0
	}
	before, known := e[name]
	switch {
	case !known:
		e[name] = value
		return len(name) + len(value)
	case name == "reasoning_content" && before.Kind() == '"' && value.Kind() == '"':
		e[name] = append(before[:len(before)-1], value[1:]...)
	case name == "reasoning_details" && before.Kind() == '[' && value.Kind() == '[':
		e[name] = append(append(before[:len(before)-1], ','), value[1:]...)
	default:
		e[name] = value
	}
	return len(e[name]) - len(before)
}

func (e extras) seal() jsontext.Value {
	if len(e) == 0 {
		return nil
	}
	return wire.Seal(provider, e)
}
