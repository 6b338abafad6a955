package lane

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/roster"
)

var (
	everything = ToolSupport{Subagent: true, AgentTeam: true, IndependentAgents: true, Tmux: true, PreToolUseAsk: true}
	builder    = access.Principal{ID: "p", Kind: access.KindPerson, Person: "p", Roles: map[access.WorkspaceID]access.Role{"w": access.Builder}}
)

func hostOf(id HostID, support ToolSupport, permissions ...Permission) Candidate {
	return Candidate{ID: id, Manifest: Manifest{Kind: Command, Support: support, Permissions: permissions}}
}

func tasks(count int) (lanes []Task) {
	for i := range count {
		lanes = append(lanes, Task{ID: TaskID(fmt.Sprint("t", i)), Specialist: Specialist(fmt.Sprint("s", i)), Prompt: "Do it."})
	}
	return lanes
}

// A story is a job, folded through its stored form as its commands are decided.
type story struct {
	*testing.T
	Job
	at     Clock
	events []event.Event
}

func submit(t *testing.T, f Field, lanes ...Task) (*story, error) {
	t.Helper()
	s := &story{T: t, at: Clock{time.Unix(1e9, 0), Terms{Lease: time.Minute, ApprovalLife: time.Hour}}}
	spec, err := Spec{Objective: "Ship.", Workspace: "w", Lanes: lanes}.Complete()
	if err != nil {
		return nil, err
	}
	return s, s.then(Submit(builder, "j", spec, f))
}

