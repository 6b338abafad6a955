package agui

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/run"
	"docket/workers/model/internal/wire"
)

// An interrupt is an agent's stop to ask a person. To a run it is a call of run.AskPerson, and so waits as an approval.
type interrupt struct {
	ID      string         `json:"id"`
	Reason  string         `json:"reason"`
	Message string         `json:"message"`
	CallID  string         `json:"toolCallId"`
	Schema  jsontext.Value `json:"responseSchema"`
}

// A resumption answers an interrupt in the next run's input.
type resumption struct {
	ID      string         `json:"interruptId"`
	Status  string         `json:"status"`
	Payload jsontext.Value `json:"payload,omitzero"`
}

// A bookmark is what a question's call keeps, to be resumed by.
type bookmark struct {
	Interrupt string `json:"interrupt"`
	// Call is the agent's own, that it asked leave to make.
	Call string `json:"call,omitempty"`
}

// ask adds an interrupt to the reply. A call that it concerns is the agent's to make, once it has its answer.
func (r *reader) ask(i interrupt) error {
	q := run.Question{Text: i.Message, Reason: cmp.Or(i.Reason, "confirmation")}
	if i.Schema.Kind() == '{' {
		q.Schema = i.Schema
	}
	if own := r.calls[i.CallID]; own != nil {
		q.Tool, q.Arguments = own.Tool, wire.Arguments(own.Arguments())
		r.drop(i.CallID)
	}
	arguments, err := wire.Marshal(q)
	call := r.draft.Begin(i.ID, run.AskPerson)
	call.Opaque = wire.Seal(provider, bookmark{i.ID, i.CallID})
	r.draft.Charge(len(call.Opaque))
	r.draft.Extend(call, string(arguments))
	return err
}

func bookmarkOf(call run.Call) bookmark { return wire.Unseal[bookmark](provider, call.Opaque) }

// resume answers the interrupts of the agent's last reply, with the state that it had then. If that reply was in the turn
// before, those that nobody decided are cancelled, as an agent takes no new input while any is open.
func (in *input) resume(transcript []run.Message) (at int) {
	turns := 0
	for at = len(transcript) - 1; at >= 0 && (transcript[at].Role != run.Assistant || transcript[at].Unanswered); at-- {
		if transcript[at].Role == run.User {
			turns++
		}
	}
	if at < 0 || turns > 1 {
		return -1
	}
	undecided := false
	for _, call := range transcript[at].Calls {
		mark := bookmarkOf(call)
		i := slices.IndexFunc(transcript[at:], func(m run.Message) bool { return m.CallID == call.ID })
		if mark.Interrupt == "" || i < 0 {
			continue
		}
		result, entry := transcript[at+i], resumption{ID: mark.Interrupt, Status: "cancelled"}
		undecided = undecided || result.Unanswered
		if turns == 0 {
			entry.Payload = jsontext.Value(result.Text)
			if q, _ := call.Question(); result.Failed {
				entry.Payload, _ = q.Answer(false, "") // a refusal always has one, or none
			}
		}
		if entry.Payload.IsValid() {
			entry.Status = "resolved"
		} else {
			entry.Payload = nil
		}
		in.Resume = append(in.Resume, entry)
	}
	if turns > 0 && !undecided {
		in.Resume = nil
	}
	if state := wire.Unseal[jsontext.Value](provider, transcript[at].Opaque); in.Resume != nil && state != nil {
		in.State = state
	}
	if turns > 0 {
		return -1
	}
	return at
}
