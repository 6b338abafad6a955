package anthropic

import (
	"slices"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"

	"docket/domain/run"
	"docket/workers/model/internal/wire"
)

// A reader pieces events together. Its maps are by the index of a block in the stream that is being read.
type reader struct {
	draft   *wire.Draft
	outline outline

	calls  map[int64]*wire.Call
	parts  map[int64]*part
	usage  run.Usage
	paused bool // the server wants to be told to go on
}

func (r *reader) start() {
	r.calls, r.parts, r.usage, r.paused = map[int64]*wire.Call{}, map[int64]*part{}, run.Usage{}, false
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
		r.draft.Truncated = r.draft.Truncated || reason == sdk.StopReasonMaxTokens || reason == sdk.StopReasonModelContextWindowExceeded
		r.draft.Refused = r.draft.Refused || reason == sdk.StopReasonRefusal
		r.paused = r.paused || reason == sdk.StopReasonPauseTurn
	}
}

// count takes running totals, of which an event may give only one.
func (r *reader) count(input, output int64) {
	r.usage.Input = max(r.usage.Input, int(input))
	r.usage.Output = max(r.usage.Output, int(output))
}

func (r *reader) begin(index int64, block sdk.ContentBlockStartEventContentBlockUnion) {
	switch block.Type {
	case callPart:
		r.calls[index] = r.draft.Begin(block.ID, block.Name)
	case thinkingPart:
		r.draft.Think("\n\n")
	case textPart, redactedPart:
	default:
		return
	}
	r.draft.Charge(wire.PartCost)
	r.parts[index] = &part{Type: block.Type}
	r.outline.Parts = append(r.outline.Parts, r.parts[index])
	r.extend(index, sdk.MessageStreamEventUnionDelta{Text: block.Text, Thinking: block.Thinking, Signature: block.Signature + block.Data})
}

func (r *reader) extend(index int64, delta sdk.MessageStreamEventUnionDelta) {
	r.draft.Say(delta.Text)
	r.draft.Think(delta.Thinking)
	if call := r.calls[index]; call != nil {
		r.draft.Extend(call, delta.PartialJSON)
	}
	if p := r.parts[index]; p != nil {
		r.draft.Charge(len(delta.Thinking) + len(delta.Signature))
		p.Text += delta.Text + delta.Thinking
		p.Signature += delta.Signature
	}
}

func (r *reader) finish() {
	r.draft.Usage = r.draft.Usage.Plus(r.usage)
	kept := r.outline
	kept.Parts = nil
	var texts []*part
	for _, p := range r.outline.Parts {
		if p.Type == textPart && blank(p.Text) || p.Type == thinkingPart && p.Signature == "" { // either would be refused
			continue
		}
		if kept.Parts = append(kept.Parts, new(*p)); p.Type == textPart {
			texts = append(texts, kept.Parts[len(kept.Parts)-1])
		}
	}
	if len(texts) == 1 {
		texts[0].Text = ""
	}
	if kept.Afresh || slices.ContainsFunc(kept.Parts, func(p *part) bool { return p.Signature != "" }) {
		r.draft.Opaque = wire.Seal(provider, kept)
	}
}
