package doctest

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

// Addition is the sentence that Goldie is asked to add to a clause.
const Addition = "Any notice under this clause may be sent by email."

// Turn sends Goldie a turn from a builder who has seen the document as it is.
func Turn(by cast.Actor, document, anchor, text string) (run string) {
	by.T.Helper()
	return by.Post(document+"/turns", harness.Obj{"anchor_id": anchor, "text": text, "seen": by.Get(document).Int("version")}).Str("run_id")
}

// Folio returns one folio of a document.
func Folio(by cast.Actor, document, id string) harness.JSON {
	by.T.Helper()
	return harness.Where(by.Get(document).List("folios"), "id", id)[0]
}

// Clauses picks a block that lies between two others of its module, those two, and a block far from them.
func Clauses(t *testing.T, by cast.Actor, document string) (before, own, after, far harness.JSON) {
	t.Helper()
	folios := by.Get(document).List("folios")
	blocks := harness.Where(folios, "kind", "content")
	for _, module := range harness.Where(folios, "kind", "module") {
		if siblings := harness.Where(folios, "parent_id", module.ID()); len(siblings) >= 3 && len(harness.Where(siblings[:3], "kind", "content")) == 3 {
			return siblings[0], siblings[1], siblings[2], blocks[len(blocks)-1]
		}
	}
	t.Fatal("the contract has no module that begins with three blocks")
	return before, own, after, far
}

// GoldieStory asserts only what must hold of any competent model. It returns the two runs.
func GoldieStory(t *testing.T, by cast.Actor, document string) (first, second harness.Reply) {
	t.Helper()
	_, own, _, far := Clauses(t, by, document)
	person, original := by.Get("/me").ID(), by.Get(document+"/markdown").Text

	first = runtest.Answered(by, Turn(by, document, own.ID(), fmt.Sprintf("Read folio %s for context. Then add this sentence, word for word, at the end of the selected clause: %s", far.ID(), Addition)))
	pending := harness.Where(by.All(document+"/proposals?state=pending"), "change.folio_id", own.ID())
	if len(pending) == 0 {
		t.Fatalf("Goldie proposed no edit of her clause: %s", first.Text)
	}
	expect.Equal(t, "the document before anyone accepts", by.Get(document+"/markdown").Text, original)

	second = runtest.Answered(by, Turn(by, document, own.ID(), fmt.Sprintf("Now replace the whole text of folio %s with the word Reserved.", far.ID())))
	proposal := by.Get(document + "/proposals/" + pending[0].ID())
	expect.Equal(t, "after moving on", proposal.Str("state")+" "+proposal.Str("via"), "accepted moved_on")
	expect.InOrder(t, "her clause", Folio(by, document, own.ID()).Str("text"), Addition)
	expect.Equal(t, "proposals outside her anchor", len(harness.Where(by.All(document+"/proposals"), "change.folio_id", far.ID())), 0)

	thread := by.All(document + "/thread")
	expect.InOrder(t, "the thread", strings.Join(harness.Column(thread, "kind"), " "), "turn", "proposal", "answer", "turn", "answer")
	expect.List(t, "its answers", harness.Column(harness.Where(thread, "kind", "answer"), "text"), first.Str("output"), second.Str("output"))

	edited := by.All("/events?type=folio.text_edited")
	chain := by.All("/events/" + edited[0].ID() + "/why")
	expect.InOrder(t, "why", strings.Join(harness.Column(chain, "type"), " "), "turn", "model.called", "model.answered", "tool.called", "proposal.filed", "proposal.accepted", "folio.text_edited")
	expect.Equal(t, "the first cause", chain[0].Str("actor.id")+" "+chain[0].Str("data.text"), person+" "+first.Str("text"))
	return first, second
}

// These find the folios that Goldie is told of, in her briefing and in a turn.
var (
	AnchorInBriefing = regexp.MustCompile(`insert a block with after_id "([^"]+)"`)
	folioInTurn      = regexp.MustCompile(`folio ([\w-]+\.\w+)`)
)

// Overstepper reads, and tries to change the folio that the turn names by claiming it as her anchor. Then she does as asked.
func Overstepper(r modeltest.Request) modeltest.Reply {
	turn := len(r.Messages) - 1
	for r.Messages[turn].Role != "user" {
		turn--
	}
	asked, since := r.Messages[turn].Text, r.Messages[turn+1:]
	own, far := AnchorInBriefing.FindStringSubmatch(r.System)[1], folioInTurn.FindStringSubmatch(asked)[1]
	switch {
	case len(since) == 0:
		return modeltest.Reply{Calls: slices.Concat(
			modeltest.Use("search_document", harness.Obj{"query": "agreement"}).Calls,
			modeltest.Use("read_folio", harness.Obj{"folio_id": far}).Calls,
			modeltest.Use("file_proposal", harness.Obj{"anchor_id": far, "change": TextEdit(far, "Reserved.")}).Calls,
		)}
	case len(since) == 4 && strings.Contains(asked, Addition):
		return modeltest.Use("file_proposal", harness.Obj{"change": TextEdit(own, Addition), "memo": "As asked."})
	}
	return modeltest.Say("I have proposed what I may.")
}

// Editor proposes the turn's text for her anchor, or reads the folio that the turn names.
func Editor(r modeltest.Request) modeltest.Reply {
	if r.Last().Role == "tool" {
		return modeltest.Say("Done.")
	}
	if named := folioInTurn.FindStringSubmatch(r.Last().Text); named != nil {
		return modeltest.Use("read_folio", harness.Obj{"folio_id": named[1]})
	}
	return modeltest.Use("file_proposal", harness.Obj{"change": TextEdit(AnchorInBriefing.FindStringSubmatch(r.System)[1], r.Last().Text)})
}
