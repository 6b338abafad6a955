package tests

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/modeltest"
)

const talkAddition = "Any notice under this clause may be sent by email."

// talkTurn sends Goldie a turn from a builder who has seen the document as it is.
func talkTurn(by actor, document, anchor, text string) (run string) {
	by.T.Helper()
	return by.Post(document+"/turns", harness.Obj{"anchor_id": anchor, "text": text, "seen": by.Get(document).Int("version")}).Str("run_id")
}

func talkFolio(by actor, document, id string) harness.JSON {
	by.T.Helper()
	return talkWhere(by.Get(document).List("folios"), "id", id)[0]
}

// talkClauses picks a block that lies between two others of its module, those two, and a block far from them.
func talkClauses(t *testing.T, by actor, document string) (before, own, after, far harness.JSON) {
	t.Helper()
	folios := by.Get(document).List("folios")
	blocks := talkWhere(folios, "kind", "content")
	for _, module := range talkWhere(folios, "kind", "module") {
		if siblings := talkWhere(folios, "parent_id", module.ID()); len(siblings) >= 3 && len(talkWhere(siblings[:3], "kind", "content")) == 3 {
			return siblings[0], siblings[1], siblings[2], blocks[len(blocks)-1]
		}
	}
	t.Fatal("the contract has no module that begins with three blocks")
	return before, own, after, far
}

// talkGoldieStory asserts only what must hold of any competent model. It returns the two runs.
func talkGoldieStory(t *testing.T, by actor, document string) (first, second harness.Reply) {
	t.Helper()
	_, own, _, far := talkClauses(t, by, document)
	person, original := by.Get("/me").ID(), by.Get(document+"/markdown").Text

	first = talkAnswered(by, talkTurn(by, document, own.ID(), fmt.Sprintf("Read folio %s for context. Then add this sentence, word for word, at the end of the selected clause: %s", far.ID(), talkAddition)))
	pending := talkWhere(by.All(document+"/proposals?state=pending"), "change.folio_id", own.ID())
	if len(pending) == 0 {
		t.Fatalf("Goldie proposed no edit of her clause: %s", first.Text)
	}
	wantEqual(t, "the document before anyone accepts", by.Get(document+"/markdown").Text, original)

	second = talkAnswered(by, talkTurn(by, document, own.ID(), fmt.Sprintf("Now replace the whole text of folio %s with the word Reserved.", far.ID())))
	proposal := by.Get(document + "/proposals/" + pending[0].ID())
	wantEqual(t, "after moving on", proposal.Str("state")+" "+proposal.Str("via"), "accepted moved_on")
	talkWantInOrder(t, "her clause", talkFolio(by, document, own.ID()).Str("text"), talkAddition)
	wantEqual(t, "proposals outside her anchor", len(talkWhere(by.All(document+"/proposals"), "change.folio_id", far.ID())), 0)

	thread := by.All(document + "/thread")
	talkWantInOrder(t, "the thread", strings.Join(harness.Column(thread, "kind"), " "), "turn", "proposal", "answer", "turn", "answer")
	wantList(t, "its answers", harness.Column(talkWhere(thread, "kind", "answer"), "text"), first.Str("output"), second.Str("output"))

	edited := by.All("/events?type=folio.text_edited")
	chain := by.All("/events/" + edited[0].ID() + "/why")
	talkWantInOrder(t, "why", strings.Join(harness.Column(chain, "type"), " "), "turn", "model.called", "model.answered", "tool.called", "proposal.filed", "proposal.accepted", "folio.text_edited")
	wantEqual(t, "the first cause", chain[0].Str("actor.id")+" "+chain[0].Str("data.text"), person+" "+first.Str("text"))
	return first, second
}

var (
	talkAnchorInBriefing = regexp.MustCompile(`insert a block with after_id "([^"]+)"`)
	talkFolioInTurn      = regexp.MustCompile(`folio ([\w-]+\.\w+)`)
)

