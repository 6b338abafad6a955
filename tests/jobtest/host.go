// Package jobtest submits jobs, and plays the host that works their lanes.
package jobtest

import (
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"

	"docket/tests/cast"
	"docket/tests/harness"
)

// A Host is a host whose every move the test makes, through the API.
type Host struct{ cast.Actor }

// NewHost registers a host, advertises it, and shares it with the workspace.
func NewHost(by cast.Actor, kind string, support harness.Obj) Host {
	by.T.Helper()
	made := by.Post("/hosts", harness.Obj{"name": "Test host"})
	p := Host{cast.Actor{Client: &harness.Client{T: by.T, URL: by.URL, Token: made.Str("token")}, ID: made.ID()}}
	p.Advertise(kind, support)
	by.Do(http.MethodPut, "/hosts/"+p.ID+"/sharing", harness.Obj{"shared": true}).OK()
	return p
}

// Advertise tells the server what the host can do.
func (p Host) Advertise(kind string, support harness.Obj) {
	p.T.Helper()
	p.Do(http.MethodPut, "/hosts/"+p.ID+"/capability", harness.Obj{"schema_version": "guild.host_capability.v1", "host_kind": kind, "tool_support": support}).OK()
}

// Describe advertises a host that can do everything, whose manifest has some more fields.
func (p Host) Describe(more harness.Obj) {
	p.T.Helper()
	manifest := harness.Obj{"schema_version": "guild.host_capability.v1", "host_kind": "claude", "tool_support": FullSupport}
	maps.Copy(manifest, more)
	p.Do(http.MethodPut, "/hosts/"+p.ID+"/capability", manifest).OK()
}

// Claim waits for a lane, and returns the attempt.
func (p Host) Claim() harness.Reply { return p.Post("/hosts/"+p.ID+"/claim?wait=15", harness.Obj{}) }

// WantIdle checks that there is no lane to claim.
func (p Host) WantIdle() {
	p.T.Helper()
	if r := p.Post("/hosts/"+p.ID+"/claim?wait=0", nil); r.Status != http.StatusNoContent {
		p.T.Fatalf("want no lane, got %.300s", r.Text)
	}
}

// Hand sends in the receipt for an attempt.
func (p Host) Hand(a harness.Reply, status, summary string) harness.Reply {
	return p.Do(http.MethodPost, LeasePath(a, "receipt"), harness.Markdown(ReceiptText(a.Str("task_id"), a.Str("tier"), status, summary)))
}

// FullSupport is what a host that can do everything advertises.
var FullSupport = harness.Obj{"tmux": true, "agent_team": true, "subagent": true, "independent_agents": true, "pre_tool_use_ask": true}

// LeasePath returns the route of a command on a claimed attempt.
func LeasePath(a harness.Reply, verb string) string {
	return fmt.Sprintf("/jobs/%s/lanes/%s/%s?lease=%s", a.Str("job_id"), a.Str("task_id"), verb, a.Str("lease"))
}

// ReceiptText returns a receipt as an agent would write it.
func ReceiptText(task, tier, status, summary string) string {
	block := harness.Obj{"schema_version": "guild.handoff.v2", "task_id": task, "tier": tier, "status": status, "summary": summary, "artifacts": []string{}}
	if status == "escalate" {
		block["escalate_reason"] = summary
	}
	return fmt.Sprintf("---\nschema_version: guild.handoff_receipt.v1\ntask_id: %s\n---\n\n```guild.handoff.v2\n%s\n```\n", task, harness.JSON{Value: block})
}

// OneLane returns a job of one lane, which has some more fields.
func OneLane(more harness.Obj) harness.Obj {
	lane := harness.Obj{"task_id": "only", "specialist": "writer", "tier": "cheap", "prompt": "Write."}
	maps.Copy(lane, more)
	return harness.Obj{"objective": "Test.", "lanes": []any{lane}}
}

// Await returns a job once it is in some state, and fails at once if it ends in another.
func Await(by cast.Actor, id, state string) (job harness.Reply) {
	by.T.Helper()
	harness.Eventually(by.T, "the job is "+state, func() bool {
		job = by.Get("/jobs/" + id)
		if now := job.Str("state"); now != state && slices.Contains([]string{"succeeded", "failed", "cancelled"}, now) {
			by.T.Fatalf("want the job %s, got %.3000s", state, job.Text)
		}
		return job.Str("state") == state
	})
	return job
}

// These find what a scripted agent needs in a lane's prompt.
var (
	LaneInPrompt = regexp.MustCompile(`"task_id": "(.*)",\n  "tier": "(.*)"`)
	HashInPrompt = regexp.MustCompile(`"receipt_hash": "(.*)"`)
)
