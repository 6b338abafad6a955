package ollama

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/llm"
	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

// replyRoom is the part of the context that is kept for a reply that has no limit of its own, in tokens.
const replyRoom = 8192

type chat struct {
	Model    string       `json:"model"`
	Messages []message    `json:"messages"`
	Tools    []definition `json:"tools,omitempty"`
	Think    any          `json:"think,omitzero"`
	// Truncate and Shift are true unless they are sent. They drop the start of what does not fit, before and during the reply.
	Truncate bool `json:"truncate"`
	Shift    bool `json:"shift"`
	Options  struct {
		// Context is the same for every call, as a change has the model loaded again.
		Context   int `json:"num_ctx"`
		MaxOutput int `json:"num_predict,omitzero"`
	} `json:"options"`
}

type message struct {
	Role     run.Role `json:"role"`
	Content  string   `json:"content"`
	Thinking string   `json:"thinking,omitempty"`
	Calls    []call   `json:"tool_calls,omitempty"`
	Tool     string   `json:"tool_name,omitempty"`
	CallID   string   `json:"tool_call_id,omitempty"`
}

type call struct {
	ID       string   `json:"id,omitempty"`
	Function function `json:"function"`
}

type definition struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string         `json:"name"`
	Arguments   jsontext.Value `json:"arguments,omitzero"`
	Description string         `json:"description,omitempty"`
	Parameters  map[string]any `json:"parameters,omitempty"`
}

func newChat(settings model.Settings, request model.Request) chat {
	c := chat{Model: settings.Model}
	c.Options.Context, c.Options.MaxOutput = settings.Window+cmp.Or(settings.MaxOutput, replyRoom), settings.MaxOutput
	if settings.Effort == llm.NoEffort {
		c.Think = false
	} else if settings.Effort != "" {
		c.Think = settings.Effort
	}
	if request.Instruction != "" {
		c.Messages = []message{{Role: "system", Content: request.Instruction}}
	}
	tools := map[string]string{}
	for _, entry := range request.Messages {
		out := message{Role: entry.Role, Content: entry.Text, Tool: tools[entry.CallID], CallID: entry.CallID}
		for _, made := range entry.Calls {
			tools[made.ID] = model.Alias(made.Tool)
			out.Calls = append(out.Calls, call{made.ID, function{Name: tools[made.ID], Arguments: wire.Arguments(made.Arguments)}})
		}
		c.Messages = append(c.Messages, out)
	}
	for _, offered := range request.Tools {
		c.Tools = append(c.Tools, definition{"function", function{
			Name: model.Alias(offered.Name), Description: offered.Description, Parameters: wire.Schema(offered.Arguments),
		}})
	}
	return c
}