func begin(t *testing.T, lanes ...Task) *story {
	t.Helper()
	s, err := submit(t, Field{Hosts: []Candidate{hostOf("h", everything)}, Members: map[access.PersonID]bool{"p": true}}, lanes...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *story) then(events []event.Event, refusal error) error {
	s.events = events
	for _, e := range events {
		schema, data, err := Jobs.Encode(e)
		if err == nil {
			e, err = Jobs.Decode(e.EventType(), schema, data)
		}
		if err != nil {
			s.Fatal(err)
		}
		s.Evolve(e, 0)
	}
	return refusal
}

func (s *story) want(types string) {
	s.Helper()
	var got []string
	for _, e := range s.events {
		got = append(got, e.EventType())
	}
	if strings.Join(got, " ") != types {
		s.Fatalf("want %s, got %s", types, got)
	}
}

func (s *story) claim() *Assignment {
	events, a := s.Claim("h", s.at)
	_ = s.then(events, nil)
	return a
}

func (s *story) host() access.Principal {
	p := builder
	p.ID, p.Kind = "h", access.KindHost
	return p
}

func (s *story) report(a *Assignment, text string) error {
	field := func([]Task) (Field, error) { return cloneField(), nil }
	return s.then(s.Report(s.host(), Attempt{a.Task, a.Lease}, Report{Role: a.Role, File: []byte(text), Field: field}, s.at))
}

func (s *story) hand(a *Assignment, status string) {
	s.Helper()
	text := strings.NewReplacer("T1", string(a.Task), `"mid"`, `"`+string(a.Tier)+`"`, `"ok"`, status).Replace(goodReceipt)
	if err := s.report(a, text); err != nil {
		s.Fatal(err)
	}
}

func (s *story) tend(after time.Duration) {
	s.at.Now = s.at.Now.Add(after)
	_ = s.then(s.Advance(s.at, Surroundings{}))
}

func (s *story) decide(state approval.State) {
	s.Helper()
	last := s.approvals[len(s.approvals)-1]
	if err := s.then(s.Decide(approval.Decision{By: builder, ID: last.ID, State: state, Verdict: approval.Verdict{Hash: last.Hash, Reason: "Because."}}, s.at)); err != nil {
		s.Fatal(err)
	}
}

func TestAJobThatCannotFinishIsRefused(t *testing.T) {
	for told, spoil := range map[string]func([]Task){
		"makes a cycle: t0 -> t2 -> t1 -> t0": func(l []Task) {
			l[0].DependsOn, l[1].DependsOn, l[2].DependsOn = []TaskID{"t2"}, []TaskID{"t0"}, []TaskID{"t1"}
		},
		"makes a cycle: t1 -> t1":      func(l []Task) { l[1].DependsOn = []TaskID{"t1"} },
		`names "t9", which is no lane`: func(l []Task) { l[0].DependsOn = []TaskID{"t9"} },
		`cannot be told from "t0"`:     func(l []Task) { l[1].ID = "T0" },
		`cannot be told from "b-c"`:    func(l []Task) { l[0].Specialist, l[0].ID, l[1].Specialist, l[1].ID = "a", "b-c", "a-b", "c" },
		"as it names a file":           func(l []Task) { l[0].Specialist = "../x" },
		"must name exactly one":        func(l []Task) { l[0].Review = &Reviewer{Person: "p", Host: "h"} },
	} {
		lanes := tasks(3)
		spoil(lanes)
		if _, err := submit(t, Field{}, lanes...); err == nil || !strings.Contains(err.Error(), told) {
			t.Errorf("want %q, got %v", told, err)
		}
	}
}

func TestEachRungRunsItsOwnNumberOfLanes(t *testing.T) {
	for _, c := range []struct {
		support ToolSupport
		rung    Substrate
		atOnce  int
		drops   string
	}{
		{everything, Tmux, 5, ""}, // of six lanes, two share a specialist and so a pane
		{ToolSupport{AgentTeam: true, IndependentAgents: true}, Native, 6, "tmux>native "},
		{ToolSupport{Subagent: true, IndependentAgents: true}, Subagent, 4, "tmux>subagent "},
		{ToolSupport{Subagent: true}, Subagent, 1, "tmux>subagent parallel>one_at_a_time "},
		{ToolSupport{IndependentAgents: true}, Serial, 1, "tmux>serial "},
	} {
		lanes := tasks(6)
		lanes[5].Specialist = lanes[0].Specialist
		s, _ := submit(t, Field{Hosts: []Candidate{hostOf("h", c.support)}}, lanes...)
		drops, atOnce := "", 0
		for _, e := range s.events {
			if d, dropped := e.(Degraded); dropped && d.Reason != "" && d.Effect != "" {
				drops += d.From + ">" + d.To + " "
			}
		}
		for s.claim() != nil {
			atOnce++
		}
		if s.Routes[0].Substrate != c.rung || atOnce != c.atOnce || drops != c.drops {
			t.Errorf("%+v: %s, %d at once, drops %q", c.support, s.Routes[0].Substrate, atOnce, drops)
		}
	}
}

func TestAPermissionNarrowsAndNeverWidens(t *testing.T) {
	for _, c := range []struct {
		enforced     []Permission
		wanted, gets Permission
	}{
		{[]Permission{Deny, Allow}, Ask, Deny},
		{[]Permission{Deny, Ask}, Allow, Ask},
		{[]Permission{Ask, Allow}, Deny, ""},
		{[]Permission{Allow}, Ask, ""},
		{nil, Deny, ""},
	} {
		lanes := tasks(1)
		lanes[0].Permission = c.wanted
		s, err := submit(t, Field{Hosts: []Candidate{hostOf("h", ToolSupport{Tmux: true, IndependentAgents: true}, c.enforced...)}}, lanes...)
		if c.gets == "" {
			if !errors.Is(err, unavailable("")) {
				t.Errorf("%+v: got %v", c, err)
			}
			continue
		}
		if s.want("job.submitted lane.degraded lane.queued"); s.claim().Permission != c.gets {
			t.Errorf("%+v: it got another", c)
		}
	}

	lanes := tasks(1)
	lanes[0].Review = &Reviewer{Host: "loose"}
	if _, err := submit(t, Field{Hosts: []Candidate{hostOf("h", everything), hostOf("loose", everything, Allow)}}, lanes...); !errors.Is(err, unavailable("")) {
		t.Errorf("a reviewer that cannot be held to reading: got %v", err)
	}
	lanes[0].Review = &Reviewer{Bot: "far"}
	f := Field{Hosts: []Candidate{hostOf("h", everything)}, Runtime: Candidate{ID: RuntimeID, Manifest: RuntimeManifest(nil)}, Coworkers: map[roster.BotID]roster.Kind{"far": roster.Remote}}
	if _, err := submit(t, f, lanes...); !errors.Is(err, unavailable("")) {
		t.Errorf("a remote coworker as a reviewer: got %v", err)
	}
}

func TestTheRouterTakesTheStrongestHostThatFits(t *testing.T) {
	silent, cheap := hostOf("silent", everything), hostOf("cheap", everything)
	silent.Unfit, cheap.Manifest.Tiers = "has gone silent", []roster.Tier{roster.Cheap}
	hosts := []Candidate{silent, cheap, hostOf("claude", ToolSupport{}), hostOf("plain", ToolSupport{AgentTeam: true})}
	for range 2 {
		if s, err := submit(t, Field{Hosts: hosts}, tasks(1)...); err != nil || s.Host != "plain" {
			t.Errorf("got %v, %v", s.Host, err)
		}
		slices.Reverse(hosts)
	}
}

func TestAFailedLaneStopsOnlyThoseThatDependOnIt(t *testing.T) {
	lanes := tasks(4)
	lanes[0].DependsOn, lanes[1].DependsOn = []TaskID{"t1"}, []TaskID{"t2"}
	s := begin(t, lanes...)
	failing, other := s.claim(), s.claim()
	_ = s.report(failing, "I did it.")
	s.want("report.refused")
	_ = s.report(failing, "I really did.")
	s.want("report.refused lane.failed lane.cancelled lane.cancelled")
	s.hand(other, `"ok"`)
	s.want("receipt.accepted lane.succeeded job.failed")
}

func TestEscalationClimbsAndThenAsksAPerson(t *testing.T) {
	s := begin(t, tasks(1)...)
	s.hand(s.claim(), `"escalate", "escalate_reason": "Too hard."`)
	s.want("receipt.accepted lane.escalated lane.queued")
	again := s.claim()
	if again.Tier != roster.Powerful || again.Attempt != 2 || !strings.Contains(again.Instructions, "Too hard.") {
		t.Errorf("got %+v", again)
	}
	s.hand(again, `"escalate", "escalate_reason": "Still."`)
	s.want("receipt.accepted approval.requested")
	s.decide(approval.Denied)
	s.want("approval.closed lane.failed job.failed")
}

func TestReworkIsBounded(t *testing.T) {
	lanes := tasks(1)
	lanes[0].Review = &Reviewer{Person: "p", MaxRework: new(1)}
	s := begin(t, lanes...)
	s.hand(s.claim(), `"ok"`)
	s.decide(approval.Denied)
	s.want("approval.closed review.decided lane.queued")
	s.hand(s.claim(), `"ok"`)
	s.decide(approval.Denied)
	s.want("approval.closed review.decided lane.failed job.failed")
}

func TestALaneThatKeepsLosingItsHostGoesToAPerson(t *testing.T) {
	s := begin(t, tasks(1)...)
	for range maxLapses - 1 {
		lost := s.claim()
		s.tend(time.Minute - 1)
		s.want("")
		s.tend(1)
		s.want("lane.lapsed lane.queued")
		if err := s.report(lost, goodReceipt); !errors.Is(err, ErrLeaseLost) {
			t.Fatalf("a late receipt: got %v", err)
		}
	}
	s.claim()
	s.tend(time.Minute)
	s.want("lane.lapsed approval.requested")
	s.tend(time.Hour)
	s.want("approval.closed lane.failed job.failed")
}

func TestRenewingCannotOutlastTheTimeout(t *testing.T) {
	lanes := tasks(1)
	lanes[0].TimeoutSeconds = 30
	s := begin(t, lanes...)
	a := s.claim()
	for _, want := range []string{"lane.renewed", "lane.failed job.failed"} {
		s.at.Now = s.at.Now.Add(50 * time.Second)
		_ = s.then(s.Renew(s.host(), Attempt{a.Task, a.Lease}, "", s.at))
		s.want(want)
	}
}

func TestHandingALaneBackBuysNoSecondRepairRound(t *testing.T) {
	s := begin(t, tasks(1)...)
	a := s.claim()
	_ = s.report(a, "Done.")
	_ = s.then(s.Release(s.host(), Attempt{a.Task, a.Lease}, s.at))
	for _, want := range []string{"report.refused", ""} { // late, and recorded once
		_ = s.report(a, goodReceipt)
		s.want(want)
	}
	if a = s.claim(); !strings.Contains(a.Instructions, "front matter is missing") {
		t.Errorf("the next agent is not told the fault: %s", a.Instructions)
	}
	_ = s.report(a, "Done.")
	s.want("report.refused lane.failed job.failed")
}

func TestAPauseHoldsCoworkersLanesToo(t *testing.T) {
	f := Field{Runtime: Candidate{ID: RuntimeID, Manifest: RuntimeManifest(nil)}, Coworkers: map[roster.BotID]roster.Kind{"s0": roster.Remote}}
	s, _ := submit(t, f, tasks(1)...)
	_ = s.then(s.Advance(s.at, Surroundings{Pauses: access.Pauses{All: true}}))
	s.want("")
	s.tend(24 * time.Hour)
	s.want("lane.leased")
}
