package modeltest

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
)

// namespaced joins a tool's name to that of its group, which the Responses API sends apart.
const namespaced = "--"

type responsesTool struct {
	Type  string          `json:"type"`
	Name  string          `json:"name"`
	Tools []responsesTool `json:"tools"`
}

type responsesRequest struct {
	Model        string          `json:"model"`
	Stream       bool            `json:"stream"`
	Instructions string          `json:"instructions"`
	Tools        []responsesTool `json:"tools"`
	Input        []struct {
		Type      string  `json:"type"`
		Role      string  `json:"role"`
		Content   content `json:"content"`
		CallID    string  `json:"call_id"`
		Namespace string  `json:"namespace"`
		Name      string  `json:"name"`
		Arguments string  `json:"arguments"`
		Output    content `json:"output"`
	} `json:"input"`
}

func parseResponses(r *Request) error {
	var body responsesRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	if !body.Stream {
		return errors.New("this server only streams")
	}
	r.Model, r.System = body.Model, body.Instructions
	for _, offered := range body.Tools {
		switch offered.Type {
		case "function", "custom":
			r.Tools = append(r.Tools, offered.Name)
		case "namespace":
			for _, member := range offered.Tools {
				r.Tools = append(r.Tools, offered.Name+namespaced+member.Name)
			}
		}
	}
	for i, item := range body.Input {
		switch {
		case item.Role == "system" || item.Role == "developer":
			r.System += item.Content.text()
		case item.Role != "":
			r.Messages = append(r.Messages, Message{Role: item.Role, Text: item.Content.text()})
		case item.Type == "function_call":
			if item.Namespace != "" {
				item.Name = item.Namespace + namespaced + item.Name
			}
			if r.Last().Role != "assistant" {
				r.Messages = append(r.Messages, Message{Role: "assistant"})
			}
			turn := &r.Messages[len(r.Messages)-1]
			turn.Calls = append(turn.Calls, Call{item.CallID, item.Name, item.Arguments})
		case item.Type == "function_call_output":
			r.Messages = append(r.Messages, Message{Role: "tool", Text: item.Output.text(), CallID: item.CallID})
		default:
			return fmt.Errorf("input.%d: this server never sent an item of the type %q", i, item.Type)
		}
	}
	return nil
}

func writeResponses(out stream, request Request, reply Reply) {
	response := object{"id": "resp_1", "object": "response", "model": request.Model, "status": "in_progress"}
	out.named("response.created", object{"response": response})
	var output []object
	done := func(item object) {
		out.named("response.output_item.done", object{"output_index": len(output), "item": item})
		output = append(output, item)
	}
	if reply.Text != "" {
		item := object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{}}
		out.named("response.output_item.added", object{"output_index": 0, "item": item})
		for _, piece := range pieces(reply.Text) {
			out.named("response.output_text.delta", object{"item_id": "msg_1", "output_index": 0, "content_index": 0, "delta": piece})
		}
		item["content"] = []object{{"type": "output_text", "text": reply.Text}}
		done(item)
	}
	for _, call := range reply.Calls {
		item := object{"type": "function_call", "id": "fc_" + call.ID, "call_id": call.ID, "name": call.Name, "arguments": call.Arguments}
		if group, name, ok := strings.Cut(call.Name, namespaced); ok {
			item["namespace"], item["name"] = group, name
		}
		done(item)
	}
	response["status"], response["output"] = "completed", output
	if !reply.NoUsage {
		response["usage"] = object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	}
	out.named("response.completed", object{"response": response})
}
