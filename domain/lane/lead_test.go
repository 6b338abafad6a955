package lane

import (
	"strings"
	"testing"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
)

const goodPlan = "I have read it.\n```docket.plan.v1\n" + `{"summary": "One will do.", "lanes": [{"task_id": "t0", "specialist": "s", "prompt": "Do it."}]}` + "\n```"

func (s *story) plans() {
	s.Helper()
	s.accepts(s.report(s.takes(LeadTask, Plan), goodPlan))
}

func (s *story) breaks(a *Assignment) {
	s.Helper()
	s.accepts(s.then(s.Fail(s.host(), Attempt{a.Task, a.Lease}, Failure{AgentFailed, "It crashed."}, s.at)))
}

func (s *story) retry() error { return s.then(s.Retry(builder, builder, cloneField(), s.at)) }

func TestALeadPlansAPersonEditsAndTheLeadReports(t *testing.T) {
	s := beginInClone(t)
	plan := s.takes(LeadTask, Plan)
	if s.tells(plan, "Ship.", "`test`"); plan.Permission != Deny {
		t.Fatalf("the lead runs under %s", plan.Permission)
	}
	s.refuses(s.report(plan, plan.Instructions), "is the example's")
	s.accepts(s.report(plan, goodPlan))
	s.want("job.plan_proposed approval.requested")
	s.idle()

	first, lanes := s.approvals.Last(), tasks(2)
	edit := func(by access.Principal, hash string) error {
		return s.then(s.EditPlan(by, PlanEdit{lanes, hash}, cloneField(), s.at))
	}
	colleague := builder
	colleague.ID, colleague.Person = "q", "q"
	s.refuses(edit(colleague, first.Hash), "forbidden")
	s.refuses(edit(builder, "sha256:0"), "hash_mismatch")
	s.accepts(edit(builder, first.Hash))
	s.want("job.plan_proposed approval.closed approval.requested")
	_, err := s.Decide(approval.Decision{By: builder, ID: first.ID, State: approval.Approved, Verdict: approval.Verdict{Hash: first.Hash}}, s.at)
	s.refuses(err, "approval_decided")
	s.decide(approval.Approved)
	s.want("approval.closed job.planned lane.queued lane.queued")
	s.refuses(edit(builder, s.approvals.Last().Hash), "no_pending_plan")

	s.commit(s.takes("t0", Work), 1)
	s.merged(s.takes("t0", Merge), 11)
	s.breaks(s.takes("t1", Work))
	summary := s.takes(LeadTask, Summary)
	s.startsAt(summary, "", sha(11))
	s.tells(summary, "Did t0.", "t1 (s1): failed. It crashed.")
	s.refuses(s.report(summary, summary.Instructions), "repeats your instructions")
	s.accepts(s.report(summary, "Half of it is done."))
	s.want("job.reported lane.succeeded job.failed")

	s.accepts(s.retry())
	s.commit(s.takes("t1", Work), 2)
	s.merged(s.takes("t1", Merge), 12)
	s.breaks(s.takes(LeadTask, Summary))
	s.want("lane.failed job.succeeded")
}

func TestAPlanIsHeldToWhatTheHostOffers(t *testing.T) {
	for told, more := range map[string]string{
		"has no check named deploy": `"checks": ["deploy"]`,
		"makes a cycle":             `"depends_on": ["t0"]`,
		"is not a member":           `"review": {"person_id": "stranger"}`,
	} {
		s := beginInClone(t)
		a, bad := s.takes(LeadTask, Plan), strings.Replace(goodPlan, `"prompt"`, more+`, "prompt"`, 1)
		s.refuses(s.report(a, bad), told)
		s.refuses(s.report(a, bad), "plan_invalid")
		s.want("report.refused lane.failed job.failed")
	}

	f := cloneField()
	f.Hosts[0].Manifest.Permissions = []Permission{Deny, Ask}
	s, err := submit(t, f)
	s.accepts(err)
	s.plans()
	s.decide(approval.Approved)
	if s.want("approval.closed job.planned lane.degraded lane.queued"); s.takes("t0", Work).Permission != Ask {
		t.Fatal("the permission was not narrowed")
	}
}

