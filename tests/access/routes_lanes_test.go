package access

import (
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"docket/domain/file"
	"docket/tests/branchtest"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

// everyLaneRoute goes on from everyRoute. Its callers are an admin, an owner, the builder whose host it is, another
// builder, a viewer, an outsider, a coworker, the host, and another host of the workspace.
var everyLaneRoute = []struct{ statuses, request, body string }{
	{"201 201 201 201 403 404 403 403 403", "POST /hosts", `{"name":"Box","workspace_id":"$workspace"}`},
	{"200 200 200 200 200 200 200 200 200", "GET /hosts", ""},
	{"200 200 200 200 200 404 404 200 404", "GET /hosts/$host", ""},
	{"201 201 201 403 403 404 404 403 404", "POST /hosts/$host/tokens", ""},
	{"200 200 200 403 403 404 404 404 404", "DELETE /hosts/$newHost", ""},
	{"403 403 403 403 403 404 404 422 404", "PUT /hosts/$host/capability", `{}`},
	{"403 403 403 403 403 404 404 422 404", "POST /hosts/$host/verification", ""},
	{"403 403 403 403 403 404 404 204 404", "POST /hosts/$host/claim?wait=0", ""},
	{"403 403 200 403 403 404 404 403 404", "PUT /hosts/$host/sharing", `{"shared":true}`},

	{"200 200 200 200 200 404 404 200 404", "GET /jobs/$merged/diff", ""},
	{"200 200 200 200 200 404 404 200 404", "GET /jobs/$merged/bundle", ""},
	{"200 200 200 200 200 404 404 200 404", "GET /jobs/$merged/lanes/$task/diff", ""},
	{"200 200 200 200 200 404 404 200 404", "GET /jobs/$merged/lanes/$task/artifacts?path=notes.md", ""},
	{"200 200 200 200 200 404 404 200 404", "GET /jobs/$merged/blobs/$digest", ""},
	{"409 403 409 403 403 404 404 404 404", "POST /jobs/$merged/retry", ""},
	{"200 200 200 200 200 200 200 200 200", "GET /learnings", ""},
	{"200 200 200 200 200 404 404 404 404", "GET /learnings/$learning", ""},
	{"200 200 200 200 403 404 404 404 404", "POST /learnings/$learning/accept", ""},
	{"200 200 200 200 403 404 404 404 404", "POST /learnings/$learning/reject", ""},

	{"200 200 200 200 200 200 200 200 200", "GET /jobs", ""},
	{"200 200 200 200 200 404 404 404 404", "GET /jobs/$job", ""},
	{"200 200 200 200 200 404 404 200 404", "GET /jobs/$job/files", ""},
	{"403 403 403 403 403 404 404 200 404", "GET /jobs/$job/lanes/$task/lease?lease=$lease", ""},
	{"403 403 403 403 403 404 404 200 404", "POST /jobs/$job/lanes/$task/renew?lease=$lease", ""},
	{"403 403 403 403 403 404 404 200 404", "POST /jobs/$job/lanes/$task/asks?lease=$lease", `{"tool":"Bash"}`},
	{"200 403 200 403 403 404 404 404 404", "POST /approvals/$ask/approve", `{"hash":"$hash"}`},
	{"403 403 403 403 403 404 404 422 404", "POST /jobs/$job/lanes/$task/receipt?lease=$lease", ""},
	{"403 403 403 403 403 404 404 409 404", "POST /jobs/$job/lanes/$task/review?lease=$lease", ""},
	{"403 403 403 403 403 404 404 409 404", "POST /jobs/$job/lanes/$task/plan?lease=$lease", ""},
	{"403 403 403 403 403 404 404 409 404", "POST /jobs/$job/lanes/$task/summary?lease=$lease", ""},
	{"403 403 403 403 403 404 404 409 404", "POST /jobs/$job/lanes/$task/merge?lease=$lease", `{}`},
	{"403 403 403 403 403 404 404 200 404", "POST /jobs/$job/lanes/$task/base?lease=$lease", `{"commit":"$commit"}`},
	{"403 403 403 403 403 404 404 200 404", "POST /jobs/$job/lanes/$task/usage?lease=$lease", `{"seconds":1}`},
	{"403 403 403 403 403 404 404 200 404", "PUT /jobs/$job/lanes/$task/output?lease=$lease", ""},
	{"200 200 200 200 200 404 404 404 404", "GET /jobs/$job/lanes/$task/output", ""},
	{"403 403 403 403 403 404 404 422 404", "PUT /jobs/$job/blobs/$digest?task_id=$task&lease=$lease", ""},
	{"409 409 409 409 403 404 404 404 404", "PUT /jobs/$job/plan", `{"hash":"none","lanes":[]}`},
	{"403 403 403 403 403 404 404 422 404", "POST /jobs/$job/lanes/$task/failure?lease=$lease", `{}`},
	{"403 403 403 403 403 404 404 200 404", "POST /jobs/$job/lanes/$task/release?lease=$lease", ""},
	{"200 200 200 200 403 404 404 404 404", "POST /jobs/$job/cancel", ""},
	{"201 201 201 201 403 404 403 403 403", "POST /jobs", `{"objective":"O","workspace_id":"$workspace","lanes":[{"task_id":"t","specialist":"s","prompt":"P"}]}`},
	{"403 403 403 403 403 404 404 200 404", "POST /hosts/$host/stop", ""},
}

func TestEveryLaneRouteAnswersEachCallerByTheirRights(t *testing.T) {
	t.Parallel()
	s := newStage(t, harness.SQLite(t))
	host, other := branchtest.NewHost(s.Builder), branchtest.NewHost(s.Admin)
	merged := s.Builder.Post("/jobs?host_id="+host.ID, jobtest.OneLane(nil)).ID()
	work := host.Claim()
	receipt := strings.Replace(jobtest.ReceiptText("only", "cheap", "ok", "Done."), `"status"`, `"learnings":["It builds."],"status"`, 1)
	host.Post(jobtest.LeasePath(work, "receipt"), harness.Obj{"receipt": receipt, "work": host.Attach(work, host.Work(work, "+one\n"), "notes.md", "Notes.")})
	merge := host.Claim()
	host.Merge(merge, host.Work(merge, "+one\n")).OK()
	s.props["merged"], s.props["learning"] = merged, merged+".1"
	s.props["digest"], s.props["commit"] = string(file.RefTo([]byte("Notes.")).Digest), branchtest.Commit("base")
	s.Builder.Post("/jobs?host_id="+host.ID, jobtest.OneLane(harness.Obj{"permission": "ask"}))
	held := host.Claim()
	s.props["host"], s.props["job"], s.props["task"], s.props["lease"] = host.ID, held.Str("job_id"), "only", held.Str("lease")
	fill := func(template string) string {
		return os.Expand(template, func(name string) string {
			switch name {
			case "newHost":
				return s.Builder.Post("/hosts", harness.Obj{"name": "Spare"}).ID()
			case "ask":
				id := host.Post(jobtest.LeasePath(held, "asks"), harness.Obj{"tool": "Bash"}).ID()
				s.props["hash"] = s.Builder.Get("/approvals/" + id).Str("hash")
				return id
			}
			return s.fill("$" + name)
		})
	}
	callers := []cast.Actor{s.Admin, s.Owner, s.Builder, s.Member(s.Workspace, "builder"), s.Viewer, s.Outsider, s.granted, host.Actor, other.Actor, {Client: s.Node.As("")}}
	for _, route := range everyLaneRoute {
		method, path, _ := strings.Cut(route.request, " ")
		var statuses []string
		for _, caller := range callers {
			statuses = append(statuses, strconv.Itoa(caller.Do(method, fill(path), harness.RawJSON(fill(route.body))).Status))
		}
		expect.Equal(t, route.request, strings.Join(statuses, " "), route.statuses+" 401")
	}

	// An admin's host has none of an admin's rights: elsewhere it is treated as a coworker that was granted nothing.
	for _, route := range everyRoute {
		method, path, _ := strings.Cut(route.request, " ")
		expect.Equal(t, "a host's "+route.request, strconv.Itoa(other.Do(method, s.fill(path), harness.RawJSON(s.fill(route.body))).Status), strings.Fields(route.statuses)[6])
	}
	expect.List(t, "the streams that a host sees", slices.Compact(harness.Column(other.All("/events"), "stream")), "host-"+other.ID)
	expect.Equal(t, "the jobs that it sees", len(other.All("/jobs"))+len(other.All("/approvals")), 0)

	s.Leave(s.Workspace, s.Builder)
	host.Do(http.MethodPost, "/hosts/"+host.ID+"/claim?wait=0", nil).Problem(404, "not_found")
}
