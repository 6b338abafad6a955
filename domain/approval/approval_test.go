package approval_test

import (
	"testing"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	dt "docket/domain/domaintest"
)

var (
	asked   = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	expires = asked.Add(time.Hour)
)

func ask(r approval.Request) (l approval.List) {
	l.Evolve(l.Ask("c_1", r, expires))
	return l
}

func decide(l *approval.List, by access.Principal, state approval.State, hash string, at time.Time) string {
	d := approval.Decision{By: by, State: state, Verdict: approval.Verdict{Hash: hash}}
	events, err := l.Last().Decide(d, dt.Builder.Person, dt.Workspace, at)
	for _, e := range events {
		l.Evolve(e)
	}
	if err != nil {
		return dt.Refusal(err)
	}
	return string(l.Last().State)
}

func TestWhoMayDecide(t *testing.T) {
	call, card := approval.Request{Kind: approval.ToolUse, Needs: 1}, approval.Request{Kind: approval.BotCard, Needs: 1}
	named := approval.Request{Kind: approval.Human, Needs: 1, Approver: dt.Colleague.Person}
	for name, c := range map[string]struct {
		request approval.Request
		by      access.Principal
		state   approval.State
		want    string
	}{
		"its person":                    {call, dt.Builder, approval.Approved, "approved"},
		"an admin":                      {call, dt.Admin, approval.Denied, "denied"},
		"a colleague":                   {call, dt.Colleague, approval.Approved, "forbidden"},
		"the one who is named":          {named, dt.Colleague, approval.Approved, "approved"},
		"an admin, for one named":       {named, dt.Admin, approval.Approved, "forbidden"},
		"an admin approves a card":      {card, dt.Admin, approval.Approved, "forbidden"},
		"an admin may turn a card down": {card, dt.Admin, approval.Denied, "denied"},
	} {
		l := ask(c.request)
		if got := decide(&l, c.by, c.state, l.Last().Hash, asked); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAnApprovalNeedsItsPeopleInTimeAndIsUsedOnce(t *testing.T) {
	request := approval.Request{Kind: approval.ToolUse, Needs: 2, Preview: "send"}
	l := ask(request)
	hash := l.Last().Hash
	for i, step := range []struct {
		by   access.Principal
		hash string
		at   time.Time
		want string
	}{
		{dt.Builder, "other", asked, "hash_mismatch"},
		{dt.Builder, hash, expires, "approval_decided"},
		{dt.Builder, hash, asked, "pending"},
		{dt.Builder, hash, asked, "already_approved"},
		{dt.Admin, hash, asked, "approved"},
		{dt.Admin, hash, asked, "approval_decided"},
	} {
		if got := decide(&l, step.by, approval.Approved, step.hash, step.at); got != step.want {
			t.Fatalf("step %d: got %s, want %s", i, got, step.want)
		}
	}
	if a := l.Last(); !a.Covers(request) || a.Covers(approval.Request{Needs: 2, Preview: "delete"}) || a.Covers(approval.Request{Needs: 3, Preview: "send"}) {
		t.Error("want it to cover its own request, and no other")
	}
	if l.Use(); l.Last().Covers(request) {
		t.Error("it covers a second call")
	}
}

func TestWhoeverComesLateHearsThatItIsDecided(t *testing.T) {
	l := ask(approval.Request{Kind: approval.Human, Needs: 1, Approver: dt.Colleague.Person})
	decide(&l, dt.Colleague, approval.Approved, l.Last().Hash, asked)
	if got := decide(&l, dt.Admin, approval.Denied, l.Last().Hash, asked); got != "approval_decided" {
		t.Errorf("got %s", got)
	}
}
