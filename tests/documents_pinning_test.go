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

// A steeredModel is a model that tells the test what it was asked, and says what the test tells it to.
type steeredModel struct {
	t       *testing.T
	asked   chan modeltest.Request
	replies chan modeltest.Reply
}

func newSteeredModel(t *testing.T, d *harness.Deployment) steeredModel {
	p := steeredModel{t, make(chan modeltest.Request, 16), make(chan modeltest.Reply)}
	model := modeltest.Start(t, func(r modeltest.Request) (reply modeltest.Reply) {
		p.asked <- r
		select {
		case reply = <-p.replies:
		case <-r.Context.Done():
		}
		return reply
	})
	d.Env = append(d.Env, "DOCKET_MODEL_URL="+model.OpenAIURL(), "DOCKET_MODEL=scripted")
	return p
}

func (p steeredModel) thinking() (r modeltest.Request) {
	p.t.Helper()
	harness.Eventually(p.t, "the model is asked", func() bool { return len(p.asked) > 0 })
	return <-p.asked
}

// calls has the model make some calls in one reply, and returns the last one's result.
func (p steeredModel) calls(uses ...modeltest.Reply) harness.JSON {
	p.t.Helper()
	var reply modeltest.Reply
	for _, use := range uses {
		reply.Calls = append(reply.Calls, use.Calls...)
	}
	p.replies <- reply
	return cliParse(p.t, p.thinking().Last().Text)
}

func proposing(folio, text string) modeltest.Reply {
	return modeltest.Use("file_proposal", harness.Obj{"change": textEdit(folio, text)})
}

func readingFolio(folio string) modeltest.Reply {
	return modeltest.Use("read_folio", harness.Obj{"folio_id": folio})
}

func TestGoldieRedraftsARealClauseThatAColleagueEditedWhileSheThought(t *testing.T) {
	t.Parallel()
	contract, d := harness.Read(t, harness.Samples(t, "documents/*.md")[0]), harness.SQLite(t)
	goldie, c := newSteeredModel(t, d), newCast(t, d)
	l := lease{path: "/documents/" + c.builder.Post("/documents", harness.Markdown(contract)).ID()}
	_, own, _, far := talkClauses(t, c.builder, l.path)
	clause, was := own.ID(), own.Str("text")

	run := talkTurn(c.builder, l.path, clause, "Allow notice by email.")
	wantMention(t, "her briefing", goldie.thinking().System, was)
	l.change(c.owner, textEdit(clause, was+" Zebras excepted."))
	c.node.Kill()
	d.Start(t, "--listen", strings.TrimPrefix(c.node.URL, "http://"))
	goldie.thinking()

	refused := goldie.calls(readingFolio(clause), proposing(clause, was+" "+talkAddition))
	wantEqual(t, "a draft made before the read beside it", refused.Str("error"), "proposal_stale")
	wantMention(t, "what she is given", refused.Str("text"), was+" Zebras excepted.")
	wantEqual(t, "proposals", len(c.builder.All(l.path+"/proposals")), 0)
	wantEqual(t, "refusals on the record", len(c.builder.All("/events?type=proposal.refused")), 1)

	l.change(c.owner, textEdit(far.ID(), far.Str("text")+" Elsewhere."))
	redrafted := was + " Zebras excepted. " + talkAddition
	wantEqual(t, "her second draft", goldie.calls(proposing(clause, redrafted)).Str("state"), "pending")
	goldie.replies <- modeltest.Say("I have proposed it.")
	talkAnswered(c.builder, run)
	c.builder.Post(l.path+"/focus", harness.Obj{"folio_id": far.ID(), "seen": c.builder.Get(l.path).Int("version")})
	want := strings.NewReplacer(was, redrafted, far.Str("text"), far.Str("text")+" Elsewhere.").Replace(contract)
	wantEqual(t, "the download", strings.TrimSpace(c.builder.Get(l.path+"/markdown").Text), strings.TrimSpace(want))
}

