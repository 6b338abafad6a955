package storage

import (
	"net/http"
	"slices"
	"testing"

	"docket/tests/harness"
	"docket/tests/logtest"
)

func TestProjectionsEqualAFreshFoldOfRandomCommands(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		admin := d.Start(t).Admin()
		for seed := range uint64(4) {
			p := logtest.PlayRandomly(t, admin, seed, 250)

			// A decision reads the stream, so its answer is an oracle for the state in the table.
			for _, proposal := range p.Proposals {
				state, verdict := admin.Get(proposal).Str("state"), admin.Do(http.MethodPost, proposal+"/reject", nil).Str("code")
				if want := map[string]string{"stale": "proposal_stale", "accepted": "proposal_decided", "rejected": "proposal_decided"}[state]; verdict != want {
					t.Fatalf("seed %d: a %s proposal answered %q", seed, state, verdict)
				}
			}
		}
		if types := slices.Compact(slices.Sorted(slices.Values(harness.Column(admin.All("/events"), "type")))); len(types) < 29 {
			t.Errorf("the commands reached only these events: %v", types)
		}

		before := logtest.Answers(admin)
		for _, projection := range admin.Get("/projections").List("items") {
			admin.Post("/projections/"+projection.Str("name")+"/rebuild", nil)
		}
		harness.AwaitLiveProjections(t, admin)
		logtest.WantSameAnswers(t, before, logtest.Answers(admin))
	})
}
