package anthropic

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

type block = sdk.ContentBlockParamUnion

func (c *client) params(request model.Request) sdk.MessageNewParams {
	params := sdk.MessageNewParams{
		Model:     c.settings.Model,
		MaxTokens: int64(c.settings.MaxOutput),
		Messages:  messages(request.Messages),
	}
	if !blank(request.Instruction) {
		params.System = []sdk.TextBlockParam{{Text: request.Instruction}}
	}
	for _, offered := range request.Tools {
		definition := &sdk.ToolParam{
			Name:        model.Alias(offered.Name),
			InputSchema: param.Override[sdk.ToolInputSchemaParam](wire.Schema(offered.Arguments)),
		}
		if offered.Description != "" {
			definition.Description = sdk.String(offered.Description)
		}
		params.Tools = append(params.Tools, sdk.ToolUnionParam{OfTool: definition})
	}
	return params
}

// A turn is all that one side says before the other speaks. Results must come first in it.
type turn struct {
	assistant     bool
	results, rest []block
}

func messages(transcript []run.Message) []sdk.MessageParam {
	var turns []*turn
	ids := callIDs{latest: map[string]string{}, taken: map[string]bool{}}
	for _, message := range transcript {
		if message.Role != run.Tool && blank(message.Text) && len(message.Calls) == 0 {
			continue
		}
		if assistant := message.Role == run.Assistant; len(turns) == 0 || turns[len(turns)-1].assistant != assistant {
			turns = append(turns, &turn{assistant: assistant})
		}
		if last := turns[len(turns)-1]; message.Role == run.Tool {
			last.results = append(last.results, result(ids.latest[message.CallID], message))
		} else {
			last.rest = append(last.rest, blocks(message, ids)...)
		}
	}
	params := make([]sdk.MessageParam, len(turns))
	for i, turn := range turns {
		if turn.assistant {
			params[i] = sdk.NewAssistantMessage(turn.rest...)
		} else {
			params[i] = sdk.NewUserMessage(append(turn.results, turn.rest...)...)
		}
	}
	return params
}

func blocks(message run.Message, ids callIDs) []block {
	var content []block
	for _, thought := range wire.Unseal[[]thought](provider, message.Opaque) {
		if thought.Redacted != "" {
			content = append(content, sdk.NewRedactedThinkingBlock(thought.Redacted))
		} else {
			content = append(content, sdk.NewThinkingBlock(thought.Signature, thought.Thinking))
		}
	}
	if !blank(message.Text) {
		content = append(content, sdk.NewTextBlock(message.Text))
	}
	for _, call := range message.Calls {
		content = append(content, block{OfToolUse: &sdk.ToolUseBlockParam{
			ID: ids.assign(call.ID), Name: model.Alias(call.Tool), Input: wire.Arguments(call.Arguments),
		}})
	}
	return content
}

func result(id string, message run.Message) block {
	result := &sdk.ToolResultBlockParam{ToolUseID: id}
	text := message.Text
	if message.Failed {
		result.IsError = sdk.Bool(true)
		if blank(text) { // an error may not be empty
			text = "The tool failed."
		}
	}
	if !blank(text) {
		result.Content = []sdk.ToolResultBlockParamContentUnion{{OfText: &sdk.TextBlockParam{Text: text}}}
	}
	return block{OfToolResult: result}
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

// callIDs makes other providers' ids acceptable: they may have any characters, and repeat from turn to turn.
type callIDs struct {
	latest map[string]string
	taken  map[string]bool
}

var refusedInID = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

func (c callIDs) assign(original string) string {
	base := cmp.Or(refusedInID.ReplaceAllString(original, "_"), "call")
	id := base
	for n := 2; c.taken[id]; n++ {
		id = base + "_" + strconv.Itoa(n)
	}
	c.latest[original], c.taken[id] = id, true
	return id
}
