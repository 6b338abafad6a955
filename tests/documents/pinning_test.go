package documents

import (
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
)

func readingFolio(folio string) modeltest.Reply {
	return modeltest.Use("read_folio", harness.Obj{"folio_id": folio})
}

func TestGoldieRedraftsARealClauseThatAColleagueEditedWhileSheThought(t *testing.T) {
	t.Parallel()
	contract, d := harness.Read(t, harness.Samples(t, "documents/*.md")[0]), harness.SQLite(t)
	goldie, c := doctest.NewSteeredModel(t, d), cast.New(t, d)
	l := doctest.Lease{Path: "/documents/" + c.Builder.Post("/documents", harness.Markdown(contract)).ID()}
	_, own, _, far := doctest.Clauses(t, c.Builder, l.Path)
	clause, was := own.ID(), own.Str("text")

	run := doctest.Turn(c.Builder, l.Path, clause, "Allow notice by email.")
	expect.Contains(t, goldie.Thinking().System, was)
	l.Change(c.Owner, doctest.TextEdit(clause, was+" Zebras excepted."))
	c.Node.Kill()
	d.Start(t, "--listen", strings.TrimPrefix(c.Node.URL, "http://"))
	goldie.Thinking()

	refused := goldie.Calls(readingFolio(clause), doctest.Proposing(clause, was+" "+doctest.Addition))
	expect.Equal(t, "a draft made before the read beside it", refused.Str("error"), "proposal_stale")
	expect.Contains(t, refused.Str("text"), was+" Zebras excepted.")
	expect.Equal(t, "proposals", len(c.Builder.All(l.Path+"/proposals")), 0)
	expect.Equal(t, "refusals on the record", len(c.Builder.All("/events?type=proposal.refused")), 1)

	l.Change(c.Owner, doctest.TextEdit(far.ID(), far.Str("text")+" Elsewhere."))
	redrafted := was + " Zebras excepted. " + doctest.Addition
	expect.Equal(t, "her second draft", goldie.Calls(doctest.Proposing(clause, redrafted)).Str("state"), "pending")
	goldie.Replies <- modeltest.Say("I have proposed it.")
	runtest.Answered(c.Builder, run)
	c.Builder.Post(l.Path+"/focus", harness.Obj{"folio_id": far.ID(), "seen": c.Builder.Get(l.Path).Int("version")})
	want := strings.NewReplacer(was, redrafted, far.Str("text"), far.Str("text")+" Elsewhere.").Replace(contract)
	expect.Equal(t, "the download", strings.TrimSpace(c.Builder.Get(l.Path+"/markdown").Text), strings.TrimSpace(want))
}

func TestACoworkersProposalIsPinnedToWhatItReadInAnEarlierTurn(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	model, c := doctest.NewSteeredModel(t, d), cast.New(t, d)
	l := doctest.NewLease(c.Builder)
	turns := "/conversations/" + c.Builder.Post("/bots/"+c.Coworker(c.Builder, l.Root).ID+"/conversations", harness.Obj{}).ID() + "/turns"
	say := func(work func()) {
		run := c.Builder.Post(turns, harness.Obj{"text": "Go on."}).Str("run_id")
		model.Thinking()
		work()
		model.Replies <- modeltest.Say("Done.")
		runtest.Answered(c.Builder, run)
	}
	say(func() { model.Calls(readingFolio(l.Root)) })
	l.Change(c.Owner, doctest.TextEdit(l.Due, "Rent is due weekly."))
	l.Change(c.Owner, harness.Obj{"op": "remove", "folio_id": l.Roof})
	say(func() {
		expect.Equal(t, "a changed folio", model.Calls(doctest.Proposing(l.Due, "Never.")).Str("error"), "proposal_stale")
		expect.Equal(t, "a removed one", model.Calls(doctest.Proposing(l.Roof, "Never.")).Str("error"), "proposal_stale")
		expect.Equal(t, "once it has the new text", model.Calls(doctest.Proposing(l.Due, "Rent is due weekly, in cash.")).Str("state"), "pending")
	})
}

func TestOutsideAuthorsArePinnedToWhatTheyRead(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		l := doctest.NewLease(c.Builder)
		bot := c.Coworker(c.Builder, l.Root)
		read := doctest.Folio(bot, l.Path, l.Due).Int("revision")
		agent := tooltest.NewOutsideAgent(t, bot.Client)
		agent.Call("", "read_folio", harness.Obj{"folio_id": l.Rent})
		agent.Call("", "search_document", harness.Obj{"query": "roof"})
		c.Restart(t, d, func(away *harness.Node) {
			colleague := cast.Actor{Client: c.Owner.On(away)}
			l.Change(colleague, doctest.TextEdit(l.Due, "Rent is due weekly."))
			l.Change(colleague, doctest.TextEdit(l.Roof, "The tenant mends the roof."))
		})

		for folio, present := range map[string]string{l.Due: "due weekly", l.Roof: "tenant mends"} {
			draft := harness.Obj{"change": doctest.TextEdit(folio, "Reserved.")}
			expect.Contains(t, agent.Call("proposal_stale", "file_proposal", draft).Str("text"), present)
			agent.Call("", "file_proposal", draft)
		}
		agent.Call("proposal_stale", "file_proposal", harness.Obj{"change": doctest.TextEdit(l.Due, "Never."), "base_revision": read})

		file := func(base int) harness.Reply {
			return bot.Do(http.MethodPost, l.Path+"/proposals", harness.Obj{"anchor_id": l.Due, "change": doctest.TextEdit(l.Due, "Never."), "base_revision": base})
		}
		expect.Contains(t, file(read).Problem(409, "proposal_stale").Str("detail"), "Rent is due weekly.")
		expect.Invalid(t, file(0), "base_revision")
		file(doctest.Folio(bot, l.Path, l.Due).Int("revision")).OK()

		out, err := harness.Command(t.Context(), []string{"DOCKET_URL=" + bot.URL, "DOCKET_TOKEN=" + bot.Token},
			"proposal", "file", l.Due, "--text", "Never.", "--base-revision", fmt.Sprint(read)).CombinedOutput()
		expect.Equal(t, "the CLI fails", err != nil, true)
		expect.Contains(t, string(out), "Rent is due weekly.")
	})
}

