//go:build record

package tests

import (
	"net/http"
	"strings"

	"docket/domain/lane"
	"docket/tests/harness"
)

func (s *studio) laneBounds() {
	host := newPuppet(s.builder, "claude", fullSupport)
	escalatePastTheTop(s.t, s.builder, host)
	reworkPastTheBound(s.t, s.builder, host)
	interruptThreeTimes(s.t, s.builder, host)
	narrowAPermission(s.t, s.builder, host)
	s.builder.Do(http.MethodDelete, "/hosts/"+host.id, nil).OK()
}

const studioManifest = `{
	"schema_version": "guild.host_capability.v1", "host_id": "example-host", "host_kind": "codex", "host_version": "1.0",
	"advertised_at": "2026-01-01T00:00:00Z", "source": "example", "models": ["small"], "supported_tiers": ["cheap", "mid"],
	"tier_models": {"cheap": "small", "mid": "small"}, "permissions": ["deny", "ask", "allow"], "surfaces": {"memory": "degraded"},
	"tool_support": {"subagent": true, "independent_agents": true, "mcp": true, "pre_tool_use_ask": true}
}`

// fullReceipt has every field that a receipt can.
func fullReceipt(task, tier string) harness.File {
	return harness.Markdown(strings.Replace(receiptText(task, tier, "ok", "Designed."), `"artifacts":[]`,
		`"artifacts":["docs/design.md:1-4"],"issues":["No dates."],"learnings":["Use CSV."],"notes":"Short.","injection_clean":"clean"`, 1))
}

func (s *studio) jobs() {
	host := newPuppet(s.builder, "codex", fullSupport)
	host.Do(http.MethodPut, "/hosts/"+host.id+"/capability", rawJSON(studioManifest)).OK()
	manifest, err := lane.ParseManifest([]byte(studioManifest))
	if err != nil {
		s.t.Fatal(err)
	}
	probe := manifest.Probe()
	host.Post("/hosts/"+host.id+"/verification", fullReceipt(string(probe.Task), string(probe.Tier)))

	id := s.builder.Post("/jobs", harness.Obj{"objective": "Ship the importer.", "notes": "Be brief.", "host_id": host.id, "lanes": []harness.Obj{
		{"task_id": "design", "specialist": "architect", "prompt": "Design it.", "permission": "ask", "timeout_seconds": 600, "review": harness.Obj{"person_id": s.viewer.id}},
		{"task_id": "build", "specialist": "backend", "prompt": "Build it.", "depends_on": []string{"design"}},
		{"task_id": "ship", "specialist": "backend", "prompt": "Ship it.", "depends_on": []string{"build"}},
	}}).ID()
	lost := host.claim()
	harness.Eventually(s.t, "the lease lapses", func() bool { return s.builder.Get("/jobs/"+id).Str("lanes.0.state") == "queued" })
	design := host.claim()
	host.hand(lost, "ok", "Late.").Problem(http.StatusConflict, "lease_lost")
	host.Post(leasePath(design, "renew"), harness.Obj{"where": "pane 1"})
	host.Post(leasePath(design, "asks"), harness.Obj{"tool": "Bash", "input": harness.Obj{"command": "make"}})
	decideOnly(s.builder, "tool", "approve", "Harmless.")
	host.Do(http.MethodPost, leasePath(design, "receipt"), harness.Markdown("All done!")).Problem(http.StatusUnprocessableEntity, "receipt_invalid")
	host.Post(leasePath(design, "receipt"), fullReceipt("design", "mid"))
	decideOnly(s.viewer, "gate", "approve", "Clear.")
	host.Post(leasePath(host.claim(), "failure"), harness.Obj{"code": "agent_failed", "detail": "It exited 1."})
	awaitJob(s.builder, id, "failed")

	s.builder.Post("/jobs/"+s.builder.Post("/jobs?host_id="+host.id, oneLane(nil)).ID()+"/cancel", nil)
	s.builder.Post("/jobs?host_id="+host.id, oneLane(nil)) // it waits for its host, which has no deadline
}

func (s *studio) coworkerLanes() {
	job := oneLane(harness.Obj{"specialist": "general-assistant", "permission": "ask", "review": harness.Obj{"bot_id": "general-assistant"}})
	awaitJob(s.builder, s.builder.Post("/jobs", job).ID(), "succeeded")
}