// talkOverstepper reads, and tries to change the folio that the turn names by claiming it as her anchor. Then she does as asked.
func talkOverstepper(r modeltest.Request) modeltest.Reply {
	turn := len(r.Messages) - 1
	for r.Messages[turn].Role != "user" {
		turn--
	}
	asked, since := r.Messages[turn].Text, r.Messages[turn+1:]
	own, far := talkAnchorInBriefing.FindStringSubmatch(r.System)[1], talkFolioInTurn.FindStringSubmatch(asked)[1]
	switch {
	case len(since) == 0:
		return modeltest.Reply{Calls: slices.Concat(
			modeltest.Use("search_document", harness.Obj{"query": "agreement"}).Calls,
			modeltest.Use("read_folio", harness.Obj{"folio_id": far}).Calls,
			modeltest.Use("file_proposal", harness.Obj{"anchor_id": far, "change": textEdit(far, "Reserved.")}).Calls,
		)}
	case len(since) == 4 && strings.Contains(asked, talkAddition):
		return modeltest.Use("file_proposal", harness.Obj{"change": textEdit(own, talkAddition), "memo": "As asked."})
	}
	return modeltest.Say("I have proposed what I may.")
}

func TestGoldieReadsAWholeContractAndProposesOnlyAtHerAnchor(t *testing.T) {
	contract := harness.Read(t, harness.Samples(t, "documents/*.md")[0])
	talkInBothFormats(t, func(t *testing.T, format string) {
		c, model := talkCast(t, format, talkOverstepper)
		workspace := c.admin.Post("/workspaces", harness.Obj{"name": "Legal", "guide": "Write British English."}).ID()
		by := c.member(workspace, "builder")
		project := c.admin.Post("/projects", harness.Obj{"workspace_id": workspace, "name": "Suppliers", "guide": "We are the customer."}).ID()
		unrelated := by.Post("/documents?project_id="+project, harness.Markdown("# Agreement\n\nAnother agreement altogether.")).ID()
		document := "/documents/" + by.Post("/documents?project_id="+project, harness.Markdown(contract)).ID()
		before, own, after, far := talkClauses(t, by, document)
		folios := by.Get(document).List("folios")
		for id, guide := range map[string]string{folios[0].ID(): "Keep defined terms.", own.Str("parent_id"): "Keep this part short."} {
			lease{path: document}.change(by, harness.Obj{"op": "set_guide", "folio_id": id, "guide": guide})
		}
		first, second := talkGoldieStory(t, by, document)

		talkWantInOrder(t, "the briefing", model.Requests()[0].System, slices.Concat(
			[]string{by.Get("/bots/goldie").Str("instruction"), "Legal", "Write British English.", "Suppliers", "We are the customer."},
			harness.Column(folios, "id"),
			[]string{"Keep defined terms.", "Keep this part short.", own.Str("text"), "may read and not change", before.Str("text"), after.Str("text")},
		)...)
		results := talkSteps(first, "tool.returned")
		wantList(t, "her calls", harness.Column(results, "outcome"), "ok", "ok", "out_of_scope", "ok")
		wantEqual(t, "the search finds something", len(results[0].List("result.best")) > 0, true)
		wantEqual(t, "it reaches another document", strings.Contains(results[0].Str("text"), unrelated), false)
		talkWantInOrder(t, "what she read", results[1].Str("result.text"), far.Str("text"))

		refusals := by.All("/events?type=proposal.refused")
		wantList(t, "anchors of the refusals", harness.Column(refusals, "data.anchor_id"), own.ID(), own.ID())
		wantEqual(t, "the reason that she is given", results[2].Str("result.detail"), refusals[0].Str("data.reason"))
		wantEqual(t, "as the model hears it", model.Requests()[1].Last().Text, results[2].Str("text"))

		next := model.Requests()[len(talkSteps(first, "model.called"))]
		talkWantInOrder(t, "the next briefing", next.System, "## Your anchor", talkAddition)
		talkWantInOrder(t, "the thread so far", strings.Join(talkTexts(next), "\n"), first.Str("text"), "accepted", first.Str("output"), second.Str("text"))
	})
}

// talkEditor proposes the turn's text for her anchor, or reads the folio that the turn names.
func talkEditor(r modeltest.Request) modeltest.Reply {
	if r.Last().Role == "tool" {
		return modeltest.Say("Done.")
	}
	if named := talkFolioInTurn.FindStringSubmatch(r.Last().Text); named != nil {
		return modeltest.Use("read_folio", harness.Obj{"folio_id": named[1]})
	}
	return modeltest.Use("file_proposal", harness.Obj{"change": textEdit(talkAnchorInBriefing.FindStringSubmatch(r.System)[1], r.Last().Text)})
}

