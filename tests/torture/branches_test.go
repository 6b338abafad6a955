//go:build torture

package torture

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"

	"docket/domain/file"
	"docket/tests/branchtest"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

// runBranchJob has a lead plan a job in a repository, and then reads back every file that the job names.
func (x *torture) runBranchJob(*rand.Rand) {
	job := x.seeJobThrough("{objective: Ship the importer., repository: " + branchtest.Repository + "}")
	path := "/jobs/" + job.ID()
	want := func(route, digest string) {
		got := file.RefTo([]byte(x.Builder.Get(route).Text))
		must(x.Builder, string(got.Digest) == digest, "%s gave %v, and not %s", route, got, digest)
	}
	want(path+"/diff", job.Str("diff.digest"))
	want(path+"/bundle", job.Str("bundle.digest"))
	for _, lane := range job.List("lanes") {
		want(path+"/lanes/"+lane.Str("task_id")+"/diff", lane.Str("diff.digest"))
		want(path+"/lanes/"+lane.Str("task_id")+"/artifacts?path=notes.md", lane.Str("artifacts.0.digest"))
	}
}

var branchPlan = harness.Obj{"lanes": []harness.Obj{
	{"task_id": "read", "specialist": "backend", "prompt": "Read rows.", "checks": []string{branchtest.Check}},
	{"task_id": "write", "specialist": "frontend", "prompt": "Write rows."},
}}

// reportInRepository ends an attempt. Now and then an artifact takes several appends, or a merge conflicts.
func reportInRepository(host branchtest.Host, a harness.Reply, r *rand.Rand) harness.Reply {
	diff := fmt.Sprintln("+", jobtest.LeasePath(a, "lease"))
	switch role := a.Str("role"); {
	case role == "plan":
		return host.Do(http.MethodPost, jobtest.LeasePath(a, "plan"), branchPlan)
	case role == "summary":
		return host.Do(http.MethodPost, jobtest.LeasePath(a, "summary"), harness.Markdown("It is shipped."))
	case role == "merge" && r.IntN(8) == 0:
		return host.Merge(a, branchtest.Conflict())
	case role == "merge":
		return host.Merge(a, host.Work(a, diff))
	}
	// Both lanes, and all their attempts, have the same large one, so that uploads race and resume one another.
	notes := "Short."
	if r.IntN(3) == 0 {
		notes = strings.Repeat("Long.\n", file.ChunkSize/5)
	}
	return host.Deliver(a, host.Attach(a, host.Work(a, diff), "notes.md", notes))
}
