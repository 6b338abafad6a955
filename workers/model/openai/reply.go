package openai

import (
	sdk "github.com/openai/openai-go/v3"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

// A reader pieces chunks together. The SDK's accumulator would merge calls that share an index.
type reader struct {
	draft      *wire.Draft
	latest     map[int64]*wire.Call
	extras     extras
	callExtras map[*wire.Call]extras
	finished   bool
}

func newReader(draft *wire.Draft) *reader {
	return &reader{draft: draft, latest: map[int64]*wire.Call{}, extras: extras{}, callExtras: map[*wire.Call]extras{}}
}

func (r *reader) read(chunk sdk.ChatCompletionChunk) {
	if usage := chunk.Usage; usage.PromptTokens > 0 || usage.CompletionTokens > 0 {
		r.draft.Usage = run.Usage{Input: int(max(0, usage.PromptTokens)), Output: int(max(0, usage.CompletionTokens))}
	}
	if len(chunk.Choices) == 0 {
		return
	}
	choice := chunk.Choices[0]
	r.draft.Say(choice.Delta.Content + choice.Delta.Refusal)
	for _, name := range messageExtras {
		r.draft.Charge(r.extras.add(name, choice.Delta.JSON.ExtraFields[name].Raw()))
	}
	for _, piece := range choice.Delta.ToolCalls {
		r.readCall(piece)
	}
	// Whether there are calls is not for the reason to say: some servers end them with "stop".
	if choice.FinishReason != "" {
		r.finished = true
		r.draft.Truncated = choice.FinishReason == "length" || choice.FinishReason == "content_filter"
	}
}

func (r *reader) readCall(piece sdk.ChatCompletionChunkChoiceDeltaToolCall) {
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

func (r *reader) finish(request model.Request) error {
	if !r.finished {
		return model.ErrUnfinished
	}
	r.draft.Opaque = r.extras.seal()
	for _, call := range r.draft.Calls {
		call.Tool, call.Opaque = request.RealName(call.Tool), r.callExtras[call].seal()
	}
	return nil
}
