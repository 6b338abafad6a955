package adapter

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/lane"
)

// A claudeReader reads Claude Code's stream-json.
type claudeReader struct {
	model  string
	result *lane.Usage
	// calls are all that is known of a run that is stopped before its result. Each block of a message repeats its usage.
	calls map[string]claudeTokens
}

// claudeTokens has three kinds of input, none of which includes another.
type claudeTokens struct {
	Input   int64 `json:"input_tokens"`
	Written int64 `json:"cache_creation_input_tokens"`
	Read    int64 `json:"cache_read_input_tokens"`
}

type claudeLine struct {
	Type    string `json:"type"`
	Model   string `json:"model"`
	Message struct {
		ID      string        `json:"id"`
		Content []claudeBlock `json:"content"`
		Usage   claudeTokens  `json:"usage"`
	} `json:"message"`
	// Models counts every call that the cost does. A result's usage leaves out those made aside, as to compact the context.
	Models map[string]struct {
		Input   int64 `json:"inputTokens"`
		Written int64 `json:"cacheCreationInputTokens"`
		Read    int64 `json:"cacheReadInputTokens"`
		Output  int64 `json:"outputTokens"`
	} `json:"modelUsage"`
	Cost float64 `json:"total_cost_usd"`
}

type claudeBlock struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
	Content jsontext.Value `json:"content"` // a text, or more blocks
}

func (r *claudeReader) read(line []byte) string {
	return narrate(line, func(e claudeLine) string {
		switch e.Type {
		case "system":
			r.model = cmp.Or(r.model, e.Model)
		case "assistant":
			if r.calls == nil {
				r.calls = map[string]claudeTokens{}
			}
			r.calls[e.Message.ID] = e.Message.Usage
		case "result":
			var input, cached, output int64
			for _, m := range e.Models {
				input, cached, output = input+m.Input+m.Written+m.Read, cached+m.Read, output+m.Output
			}
			r.result = new(counted(input, cached, output, e.Cost))
		}
		return claudeText(e.Message.Content)
	})
}

func claudeText(blocks []claudeBlock) string {
	var shown strings.Builder
	for _, b := range blocks {
		switch b.Type {
		case "text":
			shown.WriteString(strings.TrimSpace(b.Text) + "\n")
		case "tool_use":
			shown.WriteString(called(b.Name, b.Input))
		case "tool_result":
			var (
				result string
				parts  []claudeBlock
			)
			if json.Unmarshal(b.Content, &result) != nil && json.Unmarshal(b.Content, &parts) == nil {
				result = claudeText(parts)
			}
			shown.WriteString(returned(result))
		}
	}
	return shown.String()
}

func (r *claudeReader) usage() (u lane.Usage) {
	if r.result != nil {
		u = *r.result
	} else { // a message's count of output is from before it was written
		var input, cached int64
		for _, call := range r.calls {
			input, cached = input+call.Input+call.Written+call.Read, cached+call.Read
		}
		u = counted(input, cached, 0, 0)
		u.Partial = input > 0
	}
	u.Model = r.model
	return u
}

// A codexReader reads the events of codex exec, which counts tokens only for a turn that completes, and never a cost.
type codexReader struct{ turn lane.Usage }

type codexLine struct {
	Type    string `json:"type"`
	Message string `json:"message"`
	Item    struct {
		Type    string `json:"type"`
		Text    string `json:"text"`
		Message string `json:"message"`
		Command string `json:"command"`
		Output  string `json:"aggregated_output"`
		Tool    string `json:"tool"`
		Query   string `json:"query"`
		Changes []struct {
			Kind string `json:"kind"`
			Path string `json:"path"`
		} `json:"changes"`
		Arguments jsontext.Value `json:"arguments"`
	} `json:"item"`
	Usage struct {
		Input  int64 `json:"input_tokens"` // with those that were cached
		Cached int64 `json:"cached_input_tokens"`
		Output int64 `json:"output_tokens"`
	} `json:"usage"`
}

func (r *codexReader) read(line []byte) string {
	return narrate(line, func(e codexLine) (shown string) {
		switch item := e.Item; strings.TrimSpace(e.Type + " " + item.Type) {
		case "turn.completed":
			r.turn = counted(e.Usage.Input, e.Usage.Cached, e.Usage.Output, 0)
		case "error", "item.completed error":
			return problem(cmp.Or(e.Message, item.Message))
		case "item.completed agent_message":
			return item.Text
		case "item.started command_execution":
			return action("shell", item.Command)
		case "item.completed command_execution":
			return returned(item.Output)
		case "item.started mcp_tool_call":
			return called(item.Tool, item.Arguments)
		case "item.completed web_search":
			return action("search", item.Query)
		case "item.completed file_change":
			for _, change := range item.Changes {
				shown += action(change.Kind, change.Path)
			}
		}
		return shown
	})
}

func (r *codexReader) usage() lane.Usage { return r.turn }

// An opencodeReader reads the events of opencode run, which counts each step as it finishes.
type opencodeReader struct {
	steps    []lane.Usage
	underWay bool
}

type opencodeLine struct {
	Type string `json:"type"`
	Part struct {
		Text  string `json:"text"`
		Tool  string `json:"tool"`
		State struct {
			Input  jsontext.Value `json:"input"`
			Output string         `json:"output"`
			Error  string         `json:"error"`
		} `json:"state"`
		Cost   float64  `json:"cost"`
		Tokens struct { // none of which includes another
			Input     int64 `json:"input"`
			Output    int64 `json:"output"`
			Reasoning int64 `json:"reasoning"`
			Cache     struct {
				Read  int64 `json:"read"`
				Write int64 `json:"write"`
			} `json:"cache"`
		} `json:"tokens"`
	} `json:"part"`
}

func (r *opencodeReader) read(line []byte) string {
	return narrate(line, func(e opencodeLine) string {
		switch part := e.Part; e.Type {
		case "step_start":
			r.underWay = true
		case "step_finish":
			t := part.Tokens
			r.steps, r.underWay = append(r.steps, counted(t.Input+t.Cache.Read+t.Cache.Write, t.Cache.Read, t.Output+t.Reasoning, part.Cost)), false
		case "text":
			return part.Text
		case "tool_use":
			return called(part.Tool, part.State.Input) + returned(cmp.Or(part.State.Error, part.State.Output))
		case "error":
			return narrate(line, func(e opencodeEvent) string { return problem(cmp.Or(e.Error.Data.Message, e.Error.Name)) })
		}
		return ""
	})
}

func (r *opencodeReader) usage() lane.Usage {
	u := lane.Total(r.steps...)
	u.Partial = u.Partial || r.underWay && len(r.steps) > 0
	return u
}
