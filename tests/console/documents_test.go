package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func folioCard(id string) string { return `[id="folio-` + id + `"]` }

func wantCards(tab *browser.Tab, labels string) {
	tab.Wait(`[...document.querySelectorAll(".folios > .folio")].map((c) => c.dataset.depth + c.querySelector(".face").textContent.trim()).join(" ") == %s`, labels)
}

func TestInChromiumTheCanvasEditsByKeyboardAndLosesNobodysText(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := cast.New(t, d)
	tab := browser.SignIn(c.Builder.Client, "/dashboard/documents")
	tab.See(".empty", "No documents yet")
	tab.Click("summary", "Import")
	tab.Look("documents-empty")
	tab.Eval(`(() => {
		const chosen = new DataTransfer();
		chosen.items.add(new File([%s], "terms.md"));
		document.querySelector("[type=file]").files = chosen.files;
	})()`, "# Terms\n\n## Fees\n\nMonthly.\n\nIn euros.\n")
	tab.Click("button", "Import")
	wantCards(tab, "0Terms 1Fees 2Monthly. 2In euros.")
	tab.See("#no-model", "DOCKET_MODEL_URL")
	id := c.Builder.Get("/documents").Str("items.0.id")
	l, page := doctest.Lease{Path: "/documents/" + id}, "/dashboard/documents/"+id
	second := browser.SignIn(c.Viewer.Client, page)
	second.Gone("#tools, #composer .primary")

	tab.Click(".folio", "Fees")
	tab.Press(kb.ArrowDown + "JH")
	wantCards(second, "0Terms 1Fees 2In euros. 1Monthly.")
	tab.Press("LK")
	wantCards(second, "0Terms 1Fees 2Monthly. 2In euros.")
	tab.Press("n")
	tab.Fill(".editor textarea", "Net.")
	tab.Press(kb.Tab + kb.Enter)
	tab.See(".folio:focus", "Net.")
	wantCards(second, "0Terms 1Fees 2Monthly. 2Net. 2In euros.")
	tab.Press(kb.Delete)
	tab.See(".folio:focus", "Monthly.")

	tab.Press(kb.Enter)
	tab.Fill(".editor textarea:focus", "Monthly. In adv")
	l.Change(c.Owner, doctest.TextEdit(id+".2", "Weekly. "+hostile))
	second.See(".folio", "Weekly.")
	wantInert(t, second)
	tab.Press("ance." + kb.Tab + kb.Enter)
	tab.See(".theirs", "Weekly.")
	wantInert(t, tab)
	expect.Contains(t, c.Owner.Get(l.Path+"/markdown").Text, "Weekly.")
	tab.Look("document-conflict")
	l.Change(c.Owner, doctest.TextEdit(id+".3", "In pounds.")) // another folio's change is no conflict
	tab.Click("button", "Replace it with mine")
	wantCards(second, "0Terms 1Fees 2Monthly. In advance. 2In pounds.")

	tab.See(".folio:focus", "In advance.")
	tab.Press("k" + kb.Enter)
	tab.Fill("[name='change.guide']", "Be exact.")
	tab.Fill("[name='change.name']", "Charges")
	tab.Press(kb.Enter)
	second.See(".guide", "Be exact.")
	tab.See(".folio:focus", "Charges")
	tab.Press("g")
	tab.Fill("#composer textarea:focus", "Agreed?")
	tab.Press(kb.Tab + kb.Enter)
	second.See(".remark", "Agreed?")
	second.See(".remark a", "Charges")

	c.Restart(t, d, func(away *harness.Node) {
		l.Change(cast.Actor{Client: c.Owner.On(away)}, harness.Obj{"op": "insert", "after_id": id + ".3", "kind": "data", "name": "Rates", "fields": harness.Obj{"day": 1}})
	})
	tab.Click(".folio", "Rates")
	tab.Click("#tools button", "Edit")
	tab.Fill("[name='change.fields']", `{"day": 9007199254740993}`)
	tab.Click("button", "Save")
	second.See(".values", "9007199254740993")

	second.Click(".tabs a", "History")
	second.See("tr[data-op=replace]", "9007199254740993")
	second.Fill("#step", "8")
	second.See("#deed", "Test owner edited")
	second.See("ins", "Weekly")
	wantInert(t, second)
	second.Look("document-history")
	second.Fill("#step", "1")
	wantCards(second, "0Terms 1Fees 2Monthly. 2In euros.")
	expect.Equal(t, "the export of that step", second.Eval(`fetch(document.querySelector("[download]").href).then((r) => r.text())`).Value, any("# Terms\n\n## Fees\n\nMonthly.\n\nIn euros.\n"))

	tab.Click(".trail a")
	tab.See("#shelf", "Terms")
	tab.Look("documents")
	tab.Click("summary", "New document")
	tab.Fill("#new-document [name=title]", "Blank")
	tab.Press(kb.Enter)
	tab.Click("button", "Add the first folio")
	tab.Look("document-new")
	tab.Press("First." + kb.Tab + kb.Enter)
	wantCards(tab, "0Blank 1First.")
}

