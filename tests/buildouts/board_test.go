package buildouts

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestEachVersionIsACardInPlanning(t *testing.T) {
	source := harness.Read(t, harness.Root("examples", "sales-followup.yaml"))
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		feed := c.Viewer.Live("topics=board")
		made := c.Builder.Post("/buildouts", harness.YAML(source))
		versions := "/buildouts/" + made.ID() + "/versions"
		first := c.Viewer.Get(versions + "/1")
		expect.Equal(t, "number", made.Int("number"), 1)
		expect.Equal(t, "bundle", first.Str("bundle.body.steps.4.args.text"), "{{ steps.draft.text }}")

		expect.Equal(t, "number", c.Owner.Post(versions, first.At("bundle").Value).Int("number"), 2)
		expect.Equal(t, "the digest of the same bundle as JSON", c.Viewer.Get(versions+"/2").Str("digest"), first.Str("digest"))
		renamed := harness.YAML(strings.Replace(source, "name: sales-followup", "name: chaser", 1))
		revised := c.Builder.Do(http.MethodPut, versions+"/2", renamed).OK()
		expect.Equal(t, "revising to the same", c.Builder.Do(http.MethodPut, versions+"/2", renamed).Text, revised.Text)
		expect.Equal(t, "as it was made", c.Viewer.Get(versions+"/1?as_of="+made.Str("position")).Text, first.Text)

		cards := c.Viewer.All("/board")
		expect.List(t, "names", harness.Column(cards, "name"), "sales-followup", "chaser")
		expect.List(t, "owners", harness.Column(cards, "owner"), c.Builder.ID, c.Owner.ID)
		expect.List(t, "stages", harness.Column(cards, "stage"), "planning", "planning")
		expect.List(t, "transitions", harness.Column(cards, "transitions.0.time"), harness.Column(c.Viewer.All("/events?type=version.created"), "time")...)
		expect.Equal(t, "cards in QA", len(c.Viewer.All("/board?stage=qa")), 0)

		events := feed.Until(revised.Str("position"))
		expect.List(t, "events", harness.Column(events, "type"), "buildout.created", "version.created", "version.created", "version.revised")
		expect.List(t, "their cards", harness.Column(events, "card.owner"), c.Builder.ID, c.Builder.ID, c.Owner.ID, c.Owner.ID)
		expect.Equal(t, "the last card", events[len(events)-1].At("card").String(), cards[1].String())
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
		expect.Invalid(t, admin.Do(http.MethodPost, "/buildouts", harness.YAML(strings.Replace(source, mistake.good, mistake.bad, 1))), mistake.field)
	}
	expect.Invalid(t, admin.Do(http.MethodPost, "/buildouts", harness.Obj{}), "name", "body.steps")
	expect.Equal(t, "cards", len(admin.All("/board")), 0)
}
