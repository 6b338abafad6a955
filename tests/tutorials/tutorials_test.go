// Package tutorials follows the pages of docs/tutorials as a reader would, and checks the links of all the docs.
//
// A page's bash blocks are run as typed, and a text block lists lines that the bash block before it must print. An sh block
// starts the server, which the test does itself. The reader's model and agent program are played by scripts.
package tutorials

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/modeltest"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func withModel(t *testing.T, script func(modeltest.Request) modeltest.Reply) *harness.Deployment {
	t.Helper()
	d, model := harness.SQLite(t), modeltest.Start(t, script)
	d.Env = []string{"DOCKET_MODEL_URL=" + model.OpenAIURL(), "DOCKET_MODEL=scripted"}
	return d
}

// coworker uses the tool that it is offered, and answers with what the tool gave, so it knows only what Docket lets it see.
func coworker(r modeltest.Request) modeltest.Reply {
	switch {
	case r.Last().Role == "tool":
		return modeltest.Say(r.Last().Text)
	case slices.Contains(r.Tools, "doctor__check"):
		return modeltest.Use("doctor__check", harness.Obj{"word": "OK"})
	case slices.Contains(r.Tools, "save_bot"):
		return modeltest.Use("save_bot", harness.Obj{"name": "Renewal Desk", "title": "Notice periods", "role_description": "You find the notice period."})
	case slices.Contains(r.Tools, "search_document"):
		return modeltest.Use("search_document", harness.Obj{"query": "pay invoice"})
	}
	return modeltest.Say("I cannot look that up.")
}

func TestYourFirstCoworker(t *testing.T) {
	t.Parallel()
	model := modeltest.Start(t, coworker)
	follow(t, harness.SQLite(t), "first-coworker.md", "http://127.0.0.1:11434/v1", model.OpenAIURL())
	const ofTheTrial = 2
	if first := model.Requests()[ofTheTrial]; len(first.Tools) > 0 || strings.Contains(string(first.Raw), "30 days") {
		t.Errorf("before its grant, the coworker was sent %s", first.Raw)
	}
}

var anchorInBriefing = regexp.MustCompile(`insert a block with after_id "([^"]+)"`)

// goldie proposes what the tutorial asks for, at the anchor that her briefing names.
func goldie(r modeltest.Request) modeltest.Reply {
	if r.Last().Role == "tool" {
		return modeltest.Say("I have proposed it.")
	}
	text := "2. **Payment.** The Customer will pay each undisputed invoice within 45 days."
	if strings.Contains(r.Last().Text, "Shorten the notice") {
		text = "1. **On notice.** Either party may end this Agreement on 10 days' written notice."
	}
	anchor := anchorInBriefing.FindStringSubmatch(r.System)[1]
	return modeltest.Use("file_proposal", harness.Obj{"change": harness.Obj{"op": "edit_text", "folio_id": anchor, "text": text}})
}

func wantRecorded(t *testing.T, node *harness.Node, eventType string) {
	t.Helper()
	if events := node.Admin().All("/events?type=" + eventType); len(events) != 1 {
		t.Errorf("the log has %d events of the type %s, want 1", len(events), eventType)
	}
}

func TestAContractWithGoldie(t *testing.T) {
	t.Parallel()
	d := withModel(t, goldie)
	node := follow(t, d, "contract-with-goldie.md")
	wantRecorded(t, node, "proposal.rejected")
	wantRecorded(t, node, "proposal.refused")
}

func TestAJobOnARepository(t *testing.T) {
	t.Parallel()
	follow(t, harness.SQLite(t), "job-on-a-repository.md")
}

func TestABuildoutThroughTheGate(t *testing.T) {
	t.Parallel()
	wantRecorded(t, follow(t, harness.SQLite(t), "buildout-through-the-gate.md"), "promotion.refused")
}
