package anthropic

import (
	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

// A thought is a thinking block, which the API wants back unchanged.
type thought struct {
	Thinking  string `json:"thinking,omitempty"`
	Signature string `json:"signature,omitempty"`
	Redacted  string `json:"redacted,omitempty"`
}

// A reader pieces events together. Its maps are by the index of a block.
type reader struct {
	draft    *wire.Draft
	calls    map[int64]*wire.Call
	thinking map[int64]*thought
	thoughts []*thought
}

func newReader(draft *wire.Draft) *reader {
	return &reader{draft: draft, calls: map[int64]*wire.Call{}, thinking: map[int64]*thought{}}
}

func (r *reader) read(event sdk.MessageStreamEventUnion) {
	switch event.Type {
	case "message_start":
		usage := event.Message.Usage
		r.count(usage.InputTokens+usage.CacheCreationInputTokens+usage.CacheReadInputTokens, usage.OutputTokens)
	case "content_block_start":
		r.begin(event.Index, event.ContentBlock)
	case "content_block_delta":
		r.extend(event.Index, event.Delta)
	case "message_delta":
		usage, reason := event.Usage, event.Delta.StopReason
		r.count(usage.InputTokens+usage.CacheCreationInputTokens+usage.CacheReadInputTokens, usage.OutputTokens)
		r.draft.Truncated = reason == sdk.StopReasonMaxTokens || reason == sdk.StopReasonModelContextWindowExceeded ||
			reason == sdk.StopReasonRefusal
	}
}

// count takes running totals, of which an event may give only one.
func (r *reader) count(input, output int64) {
	r.draft.Usage.Input = max(r.draft.Usage.Input, int(input))
	r.draft.Usage.Output = max(r.draft.Usage.Output, int(output))
}

func (r *reader) begin(index int64, block sdk.ContentBlockStartEventContentBlockUnion) {
	switch block.Type {
	case "text":
		r.draft.Say(block.Text)
	case "tool_use":
		r.calls[index] = r.draft.Begin(block.ID, block.Name)
	case "thinking", "redacted_thinking":
		r.draft.Charge(wire.PartCost + len(block.Thinking) + len(block.Signature) + len(block.Data))
		r.thinking[index] = &thought{block.Thinking, block.Signature, block.Data}
		r.thoughts = append(r.thoughts, r.thinking[index])
	}
}

func (r *reader) extend(index int64, delta sdk.MessageStreamEventUnionDelta) {
	r.draft.Say(delta.Text)
	if call := r.calls[index]; call != nil {
		r.draft.Extend(call, delta.PartialJSON)
	}
	if thought := r.thinking[index]; thought != nil {
		r.draft.Charge(len(delta.Thinking) + len(delta.Signature))
		thought.Thinking += delta.Thinking
		thought.Signature += delta.Signature
	}
}

func (r *reader) finish(request model.Request) {
	for _, call := range r.draft.Calls {
		call.Tool = request.RealName(call.Tool)
	}
	var signed []*thought
	for _, thought := range r.thoughts {
		if thought.Signature != "" || thought.Redacted != "" { // one that was cut off would be refused
			signed = append(signed, thought)
		}
	}
	if len(signed) > 0 {
		r.draft.Opaque = wire.Seal(provider, signed)
	}
}
