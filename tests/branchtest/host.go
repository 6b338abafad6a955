// Package branchtest plays a host that has a repository. The server never reads a commit or a bundle, so they are made up.
package branchtest

import (
	"crypto/sha256"
	"fmt"
	"net/http"

	"docket/domain/file"
	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

// Repository is the one that every Host has, and Check is the one that it can run.
const (
	Repository = "example.com/acme/shop"
	Check      = "test"
)

// A Host lets an attempt go on after its lease is lost, so that the answer to its report is the one that says so.
type Host struct{ jobtest.Host }

// NewHost registers a host, and advertises its repository.
func NewHost(by cast.Actor) Host {
	h := Host{jobtest.NewHost(by, "claude", jobtest.FullSupport)}
	h.Describe(harness.Obj{"repositories": []harness.Obj{{"name": Repository, "root_commit": Commit("root")}}, "checks": []string{Check}, "sandbox": "landlock"})
	return h
}

// Commit returns the id of a commit that is known by some words.
func Commit(words string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(words)))[:40] }

// BlobPath returns the route of a job's file that has some content.
func BlobPath(job, content string) string {
	return fmt.Sprintf("/jobs/%s/blobs/%s", job, file.RefTo([]byte(content)).Digest)
}

// UploadPath returns that route for a claimed attempt.
func UploadPath(a harness.Reply, content string) string {
	return BlobPath(a.Str("job_id"), content) + "?task_id=" + a.Str("task_id") + "&lease=" + a.Str("lease")
}

// Upload stores a file, and returns the reference to it.
func (h Host) Upload(a harness.Reply, content string) harness.Obj {
	h.T.Helper()
	OKUnlessLate(h.Do(http.MethodPut, UploadPath(a, content), harness.File{Type: "application/octet-stream", Content: content}))
	return harness.Obj{"digest": file.RefTo([]byte(content)).Digest, "size": len(content)}
}

// Work uploads a commit that has some diff, and returns it as a delivery or a merge, with the attempt's checks passed.
func (h Host) Work(a harness.Reply, diff string) harness.Obj {
	h.T.Helper()
	if a.Str("checkout.base_commit") == "" {
		OKUnlessLate(h.Do(http.MethodPost, jobtest.LeasePath(a, "base"), harness.Obj{"commit": Commit("base")}))
	}
	checks := []harness.Obj{}
	for _, name := range a.List("checks") {
		checks = append(checks, harness.Obj{"name": name.Value, "passed": true, "seconds": 0.5, "output": "ok\n"})
	}
	return harness.Obj{"commit": Commit(diff), "diff": h.Upload(a, diff), "bundle": h.Upload(a, "A bundle of "+Commit(diff)), "checks": checks}
}

// Attach uploads an artifact, and returns the work with it.
func (h Host) Attach(a harness.Reply, work harness.Obj, path, content string) harness.Obj {
	h.T.Helper()
	artifact := h.Upload(a, content)
	artifact["path"], work["artifacts"] = path, []harness.Obj{artifact}
	return work
}

// Deliver sends in a receipt with its work.
func (h Host) Deliver(a harness.Reply, work harness.Obj) harness.Reply {
	receipt := jobtest.ReceiptText(a.Str("task_id"), a.Str("tier"), "ok", "Done.")
	return h.Do(http.MethodPost, jobtest.LeasePath(a, "receipt"), harness.Obj{"receipt": receipt, "work": work})
}

// Merge says what came of a merge.
func (h Host) Merge(a harness.Reply, result harness.Obj) harness.Reply {
	return h.Do(http.MethodPost, jobtest.LeasePath(a, "merge"), result)
}

// Conflict returns a merge that has one.
func Conflict() harness.Obj {
	return harness.Obj{"conflict": harness.Obj{"paths": []string{"VERSION"}, "hunks": "<<<<<<< ours\n1.1\n=======\n2.0\n>>>>>>> theirs\n"}}
}

// OKUnlessLate allows for an outage that outlasts a lease.
func OKUnlessLate(reply harness.Reply) {
	if reply.Str("code") != "lease_lost" {
		reply.OK()
	}
}
