package console

import (
	"fmt"
	"strings"
	"testing"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/wordtest"
)

const hire = `# Boat Hire Agreement

1. <span class="header_2" id="1">Boats</span>
    1. **Hire.** The <span class="term">Owner</span> lets the boats to the Hirer for **30 days**, at the rates below.[^1]
    2. **Care.** The Hirer must not:
        a. sink a boat; or
        b. lend one to anybody else.
2. **Rates**
    1. **By the day.** The Hirer pays each week.

| Boat | Rate |
|---|--:|
| Punt | 20 |
| Skiff | 35 |

[^1]: A day ends at dusk.
`

func TestInChromiumADocumentReadsAsAPageAndItsChangesAreDecidedByKey(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	l := doctest.Lease{Path: "/documents/" + c.Builder.Post("/documents", harness.Markdown(hire)).ID()}
	folios := c.Builder.Get(l.Path).List("folios")
	find := func(words string) harness.JSON {
		for _, f := range folios {
			if strings.Contains(f.Str("text"), words) {
				return f
			}
		}
		t.Fatalf("no folio says %q", words)
		return harness.JSON{}
	}
	rewrite := func(old, words string) string {
		f := find(old)
		l.Propose(c.Owner, f.ID(), doctest.TextEdit(f.ID(), strings.Replace(f.Str("text"), old, words, 1))).OK()
		return f.ID()
	}
	term, care := rewrite("30 days", "45 days"), find("Care").Str("parent_id")
	l.Propose(c.Owner, care, harness.Obj{"op": "remove", "folio_id": care}).OK()
	rewrite("| Skiff | 35", "| Skiff | 40")
	tab := browser.SignIn(c.Builder.Client, "/dashboard"+l.Path)
	tab.Live()
	tab.See(folioCard(term)+" ins strong", "45")
	tab.See("[data-struck] del", "sink a boat")
	tab.See("td ins", "40")
	tab.See("#note-1", "dusk")
	expect.Lacks(t, tab.Text("#canvas"), "**", "<span", "|", "[^")
	expect.Equal(t, "whether numbers step in with their clauses", tab.Eval(`(() => {
		const left = (words) => [...document.querySelectorAll(".numbered")].find((p) => p.textContent.includes(words)).firstChild.getBoundingClientRect().left;
		return left("Boats") < left("Hire.") && left("Hire.") == left("Care.") && left("Care.") < left("sink");
	})()`).Value, any(true))

	weekly := find("each week").ID()
	tab.Click(folioCard(weekly))
	tab.Fill("#composer textarea", "We can offer this. "+hostile)
	tab.Click("[name=external]")
	tab.Eval(`document.getElementById("composer").requestSubmit()`)
	tab.See(".remark[data-external]", "We can offer this.")
	expect.Equal(t, "the comment's external", c.Builder.Get(l.Path+"/thread").At("items.3.external").Value, any(true))
	wantInert(t, tab)
	tab.Wait(`(() => {
		const [text, notes] = [document.querySelector(%s), document.querySelector(".notes")].map((e) => e.getBoundingClientRect());
		return notes.left > text.right && notes.top < text.bottom && notes.bottom > text.top;
	})()`, folioCard(weekly))
	tab.Look("document-page")

	tab.Click(folioCard(weekly))
	tab.Press("]]")
	tab.See(".proposal:focus", "45")
	tab.Press("a")
	tab.See(".proposal:focus", "would remove")
	tab.Press("][r")
	tab.See(".proposal:focus", "Skiff")
	tab.Press("a")
	tab.Gone("#changes")
	tab.See(".folio:focus", "each week")
	expect.List(t, "the proposals", harness.Column(c.Builder.All(l.Path+"/proposals"), "state"), "accepted", "rejected", "accepted")
}

// watchUpdates has the page note the size of each refresh's request and answer.
const watchUpdates = `void (window.updates = [], window.send = fetch, fetch = async (to, how) => {
	const answer = await send(to, how);
	if (to.split("#")[0] == location.href.split("#")[0]) updates.push({sent: how?.body?.length ?? 0, got: (await answer.clone().text()).length});
	return answer;
})`

