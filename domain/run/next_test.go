package run_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/domaintest"
	"docket/domain/roster"
	"docket/domain/run"
	"docket/domain/tool"
)

// factsFor returns facts that stop nothing, for a coworker who was granted box.send, and a version with some steps.
func factsFor(steps ...buildout.Step) run.Facts {
	f := run.Facts{Coworker: roster.Bot{Active: true}, Person: domaintest.Builder, Awaited: true, Limits: run.DefaultLimits, Expiry: later}
	f.Coworker.Workspace, f.Coworker.Visibility = domaintest.Workspace, roster.Public
	f.Coworker.Grants = []roster.Grant{{Kind: roster.GrantTool, Ref: "box.send"}}
	f.Version.Stage, f.Version.Digest, f.Version.Bundle.Body.Steps = buildout.Building, "v", steps
	f.Version.Bundle.Manifest.Tools = []buildout.Tool{{Name: "box.send"}, {Name: "box.burn", Policy: tool.Deny}}
	return f
}

// describe writes an action in a few words.
func describe(action run.Action) string {
	switch a := action.(type) {
	case run.Record:
		var about any
		switch e := a[0].(type) {
		case run.RunFailed:
			about = e.Code
		case run.RunSucceeded:
			about = e.Output
		case run.StepStarted:
			about = e.ID
		case run.StepFinished:
			about = e.ID
		case approval.Requested:
			about = e.Kind
		default:
			return e.EventType()
		}
		return fmt.Sprint(a[0].EventType(), " ", about)
	case run.Brief:
		return strings.Join(slices.Concat([]string{"brief"}, a.Skills, a.Tools.BuiltIn, a.Tools.Connectors), " ")
	case run.CallModel:
		return "model " + string(a.Tier) + map[bool]string{false: " alone"}[a.WithThread]
	case run.RefuseCall:
		return "refuse " + string(a.Result.Outcome)
	case run.CallTool:
		switch target := a.Target.(type) {
		case run.ConnectorTool:
			return "call " + target.Name
		case run.HumanStep:
			return "ask " + string(target.Gate.Approver)
		case run.FixedResult:
			return "answer " + string(target.Result.Outcome)
		}
	}
	return fmt.Sprintf("%T%v", action, action)
}

// A nextExample is: given these events, when the facts are changed so, then this action.
type nextExample struct {
	name  string
	given events
	when  func(*run.Facts)
	then  string
}

func checkNext(t *testing.T, facts func() run.Facts, examples []nextExample) {
	t.Helper()
	for _, x := range examples {
		f := facts()
		if x.when != nil {
			x.when(&f)
		}
		if got := describe(domaintest.Fold[run.Run](t, run.Runs, x.given).Next(f)); got != x.then {
			t.Errorf("%s: got %q, want %q", x.name, got, x.then)
		}
	}
}

// claimed returns the stream of a run that a worker holds, whose ticket is changed so, and then some events.
func claimed(change func(*run.Ticket), then ...events) events {
	ticket := runTicket
	change(&ticket)
	return append(events{run.Opened{Ticket: ticket}, leased}, slices.Concat(then...)...)
}

