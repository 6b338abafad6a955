package tests

import (
	"net/http"
	"testing"

	"docket/tests/harness"
)

func TestALaneIsBoundedInTiersReworkInterruptionsAndPermission(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	host := newPuppet(c.builder, "claude", fullSupport)
	escalatePastTheTop(t, c.builder, host)
	reworkPastTheBound(t, c.builder, host)
	interruptThreeTimes(t, c.builder, host)
	narrowAPermission(t, c.builder, host)
}

func escalatePastTheTop(t *testing.T, by actor, host puppet) {
	id := by.Post("/jobs?host_id="+host.id, oneLane(harness.Obj{"tier": "mid"})).ID()
	for _, tier := range []string{"mid", "powerful"} {
		attempt := host.claim()
		wantEqual(t, "the tier", attempt.Str("tier"), tier)
		host.hand(attempt, "escalate", "Too subtle.").OK()
	}
	host.wantIdle()
	awaitJob(by, id, "waiting")
	wantMention(t, "why it is blocked", decideOnly(by, "blocked", "deny", "Leave it.").Str("preview.why"), "the host has none", "Too subtle.")
	wantMention(t, "the lane", awaitJob(by, id, "failed").At("lanes.0").String(), "Leave it.")
}

func reworkPastTheBound(t *testing.T, by actor, host puppet) {
	id := by.Post("/jobs?host_id="+host.id, oneLane(harness.Obj{"review": harness.Obj{"host_id": host.id, "tier": "mid", "max_rework": 1}})).ID()
	for range 2 {
		host.hand(host.claim(), "ok", "Written.").OK()
		review := host.claim()
		host.Post(leasePath(review, "review"), harness.Obj{"receipt_hash": review.Str("packet.receipt_hash"), "decision": "rework", "findings": []string{"No tests."}})
	}
	host.wantIdle()
	wantMention(t, "the lane", awaitJob(by, id, "failed").At("lanes.0").String(), "did not pass review in 2 rounds")
}

func interruptThreeTimes(t *testing.T, by actor, host puppet) {
	id := by.Post("/jobs?host_id="+host.id, oneLane(nil)).ID()
	interrupt := func() { host.Post(leasePath(host.claim(), "release"), nil) }
	for range 3 {
		interrupt()
	}
	host.wantIdle()
	wantMention(t, "why it is blocked", decideOnly(by, "blocked", "approve", "The host is mended.").Str("preview.why"), "interrupted 3 times")
	interrupt() // the count has begun again
	last := host.claim()
	wantMention(t, "the prompt", last.Str("instructions"), "The host is mended.")
	host.hand(last, "ok", "Written.").OK()
	awaitJob(by, id, "succeeded")
}

func narrowAPermission(t *testing.T, by actor, host puppet) {
	host.Do(http.MethodPut, "/hosts/"+host.id+"/capability", harness.Obj{
		"schema_version": "guild.host_capability.v1", "host_kind": "claude", "tool_support": fullSupport, "permissions": []string{"deny", "allow"},
	}).OK()
	id := by.Post("/jobs?host_id="+host.id, oneLane(harness.Obj{"permission": "ask"})).ID()
	attempt := host.claim()
	wantEqual(t, "the permission", attempt.Str("permission"), "deny")
	host.Do(http.MethodPost, leasePath(attempt, "asks"), harness.Obj{"tool": "Bash"}).Problem(http.StatusForbidden, "forbidden")
	host.hand(attempt, "ok", "Read.").OK()
	drop := awaitJob(by, id, "succeeded").At("drops.0")
	wantList(t, "the drop", []string{drop.Str("task_id"), drop.Str("concern"), drop.Str("from"), drop.Str("to")}, "only", "permission", "ask", "deny")
}
