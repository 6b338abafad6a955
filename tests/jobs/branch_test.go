package jobs

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/domain/file"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/modeltest"
)

func commitID(n int) string { return fmt.Sprintf("%040x", n) }

// A cloneHost says that it has a repository, whose HEAD is commit 0.
type cloneHost struct{ jobtest.Host }

func newCloneHost(by cast.Actor) cloneHost {
	host := jobtest.NewHost(by, "claude", jobtest.FullSupport)
	host.Describe(harness.Obj{"repositories": []harness.Obj{{"name": "example.com/shop"}}, "checks": []string{"test"}})
	return cloneHost{host}
}

func (h cloneHost) takes(task, role string) harness.Reply {
	h.T.Helper()
	a := h.Claim()
	if a.Str("task_id") != task || a.Str("role") != role {
		h.T.Fatalf("want the %s of %s, got %.300s", role, task, a.Text)
	}
	h.Post(jobtest.LeasePath(a, "base"), harness.Obj{"commit": commitID(0)})
	return a
}

func (h cloneHost) store(a harness.Reply, content string) file.Ref {
	ref := file.RefTo([]byte(content))
	path := fmt.Sprintf("/jobs/%s/blobs/%s?task_id=%s&lease=%s", a.Str("job_id"), ref.Digest, a.Str("task_id"), a.Str("lease"))
	h.Do(http.MethodPut, path, harness.File{Type: "application/octet-stream", Content: content}).OK()
	return ref
}

func (h cloneHost) deliver(a harness.Reply, work harness.Obj) harness.Reply {
	receipt := jobtest.ReceiptText(a.Str("task_id"), a.Str("tier"), "ok", "Written.")
	return h.Do(http.MethodPost, jobtest.LeasePath(a, "receipt"), harness.Obj{"receipt": receipt, "work": work})
}

func checked() []harness.Obj {
	return []harness.Obj{{"name": "test", "passed": true, "seconds": 1, "output": "TestExport"}}
}

// withModel starts a server whose coworkers answer by a script.
func withModel(t *testing.T, script func(modeltest.Request) modeltest.Reply) *cast.Cast {
	model := modeltest.Start(t, script)
	return cast.New(t, harness.Configure(t, harness.SQLite(t), harness.Obj{
		"models": harness.Obj{"m": harness.Obj{"url": model.OpenAIURL(), "model": "m"}}, "tiers": harness.Obj{"mid": "m"},
	}))
}

func TestAPlannedJobEndsInABranch(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		host := newCloneHost(c.Builder)
		id := c.Builder.Post("/jobs?repository=example.com/shop&base=main", harness.YAML("objective: Export.")).ID()
		job := "/jobs/" + id

		lanes := []harness.Obj{{"task_id": "one", "specialist": "a", "prompt": "One.", "checks": []string{"test"}}}
		host.Post(jobtest.LeasePath(host.takes("_lead", "plan"), "plan"), harness.Obj{"summary": "Small.", "lanes": lanes})
		proposed := jobtest.Await(c.Viewer, id, "waiting")
		expect.List(t, "the plan", []string{proposed.Str("plan.state"), proposed.Str("plan.summary"), proposed.Str("lead.state")}, "pending", "Small.", "waiting")
		edit := harness.Obj{"hash": proposed.Str("plan.hash"), "lanes": append(lanes, harness.Obj{"task_id": "two", "specialist": "b", "prompt": "Two.", "review": harness.Obj{"host_id": host.ID}})}
		c.Builder.Do(http.MethodPut, job+"/plan", edit).OK()
		c.Builder.Do(http.MethodPut, job+"/plan", edit).Problem(409, "hash_mismatch")
		expect.Equal(t, "what is approved", cast.DecideOnly(c.Builder, "plan", "approve", "").Str("preview.lanes.1.task_id"), "two")

		one, two := host.takes("one", "work"), host.takes("two", "work")
		host.deliver(one, harness.Obj{"commit": commitID(1), "checks": checked(), "diff": file.RefTo([]byte("never sent"))}).Problem(422, "file_missing")
		host.deliver(one, harness.Obj{"commit": commitID(1), "checks": checked()}).OK()
		host.Post(jobtest.LeasePath(host.takes("one", "merge"), "merge"), harness.Obj{"commit": commitID(11), "checks": checked()})

		pass := func(work harness.Reply, commit int) {
			notes := host.store(work, "The notes.")
			host.deliver(work, harness.Obj{"commit": commitID(commit), "diff": host.store(work, "+a second line"),
				"artifacts": []harness.Obj{{"path": "notes.md", "digest": notes.Digest, "size": notes.Size}}}).OK()
			review := host.takes("two", "review")
			expect.Contains(t, review.Str("instructions"), "+a second line", "The notes.", commitID(commit))
			host.Post(jobtest.LeasePath(review, "review"), harness.Obj{"receipt_hash": review.Str("packet.receipt_hash"), "decision": "pass"})
		}
		pass(two, 2)
		host.Post(jobtest.LeasePath(host.takes("two", "merge"), "merge"), harness.Obj{"conflict": harness.Obj{"paths": []string{"a.go"}, "hunks": "<<<<<<<"}})
		expect.Equal(t, "the conflict", c.Viewer.Get(job).Str("lanes.1.conflict.paths.0"), "a.go")

		c.Builder.Post(job+"/cancel", nil)
		c.Builder.Post(job+"/retry", harness.Obj{})
		retried := c.Viewer.Get(job)
		expect.List(t, "after the retry", append(harness.Column(retried.List("lanes"), "state"), retried.Str("state"), retried.Str("commit")), "succeeded", "queued", "running", commitID(11))
		pass(host.takes("two", "work"), 3)
		last := host.takes("two", "merge")
		host.Post(jobtest.LeasePath(last, "merge"), harness.Obj{"commit": commitID(12), "checks": checked(), "diff": host.store(last, "+both lines"), "push": harness.Obj{"remote": "origin"}})
		host.Post(jobtest.LeasePath(host.takes("_lead", "summary"), "summary"), harness.Markdown("It is **done**."))

		done := jobtest.Await(c.Viewer, id, "succeeded")
		for path, want := range map[string]string{
			"branch": "docket/" + id, "commit": commitID(12), "base": "main", "base_commit": commitID(0), "checks.0.output": "TestExport", "push.remote": "origin",
			"plan.state": "approved", "report": "It is **done**.", "lead.state": "succeeded", "lanes.0.checks.0.name": "test", "lanes.0.asked_checks.0": "test",
			"lanes.1.commit": commitID(3), "lanes.1.merged_as": commitID(12), "lanes.1.reviews.0.commit": commitID(2), "lanes.1.artifacts.0.path": "notes.md",
		} {
			expect.Equal(t, path, done.Str(path), want)
		}
		expect.Equal(t, "the diff", c.Viewer.Get(job+"/diff").Text, "+both lines")
		listed := c.Viewer.All("/jobs")[0]
		expect.List(t, "the lanes in a list", harness.Column(listed.List("lanes"), "commit"), commitID(1), commitID(3))
		if text := listed.String() + done.At("lanes.1").String(); strings.Contains(text, "TestExport") || strings.Contains(text, `"conflict"`) {
			t.Errorf("want no output in the list, and no conflict left, got %s", text)
		}
	})
}

