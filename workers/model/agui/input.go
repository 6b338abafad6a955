package agui

import (
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

// input is the protocol's RunAgentInput.
type input struct {
	ThreadID       string         `json:"threadId"`
	RunID          string         `json:"runId"`
	State          jsontext.Value `json:"state"`
	Messages       []message      `json:"messages"`
	Tools          []definition   `json:"tools"`
	Context        []fact         `json:"context"`
	ForwardedProps struct{}       `json:"forwardedProps"`
	Resume         []resumption   `json:"resume,omitempty"`
}

type fact struct {
	Description string `json:"description"`
	Value       string `json:"value"`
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

// newInput names tools by their aliases, as an agent hands them on to a model's API. It leaves out the calls that stand
// for interrupts, which the agent knows by the resume list.
func newInput(request model.Request) input {
	in := input{ThreadID: request.Thread, RunID: request.Call, State: jsontext.Value("{}")}
	if request.Context != "" {
		in.Context = []fact{{"What you can reach", request.Context}}
	}
	resumed, questions := in.resume(request.Messages), map[string]bool{}
	for i, entry := range request.Messages {
		out := message{ID: request.Thread + "-" + strconv.Itoa(i), Role: entry.Role, Content: entry.Text, CallID: entry.CallID}
		if entry.Failed {
			out.Error = entry.Text
		}
		for _, made := range entry.Calls {
			mark := bookmarkOf(made)
			if questions[made.ID] = mark.Interrupt != ""; !questions[made.ID] {
				out.Calls = append(out.Calls, call{made.ID, "function", function{model.Alias(made.Tool), string(wire.Arguments(made.Arguments))}})
			} else if q, _ := made.Question(); i == resumed && q.Tool != "" {
				out.Calls = append(out.Calls, call{mark.Call, "function", function{q.Tool, string(q.Arguments)}})
			}
		}
		if !questions[entry.CallID] && (entry.Role != run.Assistant || out.Content != "" || len(out.Calls) > 0) {
			in.Messages = append(in.Messages, out)
		}
	}
	for _, offered := range request.Tools {
		in.Tools = append(in.Tools, definition{model.Alias(offered.Name), offered.Description, wire.Schema(offered.Arguments)})
	}
	return in
}