// wantAsIfReloaded checks that a live page has the folios, in the places, that the server would now draw.
func wantAsIfReloaded(tab *browser.Tab) {
	tab.Wait(`!document.body.matches(".loading")`)
	tab.Eval(`send(location.href).then((r) => r.text()).then((page) => void (window.fresh = new DOMParser().parseFromString(page, "text/html")))`)
	tab.Wait(`new Set([document, fresh].map((d) => [...d.querySelectorAll("[data-pieces] [data-rev]")]
		.map((e) => [e.id, e.parentNode.id, e.dataset.rev, e.querySelector(".wording")?.textContent]).join())).size == 1`)
}

func TestInChromiumALiveUpdateSendsOnlyTheFoliosThatChanged(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	var source strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&source, "The Supplier will deliver **lot %d** to the Customer, at the place and time that the Order Form gives for it.\n\n", i+1)
	}
	id := c.Builder.Post("/documents", harness.Markdown("# Lots\n\n"+source.String())).ID()
	l := doctest.Lease{Path: "/documents/" + id}
	tab := browser.SignIn(c.Viewer.Client, "/dashboard"+l.Path)
	tab.Live()
	tab.Eval(watchUpdates)
	l.Change(c.Builder, doctest.TextEdit(id+".2", "Nothing is delivered."))
	tab.See(folioCard(id+".2"), "Nothing is delivered.")
	l.Change(c.Builder, harness.Obj{"op": "move", "folio_id": id + ".900", "parent_id": id + ".0"})
	l.Change(c.Builder, harness.Obj{"op": "remove", "folio_id": id + ".1"})
	tab.Gone(folioCard(id + ".1"))
	wantAsIfReloaded(tab)
	whole := tab.Eval(`({size: fresh.documentElement.outerHTML.length})`).Int("size")
	for _, update := range tab.Eval("({updates})").List("updates") {
		t.Logf("of a page of %d bytes, an update sent %d and got %d", whole, update.Int("sent"), update.Int("got"))
		if update.Int("got") > whole/50 {
			t.Error("an update is over a fiftieth of the page")
		}
	}
}

func TestInChromiumAWordFileHasItsLabelsTablesAndTheOtherSidesChanges(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	upload := func(path string, file []byte) harness.Reply {
		return c.Builder.Post(path, harness.File{Type: wordtest.MediaType, Content: string(file)})
	}
	original := wordtest.File(wordtest.Agreement())
	l := doctest.Lease{Path: "/documents/" + upload("/documents", original).ID()}
	c.Builder.Post(l.Path+"/rounds", harness.Obj{})
	tab := browser.SignIn(c.Builder.Client, "/dashboard"+l.Path)
	tab.Live()
	tab.Eval(watchUpdates)
	tab.See(".numbered", "(b) under $10 (see *, and <Schedule>).")
	tab.See(".grid tr > td + td", "$400 a month")
	tab.See("#note-1", "At the base rate.")

	upload(l.Path+"/rounds", wordtest.Replaced(t, original,
		wordtest.Run("$400 a month"), wordtest.Del("$400")+wordtest.Ins("$450")+wordtest.Run(" a month"), "Neither party", "Either party"))
	tab.See(".grid td ins", "450")
	tab.See(".grid .verdict", wordtest.Them)
	tab.Click("#changes button", "1 undisclosed")
	tab.See(".proposal:focus .undisclosed", "without tracking")
	tab.See(".proposal:focus ins", "Either")
	tab.Look("document-word")

	tab.Click(".grid .folio", "Customer")
	tab.Press("j")
	tab.See(".folio:focus", "To be named")
	tab.Click(".folio", "Invoices")
	tab.Press("n")
	tab.Fill(".editor textarea", "Invoices are sent by post.")
	tab.Click(".editor button", "Insert")
	tab.See(".numbered", "1.3 Late sums")
	wantAsIfReloaded(tab)

	tab.Go("/")
	tab.See("#proposals", wordtest.Them)
	tab.See("#proposals .undisclosed", "without tracking")
}
