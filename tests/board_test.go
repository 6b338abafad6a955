package tests

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/harness"
)

func TestEachVersionIsACardInPlanning(t *testing.T) {
	source := harness.Read(t, harness.Root("examples", "sales-followup.yaml"))
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		feed := c.viewer.Live("topics=board")
		made := c.builder.Post("/buildouts", harness.YAML(source))
		versions := "/buildouts/" + made.ID() + "/versions"
		first := c.viewer.Get(versions + "/1")
		wantEqual(t, "number", made.Int("number"), 1)
		wantEqual(t, "bundle", first.Str("bundle.body.steps.4.args.text"), "{{ steps.draft.text }}")

		wantEqual(t, "number", c.owner.Post(versions, first.At("bundle").Value).Int("number"), 2)
		wantEqual(t, "the digest of the same bundle as JSON", c.viewer.Get(versions+"/2").Str("digest"), first.Str("digest"))
		renamed := harness.YAML(strings.Replace(source, "name: sales-followup", "name: chaser", 1))
		revised := c.builder.Do(http.MethodPut, versions+"/2", renamed).OK()
		wantEqual(t, "revising to the same", c.builder.Do(http.MethodPut, versions+"/2", renamed).Text, revised.Text)
		wantEqual(t, "as it was made", c.viewer.Get(versions+"/1?as_of="+made.Str("position")).Text, first.Text)

		cards := c.viewer.All("/board")
		wantList(t, "names", harness.Column(cards, "name"), "sales-followup", "chaser")
		wantList(t, "owners", harness.Column(cards, "owner"), c.builder.id, c.owner.id)
		wantList(t, "stages", harness.Column(cards, "stage"), "planning", "planning")
		wantList(t, "transitions", harness.Column(cards, "transitions.0.time"), harness.Column(c.viewer.All("/events?type=version.created"), "time")...)
		wantEqual(t, "cards in QA", len(c.viewer.All("/board?stage=qa")), 0)

		events := feed.Until(revised.Str("position"))
		wantList(t, "events", harness.Column(events, "type"), "buildout.created", "version.created", "version.created", "version.revised")
		wantList(t, "their cards", harness.Column(events, "card.owner"), c.builder.id, c.builder.id, c.owner.id, c.owner.id)
		wantEqual(t, "the last card", events[len(events)-1].At("card").String(), cards[1].String())
	})
}

func TestABadBundleIsRefusedByField(t *testing.T) {
	t.Parallel()
	source := harness.Read(t, harness.Root("examples", "sales-followup.yaml"))
	admin := harness.SQLite(t).Start(t).Admin()
	for _, mistake := range []struct{ good, bad, field string }{
		{"name: sales-followup", "name: ''", "name"},
		{"threshold: 0.9", "threshold: 90", "manifest.threshold"},
		{"threshold: 0.9", "threshold: high", "manifest.threshold"},
		{"threshold: 0.9", "threshold: .nan", "manifest.threshold"},
		{"threshold: 0.9", "thresholds: 0.9", "manifest.thresholds"},
		{"policy: approve", "policy: maybe", "manifest.tools[0].policy"},
		{"type: object", "type: thing", "manifest.tools[0].args"},
		{"type: checkpoint", "type: pause", "body.steps[2].type"},
		{"id: saved", "id: draft", "body.steps[2].id"},
		{"tool: sales.send_followup", "tool: sales.other", "body.steps[4].tool"},
		{"kind: edge", "kind: odd", "evals[1].metadata.kind"},
	} {
		wantInvalid(t, admin.Do(http.MethodPost, "/buildouts", harness.YAML(strings.Replace(source, mistake.good, mistake.bad, 1))), mistake.field)
	}
	wantInvalid(t, admin.Do(http.MethodPost, "/buildouts", harness.Obj{}), "name", "body.steps")
	wantEqual(t, "cards", len(admin.All("/board")), 0)
}
