package agui

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/run"
	"docket/workers/model/internal/wire"
)

// A snapshotMessage is one of the whole conversation, as the agent holds it.
type snapshotMessage struct {
	ID      string         `json:"id"`
	Role    run.Role       `json:"role"`
	Content jsontext.Value `json:"content"`
	Calls   []call         `json:"toolCalls"`
	CallID  string         `json:"toolCallId"`
}

func (m snapshotMessage) text() (text string) {
	var parts []struct {
		Text string `json:"text"`
	}
	if wire.Unmarshal(m.Content, &text) != nil && wire.Unmarshal(m.Content, &parts) == nil {
		for _, part := range parts {
			text += part.Text
		}
	}
	return text
}

// restate takes the reply from a snapshot: whatever follows the messages that were sent. It overrules what was streamed,
// and some agents stream nothing.
func (r *reader) restate(snapshot []snapshotMessage) {
	first := len(snapshot)
	for first > 0 && !r.sent.holds(snapshot[first-1]) {
		first--
	}
	var paragraphs []string
	for _, m := range snapshot[first:] {
		if m.Role == run.Tool {
			r.drop(m.CallID)
		}
		if m.Role != run.Assistant {
			continue
		}
		if text := m.text(); text != "" {
			paragraphs, r.spoken = append(paragraphs, text), &m.ID
		}
		for _, made := range m.Calls {
			known := r.calls[made.ID]
			if known == nil || known.Arguments() != made.Function.Arguments && slices.Contains(r.draft.Calls, known) {
				r.drop(made.ID)
				r.calls[made.ID] = r.draft.Begin(made.ID, made.Function.Name)
				r.draft.Extend(r.calls[made.ID], made.Function.Arguments)
			}
		}
	}
	if len(paragraphs) > 0 {
		r.draft.Restate(strings.Join(paragraphs, "\n\n"))
	}
}

// holds reports whether a message is one of the input's. Agents may give those ids of their own.
func (in input) holds(m snapshotMessage) bool {
	if len(in.Messages) > 0 {
		if last := in.Messages[len(in.Messages)-1]; last.Role == run.Assistant && last.Content != "" && last.Content == m.text() {
			return true
		}
	}
	return m.Role == run.User || slices.ContainsFunc(in.Messages, func(sent message) bool {
		sameCall := len(sent.Calls) > 0 && len(m.Calls) > 0 && sent.Calls[0].ID == m.Calls[0].ID
		return sent.ID == m.ID || sameCall || sent.CallID != "" && sent.CallID == m.CallID
	})
}
