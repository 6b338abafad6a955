package host

import (
	"strings"
	"testing"

	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

func TestOutputIsFollowedAndUsageIsKeptWhereverAnAgentRuns(t *testing.T) {
	t.Parallel()
	const script = `echo 'docket-usage: {"input_tokens": 7}' >&2; echo "half way" >&2; until [ -f go ]; do sleep 0.05; done; echo "gave up" >&2; exit 3`
	for place, rung := range map[string]string{"process": "native", "pane": "tmux", "box": "native"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			r := newRig(t, harness.SQLite(t), rung)
			work := r.work
			if place == "box" {
				_, work = r.route("writer")
			}
			r.start()
			id := r.submit(work, "only", script, nil)
			output := func() string { return r.Get("/jobs/" + id + "/lanes/only/output").Str("text") }
			harness.Eventually(t, "the output arrives while the agent runs", func() bool { return strings.Contains(output(), "half way") })
			r.write(work, "go", "")
			job := jobtest.Await(r.Actor, id, "failed")
			expect.Equal(t, "the output", output(), "working on only\nhalf way\ngave up\n")
			expect.Equal(t, "the failed attempt's tokens", job.Int("usage.input_tokens"), 7)
			expect.Contains(t, job.At("usage").String(), "seconds")
			expect.Lacks(t, job.At("usage").String(), "output_tokens", "cost_usd")

			stopped := r.submit(work, "slow", `echo 'docket-usage: {"input_tokens": 9}' >&2; touch begun; sleep 90`, nil)
			awaitFile(t, work, "begun")
			r.Post("/jobs/"+stopped+"/cancel", nil)
			harness.Eventually(t, "a stopped agent's usage arrives", func() bool { return strings.Contains(r.Get("/jobs/"+stopped).Text, `"input_tokens":9`) })
		})
	}
}
