package run_test

import (
	"slices"
	"testing"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/domaintest"
	"docket/domain/run"
	"docket/domain/tool"
)

type events = domaintest.Events

type runExample = domaintest.Example[run.Run]

var (
	noon       = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	later      = noon.Add(time.Minute)
	runTicket  = run.Ticket{ID: "c_1", Bot: "bot", Person: domaintest.Builder.Person, Workspace: domaintest.Workspace, Text: "Send it."}
	leased     = run.Leased{Lease: run.Lease{Worker: "a", Epoch: 1, Until: later}}
	aboutToAct = events{
		run.Opened{Ticket: runTicket}, leased, run.Briefed{Digest: "d", Limits: run.DefaultLimits}, run.ModelCalled{},
		run.ModelAnswered{Reply: run.Reply{Calls: []run.Call{{ID: "1", Tool: "box.send"}, {ID: "2", Tool: "box.send"}}}},
	}
)

func approvalAsked(id approval.ID, preview string, needs int) approval.Requested {
	return approval.Requested{ID: id, Kind: approval.ToolUse, Call: "1", Preview: []byte(`"` + preview + `"`), Hash: tool.Digest(preview), Needs: needs, Expires: later}
}

func TestALeaseIsExclusiveAndFenced(t *testing.T) {
	claim := func(at time.Time, alone bool) func(*run.Run) (events, error) {
		return func(r *run.Run) (events, error) { return r.Claim(runTicket, "b", at, time.Minute, alone) }
	}
	taken := func(at time.Time) run.Leased {
		return run.Leased{Lease: run.Lease{Worker: "b", Epoch: 2, Until: at.Add(time.Minute)}}
	}
	advance := func(r *run.Run) (events, error) { return nil, r.HeldUnder(leased.Lease) }
	domaintest.Run(t, run.Runs, aboutToAct, []runExample{
		{Name: "held by another", When: claim(noon, false), Refused: "lease_lost"},
		{Name: "run out", When: claim(later, false), Then: events{taken(later)}},
		{Name: "no other node", When: claim(noon, true), Then: events{taken(noon)}},
		{Name: "waiting", Given: events{approvalAsked("c_1.1", "x", 1)}, When: claim(noon, true), Refused: "lease_lost"},
		{Name: "the holder advances", When: advance},
		{Name: "not once it is taken", Given: events{taken(later)}, When: advance, Refused: "lease_lost"},
		{Name: "nor once it is cancelled", Given: events{run.RunCancelled{}}, When: advance, Refused: "lease_lost"},
	})
}

func TestWhoApprovesAndWhen(t *testing.T) {
	hash := tool.Digest("x")
	approve := func(by access.Principal, hash string, at time.Time) func(*run.Run) (events, error) {
		return func(r *run.Run) (events, error) {
			return r.Decide(approval.Decision{By: by, ID: "c_1.1", State: approval.Approved, Verdict: approval.Verdict{Hash: hash}}, at)
		}
	}
	given := func(by access.Principal) approval.Given {
		return approval.Given{ID: "c_1.1", By: by.ID, Hash: hash}
	}
	domaintest.Run(t, run.Runs, slices.Concat(aboutToAct, events{approvalAsked("c_1.1", "x", 2)}), []runExample{
		{Name: "the first of two", When: approve(domaintest.Builder, hash, noon), Then: events{given(domaintest.Builder)}},
		{
			Name: "the second", Given: events{given(domaintest.Builder)}, When: approve(domaintest.Admin, hash, noon),
			Then: events{given(domaintest.Admin), approval.Closed{ID: "c_1.1", State: approval.Approved}},
		},
		{Name: "the first again", Given: events{given(domaintest.Builder)}, When: approve(domaintest.Builder, hash, noon), Refused: "already_approved"},
		{Name: "a colleague", When: approve(domaintest.Colleague, hash, noon), Refused: "not_found"},
		{Name: "a coworker", When: approve(domaintest.BotOf(domaintest.Builder, "c_1"), hash, noon), Refused: "forbidden"},
		{Name: "other bytes", When: approve(domaintest.Builder, "sha256:0", noon), Refused: "hash_mismatch"},
		{Name: "too late", When: approve(domaintest.Builder, hash, later), Refused: "approval_decided"},
	})
}

func TestAnApprovalClearsOneCall(t *testing.T) {
	pass := func(preview string, needs int) func(*run.Run) (events, error) {
		return func(r *run.Run) (events, error) {
			return r.BeginCall(run.Gate{Request: approval.Request{Kind: approval.ToolUse, Needs: needs, Preview: preview}}, later), nil
		}
	}
	called := run.ToolCalled{Call: "1", Tool: "box.send", Approval: "c_1.1"}
	next := approvalAsked("c_1.2", "x", 1)
	next.Call = "2"
	approved := slices.Concat(aboutToAct, events{approvalAsked("c_1.1", "x", 1), approval.Closed{ID: "c_1.1", State: approval.Approved}, leased})
	doubt := domaintest.Fold[run.Run](t, run.Runs, approved).AskAboutOutcome(later)
	domaintest.Run(t, run.Runs, approved, []runExample{
		{Name: "as approved", When: pass("x", 1), Then: events{called}},
		{Name: "other bytes", When: pass("y", 1), Then: events{approvalAsked("c_1.2", "y", 1)}},
		{Name: "a stricter policy", When: pass("x", 2), Then: events{approvalAsked("c_1.2", "x", 2)}},
		{Name: "the same call again", Given: events{called, run.ToolReturned{Call: "1"}}, When: pass("x", 1), Then: events{next}},
		{Name: "no longer safe to repeat", Given: events{run.ToolCalled{Call: "1", Repeatable: true}}, When: pass("x", 1), Then: doubt},
		{
			Name: "repeated on the approval that says so", Given: events{called, doubt[0], approval.Closed{ID: "c_1.2", State: approval.Approved}, leased},
			When: pass("x", 1), Then: events{run.ToolCalled{Call: "1", Tool: "box.send", Approval: "c_1.2"}},
		},
	})
}
