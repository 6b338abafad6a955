package anthropic

import (
	"cmp"
	"crypto/sha256"
	"regexp"
	"strconv"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"docket/domain/llm"
	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

type block = sdk.ContentBlockParamUnion

// params returns the request, and the digest to which the reply's thinking will be bound.
func (c *client) params(request model.Request, afresh bool) (sdk.MessageNewParams, string) {
	params := sdk.MessageNewParams{Model: c.settings.Model, MaxTokens: c.maxOutput.Load()}
	if c.settings.Effort == llm.NoEffort {
		params.Thinking.OfDisabled = &sdk.ThinkingConfigDisabledParam{}
	} else {
		params.OutputConfig.Effort = sdk.OutputConfigEffort(c.settings.Effort)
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
	sent := prefix{sha256.New()}
	sent.add(params.System, params.Tools)
	params.Messages = messages(request.Messages, sent, afresh)
	cache(params)
	return params, sent.String()
}

// cache has the server keep the tools with the instruction, which a coworker's conversations share, and the whole
// transcript, which the next call extends.
func cache(params sdk.MessageNewParams) {
	if len(params.System) > 0 {
		params.System[0].CacheControl = sdk.NewCacheControlEphemeralParam()
	}
	if len(params.Messages) == 0 || params.Messages[len(params.Messages)-1].OfUser == nil {
		return
	}
	content := params.Messages[len(params.Messages)-1].OfUser.Content
	if mark := content[len(content)-1].GetCacheControl(); mark != nil {
		*mark = sdk.NewCacheControlEphemeralParam()
	}
}

// A turn is all that one side says before the other speaks. Results must come first in it.
type turn struct {
	assistant     bool
	results, rest []block
}

// messages adds each message to the prefix, and sends a reply's thinking only while its own prefix is what came before.
func messages(transcript []run.Message, sent prefix, afresh bool) []sdk.MessageParam {
	var turns []*turn
	ids := callIDs{latest: map[string]string{}, taken: map[string]bool{}}
	thinksFrom := len(transcript)
	for ; !afresh && thinksFrom > 0; thinksFrom-- {
		afresh = outlineOf(transcript[thinksFrom-1]).Afresh
	}
	for i, message := range transcript {
		if message.Role != run.Tool && blank(message.Text) && len(message.Calls) == 0 {
			continue
		}
		shape := outlineOf(message)
		if i < thinksFrom || shape.Prefix != sent.String() {
			shape.Parts = []*part{{Type: textPart}}
		}
		content := blocks(message, shape, ids)
		sent.add(message.Role, content)
		if assistant := message.Role == run.Assistant; len(turns) == 0 || turns[len(turns)-1].assistant != assistant {
			turns = append(turns, &turn{assistant: assistant})
		}
		if last := turns[len(turns)-1]; message.Role == run.Tool {
			last.results = append(last.results, content...)
		} else {
			last.rest = append(last.rest, content...)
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

func blocks(message run.Message, shape outline, ids callIDs) []block {
	if message.Role == run.Tool {
		return []block{result(ids.latest[message.CallID], message)}
	}
	var calls []block
	for _, call := range message.Calls {
		calls = append(calls, block{OfToolUse: &sdk.ToolUseBlockParam{
			ID: ids.assign(call.ID), Name: model.Alias(call.Tool), Input: wire.Arguments(call.Arguments),
		}})
	}
	return shape.arrange(message.Text, calls)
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