func TestACoworkersProposalIsPinnedToWhatItReadInAnEarlierTurn(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	model, c := newSteeredModel(t, d), newCast(t, d)
	l := newLease(c.builder)
	turns := "/conversations/" + c.builder.Post("/bots/"+c.coworker(c.builder, l.root).id+"/conversations", harness.Obj{}).ID() + "/turns"
	say := func(work func()) {
		run := c.builder.Post(turns, harness.Obj{"text": "Go on."}).Str("run_id")
		model.thinking()
		work()
		model.replies <- modeltest.Say("Done.")
		talkAnswered(c.builder, run)
	}
	say(func() { model.calls(readingFolio(l.root)) })
	l.change(c.owner, textEdit(l.due, "Rent is due weekly."))
	l.change(c.owner, harness.Obj{"op": "remove", "folio_id": l.roof})
	say(func() {
		wantEqual(t, "a changed folio", model.calls(proposing(l.due, "Never.")).Str("error"), "proposal_stale")
		wantEqual(t, "a removed one", model.calls(proposing(l.roof, "Never.")).Str("error"), "proposal_stale")
		wantEqual(t, "once it has the new text", model.calls(proposing(l.due, "Rent is due weekly, in cash.")).Str("state"), "pending")
	})
}

func TestOutsideAuthorsArePinnedToWhatTheyRead(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		l := newLease(c.builder)
		bot := c.coworker(c.builder, l.root)
		read := talkFolio(bot, l.path, l.due).Int("revision")
		agent := newOutsideAgent(t, bot.Client)
		agent.call("", "read_folio", harness.Obj{"folio_id": l.rent})
		agent.call("", "search_document", harness.Obj{"query": "roof"})
		c.restart(t, d, func(away *harness.Node) {
			colleague := actor{Client: c.owner.On(away)}
			l.change(colleague, textEdit(l.due, "Rent is due weekly."))
			l.change(colleague, textEdit(l.roof, "The tenant mends the roof."))
		})

		for folio, present := range map[string]string{l.due: "due weekly", l.roof: "tenant mends"} {
			draft := harness.Obj{"change": textEdit(folio, "Reserved.")}
			wantMention(t, "over MCP", agent.call("proposal_stale", "file_proposal", draft).Str("text"), present)
			agent.call("", "file_proposal", draft)
		}
		agent.call("proposal_stale", "file_proposal", harness.Obj{"change": textEdit(l.due, "Never."), "base_revision": read})

		file := func(base int) harness.Reply {
			return bot.Do(http.MethodPost, l.path+"/proposals", harness.Obj{"anchor_id": l.due, "change": textEdit(l.due, "Never."), "base_revision": base})
		}
		wantMention(t, "by the API", file(read).Problem(409, "proposal_stale").Str("detail"), "Rent is due weekly.")
		wantInvalid(t, file(0), "base_revision")
		file(talkFolio(bot, l.path, l.due).Int("revision")).OK()

		out, err := harness.Command(t.Context(), []string{"DOCKET_URL=" + bot.URL, "DOCKET_TOKEN=" + bot.Token},
			"proposal", "file", l.due, "--text", "Never.", "--base-revision", fmt.Sprint(read)).CombinedOutput()
		wantEqual(t, "the CLI fails", err != nil, true)
		wantMention(t, "by the CLI", string(out), "Rent is due weekly.")
	})
}

