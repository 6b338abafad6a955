package openai

import (
	"slices"

	"github.com/openai/openai-go/v3/responses"

	"docket/domain/run"
	"docket/workers/model/internal/wire"
)

// A responseReader pieces a response's events together. Its maps are by the index of an item.
type responseReader struct {
	draft *wire.Draft
	calls map[int64]*wire.Call
	// streamed holds the items whose text came in pieces. Some servers send only the whole item.
	streamed map[int64]bool
	spoken   bool
	// outline holds the items without what the reply itself keeps of them.
	outline  []item
	finished bool
}

func (r *responseReader) read(event responses.ResponseStreamEventUnion) error {
	switch at := event.OutputIndex; event.Type {
	case "response.output_text.delta":
		r.say(at, event.Delta)
	case "response.refusal.delta":
		r.draft.Refused = true
		r.say(at, event.Delta)
	case "response.reasoning_text.delta", "response.reasoning_summary_text.delta":
		r.streamed[at] = true
		r.draft.Think(event.Delta)
	case "response.reasoning_summary_part.done":
		r.draft.Think("\n\n")
	case "response.output_item.added":
		if event.Item.Type == callItem {
			r.calls[at] = r.draft.Begin(event.Item.CallID, event.Item.Name)
		}
	case "response.function_call_arguments.delta":
		if call := r.calls[at]; call != nil {
			r.draft.Extend(call, event.Delta)
		}
	case "response.output_item.done":
		var whole item
		if wire.Unmarshal([]byte(event.Item.RawJSON()), &whole) == nil { // otherwise it is of a kind that was not asked for
			r.complete(at, whole)
		}
	case "response.completed", "response.incomplete", "response.failed":
		return r.finish(event.Type, event.Response)
	case "error":
		return wire.ReadError(0, []byte(event.RawJSON()))
	}
	return nil
}

// say makes each message a paragraph of the one reply.
func (r *responseReader) say(at int64, words string) {
	if r.spoken && !r.streamed[at] {
		r.draft.Say("\n\n")
	}
	r.spoken, r.streamed[at] = true, true
	r.draft.Say(words)
}

func (r *responseReader) complete(at int64, whole item) {
	streamed := r.streamed[at]
	r.draft.Truncated = r.draft.Truncated || whole.Status == "incomplete"
	switch whole.Type {
	case messageItem:
		for _, part := range whole.Content {
			if r.draft.Refused = r.draft.Refused || part.Type == "refusal"; !streamed {
				r.say(at, part.Text+part.Refusal)
			}
		}
	case reasoningItem:
		for _, part := range slices.Concat(whole.Summary, whole.Content) {
			if !streamed {
				r.draft.Think(part.Text + "\n\n")
			}
		}
		if whole.Encrypted == "" { // with nothing stored, the server would not know it by its id
			return
		}
	case callItem:
		i := slices.IndexFunc(r.draft.Calls, func(call *wire.Call) bool { return call.ID == whole.CallID })
		if i < 0 {
			i = len(r.draft.Calls)
			r.draft.Begin(whole.CallID, whole.Name)
		}
		if call := r.draft.Calls[i]; call.Arguments() == "" {
			r.draft.Extend(call, whole.Arguments)
		}
	default:
		return
	}
	r.draft.Charge(wire.PartCost + len(whole.ID) + len(whole.Phase) + len(whole.Encrypted))
	r.outline = append(r.outline, item{Type: whole.Type, ID: whole.ID, Phase: whole.Phase, Encrypted: whole.Encrypted})
}

func (r *responseReader) finish(ending string, response responses.Response) error {
	r.finished = true
	r.draft.Usage = run.Usage{Input: int(max(0, response.Usage.InputTokens)), Output: int(max(0, response.Usage.OutputTokens))}
	switch {
	case ending == "response.failed" || response.Status == "failed":
		return wire.ReadError(0, []byte(response.Error.RawJSON()))
	case response.IncompleteDetails.Reason == "content_filter":
		r.draft.Refused = true
	case ending == "response.incomplete" || response.Status == "incomplete" || response.Status == "cancelled":
		r.draft.Truncated = true
	}
	if slices.ContainsFunc(r.outline, func(entry item) bool { return entry.Type == reasoningItem || entry.Phase != "" }) {
		r.draft.Opaque = wire.Seal(responsesProvider, r.outline)
	}
	return nil
}