func TestACoworkerReviewsTheDiffWhichTheLogHoldsOnlyAsAFile(t *testing.T) {
	t.Parallel()
	const change = "+the change itself"
	c := withModel(t, func(r modeltest.Request) modeltest.Reply {
		prompt := r.Messages[0].Text
		decision := map[bool]string{true: "pass", false: "reject"}[strings.Contains(prompt, change)]
		return modeltest.Say(fmt.Sprintf(`{"receipt_hash": %q, "decision": %q, "findings": ["Read."]}`, jobtest.HashInPrompt.FindStringSubmatch(prompt)[1], decision))
	})
	host := newCloneHost(c.Owner)
	id := c.Builder.Post("/jobs", jobtest.OneLane(harness.Obj{"tier": "mid", "review": harness.Obj{"bot_id": "general-assistant"}})).ID()
	work := host.takes("only", "work")
	host.deliver(work, harness.Obj{"commit": commitID(1), "diff": host.store(work, change)}).OK()
	host.takes("only", "merge")
	expect.Equal(t, "the verdict's commit", c.Viewer.Get("/jobs/"+id).Str("lanes.0.reviews.0.commit"), commitID(1))
	for _, e := range c.Admin.All("/events") {
		if strings.Contains(e.String(), change) {
			t.Errorf("the diff was copied into %s", e.Str("type"))
		}
	}
}

func TestACoworkerInAPlanRunsOnTheServerAndItsDropIsRecorded(t *testing.T) {
	t.Parallel()
	c := withModel(t, func(r modeltest.Request) modeltest.Reply {
		lane := jobtest.LaneInPrompt.FindStringSubmatch(r.Messages[0].Text)
		return modeltest.Say(jobtest.ReceiptText(lane[1], lane[2], "ok", "Advised by the coworker."))
	})
	host := newCloneHost(c.Builder)
	id := c.Builder.Post("/jobs", harness.Obj{"objective": "Export."}).ID()
	host.Post(jobtest.LeasePath(host.takes("_lead", "plan"), "plan"), harness.Obj{"lanes": []harness.Obj{
		{"task_id": "advise", "specialist": "general-assistant", "prompt": "Advise."},
		{"task_id": "build", "specialist": "backend", "prompt": "Build.", "depends_on": []string{"advise"}},
	}})
	expect.Equal(t, "the drop that is shown", cast.DecideOnly(c.Builder, "plan", "approve", "").Str("preview.drops.1.concern"), "files")
	expect.Contains(t, host.takes("build", "work").Str("instructions"), "Advised by the coworker.")
	job := c.Viewer.Get("/jobs/" + id)
	expect.List(t, "the hosts", harness.Column(job.List("lanes"), "host_id"), "docket", host.ID)
	expect.List(t, "the drops", harness.Column(job.List("drops"), "concern"), "substrate", "files")
}

func TestJobsEndWithTheirPersonsRightsAndCanBeRetriedOnceThoseAreBack(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	host := newCloneHost(c.Owner)
	becomes := func(role string) {
		c.Admin.Do(http.MethodPut, "/workspaces/"+c.Workspace+"/members/"+c.Builder.ID, harness.Obj{"role": role}).OK()
	}
	running := c.Builder.Post("/jobs", jobtest.OneLane(nil)).ID()
	work := host.takes("only", "work")
	queued := c.Builder.Post("/jobs", jobtest.OneLane(nil)).ID()
	becomes("owner")
	host.Post(jobtest.LeasePath(work, "renew"), nil)

	becomes("viewer")
	for _, id := range []string{running, queued} {
		job := c.Owner.Get("/jobs/" + id)
		expect.Equal(t, "the state", job.Str("state"), "cancelled")
		expect.Contains(t, job.Str("lanes.0.error"), "no longer a builder")
	}
	host.deliver(work, harness.Obj{"commit": commitID(1)}).Problem(409, "lease_lost")
	host.WantIdle()
	c.Admin.Do(http.MethodPost, "/jobs/"+running+"/retry", nil).Problem(403, "forbidden")

	becomes("builder")
	c.Builder.Post("/jobs/"+running+"/retry", nil)
	expect.Equal(t, "the job that runs again", host.takes("only", "work").Str("job_id"), running)
}