func TestACoworkerInALeadsPlanRunsAsThatCoworker(t *testing.T) {
	s := beginInClone(t)
	s.accepts(s.report(s.takes(LeadTask, Plan), strings.Replace(goodPlan, `"specialist": "s"`, `"specialist": "ada"`, 1)))
	if preview := indented(s.plan.Proposal); !strings.Contains(preview, "neither read nor change") {
		t.Fatalf("the person is not shown the drop: %s", preview)
	}
	s.decide(approval.Approved)
	s.idle()
	s.tend(0)
	if ticket := s.lane("t0").held.Run; ticket == nil || ticket.Bot != "ada" {
		t.Fatalf("got %+v", ticket)
	}
}

func TestAPlanIsSentBackOnlySoOften(t *testing.T) {
	s := beginInClone(t)
	for range maxReplans {
		s.plans()
		s.decide(approval.Denied)
		s.want("approval.closed lane.queued")
	}
	again := s.takes(LeadTask, Plan)
	s.tells(again, "turned down a plan: Because.", `"task_id": "t0"`)
	if s.accepts(s.report(again, goodPlan)); !s.plan.LastRound {
		t.Fatal("the person is not warned")
	}
	s.decide(approval.Denied)
	s.want("approval.closed lane.failed job.failed")

	s.accepts(s.retry())
	s.plans()
	s.tend(2 * time.Hour)
	s.want("approval.closed lane.failed job.failed")
}

func TestAStuckJobDoesNotWaitForItsLeadsReport(t *testing.T) {
	s := beginInClone(t)
	s.plans()
	s.decide(approval.Approved)
	s.accepts(s.then(s.GiveUp("A fault."), nil))
	s.want("lane.failed job.failed")
}

func TestARetryTakesEachLaneUpWhereItStopped(t *testing.T) {
	lanes := tasks(5)
	lanes[2].Review, lanes[4].DependsOn = &Reviewer{Person: "p"}, []TaskID{"t3"}
	s := beginInClone(t, lanes...)
	s.commit(s.takes("t0", Work), 1)
	s.merged(s.takes("t0", Merge), 11)
	second, third, fourth := s.takes("t1", Work), s.takes("t2", Work), s.takes("t3", Work)
	s.commit(second, 2)
	s.commit(third, 3)
	s.refuses(s.retry(), "job_not_over")
	s.accepts(s.then(s.Cancel(builder)))

	colleague, left, unshared := builder, builder, cloneField()
	colleague.ID, left.Roles, unshared.Hosts[0].Unfit = "q", nil, "takes only its owner's jobs"
	s.refuses(s.then(s.Retry(colleague, builder, cloneField(), s.at)), "only they or an admin")
	s.refuses(s.then(s.Retry(builder, left, cloneField(), s.at)), "no longer a builder")
	s.refuses(s.then(s.Retry(builder, builder, unshared, s.at)), "only its owner's")
	s.refuses(s.then(s.Retry(builder, builder, Field{}, s.at)), "retired")

	s.accepts(s.retry())
	s.want("job.retried lane.queued approval.requested lane.queued")
	s.refuses(s.deliver(fourth, Delivery{}), "lease_lost")
	merge := s.takes("t1", Merge)
	if merge.Checkout.Head.Commit != sha(11) {
		t.Fatalf("the branch was not kept: %+v", merge.Checkout)
	}
	s.merged(merge, 12)
	s.decide(approval.Approved)
	s.merged(s.takes("t2", Merge), 13)
	for n, id := range []TaskID{"t3", "t4"} {
		s.commit(s.takes(id, Work), 4+n)
		s.merged(s.takes(id, Merge), 14+n)
	}
	s.want("lane.merged lane.succeeded job.succeeded")
	s.refuses(s.retry(), "job_over")
}
