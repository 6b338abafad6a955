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
	"docket/domain/fault"
	"docket/domain/file"
	"docket/domain/roster"
	"docket/domain/run"
)

func sha(n int) Commit { return Commit(fmt.Sprintf("%040x", n)) }

func cloneField() Field {
	host := hostOf("h", everything)
	host.Manifest.Repositories, host.Manifest.Checks = []Repository{{Name: "example.com/shop"}}, []CheckName{"lint", "test"}
	return Field{
		Hosts: []Candidate{host}, Members: map[access.PersonID]bool{"p": true, "q": true},
		Runtime:   Candidate{ID: RuntimeID, Manifest: RuntimeManifest(map[roster.Tier]string{roster.Mid: "m"})},
		Coworkers: map[roster.BotID]roster.Kind{"ada": roster.BuiltIn},
	}
}

func beginInClone(t *testing.T, lanes ...Task) *story {
	t.Helper()
	s, err := submit(t, cloneField(), lanes...)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// takes claims a turn, as a host does that finds its HEAD at commit 0.
func (s *story) takes(task TaskID, role Role) *Assignment {
	s.Helper()
	a := s.claim()
	if a == nil || a.Task != task || a.Role != role {
		s.Fatalf("want the %s of %s, got %+v", role, task, a)
	}
	_, events, err := s.PinBase(s.host(), Attempt{a.Task, a.Lease}, sha(0), s.at)
	s.accepts(s.then(events, err))
	return a
}

func (s *story) accepts(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *story) refuses(err error, told string) {
	s.Helper()
	if f, ok := errors.AsType[*fault.Error](err); !ok || !strings.Contains(f.Code+" "+f.Detail, told) {
		s.Fatalf("want a refusal with %q, got %v", told, err)
	}
}

func (s *story) idle() {
	s.Helper()
	if a := s.claim(); a != nil {
		s.Fatalf("want nothing to claim, got the %s of %s", a.Role, a.Task)
	}
}

func (s *story) tells(a *Assignment, words ...string) {
	s.Helper()
	for _, w := range words {
		if !strings.Contains(a.Instructions, w) {
			s.Fatalf("want %q in %s", w, a.Instructions)
		}
	}
}

func (s *story) startsAt(a *Assignment, earlier Commit, onto ...Commit) {
	s.Helper()
	var got []Commit
	for _, r := range a.Checkout.Onto {
		got = append(got, r.Commit)
	}
	if !slices.Equal(got, onto) || a.Checkout.Earlier.Commit != earlier {
		s.Fatalf("want %q onto %v, got %+v", earlier, onto, a.Checkout)
	}
}

func receiptOf(task TaskID, artifacts string) string {
	return fmt.Sprintf("---\nschema_version: %s\ntask_id: %s\n---\n```%s\n"+
		`{"schema_version": %[3]q, "task_id": %[2]q, "tier": "mid", "status": "ok", "summary": "Did %[2]s.", "artifacts": [%[4]s]}`+"\n```\n", receiptSchema, task, handoffSchema, artifacts)
}

func (s *story) deliver(a *Assignment, w Delivery) error {
	return s.then(s.Report(s.host(), Attempt{a.Task, a.Lease}, Report{Role: Work, File: []byte(receiptOf(a.Task, "")), Work: w}, s.at))
}

func (s *story) commit(a *Assignment, n int, checks ...CheckResult) {
	s.Helper()
	s.accepts(s.deliver(a, Delivery{Revision: Revision{Commit: sha(n)}, Checks: checks}))
}

func (s *story) merge(a *Assignment, m MergeResult) error {
	return s.then(s.Merge(s.host(), Attempt{a.Task, a.Lease}, m, s.at))
}

func (s *story) merged(a *Assignment, n int, checks ...CheckResult) {
	s.Helper()
	s.accepts(s.merge(a, MergeResult{Revision: Revision{Commit: sha(n)}, Checks: checks}))
}

var (
	testPassed, lintPassed = CheckResult{Name: "test", Passed: true}, CheckResult{Name: "lint", Passed: true}
	testFailed             = CheckResult{Name: "test", Output: strings.Repeat("ok\n", 50_000) + "FAIL TestExport"}
	clash                  = &Conflict{Paths: []string{"a.go"}, Hunks: "<<<<<<< theirs"}
)

func TestLanesAreMergedOneAtATimeInTheOrderInWhichTheyPassed(t *testing.T) {
	lanes := tasks(4)
	lanes[0].Checks, lanes[3].Checks, lanes[3].DependsOn = []CheckName{"lint"}, []CheckName{"test"}, []TaskID{"t0", "t2"}
	s := beginInClone(t, lanes...)
	first, second, third := s.takes("t0", Work), s.takes("t1", Work), s.takes("t2", Work)
	s.startsAt(first, "")
	s.tells(first, "the host commits", "`lint`")
	if base, events, err := s.PinBase(s.host(), Attempt{"t1", second.Lease}, sha(99), s.at); base != sha(0) || events != nil || err != nil {
		t.Fatalf("a second pin gave %s, %v, %v", base, events, err)
	}
	s.commit(third, 3)
	s.want("receipt.accepted lane.queued")
	s.commit(second, 2)
	s.commit(first, 1, lintPassed)

	lost := s.takes("t2", Merge)
	s.idle()
	s.tend(2 * time.Minute)
	s.refuses(s.merge(lost, MergeResult{Revision: Revision{Commit: sha(13)}}), "lease_lost")
	s.merged(s.takes("t2", Merge), 13) // it has kept its place
	s.want("lane.merged lane.succeeded")
	next := s.takes("t1", Merge)
	if s.startsAt(next, "", sha(2)); next.Checkout.Head.Commit != sha(13) || next.Last {
		t.Fatalf("got %+v", next)
	}
	s.merged(next, 12)
	s.merged(s.takes("t0", Merge), 11, lintPassed)

	fourth := s.takes("t3", Work)
	s.startsAt(fourth, "", sha(1), sha(3))
	s.commit(fourth, 4, testPassed)
	last := s.takes("t3", Merge)
	if !last.Last {
		t.Fatal("the merge that completes the branch is not the last")
	}
	s.refuses(s.merge(last, MergeResult{Revision: Revision{Commit: sha(14)}, Checks: []CheckResult{testPassed}}), "lacks the result of lint")
	s.merged(last, 14, lintPassed, testPassed)
	s.want("lane.merged lane.succeeded job.succeeded")
}

func TestWorkThatLacksItsEvidenceIsRefusedWithoutBlamingTheAgent(t *testing.T) {
	lanes := tasks(1)
	lanes[0].Checks = []CheckName{"test"}
	s := beginInClone(t, lanes...)
	a, at, passed := s.claim(), Revision{Commit: sha(1)}, []CheckResult{testPassed}
	s.refuses(s.deliver(a, Delivery{Revision: at, Checks: passed}), "base has been pinned")
	s.Evolve(BasePinned{Commit: sha(0)}, 0)
	for told, w := range map[string]Delivery{
		"work.commit is required":  {Checks: passed},
		"full id":                  {Revision: Revision{Commit: "--force"}, Checks: passed},
		"lacks the result of test": {Revision: at},
		"was not asked for":        {Revision: at, Checks: []CheckResult{testPassed, lintPassed}},
		"clean relative path":      {Revision: at, Checks: passed, Artifacts: []Artifact{{"../x", file.RefTo(nil)}}},
	} {
		s.refuses(s.deliver(a, w), told)
		s.want("")
	}
	s.refuses(s.merge(a, MergeResult{Revision: at}), "wrong_report")

	folder := begin(t, tasks(1)...)
	folder.refuses(folder.deliver(folder.claim(), Delivery{Revision: at}), "in no repository")
}

func TestAFailedCheckSendsALaneBackUntilItsRoundsAreUsedUp(t *testing.T) {
	lanes := tasks(1)
	lanes[0].Checks = []CheckName{"test"}
	s := beginInClone(t, lanes...)
	s.commit(s.takes("t0", Work), 1, testFailed)
	again := s.takes("t0", Work)
	s.startsAt(again, sha(1))
	s.tells(again, "The check test failed", "FAIL TestExport")
	s.commit(again, 2, testPassed)
	s.accepts(s.merge(s.takes("t0", Merge), MergeResult{Revision: Revision{Commit: sha(12)}, Checks: []CheckResult{testFailed}}))
	s.want("lane.merge_refused lane.queued")
	s.commit(s.takes("t0", Work), 3, testFailed)
	s.want("receipt.accepted lane.failed job.failed")
	if f := s.lane("t0").failure; f.Code != CheckFailed || !strings.Contains(f.Detail, "FAIL TestExport") || s.head.Commit != "" {
		t.Fatalf("got %+v, with the branch at %q", f, s.head.Commit)
	}
}

func TestAConflictGoesBackToItsLaneAndThenToAPerson(t *testing.T) {
	s := beginInClone(t, tasks(2)...)
	first, second := s.takes("t0", Work), s.takes("t1", Work)
	s.commit(first, 1)
	s.commit(second, 2)
	s.merged(s.takes("t0", Merge), 11)
	s.accepts(s.merge(s.takes("t1", Merge), MergeResult{Conflict: clash}))
	rework := s.takes("t1", Work)
	s.startsAt(rework, sha(2), sha(11))
	s.tells(rework, "a.go", clash.Hunks)

	s.accepts(s.deliver(rework, Delivery{Revision: Revision{Commit: sha(3)}, Conflict: clash}))
	s.want("receipt.accepted approval.requested")
	if preview := string(s.events[1].(Asked).Preview); !strings.Contains(preview, clash.Hunks) {
		t.Fatalf("the person is not shown the hunks: %s", preview)
	}
	s.idle()
	s.decide(approval.Approved)
	rework = s.takes("t1", Work)
	s.startsAt(rework, sha(2), sha(11)) // and not from the commit that has the markers in it
	s.commit(rework, 4)

	s.accepts(s.merge(s.takes("t1", Merge), MergeResult{Conflict: clash})) // though the branch has not moved
	s.want("lane.merge_refused approval.requested")
	s.decide(approval.Denied)
	s.want("approval.closed lane.failed job.failed")
}

func TestAnInterruptedRepairStartsAfreshInAWorktree(t *testing.T) {
	s := beginInClone(t, tasks(1)...)
	s.refuses(s.report(s.takes("t0", Work), "Done."), "receipt_invalid")
	s.tend(2 * time.Minute)
	if a := s.takes("t0", Work); strings.Contains(a.Instructions, "already done") || strings.Contains(a.Instructions, "part of the work") {
		t.Fatalf("the agent is told of work that is gone: %s", a.Instructions)
	}
}

func TestAVerdictPinsTheCommitAndCannotBeEchoed(t *testing.T) {
	lanes := tasks(1)
	lanes[0].Checks, lanes[0].Review = []CheckName{"test"}, &Reviewer{Host: "h"}
	s := beginInClone(t, lanes...)
	s.commit(s.takes("t0", Work), 1, testFailed) // so no reviewer is troubled
	s.commit(s.takes("t0", Work), 2, testPassed)
	review := s.takes("t0", Review)
	s.startsAt(review, "", sha(2))
	s.tells(review, string(sha(2)), `<check name="test" passed="true">`)
	s.refuses(s.report(review, review.Instructions), "review_invalid")
	if _, err := parseRuling(fmt.Appendf(nil, `{"receipt_hash": %q, "commit": %q, "decision": "pass"}`, review.Packet.ReceiptHash, sha(1)), s.lane("t0")); err == nil {
		t.Fatal("a verdict on another commit was taken")
	}
	s.accepts(s.report(review, fmt.Sprintf(`{"receipt_hash": %q, "decision": "pass"}`, review.Packet.ReceiptHash)))
	if s.want("review.decided lane.queued"); s.events[0].(Reviewed).Commit != sha(2) {
		t.Fatalf("got %+v", s.events[0])
	}
}

func TestOnlyAnotherPersonsReviewIsIndependent(t *testing.T) {
	for reviewer, independent := range map[access.PersonID]bool{"p": false, "q": true} {
		lanes := tasks(1)
		lanes[0].Review = &Reviewer{Person: reviewer}
		s := beginInClone(t, lanes...)
		s.commit(s.takes("t0", Work), 1)
		by, asked := builder, s.approvals.Last()
		by.ID, by.Person = string(reviewer), reviewer
		s.accepts(s.then(s.Decide(approval.Decision{By: by, ID: asked.ID, State: approval.Approved, Verdict: approval.Verdict{Hash: asked.Hash}}, s.at)))
		if got := s.events[1].(Reviewed); got.Independent != independent || got.Commit != sha(1) {
			t.Errorf("%s: got %+v", reviewer, got)
		}
	}
}

func TestAReviewerIsShownOnlySoMuch(t *testing.T) {
	stored := map[file.Ref]string{}
	keep := func(text string) file.Ref { stored[file.RefTo([]byte(text))] = text; return file.RefTo([]byte(text)) }
	p := Packet{Delivery: Delivery{Diff: keep(strings.Repeat("+", maxShownDiff+7)), Artifacts: []Artifact{{"logo.png", keep("PNG\x00")}}}}
	for i := range 9 {
		p.Artifacts = append(p.Artifacts, Artifact{fmt.Sprint(i), keep(strings.Repeat("x", maxShownArtifact))})
	}
	text, err := p.Attachments(func(r file.Ref, most int) ([]byte, error) { return []byte(stored[r][:min(most, int(r.Size))]), nil })
	if err != nil || len(text) > maxShownDiff+maxShownArtifacts+1<<10 || strings.Contains(text, "PNG") ||
		!strings.Contains(text, "[not shown: 7 bytes]") || !strings.Contains(text, "[not shown: 5 more artifacts]") {
		t.Fatalf("got %d bytes, and %v", len(text), err)
	}
}

func TestACoworkersLaneInAMixedJobRunsOnTheRuntime(t *testing.T) {
	lanes := tasks(3)
	lanes[1].Specialist, lanes[1].DependsOn, lanes[2].DependsOn = "ada", []TaskID{"t0"}, []TaskID{"t1"}
	s := beginInClone(t, lanes...)
	s.commit(s.takes("t0", Work), 1)
	s.merged(s.takes("t0", Merge), 11)
	s.idle()
	s.tend(0)
	answer := func(artifacts string) {
		outcome := func(run.ID) (Outcome, error) {
			return Outcome{State: run.Succeeded, Output: receiptOf("t1", artifacts)}, nil
		}
		s.accepts(s.then(s.Advance(s.at, Surroundings{Outcome: outcome})))
	}
	answer(`"design.md"`)
	s.want("report.refused lane.leased")
	answer("")
	s.want("receipt.accepted lane.succeeded lane.queued")
	s.startsAt(s.takes("t2", Work), "", sha(1))
}