func TestInChromiumASaveIsOneCommandAndGoldiesProposalIsNoConflict(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	goldie, c := doctest.NewSteeredModel(t, d), cast.New(t, d)
	id := c.Builder.Post("/documents", harness.Markdown("# Hire\n\n1. **Boats**\n    1. Pay in 30 days.\n    2. **Care.** Do not:\n        a. sink it.\n")).ID()
	l, clause := doctest.Lease{Path: "/documents/" + id}, id+".2"
	tab := browser.SignIn(c.Builder.Client, "/dashboard/documents/"+id)
	tab.Live()
	open := func() {
		tab.Click(folioCard(clause))
		tab.Click("#tools button", "Edit")
	}
	propose := func(text string) {
		run := doctest.Turn(c.Builder, l.Path, clause, "Be kinder.")
		goldie.Thinking()
		goldie.Calls(doctest.Proposing(clause, text))
		goldie.Replies <- modeltest.Say("Proposed.")
		runtest.Answered(c.Builder, run)
		tab.See("#moving-on", "accepts 1 proposal")
	}
	save := func(want string) {
		tab.Click(".editor button", "Save")
		tab.Gone("#canvas .editor")
		saved := doctest.Folio(c.Builder, l.Path, clause)
		expect.Equal(t, "what was saved", saved.Str("name")+": "+saved.Str("text"), want)
	}
	tab.Look("document-clauses")

	open()
	tab.Fill(".editor textarea", "1. Pay in cash, in 30 days.")
	tab.Fill(".editor [name='change.name']", "Payment")
	l.Change(c.Owner, harness.Obj{"op": "rename", "folio_id": clause, "name": "Fees"})
	tab.Click(".editor button", "Save")
	tab.See(".theirs", "Fees")
	expect.Equal(t, "the text, while the name is not saved", doctest.Folio(c.Builder, l.Path, clause).Str("text"), "1. Pay in 30 days.")
	tab.Click("button", "Replace it with mine")
	tab.Gone("#canvas .editor")

	open()
	tab.Fill(".editor textarea", "1. Pay by card, in 30 days.")
	propose("1. Pay in cash, in 45 days.")
	tab.See(".beside-editor", "sets it aside")
	tab.Look("document-editor-and-proposal")
	save("Payment: 1. Pay by card, in 30 days.")

	propose("1. Pay by card, in 60 days.")
	tab.Click("#tools button", "Edit")
	tab.See(".editor .note", "starts from Goldie's proposal")
	tab.Fill(".editor textarea", "1. Pay by card, in 60 days or less.")
	tab.Fill(".editor [name='change.name']", "Terms")
	save("Terms: 1. Pay by card, in 60 days or less.")
	expect.List(t, "her proposals", harness.Column(c.Builder.All(l.Path+"/proposals"), "state"), "stale", "accepted")
}

func TestInChromiumABuilderWithNoProjectCanMakeOneOnTheShelf(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	builder := c.Member(c.Admin.Post("/workspaces", harness.Obj{"name": "New"}).ID(), "builder")
	tab := browser.SignIn(builder.Client, "/dashboard/documents")
	tab.Fill("#new-project [name=name]", "Contracts")
	tab.Click("#new-project button")
	tab.See("#new-document", "New document")
	tab.Gone("#new-project")
}

