//go:build record

package keptlogs

import (
	"net/http"
	"strings"

	"docket/tests/branchtest"
	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

func (s *studio) branches() {
	host := branchtest.NewHost(s.Builder)
	id := s.conflictingLanes(host)
	s.Builder.Post("/learnings/"+id+".1/accept", nil)
	s.Builder.Post("/learnings/"+id+".2/reject", nil)
	s.plannedAndRetried(host)
	s.Builder.Do(http.MethodPut, "/hosts/"+host.ID+"/sharing", harness.Obj{"shared": false}).OK()
	host.Post("/hosts/"+host.ID+"/stop", nil)
}

// conflictingLanes has one lane fail a check and be reviewed, and another conflict with it.
func (s *studio) conflictingLanes(host branchtest.Host) string {
	id := s.Builder.Post("/jobs", harness.Obj{"objective": "Raise the version.", "repository": branchtest.Repository, "base": "main", "lanes": []harness.Obj{
		{"task_id": "minor", "specialist": "backend", "prompt": "Make it 1.1.", "checks": []string{branchtest.Check}, "review": harness.Obj{"person_id": s.Viewer.ID}},
		{"task_id": "major", "specialist": "architect", "prompt": "Make it 2.0."},
	}}).ID()
	minor, major := host.Claim(), host.Claim()
	host.Post(jobtest.LeasePath(minor, "usage"), harness.Obj{
		"model": "small", "seconds": 1.5, "input_tokens": 900, "cached_tokens": 300, "output_tokens": 40, "cost_usd": 0.25, "partial": true,
	})
	failing := host.Work(minor, "+1.l\n")
	failing["checks"] = []harness.Obj{{"name": branchtest.Check, "passed": false, "seconds": 0.5, "output": "1.l is no version\n"}}
	host.Deliver(minor, failing).OK()
	minor = host.Claim()
	host.Post(jobtest.LeasePath(minor, "receipt"), harness.Obj{
		"receipt": strings.Replace(fullReceipt("minor", "mid").Content, `"Use CSV."`, `"Versions are in VERSION.","Use CSV."`, 1),
		"work":    host.Attach(minor, host.Work(minor, "+1.1\n"), "docs/design.md", "# Design\n"),
	})
	cast.DecideOnly(s.Viewer, "gate", "approve", "Clear.")
	merge := host.Claim()
	host.Merge(merge, host.Work(merge, "+1.1\n")).OK()

	host.Deliver(major, host.Work(major, "+2.0\n")).OK()
	host.Merge(host.Claim(), branchtest.Conflict()).OK()
	host.Deliver(host.Claim(), branchtest.Conflict()).OK()
	cast.DecideOnly(s.Builder, "blocked", "approve", "Keep 2.0.")
	major = host.Claim()
	host.Deliver(major, host.Work(major, "-1.1\n+2.0\n")).OK()
	merge = host.Claim()
	last := host.Work(merge, "+2.0\n")
	last["push"] = harness.Obj{"remote": "origin", "error": "The remote refused the branch."}
	host.Merge(merge, last).OK()
	jobtest.Await(s.Builder, id, "succeeded")
	return id
}

// plannedAndRetried has a person edit the lead's plan, and retry the lane that failed.
func (s *studio) plannedAndRetried(host branchtest.Host) {
	id := s.Builder.Post("/jobs", harness.Obj{"objective": "Describe the release.", "repository": branchtest.Repository}).ID()
	lanes := []harness.Obj{{"task_id": "notes", "specialist": "writer", "prompt": "Write the notes."}}
	host.Post(jobtest.LeasePath(host.Claim(), "plan"), harness.Obj{"summary": "One lane is enough.", "lanes": lanes})
	lanes[0]["prompt"], lanes[0]["review"] = "Write short notes.", harness.Obj{"host_id": host.ID}
	asked := harness.Where(s.Builder.All("/approvals?state=pending"), "job_id", id)[0]
	s.Builder.Do(http.MethodPut, "/jobs/"+id+"/plan", harness.Obj{"lanes": lanes, "hash": asked.Str("hash")}).OK()
	cast.DecideOnly(s.Builder, "plan", "approve", "Go on.")

	report := func(text string) { host.Post(jobtest.LeasePath(host.Claim(), "summary"), harness.Markdown(text)) }
	host.Post(jobtest.LeasePath(host.Claim(), "failure"), harness.Obj{"code": "agent_failed", "detail": "It exited 1."})
	report("The notes were not written.")
	jobtest.Await(s.Builder, id, "failed")
	s.Builder.Post("/jobs/"+id+"/retry", nil)
	a := host.Claim()
	host.Deliver(a, host.Work(a, "+Notes.\n")).OK()
	a = host.Claim()
	host.Post(jobtest.LeasePath(a, "review"), harness.Obj{"receipt_hash": a.Str("packet.receipt_hash"), "commit": a.Str("packet.commit"), "decision": "pass"})
	a = host.Claim()
	host.Merge(a, host.Work(a, "+Notes.\n")).OK()
	report("The notes are written.")
	jobtest.Await(s.Builder, id, "succeeded")
}