func TestACoworkerSearchesAllItsDocumentsAndNoOthers(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		var roots []string
		for n := range 26 {
			roots = append(roots, c.builder.Post("/documents", harness.Markdown(fmt.Sprintf("# Lease %d\n\n## Pets\n\nThe tenant keeps zebra%d in the yard.\n", n, n))).ID()+".0")
		}
		agent := newOutsideAgent(t, c.coworker(c.builder, roots[:25]...).Client)
		search := func(query string) harness.JSON { return agent.call("", "search_document", harness.Obj{"query": query}) }
		wantEqual(t, "the newest", search("Who keeps zebra24?").Str("best.0.document"), "Lease 24")
		wantEqual(t, "in any form", search("yards").Int("total"), 25)
		wantEqual(t, "headings", search("pets").Int("total"), 25)
		wantEqual(t, "part of a word", search("EBRA24").Str("best.0.document"), "Lease 24")
		wantEqual(t, "words that the index leaves out", search("in the").Int("total"), 25)
		wantEqual(t, "one that it was not granted", search("zebra25").Int("total"), 0)
	})
}

func TestAnOutsideAgentPagesThroughItsDocuments(t *testing.T) {
	t.Parallel()
	c, roots := newCast(t, harness.SQLite(t)), make([]string, 151)
	for i := range roots {
		roots[i] = c.builder.Post("/documents", harness.Obj{"title": "Lease"}).ID() + ".0"
	}
	agent := newOutsideAgent(t, c.coworker(c.builder, roots...).Client)
	first := agent.call("", "list_documents", harness.Obj{})
	last := agent.call("", "list_documents", harness.Obj{"after": first.Str("next")})
	wantList(t, "the roots", harness.Column(append(first.List("documents"), last.List("documents")...), "root_folio_id"), roots...)
	wantEqual(t, "the last page's next", last.Str("next"), "")
}

func TestACoworkerReadsThePresentTextAndItsOwnProposals(t *testing.T) {
	t.Parallel()
	c, _ := talkCast(t, modeltest.OpenAI, talkEditor)
	l := newLease(c.builder)
	bot, start := c.coworker(c.builder, l.due), c.head()
	own := l.propose(bot, l.due, textEdit(l.due, "Rent is due weekly.")).OK().ID()
	wantEqual(t, "its pending proposal has a diff", len(bot.Get(l.path+"/proposals/"+own).List("diff")) > 0, true)
	rival := l.propose(c.coworker(c.builder, l.root), l.roof, textEdit(l.roof, "Secret rival.")).OK().ID()
	c.builder.Post(l.path+"/comments", harness.Obj{"anchor_id": l.due, "text": "Secret comment."})
	talkAnswered(c.builder, talkTurn(c.builder, l.path, l.due, "Secret turn."))
	l.change(c.owner, textEdit(l.due, "Rent is due yearly."))

	hidden := regexp.MustCompile(`Secret|Done\.|30 days`)
	for _, path := range []string{"", "/markdown", "/thread", "/thread?folio=" + l.due, "/proposals", "/proposals?state=stale", "/proposals/" + own} {
		text := bot.Get(l.path + path).Text
		wantEqual(t, "what leaks from "+path, hidden.FindString(text), "")
		wantEqual(t, path+" has what it should", slices.ContainsFunc([]string{"yearly", own}, func(s string) bool { return strings.Contains(text, s) }), true)
	}
	for _, path := range []string{"?as_of=" + start, "/markdown?as_of=" + start, "/blame"} {
		bot.Do(http.MethodGet, l.path+path, nil).Problem(403, "forbidden")
		c.viewer.Get(l.path + path)
	}
	bot.Do(http.MethodGet, l.path+"/proposals/"+rival, nil).Problem(404, "not_found")
	newOutsideAgent(t, bot.Client).call("failed", "get_proposal", harness.Obj{"proposal_id": rival})
}

func TestRenamingABlockTakesNoBlameForItsText(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	l := newLease(c.builder)
	for _, id := range []string{l.due, l.figures, l.repairs} {
		l.change(c.owner, harness.Obj{"op": "rename", "folio_id": id, "name": "Renamed"})
	}
	b, o := c.builder.id, c.owner.id
	wantList(t, "who wrote each folio", harness.Column(c.viewer.All(l.path+"/blame"), "changed_by.id"), b, b, b, b, o, b)
}