func TestACoworkerSearchesAllItsDocumentsAndNoOthers(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		var roots []string
		for n := range 26 {
			roots = append(roots, c.Builder.Post("/documents", harness.Markdown(fmt.Sprintf("# Lease %d\n\n## Pets\n\nThe tenant keeps zebra%d in the yard.\n", n, n))).ID()+".0")
		}
		agent := tooltest.NewOutsideAgent(t, c.Coworker(c.Builder, roots[:25]...).Client)
		search := func(query string) harness.JSON { return agent.Call("", "search_document", harness.Obj{"query": query}) }
		expect.Equal(t, "the newest", search("Who keeps zebra24?").Str("best.0.document"), "Lease 24")
		expect.Equal(t, "in any form", search("yards").Int("total"), 25)
		expect.Equal(t, "headings", search("pets").Int("total"), 25)
		expect.Equal(t, "part of a word", search("EBRA24").Str("best.0.document"), "Lease 24")
		expect.Equal(t, "words that the index leaves out", search("in the").Int("total"), 25)
		expect.Equal(t, "one that it was not granted", search("zebra25").Int("total"), 0)
	})
}

func TestAnOutsideAgentPagesThroughItsDocuments(t *testing.T) {
	t.Parallel()
	c, roots := cast.New(t, harness.SQLite(t)), make([]string, 151)
	for i := range roots {
		roots[i] = c.Builder.Post("/documents", harness.Obj{"title": "Lease"}).ID() + ".0"
	}
	agent := tooltest.NewOutsideAgent(t, c.Coworker(c.Builder, roots...).Client)
	first := agent.Call("", "list_documents", harness.Obj{})
	last := agent.Call("", "list_documents", harness.Obj{"after": first.Str("next")})
	expect.List(t, "the roots", harness.Column(append(first.List("documents"), last.List("documents")...), "root_folio_id"), roots...)
	expect.Equal(t, "the last page's next", last.Str("next"), "")
}

func TestACoworkerReadsThePresentTextAndItsOwnProposals(t *testing.T) {
	t.Parallel()
	c, _ := runtest.NewCast(t, modeltest.OpenAI, doctest.Editor)
	l := doctest.NewLease(c.Builder)
	bot, start := c.Coworker(c.Builder, l.Due), c.Head()
	own := l.Propose(bot, l.Due, doctest.TextEdit(l.Due, "Rent is due weekly.")).OK().ID()
	expect.Equal(t, "its pending proposal has a diff", len(bot.Get(l.Path+"/proposals/"+own).List("diff")) > 0, true)
	rival := l.Propose(c.Coworker(c.Builder, l.Root), l.Roof, doctest.TextEdit(l.Roof, "Secret rival.")).OK().ID()
	c.Builder.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "Secret comment."})
	runtest.Answered(c.Builder, doctest.Turn(c.Builder, l.Path, l.Due, "Secret turn."))
	l.Change(c.Owner, doctest.TextEdit(l.Due, "Rent is due yearly."))

	hidden := regexp.MustCompile(`Secret|Done\.|30 days`)
	for _, path := range []string{"", "/markdown", "/thread", "/thread?folio=" + l.Due, "/proposals", "/proposals?state=stale", "/proposals/" + own} {
		text := bot.Get(l.Path + path).Text
		expect.Equal(t, "what leaks from "+path, hidden.FindString(text), "")
		expect.Equal(t, path+" has what it should", slices.ContainsFunc([]string{"yearly", own}, func(s string) bool { return strings.Contains(text, s) }), true)
	}
	for _, path := range []string{"?as_of=" + start, "/markdown?as_of=" + start, "/blame"} {
		bot.Do(http.MethodGet, l.Path+path, nil).Problem(403, "forbidden")
		c.Viewer.Get(l.Path + path)
	}
	bot.Do(http.MethodGet, l.Path+"/proposals/"+rival, nil).Problem(404, "not_found")
	tooltest.NewOutsideAgent(t, bot.Client).Call("failed", "get_proposal", harness.Obj{"proposal_id": rival})
}

func TestRenamingABlockTakesNoBlameForItsText(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	l := doctest.NewLease(c.Builder)
	for _, id := range []string{l.Due, l.Figures, l.Repairs} {
		l.Change(c.Owner, harness.Obj{"op": "rename", "folio_id": id, "name": "Renamed"})
	}
	b, o := c.Builder.ID, c.Owner.ID
	expect.List(t, "who wrote each folio", harness.Column(c.Viewer.All(l.Path+"/blame"), "changed_by.id"), b, b, b, b, o, b)
}
