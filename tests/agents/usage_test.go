//go:build agents

package agents_test

import (
	"strings"
	"testing"

	"docket/domain/lane"
	"docket/tests/expect"
	"docket/tests/modeltest"
)

func TestUsageAndOutputAreReadFromEachProgram(t *testing.T) {
	onEach(t, func(t *testing.T, p program) {
		s := newSite(t, p, func(r modeltest.Request, work string) modeltest.Reply {
			telemetry := modeltest.Use(strings.Replace(p.notes, "read_notes", "read_telemetry", 1), nil)
			return inTurn(r, append(p.attempts(work), telemetry, receipt(r))...)
		})
		id := s.submit(obj{})
		usage, requests := s.completed(id).At("attempts.0.usage"), s.model.Requests()
		t.Log(usage)
		expect.Equal(t, "input tokens", usage.Int("input_tokens"), len(requests)*modeltest.InputTokens)
		expect.Equal(t, "output tokens", usage.Int("output_tokens"), len(requests)*modeltest.OutputTokens)
		expect.Contains(t, usage.Str("model"), modelName)
		// Codex never gives a cost, and OpenCode knows no price for this model.
		expect.Equal(t, "it has a cost", strings.Contains(usage.String(), "cost_usd"), p.kind == lane.Claude)
		expect.Lacks(t, usage.String(), "partial")
		expect.Contains(t, requests[len(requests)-1].Last().Text, "No attempt has reported its usage yet.")

		output := s.Get("/jobs/" + id + "/lanes/build/output").Str("text")
		expect.InOrder(t, "the output", output, "> ", "made-0", "read_telemetry", "guild.handoff.v2")
		expect.Lacks(t, output, `"type":`)
	})
}
