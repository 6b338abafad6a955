package run

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// maxHistory bounds the text of a history, in bytes, so that a prompt that holds it suits a small model.
const maxHistory = 32 << 10

// A History is a conversation's earlier messages as a buildout is given them, oldest first.
type History []HistoryMessage

// A HistoryMessage is what a person said, or what they were answered.
type HistoryMessage struct {
	Role Role   `json:"role"`
	Text string `json:"text"`
}

// Prepend puts an earlier turn first, if there is room for it. The latest turn is shortened to fit,
// and one that did not succeed has no answer.
func (h History) Prepend(earlier *Run) (_ History, fits bool) {
	var turn History
	if said := cmp.Or(earlier.Text, string(earlier.Input)); said != "" {
		turn = append(turn, HistoryMessage{User, said})
	}
	if earlier.State == Succeeded {
		turn = append(turn, HistoryMessage{Assistant, earlier.Answer})
	}
	longer, size := slices.Concat(turn, h), 0
	for _, m := range longer {
		size += len(m.Text)
	}
	if size <= maxHistory {
		return longer, true
	}
	if len(h) > 0 {
		return h, false
	}
	for i := range turn {
		turn[i].Text = Shorten(turn[i].Text, maxHistory/2)
	}
	return turn, false
}

// AddTo gives an input the history, unless it brings its own. That may be written as text, as a CSV cell must be.
func (h History) AddTo(input jsontext.Value) jsontext.Value {
	var members map[string]jsontext.Value
	if json.Unmarshal(input, &members) != nil || members == nil {
		return input
	}
	var text string
	if own := members["history"]; own != nil && json.Unmarshal(own, &text) != nil {
		return input
	}
	if strings.TrimSpace(text) != "" && json.Unmarshal([]byte(text), &h, json.RejectUnknownMembers(true)) != nil {
		return input
	}
	members["history"], _ = json.Marshal(h) // its text came from JSON
	input, _ = json.Marshal(members, json.Deterministic(true))
	return input
}