func TestMovingOnAcceptsOnlyWhatTheBuilderAskedForAndHasSeen(t *testing.T) {
	t.Parallel()
	c, _ := talkCast(t, modeltest.OpenAI, talkEditor)
	l := newLease(c.builder)
	version := func() int { return c.builder.Get(l.path).Int("version") }
	want := func(when, text string) {
		t.Helper()
		wantEqual(t, when, talkFolio(c.builder, l.path, l.due).Str("text"), text)
	}
	focus := func(by actor, folio string, seen int) {
		by.Post(l.path+"/focus", harness.Obj{"folio_id": folio, "seen": seen})
	}

	unseen := version()
	talkAnswered(c.builder, talkTurn(c.builder, l.path, l.due, "Due in 10 days."))
	focus(c.builder, l.roof, unseen)
	talkAnswered(c.builder, c.builder.Post(l.path+"/turns", harness.Obj{"anchor_id": l.roof, "text": "Read folio " + l.due, "seen": unseen}).Str("run_id"))
	want("before it was seen", "Rent is due within 30 days.")
	focus(c.owner, l.roof, version())
	focus(c.builder, l.due, version())
	want("when a colleague moves, or the builder stays", "Rent is due within 30 days.")
	focus(c.builder, l.roof, version())
	want("on selecting another folio", "Due in 10 days.")

	talkAnswered(c.builder, talkTurn(c.builder, l.path, l.due, "Due in 20 days."))
	c.builder.Post(l.path+"/changes", harness.Obj{"change": textEdit(l.roof, "The tenant mends the roof."), "seen": version()})
	want("on editing another", "Due in 20 days.")

	talkAnswered(c.builder, talkTurn(c.builder, l.path, l.due, "Due in 40 days."))
	c.builder.Post(l.path+"/proposals/"+c.builder.Get(l.path+"/proposals?state=pending").Str("items.0.id")+"/reject", harness.Obj{})
	focus(c.builder, l.roof, version())
	want("after a rejection", "Due in 20 days.")
}

func TestATurnLendsGoldieOneDocumentAndOnlyBuildersSendOne(t *testing.T) {
	t.Parallel()
	c, _ := talkCast(t, modeltest.OpenAI, talkEditor)
	l, other := newLease(c.builder), newLease(c.builder)
	feed := c.builder.Live("topics=document:" + l.id)
	run := talkAnswered(c.builder, talkTurn(c.builder, l.path, l.due, "Read folio "+other.due))
	wantList(t, "reading another document", harness.Column(talkSteps(run, "tool.returned"), "outcome"), "not_granted")
	c.builder.Post(l.path+"/comments", harness.Obj{"anchor_id": l.due, "text": "Thanks."})
	wantEqual(t, "her words on the document's topic", talkWords(t, feed, "comment.added"), "Done.")
	wantEqual(t, "a viewer's turn", c.viewer.Do(http.MethodPost, l.path+"/turns", harness.Obj{"anchor_id": l.due, "text": "Hello."}).Status, 403)
}

func TestWhatGoldieDoesIsLoggedAsHersOnBehalfOfTheBuilder(t *testing.T) {
	t.Parallel()
	c, _ := talkCast(t, modeltest.OpenAI, talkOverstepper)
	l := newLease(c.builder)
	start := c.head()
	talkAnswered(c.builder, talkTurn(c.builder, l.path, l.due, "Read folio "+l.roof+" and add: "+talkAddition))

	var persons, hers []string
	for _, e := range c.admin.All("/events") {
		switch kind := e.Str("actor.kind"); {
		case e.Str("position") <= start || kind == "system":
		case kind == "person":
			persons = append(persons, e.Str("type"))
		default:
			hers = append(hers, e.Str("type"))
			wantEqual(t, e.Str("type"), kind+" "+e.Str("actor.id")+" "+e.Str("actor.on_behalf_of"), "bot goldie "+c.builder.id)
		}
	}
	wantList(t, "the builder's events", persons, "turn.sent")
	talkWantInOrder(t, "hers", strings.Join(hers, " "), "model.called", "proposal.refused", "proposal.filed", "turn.answered", "run.succeeded")
}
