package openai

import (
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/shared"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

func (c *chat) params(request model.Request) sdk.ChatCompletionNewParams {
	params := sdk.ChatCompletionNewParams{
		Model:           c.settings.Model,
		StreamOptions:   sdk.ChatCompletionStreamOptionsParam{IncludeUsage: sdk.Bool(true)},
		ReasoningEffort: shared.ReasoningEffort(c.settings.Effort),
	}
	if c.own && request.Thread != "" {
		params.PromptCacheKey = sdk.String(request.Thread)
	}
	switch limit := int64(c.settings.MaxOutput); {
	case limit > 0 && (c.own || c.newLimit.Load()):
		params.MaxCompletionTokens = sdk.Int(limit)
	case limit > 0:
		params.MaxTokens = sdk.Int(limit)
	}
	if request.Instruction != "" {
		params.Messages = append(params.Messages, sdk.SystemMessage(request.Instruction))
	}
	for _, message := range request.Messages {
		switch message.Role {
		case run.User:
			params.Messages = append(params.Messages, sdk.UserMessage(message.Text))
		case run.Assistant:
			params.Messages = append(params.Messages, assistantMessage(message))
		case run.Tool:
			params.Messages = append(params.Messages, sdk.ToolMessage(message.Text, message.CallID))
		}
	}
	for _, offered := range request.Tools {
		function := sdk.FunctionDefinitionParam{Name: model.Alias(offered.Name), Parameters: wire.Schema(offered.Arguments)}
		if offered.Description != "" {
			function.Description = sdk.String(offered.Description)
		}
		params.Tools = append(params.Tools, sdk.ChatCompletionFunctionTool(function))
	}
	return params
}

func assistantMessage(message run.Message) sdk.ChatCompletionMessageParamUnion {
	var assistant sdk.ChatCompletionAssistantMessageParam
	if message.Text != "" || len(message.Calls) == 0 {
		assistant.Content.OfString = sdk.String(message.Text)
	}
	restore(message.Opaque, assistant.SetExtraFields)
	for _, call := range message.Calls {
		function := &sdk.ChatCompletionMessageFunctionToolCallParam{ID: call.ID}
		function.Function.Name = model.Alias(call.Tool)
		function.Function.Arguments = string(wire.Arguments(call.Arguments))
		restore(call.Opaque, function.SetExtraFields)
		assistant.ToolCalls = append(assistant.ToolCalls, sdk.ChatCompletionMessageToolCallUnionParam{OfFunction: function})
	}
	return sdk.ChatCompletionMessageParamUnion{OfAssistant: &assistant}
}

func restore(opaque jsontext.Value, set func(map[string]any)) {
	fields := map[string]any{}
	for name, value := range wire.Unseal[map[string]jsontext.Value](provider, opaque) {
		fields[name] = value
	}
	if len(fields) > 0 {
		set(fields)
	}
}
