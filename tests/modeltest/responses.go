package modeltest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
)

// namespaced joins a tool's name to that of its group, which the Responses API sends apart.
const namespaced = "--"

type responsesTool struct {
	Type       string          `json:"type"`
	Name       string          `json:"name"`
	Tools      []responsesTool `json:"tools"`
	Parameters schema          `json:"parameters"`
}

type responsesRequest struct {
	Model        string          `json:"model"`
	Stream       bool            `json:"stream"`
	Instructions string          `json:"instructions"`
	Tools        []responsesTool `json:"tools"`
	Include      []string        `json:"include"`
	Input        []struct {
		ID        string   `json:"id"`
		Encrypted string   `json:"encrypted_content"`
		Summary   *[]block `json:"summary"`
		Type      string   `json:"type"`
		Role      string   `json:"role"`
		Content   content  `json:"content"`
		CallID    string   `json:"call_id"`
		Namespace string   `json:"namespace"`
		Name      string   `json:"name"`
		Arguments string   `json:"arguments"`
		Output    content  `json:"output"`
	} `json:"input"`
}

func (s *Server) parseResponses(r *Request) error {
	var body responsesRequest
	if err := json.Unmarshal(r.Raw, &body); err != nil {
		return err
	}
	if !body.Stream {
		return errors.New("this server only streams")
	}
	r.Model, r.System = body.Model, body.Instructions
	if r.encrypts = slices.Contains(body.Include, "reasoning.encrypted_content") && !s.Tolerant; r.encrypts && strings.HasPrefix(body.Model, "gpt-4") {
		return errors.New("include: Encrypted content is not supported with this model")
	}
	for _, offered := range body.Tools {
		switch offered.Type {
		case "function":
			if err := offered.Parameters.check(offered.Name); err != nil {
				return err
			}
			fallthrough
		case "custom":
			r.Tools = append(r.Tools, offered.Name)
		case "namespace":
			for _, member := range offered.Tools {
				r.Tools = append(r.Tools, offered.Name+namespaced+member.Name)
			}
		}
	}
	for i, item := range body.Input {
		// Reasoning is named after the call that follows it, and neither may come without the other.
		reasoned := i > 0 && body.Input[i-1].ID == "rs_"+item.ID
		switch {
		case item.Type == "reasoning" && (item.Summary == nil || item.Encrypted != signature(item.ID)):
			return fmt.Errorf("input.%d: the encrypted content of %q could not be verified", i, item.ID)
		case item.Type == "reasoning" && (i+1 == len(body.Input) || item.ID != "rs_"+body.Input[i+1].ID):
			return fmt.Errorf("input.%d: %q of type 'reasoning' was provided without its required following item", i, item.ID)
		case item.Type == "reasoning":
		case item.Type == "function_call" && r.encrypts && s.wasSigned(Responses, item.CallID) && !reasoned:
			return fmt.Errorf("input.%d: %q was provided without its required reasoning item", i, item.CallID)
		case item.Role == "assistant" && slices.ContainsFunc(item.Content, func(b block) bool { return b.Type == "input_text" }):
			return fmt.Errorf("input.%d: an assistant's content must be output_text", i)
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
	add := func(item object) {
		out.named("response.output_item.added", object{"output_index": len(output), "item": item})
	}
	deltas := func(kind, text string) {
		for _, piece := range pieces(text) {
			out.named("response."+kind+".delta", object{"item_id": "msg_1", "output_index": len(output), "content_index": 0, "delta": piece})
		}
	}
	if reply.Reasoning != "" {
		add(object{"type": "reasoning", "id": "rs_1", "summary": []object{}})
		deltas("reasoning_summary_text", reply.Reasoning)
		done(object{"type": "reasoning", "id": "rs_1", "summary": []object{{"type": "summary_text", "text": reply.Reasoning}}})
	}
	if reply.Text != "" {
		kind, field := "output_text", "text"
		if reply.Ending == Refusal {
			kind, field = "refusal", "refusal"
		}
		item := object{"type": "message", "id": "msg_1", "role": "assistant", "content": []object{}}
		add(item)
		deltas(kind, reply.Text)
		item["content"] = []object{{"type": kind, field: reply.Text}}
		done(item)
	}
	for _, call := range reply.Calls {
		if id := "rs_fc_" + call.ID; request.encrypts {
			done(object{"type": "reasoning", "id": id, "summary": []object{}, "encrypted_content": signature(id)})
		}
		item := object{"type": "function_call", "id": "fc_" + call.ID, "call_id": call.ID, "name": call.Name, "arguments": ""}
		if group, name, ok := strings.Cut(call.Name, namespaced); ok {
			item["namespace"], item["name"] = group, name
		}
		add(item)
		deltas("function_call_arguments", call.Arguments)
		item["arguments"] = call.Arguments
		done(item)
	}
	status := "completed"
	if reason := map[Ending]string{CutOff: "max_output_tokens", Filtered: "content_filter"}[reply.Ending]; reason != "" {
		status, response["incomplete_details"] = "incomplete", object{"reason": reason}
	} else if reply.Ending == Broken {
		status, response["error"] = "failed", object{"code": "server_error", "message": "The server had an error."}
	}
	response["status"], response["output"] = status, output
	if !reply.NoUsage {
		response["usage"] = object{"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens}
	}
	out.named("response."+status, object{"response": response})
}
