package openai

import (
	"context"
	"strings"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
	"github.com/openai/openai-go/v3/shared"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

// responsesProvider is the name under which a response's items are sealed.
const responsesProvider = "openai_responses"

// A responder speaks the Responses API. It has the server store nothing, so reasoning comes encrypted and is sent back.
type responder struct {
	settings model.Settings
	caller   *wire.Caller
	service  responses.ResponseService
	// unencrypted says that the model does not reason, and refuses to be asked for its reasoning.
	unencrypted atomic.Bool
}

func (r *responder) Answer(ctx context.Context, request model.Request, words func(string)) (run.Reply, error) {
	withReasoning := true
	return r.caller.Answer(ctx, request, words, func(ctx context.Context, draft *wire.Draft) error {
		reader := &responseReader{draft: draft, calls: map[int64]*wire.Call{}, streamed: map[int64]bool{}}
		params := r.params(request, withReasoning)
		err := consume(r.service.NewStreaming(ctx, params), draft, reader.read)
		switch objection := strings.ToLower(wire.Objection(err)); {
		case strings.Contains(objection, "encrypted content is not supported") && params.Include != nil:
			r.unencrypted.Store(true)
			return wire.ErrAdapted
		case withReasoning && (strings.Contains(objection, "encrypted") || strings.Contains(objection, "'reasoning'")):
			withReasoning = false // it is another account's, or another model's
			return wire.ErrAdapted
		case err == nil && !reader.finished:
			return model.ErrUnfinished
		}
		if limit := r.settings.MaxOutput; limit > 0 && draft.Usage.Output >= limit { // llama-server calls even that completed
			draft.Truncated = true
		}
		return err
	})
}

func (r *responder) params(request model.Request, withReasoning bool) responses.ResponseNewParams {
	params := responses.ResponseNewParams{
		Model: r.settings.Model, Store: sdk.Bool(false),
		Reasoning: shared.ReasoningParam{Effort: shared.ReasoningEffort(r.settings.Effort)},
	}
	if !r.unencrypted.Load() {
		params.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	if request.Instruction != "" {
		params.Instructions = sdk.String(request.Instruction)
	}
	if request.Thread != "" {
		params.PromptCacheKey = sdk.String(request.Thread)
	}
	if r.settings.MaxOutput > 0 {
		params.MaxOutputTokens = sdk.Int(int64(r.settings.MaxOutput))
	}
	for _, message := range request.Messages {
		for _, entry := range itemsOf(message, withReasoning) {
			raw, _ := wire.Marshal(entry) // it is made of text and of checked JSON
			params.Input.OfInputItemList = append(params.Input.OfInputItemList, param.Override[responses.ResponseInputItemUnionParam](jsontext.Value(raw)))
		}
	}
	for _, offered := range request.Tools {
		// Strict is this API's default, and would make every optional argument a required one.
		function := &responses.FunctionToolParam{Name: model.Alias(offered.Name), Parameters: wire.Schema(offered.Arguments), Strict: sdk.Bool(false)}
		if offered.Description != "" {
			function.Description = sdk.String(offered.Description)
		}
		params.Tools = append(params.Tools, responses.ToolUnionParam{OfFunction: function})
	}
	return params
}

// An item is one entry of a request's input or of a response's output.
type item struct {
	Type string `json:"type"`
	ID   string `json:"id,omitempty"`
	// A message's.
	Role    run.Role   `json:"role,omitempty"`
	Phase   string     `json:"phase,omitempty"`
	Status  string     `json:"status,omitempty"`
	Content []itemPart `json:"content,omitempty"`
	// Reasoning's.
	Summary   []itemPart `json:"summary,omitzero"`
	Encrypted string     `json:"encrypted_content,omitempty"`
	// A call's, and its result's.
	CallID    string  `json:"call_id,omitempty"`
	Name      string  `json:"name,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	Output    *string `json:"output,omitzero"`
}

type itemPart struct {
	Type        string     `json:"type"`
	Text        string     `json:"text"`
	Refusal     string     `json:"refusal,omitempty"`
	Annotations []struct{} `json:"annotations,omitzero"`
}

// The types of items.
const (
	messageItem   = "message"
	reasoningItem = "reasoning"
	callItem      = "function_call"
	resultItem    = "function_call_output"
)

func itemsOf(message run.Message, withReasoning bool) (items []item) {
	switch message.Role {
	case run.User:
		return []item{{Type: messageItem, Role: run.User, Content: []itemPart{{Type: "input_text", Text: message.Text}}}}
	case run.Tool:
		return []item{{Type: resultItem, CallID: message.CallID, Output: &message.Text}}
	case run.Assistant:
	}
	// The reply's own outline gives the order, and the ids by which reasoning is tied to what followed it.
	var outline []item
	if withReasoning {
		outline = wire.Unseal[[]item](responsesProvider, message.Opaque)
	}
	if outline == nil {
		outline = []item{{Type: messageItem}}
		for range message.Calls {
			outline = append(outline, item{Type: callItem})
		}
	}
	text, calls := message.Text, message.Calls
	for _, entry := range outline {
		switch {
		case entry.Type == reasoningItem:
			entry.Summary = []itemPart{}
		case entry.Type == messageItem && text != "":
			entry.Role, entry.Status = run.Assistant, "completed"
			entry.Content, text = []itemPart{{Type: "output_text", Text: text, Annotations: []struct{}{}}}, ""
		case entry.Type == callItem && len(calls) > 0:
			entry.CallID, entry.Name, entry.Arguments = calls[0].ID, model.Alias(calls[0].Tool), string(wire.Arguments(calls[0].Arguments))
			calls = calls[1:]
		default:
			continue
		}
		items = append(items, entry)
	}
	for len(items) > 0 && items[len(items)-1].Type == reasoningItem { // it may not stand alone
		items = items[:len(items)-1]
	}
	return items
}