func TestTheNextStep(t *testing.T) {
	chat, document := func(*run.Ticket) {}, func(t *run.Ticket) { t.Anchor = "d.1" }
	direct := func(t *run.Ticket) { t.Direct = &run.Call{ID: "call", Tool: "box.send"} }
	lane := func(terms run.LaneTerms) func(*run.Ticket) { return func(t *run.Ticket) { t.Lane = &terms } }
	briefed, calls, said := aboutToAct[2:3], aboutToAct[2:], events{run.ModelAnswered{Reply: run.Reply{Text: "Done."}}}
	limited := func(l run.Limits) events { return events{run.Briefed{Digest: "d", Limits: l}} }
	pause, retire := func(f *run.Facts) { f.Paused = true }, func(f *run.Facts) { f.Coworker.Active = false }
	equip := func(f *run.Facts) {
		f.Coworker.Grants = append(f.Coworker.Grants, roster.Grant{Kind: roster.GrantFolio, Ref: "d.1"}, roster.Grant{Kind: roster.GrantSkill, Ref: string(roster.BotCreator)})
	}
	interrupted := claimed(chat, calls, events{run.ToolCalled{Call: "1"}})
	checkNext(t, func() run.Facts { return factsFor() }, []nextExample{
		{"handed back", claimed(chat, events{run.Released{}}), pause, "run.Rest{}"},
		{"a pause comes first", interrupted, pause, "run.released"},
		{"an unknown outcome is asked about, even without rights", interrupted, retire, "approval.requested outcome_unknown"},
		{"a retired coworker", claimed(chat, briefed, said), retire, "run.failed access_ended"},
		{"a person who only views", claimed(chat), func(f *run.Facts) { f.Person = domaintest.Viewer }, "run.failed access_ended"},
		{"a lane that has ended", claimed(lane(run.LaneTerms{})), func(f *run.Facts) { f.Awaited = false }, "run.failed lane_ended"},
		{"a strict lane's coworker became remote", claimed(lane(run.LaneTerms{Asks: true})), func(f *run.Facts) { f.Coworker.Endpoint = "https://example.com" }, "run.failed access_ended"},

		{"a chat begins", claimed(chat), equip, "brief bot-creator list_bots read_bot list_bot_skills save_bot read_folio search_document file_proposal box.send"},
		{"a document lends its tools", claimed(document), nil, "brief read_folio search_document file_proposal box.send"},
		{"a lane that only reads", claimed(lane(run.LaneTerms{ReadOnly: true})), equip, "brief read_folio search_document"},
		{"a direct call needs no instruction", claimed(direct), nil, "run.briefed"},

		{"the model is asked", claimed(chat, briefed), nil, "model mid"},
		{"a lane has its own tier and no thread", claimed(lane(run.LaneTerms{Tier: roster.Cheap}), briefed), nil, "model cheap alone"},
		{"a granted tool", claimed(chat, calls), nil, "call box.send"},
		{"a revoked one", claimed(chat, calls), func(f *run.Facts) { f.Coworker.Grants = nil }, "refuse not_granted"},
		{"a withheld one", claimed(lane(run.LaneTerms{ReadOnly: true}), calls), nil, "refuse denied"},
		{"out of steps", claimed(chat, limited(run.Limits{Tokens: 1, Seconds: 1})), nil, "run.failed step_limit"},
		{"out of tokens", claimed(chat, limited(run.Limits{Steps: 1, Seconds: 1})), nil, "run.failed token_limit"},
		{"out of time", claimed(chat, limited(run.Limits{Steps: 1, Tokens: 1})), nil, "run.failed time_limit"},

		{"an answer counts, even at the limit", claimed(chat, limited(run.Limits{}), said), nil, "run.succeeded Done."},
		{"a document's answer goes to its thread", claimed(document, briefed, said), nil, "run.PostAnswer{Done.}"},
		{"a direct call ends with its result", claimed(direct, briefed, events{run.ToolReturned{Result: run.Answered("sent")}}), nil, "run.succeeded sent"},
	})
}

func TestATicketThatWasStoredWithoutAKindHasOne(t *testing.T) {
	for stored, want := range map[string]run.Kind{
		`{"text":"Hello"}`: run.ChatTurn, `{"anchor_id":"d.1"}`: run.DocumentTurn, `{"input":{}}`: run.InputRun,
		`{"trial":{}}`: run.TrialRun, `{"lane":{}}`: run.LaneRun, `{"call":{}}`: run.DirectCall, `{"kind":"input"}`: run.InputRun,
	} {
		e, err := run.Runs.Decode(run.Opened{}.EventType(), 1, []byte(stored))
		if err != nil || e.(run.Opened).Kind() != want {
			t.Errorf("%s was read as %+v (%v), want %s", stored, e, err, want)
		}
	}
}