func TestInChromiumMovingOnAcceptsOnlyWhatTheCanvasHasShown(t *testing.T) {
	t.Parallel()
	replies := make(chan modeltest.Reply, 8)
	c, _ := runtest.NewCast(t, modeltest.OpenAI, func(r modeltest.Request) (reply modeltest.Reply) {
		select {
		case reply = <-replies:
		case <-r.Context.Done():
		}
		return reply
	})
	l := doctest.NewLease(c.Builder)
	l.Change(c.Builder, doctest.TextEdit(l.Roof, strings.Repeat("The landlord mends the roof.\n\n", 60)))
	propose := func(words string, change harness.Obj) {
		reply := modeltest.Use("file_proposal", harness.Obj{"change": change, "memo": "As you asked."})
		reply.Text = words
		replies <- reply
	}
	states := func() string { return strings.Join(harness.Column(c.Builder.All(l.Path+"/proposals"), "state"), " ") }
	page := "/dashboard/documents/" + l.ID
	tab, second := browser.SignIn(c.Builder.Client, page), browser.SignIn(c.Owner.Client, page)
	ask := func(text string) {
		tab.Fill("#composer textarea", text)
		tab.Click("button", "Ask Goldie")
		tab.See("[data-kind=turn]", text)
	}

	tab.Live()
	tab.Fill("#composer textarea", "Be kinder.")
	tab.Click(folioCard(l.Rent))
	tab.Click("button", "Ask Goldie")
	second.See("[data-kind=turn] a", "Rent")
	propose("Let me see.", doctest.TextEdit(l.Due, "Rent is due within 45 days."))
	propose("", harness.Obj{"op": "edit_fields", "folio_id": l.Figures, "fields": harness.Obj{"amount": 850, "currency": "EUR"}})
	tab.See(".run", "Let me see.")
	tab.See(".run .badge", "running")
	tab.See(folioCard(l.Due)+" ins", "45")
	tab.See(folioCard(l.Figures)+" tr[data-op=delete]", "deposit")
	replies <- modeltest.Say("I have **softened** it. " + hostile)
	second.See("[data-kind=answer] strong", "softened")
	wantInert(t, second)
	second.Gone(".fate, #moving-on")
	second.Click(".folio", "Repairs")

	tab.Reload()
	tab.See("#anchor-name", "Rent")
	tab.Click(folioCard(l.Due) + " [name=reason]")
	tab.See("#moving-on", "accepts 2 proposals")
	tab.Look("document-proposals")
	tab.Click(folioCard(l.Figures)+" button", "Reject")
	tab.See("#moving-on", "accepts 1 proposal:")
	tab.Click(folioCard(l.Due) + " .caption")
	tab.Click("#tools button", "Edit")
	tab.Wait(`document.querySelector("#canvas .editor textarea")?.value == "Rent is due within 45 days."`)
	expect.Equal(t, "after a reload, a rejection, reading it, and another's selection", states(), "pending rejected")
	tab.Click(".folio", "Repairs")
	second.See(".remark", "when Test builder moved on")

	// It lands past a long block, off the screen, and is taller than the screen.
	tab.Eval(`void (window.send = fetch, fetch = (to, how) => send(to, how).then((r) => to.endsWith("/turns") ? (fetch = send, Promise.reject()) : r))`)
	ask("Add pets.")
	tab.See("#composer .problem", "try again")
	tab.Click("button", "Ask Goldie")
	tab.Gone("#composer .problem")
	expect.Equal(t, "turns, after one whose answer was lost", strings.Count(c.Builder.Get(l.Path+"/thread").Text, "Add pets."), 1)
	propose("", harness.Obj{"op": "insert", "after_id": l.Repairs, "kind": "module", "name": "Pets", "children": []harness.Obj{{"kind": "content", "text": "No cats." + strings.Repeat("\n\nNor mice.", 30)}}})
	replies <- modeltest.Say("Added.")
	tab.See("#moving-on", "1 proposal not yet seen")
	second.See(folioCard(l.Roof)+" + .landing", "No cats.")
	ask("And dogs?")
	replies <- modeltest.Reply{Status: http.StatusBadRequest, Text: "Not today."}
	tab.See(".run .badge", "failed")
	expect.Equal(t, "after moving on from what was not shown", states(), "accepted rejected pending")
	tab.Click("#moving-on button")
	tab.Eval(`new Promise((glanced) => setTimeout(glanced, 1200))`)
	expect.Contains(t, tab.Text("#moving-on"), "1 proposal not yet seen")
	tab.Click("#moving-on button")
	tab.See("#moving-on", "accepts 1 proposal:")
	tab.Look("document-insertion")
	tab.Press(kb.Escape + kb.ArrowUp)
	second.Wait(`document.querySelector(".folio[aria-label=Pets]")`)

	tab.Go(page + "/blame")
	tab.See(folioCard(l.Due)+" .authorship", "Goldie")
	tab.See(folioCard(l.Due)+" .authorship", "Accepted when Test builder moved on")
	tab.Look("document-blame")
}

func TestInChromiumAProposedHeadingIsShownAndAccepted(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	d, _ := doctest.ProposeAHeading(c)
	tab := browser.SignIn(c.Builder.Client, "/dashboard"+d.Path)
	tab.See(".folio ins", "Data")
	tab.Look("proposed-heading")
	tab.Click("button", "Accept")
	tab.See(".folio h2", "2. Data Privacy")
}
