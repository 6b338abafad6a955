package jobtest

import (
	"net/http"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
)

// EscalatePastTheTop checks that a lane that escalates from the highest tier waits for a person.
func EscalatePastTheTop(t *testing.T, by cast.Actor, host Host) {
	id := by.Post("/jobs?host_id="+host.ID, OneLane(harness.Obj{"tier": "mid"})).ID()
	for _, tier := range []string{"mid", "powerful"} {
		attempt := host.Claim()
		expect.Equal(t, "the tier", attempt.Str("tier"), tier)
		host.Hand(attempt, "escalate", "Too subtle.").OK()
	}
	host.WantIdle()
	Await(by, id, "waiting")
	expect.Contains(t, cast.DecideOnly(by, "blocked", "deny", "Leave it.").Str("preview.why"), "the host has none", "Too subtle.")
	expect.Contains(t, Await(by, id, "failed").At("lanes.0").String(), "Leave it.")
}

// ReworkPastTheBound checks that a lane fails once it has used up its rework.
func ReworkPastTheBound(t *testing.T, by cast.Actor, host Host) {
	id := by.Post("/jobs?host_id="+host.ID, OneLane(harness.Obj{"review": harness.Obj{"host_id": host.ID, "tier": "mid", "max_rework": 1}})).ID()
	for range 2 {
		host.Hand(host.Claim(), "ok", "Written.").OK()
		review := host.Claim()
		host.Post(LeasePath(review, "review"), harness.Obj{"receipt_hash": review.Str("packet.receipt_hash"), "decision": "rework", "findings": []string{"No tests."}})
	}
	host.WantIdle()
	expect.Contains(t, Await(by, id, "failed").At("lanes.0").String(), "did not pass review in 2 rounds")
}

// InterruptThreeTimes checks that a lane that keeps being interrupted waits for a person.
func InterruptThreeTimes(t *testing.T, by cast.Actor, host Host) {
	id := by.Post("/jobs?host_id="+host.ID, OneLane(nil)).ID()
	interrupt := func() { host.Post(LeasePath(host.Claim(), "release"), nil) }
	for range 3 {
		interrupt()
	}
	host.WantIdle()
	expect.Contains(t, cast.DecideOnly(by, "blocked", "approve", "The host is mended.").Str("preview.why"), "interrupted 3 times")
	interrupt() // the count has begun again
	last := host.Claim()
	expect.Contains(t, last.Str("instructions"), "The host is mended.")
	host.Hand(last, "ok", "Written.").OK()
	Await(by, id, "succeeded")
}

// NarrowAPermission checks that a permission that the host cannot honour becomes a stricter one.
func NarrowAPermission(t *testing.T, by cast.Actor, host Host) {
	host.Describe(harness.Obj{"permissions": []string{"deny", "allow"}})
	id := by.Post("/jobs?host_id="+host.ID, OneLane(harness.Obj{"permission": "ask"})).ID()
	attempt := host.Claim()
	expect.Equal(t, "the permission", attempt.Str("permission"), "deny")
	host.Do(http.MethodPost, LeasePath(attempt, "asks"), harness.Obj{"tool": "Bash"}).Problem(http.StatusForbidden, "forbidden")
	host.Hand(attempt, "ok", "Read.").OK()
	drop := Await(by, id, "succeeded").At("drops.0")
	expect.List(t, "the drop", []string{drop.Str("task_id"), drop.Str("concern"), drop.Str("from"), drop.Str("to")}, "only", "permission", "ask", "deny")
}
