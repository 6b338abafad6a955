//go:build record

package keptlogs

import (
	"net/http"
	"strings"

	"docket/domain/lane"
	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

func (s *studio) laneBounds() {
	host := jobtest.NewHost(s.Builder, "claude", jobtest.FullSupport)
	jobtest.EscalatePastTheTop(s.t, s.Builder, host)
	jobtest.ReworkPastTheBound(s.t, s.Builder, host)
	jobtest.InterruptThreeTimes(s.t, s.Builder, host)
	jobtest.NarrowAPermission(s.t, s.Builder, host)
	s.Builder.Do(http.MethodDelete, "/hosts/"+host.ID, nil).OK()
}

const studioManifest = `{
	"schema_version": "guild.host_capability.v1", "host_id": "example-host", "host_kind": "codex", "host_version": "1.0",
	"advertised_at": "2026-01-01T00:00:00Z", "source": "example", "models": ["small"], "supported_tiers": ["cheap", "mid"],
	"tier_models": {"cheap": "small", "mid": "small"}, "permissions": ["deny", "ask", "allow"], "surfaces": {"memory": "degraded"},
	"tool_support": {"subagent": true, "independent_agents": true, "mcp": true, "pre_tool_use_ask": true}
}`

// fullReceipt has every field that a receipt can.
func fullReceipt(task, tier string) harness.File {
	return harness.Markdown(strings.Replace(jobtest.ReceiptText(task, tier, "ok", "Designed."), `"artifacts":[]`,
		`"artifacts":["docs/design.md:1-4"],"issues":["No dates."],"learnings":["Use CSV."],"notes":"Short.","injection_clean":"clean"`, 1))
}

func (s *studio) jobs() {
	host := jobtest.NewHost(s.Builder, "codex", jobtest.FullSupport)
	host.Do(http.MethodPut, "/hosts/"+host.ID+"/capability", harness.RawJSON(studioManifest)).OK()
	manifest, err := lane.ParseManifest([]byte(studioManifest))
	if err != nil {
		s.t.Fatal(err)
	}
	probe := manifest.Probe()
	host.Post("/hosts/"+host.ID+"/verification", fullReceipt(string(probe.Task), string(probe.Tier)))

	id := s.Builder.Post("/jobs", harness.Obj{"objective": "Ship the importer.", "notes": "Be brief.", "host_id": host.ID, "lanes": []harness.Obj{
		{"task_id": "design", "specialist": "architect", "prompt": "Design it.", "permission": "ask", "timeout_seconds": 600, "review": harness.Obj{"person_id": s.Viewer.ID}},
		{"task_id": "build", "specialist": "backend", "prompt": "Build it.", "depends_on": []string{"design"}},
		{"task_id": "ship", "specialist": "backend", "prompt": "Ship it.", "depends_on": []string{"build"}},
	}}).ID()
	lost := host.Claim()
	harness.Eventually(s.t, "the lease lapses", func() bool { return s.Builder.Get("/jobs/"+id).Str("lanes.0.state") == "queued" })
	design := host.Claim()
	host.Hand(lost, "ok", "Late.").Problem(http.StatusConflict, "lease_lost")
	host.Post(jobtest.LeasePath(design, "renew"), harness.Obj{"where": "pane 1"})
	host.Post(jobtest.LeasePath(design, "asks"), harness.Obj{"tool": "Bash", "input": harness.Obj{"command": "make"}})
	cast.DecideOnly(s.Builder, "tool", "approve", "Harmless.")
	host.Do(http.MethodPost, jobtest.LeasePath(design, "receipt"), harness.Markdown("All done!")).Problem(http.StatusUnprocessableEntity, "receipt_invalid")
	host.Post(jobtest.LeasePath(design, "receipt"), fullReceipt("design", "mid"))
	cast.DecideOnly(s.Viewer, "gate", "approve", "Clear.")
	host.Post(jobtest.LeasePath(host.Claim(), "failure"), harness.Obj{"code": "agent_failed", "detail": "It exited 1."})
	jobtest.Await(s.Builder, id, "failed")

	s.Builder.Post("/jobs/"+s.Builder.Post("/jobs?host_id="+host.ID, jobtest.OneLane(nil)).ID()+"/cancel", nil)
	s.Builder.Post("/jobs?host_id="+host.ID, jobtest.OneLane(nil)) // it waits for its host, which has no deadline
}

func (s *studio) coworkerLanes() {
	job := jobtest.OneLane(harness.Obj{"specialist": "general-assistant", "permission": "ask", "review": harness.Obj{"bot_id": "general-assistant"}})
	jobtest.Await(s.Builder, s.Builder.Post("/jobs", job).ID(), "succeeded")
}
