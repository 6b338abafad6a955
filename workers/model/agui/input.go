package agui

import (
	"strconv"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

// input is the protocol's RunAgentInput.
type input struct {
	ThreadID       string       `json:"threadId"`
	RunID          string       `json:"runId"`
	State          struct{}     `json:"state"`
	Messages       []message    `json:"messages"`
	Tools          []definition `json:"tools"`
	Context        []struct{}   `json:"context"`
	ForwardedProps struct{}     `json:"forwardedProps"`
}

type message struct {
	ID      string   `json:"id"`
	Role    run.Role `json:"role"`
	Content string   `json:"content"`
	Calls   []call   `json:"toolCalls,omitempty"`
	CallID  string   `json:"toolCallId,omitempty"`
	Error   string   `json:"error,omitempty"`
}

type call struct {
	ID       string   `json:"id"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

type definition struct {
	Name        string         `json:"name"`
	Description string         `json:"description"`
	Parameters  map[string]any `json:"parameters"`
}

func newInput(request model.Request) input {
	in := input{ThreadID: request.Thread, RunID: request.Call}
	for i, entry := range request.Messages {
		out := message{ID: request.Thread + "-" + strconv.Itoa(i), Role: entry.Role, Content: entry.Text, CallID: entry.CallID}
		if entry.Failed {
			out.Error = entry.Text
		}
		for _, made := range entry.Calls {
			out.Calls = append(out.Calls, call{made.ID, "function", function{made.Tool, string(wire.Arguments(made.Arguments))}})
		}
		in.Messages = append(in.Messages, out)
	}
	for _, offered := range request.Tools {
		in.Tools = append(in.Tools, definition{offered.Name, offered.Description, wire.Schema(offered.Arguments)})
	}
	return in
}
