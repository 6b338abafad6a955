package ui

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/run"
	"docket/projections"
)

// A wording is how a kind of approval is put to a person.
type wording struct{ question, yes, no string }

var wordings = map[approval.Kind]wording{
	approval.BotCard:        {"Make this coworker?", "Make it", "Decline"},
	approval.ToolUse:        {"Allow this call?", "Allow", "Deny"},
	approval.Human:          {"Do you agree to this?", "Agree", "Decline"},
	approval.OutcomeUnknown: {"Make this interrupted call again?", "Make it again", "Go on without"},
	approval.ReviewGate:     {"Does this lane's work pass?", "Approve", "Send back"},
	approval.Plan:           {"Run this plan?", "Approve the plan", "Send back"},
	approval.Blocked:        {"This lane is blocked. Run it again?", "Run it again", "Give up"},
}

func wordingOf(a projections.Approval) wording {
	if asksQuestion(a) {
		return wording{"The coworker asks", "Answer", "Decline"}
	}
	return wordings[a.Kind]
}

// A member is one of a preview's, with a string unquoted and anything else as JSON.
type member struct {
	name, text string
	isJSON     bool
}

// membersOf lays a preview out in its own order, leaving nothing out.
func membersOf(preview jsontext.Value) (members []member) {
	d := jsontext.NewDecoder(bytes.NewReader(preview))
	if opening, _ := d.ReadToken(); opening.Kind() != '{' {
		return []member{{"preview", Indented(preview), true}}
	}
	for d.PeekKind() == '"' {
		name, _ := d.ReadToken() // it has been through the log as JSON
		m := member{name: name.String()}
		if value, _ := d.ReadValue(); value.Kind() != '"' || json.Unmarshal(value, &m.text) != nil {
			m.text, m.isJSON = Indented(value), value.Kind() == '{' || value.Kind() == '['
		}
		members = append(members, m)
	}
	return members
}

// Awaits reports whether an approval is one that the visitor could decide now.
func (v *Visit) Awaits(a projections.Approval) bool {
	me := access.PersonID(v.By.ID)
	switch {
	case a.State != approval.Pending || slices.Contains(a.Given, me):
		return false
	case a.Approver != "":
		return a.Approver == me
	}
	return a.Person == me || a.Kind != approval.BotCard
}

// asksQuestion reports whether the words that are given with a decision go to a remote coworker as its answer.
func asksQuestion(a projections.Approval) bool {
	_, asks := run.Call{Tool: run.AskPerson, Arguments: string(a.Preview)}.Question()
	return asks && a.Kind == approval.Human
}
