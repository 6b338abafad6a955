package documents

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestGoldieReadsAWholeContractAndProposesOnlyAtHerAnchor(t *testing.T) {
	contract := harness.Read(t, harness.Samples(t, "documents/*.md")[0])
	runtest.InBothFormats(t, func(t *testing.T, format string) {
		c, model := runtest.NewCast(t, format, doctest.Overstepper)
		workspace := c.Admin.Post("/workspaces", harness.Obj{"name": "Legal", "guide": "Write British English."}).ID()
		by := c.Member(workspace, "builder")
		project := c.Admin.Post("/projects", harness.Obj{"workspace_id": workspace, "name": "Suppliers", "guide": "We are the customer."}).ID()
		unrelated := by.Post("/documents?project_id="+project, harness.Markdown("# Agreement\n\nAnother agreement altogether.")).ID()
		document := "/documents/" + by.Post("/documents?project_id="+project, harness.Markdown(contract)).ID()
		before, own, after, far := doctest.Clauses(t, by, document)
		folios := by.Get(document).List("folios")
		for id, guide := range map[string]string{folios[0].ID(): "Keep defined terms.", own.Str("parent_id"): "Keep this part short."} {
			doctest.Lease{Path: document}.Change(by, harness.Obj{"op": "set_guide", "folio_id": id, "guide": guide})
		}
		first, second := doctest.GoldieStory(t, by, document)

		expect.InOrder(t, "the briefing", model.Requests()[0].System, slices.Concat(
			[]string{by.Get("/bots/goldie").Str("instruction"), "Legal", "Write British English.", "Suppliers", "We are the customer."},
			harness.Column(folios, "id"),
			[]string{"Keep defined terms.", "Keep this part short.", own.Str("text"), "may read and not change", before.Str("text"), after.Str("text")},
		)...)
		results := runtest.Steps(first, "tool.returned")
		expect.List(t, "her calls", harness.Column(results, "outcome"), "ok", "ok", "out_of_scope", "ok")
		expect.Equal(t, "the search finds something", len(results[0].List("result.best")) > 0, true)
		expect.Equal(t, "it reaches another document", strings.Contains(results[0].Str("text"), unrelated), false)
		expect.InOrder(t, "what she read", results[1].Str("result.text"), far.Str("text"))

		refusals := by.All("/events?type=proposal.refused")
		expect.List(t, "anchors of the refusals", harness.Column(refusals, "data.anchor_id"), own.ID(), own.ID())
		expect.Equal(t, "the reason that she is given", results[2].Str("result.detail"), refusals[0].Str("data.reason"))
		expect.Equal(t, "as the model hears it", model.Requests()[1].Last().Text, results[2].Str("text"))

		next := model.Requests()[len(runtest.Steps(first, "model.called"))]
		expect.InOrder(t, "the next briefing", next.System, "## Your anchor", doctest.Addition)
		expect.InOrder(t, "the thread so far", strings.Join(runtest.Texts(next), "\n"), first.Str("text"), "accepted", first.Str("output"), second.Str("text"))
	})
}

func TestMovingOnAcceptsOnlyWhatTheBuilderAskedForAndHasSeen(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, doctest.Editor)
	l := doctest.NewLease(c.Builder)
	version := func() int { return c.Builder.Get(l.Path).Int("version") }
	want := func(when, text string) {
		t.Helper()
		expect.Equal(t, when, doctest.Folio(c.Builder, l.Path, l.Due).Str("text"), text)
	}
	focus := func(by cast.Actor, folio string, seen int) {
		by.Post(l.Path+"/focus", harness.Obj{"folio_id": folio, "seen": seen})
	}

	unseen := version()
	runtest.Answered(c.Builder, doctest.Turn(c.Builder, l.Path, l.Due, "Due in 10 days."))
	focus(c.Builder, l.Roof, unseen)
	runtest.Answered(c.Builder, c.Builder.Post(l.Path+"/turns", harness.Obj{"anchor_id": l.Roof, "text": "Read folio " + l.Due, "seen": unseen}).Str("run_id"))
	want("before it was seen", "Rent is due within 30 days.")
	focus(c.Owner, l.Roof, version())
	focus(c.Builder, l.Due, version())
	want("when a colleague moves, or the builder stays", "Rent is due within 30 days.")
	focus(c.Builder, l.Roof, version())
	want("on selecting another folio", "Due in 10 days.")

	runtest.Answered(c.Builder, doctest.Turn(c.Builder, l.Path, l.Due, "Due in 20 days."))
	c.Builder.Post(l.Path+"/changes", harness.Obj{"change": doctest.TextEdit(l.Roof, "The tenant mends the roof."), "seen": version()})
	want("on editing another", "Due in 20 days.")

	runtest.Answered(c.Builder, doctest.Turn(c.Builder, l.Path, l.Due, "Due in 40 days."))
	c.Builder.Post(l.Path+"/proposals/"+c.Builder.Get(l.Path+"/proposals?state=pending").Str("items.0.id")+"/reject", harness.Obj{})
	focus(c.Builder, l.Roof, version())
	want("after a rejection", "Due in 20 days.")
}

func TestATurnLendsGoldieOneDocumentAndOnlyBuildersSendOne(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, doctest.Editor)
	l, other := doctest.NewLease(c.Builder), doctest.NewLease(c.Builder)
	feed := c.Builder.Live("topics=document:" + l.ID)
	run := runtest.Answered(c.Builder, doctest.Turn(c.Builder, l.Path, l.Due, "Read folio "+other.Due))
	expect.List(t, "reading another document", harness.Column(runtest.Steps(run, "tool.returned"), "outcome"), "not_granted")
	c.Builder.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "Thanks."})
	expect.Equal(t, "her words on the document's topic", runtest.Words(t, feed, "comment.added"), "Done.")
	expect.Equal(t, "a viewer's turn", c.Viewer.Do(http.MethodPost, l.Path+"/turns", harness.Obj{"anchor_id": l.Due, "text": "Hello."}).Status, 403)
}

func TestWhatGoldieDoesIsLoggedAsHersOnBehalfOfTheBuilder(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, doctest.Overstepper)
	l := doctest.NewLease(c.Builder)
	start := c.Head()
	runtest.Answered(c.Builder, doctest.Turn(c.Builder, l.Path, l.Due, "Read folio "+l.Roof+" and add: "+doctest.Addition))

	var persons, hers []string
	for _, e := range c.Admin.All("/events") {
		switch kind := e.Str("actor.kind"); {
		case e.Str("position") <= start || kind == "system":
		case kind == "person":
			persons = append(persons, e.Str("type"))
		default:
			hers = append(hers, e.Str("type"))
			expect.Equal(t, e.Str("type"), kind+" "+e.Str("actor.id")+" "+e.Str("actor.on_behalf_of"), "bot goldie "+c.Builder.ID)
		}
	}
	expect.List(t, "the builder's events", persons, "turn.sent")
	expect.InOrder(t, "hers", strings.Join(hers, " "), "model.called", "proposal.refused", "proposal.filed", "turn.answered", "run.succeeded")
}
