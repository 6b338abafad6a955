package run

import (
	"reflect"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/domaintest"
	"docket/domain/event"
	"docket/domain/roster"
)

// asked returns a run that has called its model, and then the given events.
func asked(events ...event.Event) *Run {
	r := &Run{}
	for _, e := range append([]event.Event{
		Opened{Ticket{ID: "c_1", Text: "Draft it."}}, Leased{}, Briefed{Digest: "d", Limits: DefaultLimits}, ModelCalled{},
	}, events...) {
		r.Evolve(e, 0)
	}
	return r
}

func TestAReplyThatIsNoAnswerFailsItsRunAndNoCallOfItIsMade(t *testing.T) {
	calls := []Call{{ID: "a", Tool: "crm.send"}}
	for want, reply := range map[Failure]Reply{
		ReplyCutOff:  {Text: "The fee", Calls: calls, Truncated: true},
		ReplyRefused: {Text: "I cannot", Calls: calls, Refused: true},
		ReplyEmpty:   {Text: " \n", Reasoning: "Hmm."},
	} {
		events := asked().EndModelCall(reply, 0, 0)
		r, kept := asked(events...), events[0].(ModelAnswered)
		if r.State != Failed || r.Failure.Code != want || len(r.pending) > 0 || kept.Text != reply.Text || len(kept.Dropped) != len(reply.Calls) {
			t.Errorf("want %s, got %+v", want, events)
		}
	}
}

func TestACutOffReplyThatWasStoredAsAnAnswerIsNotActedOn(t *testing.T) {
	stored := ModelAnswered{Reply: Reply{Calls: []Call{{ID: "a", Tool: "crm.send"}}, Truncated: true}}
	facts := Facts{Coworker: roster.Bot{Active: true}, Person: domaintest.Admin}
	if next, _ := asked(stored).Next(facts).(Record); len(next) != 1 || next[0].(RunFailed).Code != ReplyCutOff {
		t.Errorf("the next step is %+v", next)
	}
	if next := asked(stored, ToolReturned{Call: "a"}).Next(facts); reflect.TypeOf(next) != reflect.TypeFor[CallModel]() {
		t.Errorf("once its call has a result, the next step is %+v", next)
	}
}

func TestAPersonNeverSpeaksTwiceInARow(t *testing.T) {
	call := ModelAnswered{Reply: Reply{Calls: []Call{{ID: "a", Tool: "look"}}}}
	for want, before := range map[string]*Run{
		"uau":   asked(RunFailed{Code: ModelError}),
		"uatau": asked(call, RunCancelled{}),
		"u":     asked(asked().EndModelCall(Reply{Refused: true}, 0, 0)...),
	} {
		got := ""
		for _, m := range Fit(0, [][]Message{before.Transcript()}, asked().Messages, 1000) {
			got += string(m.Role[:1])
		}
		if got != want {
			t.Errorf("the roles are %s, want %s", got, want)
		}
	}
}

func TestAVerdictIsPutInTheShapeThatAQuestionWants(t *testing.T) {
	const (
		approval = `{"type":"object","properties":{"approved":{"type":"boolean"},"note":{"type":"string"}},"required":["approved"]}`
		year     = `{"type":"object","properties":{"year":{"type":"integer"}},"required":["year"]}`
	)
	for _, c := range []struct {
		reason, schema string
		agreed         bool
		words, want    string
	}{
		{"tool_call", "", true, "", `{"approved":true}`},
		{"confirmation", "", false, "No.", `false`},
		{"input_required", "", true, "Paris", `"Paris"`},
		{"input_required", "", false, "Later.", ``},
		{"tool_call", approval, false, "Too soon.", `{"approved":false,"note":"Too soon."}`},
		{"input_required", `{"type":"string"}`, true, "2026", `"2026"`},
		{"input_required", year, true, `{"year":2026}`, `{"year":2026}`},
		{"input_required", year, true, "next year", "refused"},
		{"input_required", year, false, "", ``},
	} {
		q := Question{Reason: c.reason}
		if c.schema != "" {
			q.Schema = jsontext.Value(c.schema)
		}
		answer, err := q.Answer(c.agreed, c.words)
		if got := string(answer); err != nil && c.want != "refused" || err == nil && got != c.want {
			t.Errorf("%+v: got %s, %v", c, got, err)
		}
	}
}
