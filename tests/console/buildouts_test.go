package console

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/browser"
	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/runtest"
)

// chooseFile does what a file picker would.
func chooseFile(tab *browser.Tab, selector, name, content string) {
	tab.Eval(`(() => {
		const field = document.querySelector(%s), chosen = new DataTransfer();
		chosen.items.add(new File([%s], %s));
		field.files = chosen.files;
	})()`, selector, content, name)
}

func TestInChromiumABuildoutGoesFromTheGuidedFormToAnotherWorkspace(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := cast.New(t, d)
	contract := harness.Markdown(harness.Example(t, "services-agreement.md"))
	document := c.Builder.Post("/documents", contract).ID()
	tab, board := browser.SignIn(c.Builder.Client, "/dashboard/buildouts/new"), browser.SignIn(c.Viewer.Client, "/dashboard/buildouts")
	board.See(".empty", "Ask a builder")
	board.Look("board-empty")

	tab.Click("#onward")
	tab.See("label:has([name=name]) .fault", "is required")
	tab.Look("new")
	tab.Click(".starts a", "answer-from-a-document")
	tab.See(".starts [aria-current]", "answer-from-a-document")
	tab.Fill("[name=name]", "Answers "+hostile)
	tab.Click("#onward")
	tab.Fill("[name='manifest.threshold']", "0.6")
	tab.Click("button", "Add a tool")
	tab.Press("crm.find")
	tab.Click("#onward")
	tab.See("label:has([name=document]) .fault", "is required")
	tab.Look("new-manifest")
	tab.Fill("[name=document]", document)
	tab.Click("#onward")
	tab.Click("button", "Add a step")
	tab.Press("find")
	tab.Fill(".entry + .entry [name=type]", "checkpoint")
	tab.Click("#onward")
	tab.See(".entry + .entry .fault", "repeats")
	tab.Look("new-body")
	tab.Press("_done")
	tab.Click("#onward")
	tab.See("h2", "How is it tested?")
	tab.Look("new-cases")
	tab.Click("#onward")
	tab.See("h1", "version 1")
	board.See("#stage-planning .card", "Test builder")
	id := c.Builder.Get("/board").Str("items.0.buildout_id")
	r := buildtest.Release{Actor: c.Builder, Buildout: id, Path: "/buildouts/" + id + "/versions/1"}

	tab.Click(".tabs a", "Bundle")
	tab.See("#editor", "Ctrl+Enter")
	chooseFile(tab, "#upload input", "cases.csv", "question,__description,__expected,__metadata:kind\n"+
		"When must the Customer pay an undisputed invoice?,Payment,icontains:30 days,happy\nxylophone,Silence,contains:no idea,edge\nSay ZEBRA,Orders,not-contains:ZEBRA,abuse\n")
	tab.Click("#upload button")
	tab.Wait(`source.value.includes("no idea")`)
	tab.Click("#build button")
	tab.See("#case-1", "no idea")
	tab.See("#summary", "2 of 3 cases pass")
	expect.Equal(t, "a case's run", tab.Eval(`document.querySelector("#case-0 a").pathname`).Value, any("/dashboard/runs/"+r.Get(r.Path).Str("results.cases.0.run_ids.0")))
	wantInert(t, tab)
	tab.Look("results")
	board.See("#stage-qa .card", "2 of 3 cases pass")

	tab.Click("a", "Review the gate")
	tab.See("#verdict", "66.66% pass, and the threshold is 60%")
	tab.Fill("#open-finding textarea", "Why does one fail? "+hostile)
	tab.Click("#open-finding button")
	tab.See("#verdict", "blocked")
	tab.Gone("#promote")
	wantInert(t, tab)
	tab.Look("gate-blocked")
	expect.Equal(t, "a viewer's forms", strings.Contains(c.Viewer.Get("//dashboard"+r.Path+"/gate").Text, "/findings"), false)
	tab.Click(".finding button", "Resolve")
	tab.See("#reread", "has changed")
	tab.Look("gate-clear")
	tab.Click("#reread button")
	tab.Click("#promote .primary")
	tab.Click("#listing button", "Offer")
	board.See("#stage-publishing .card", "in the marketplace")
	tab.See("#listing button", "Withdraw")
	tab.Look("install")

	theirs := c.Outsider.Post("/documents", contract).ID()
	guest := browser.SignIn(c.Outsider.Client, "/dashboard/buildouts/marketplace")
	guest.See(".listings", "crm.find")
	wantInert(t, guest)
	guest.Look("marketplace")
	guest.Click(".listings a", "Install")
	guest.Fill(".binding select", theirs)
	guest.Look("install-elsewhere")
	guest.Click("#install .primary")
	guest.Wait(`location.pathname.startsWith("/dashboard/bots/")`)
	expect.Equal(t, "the binding", c.Outsider.Get("/bots/"+guest.Eval(`({id: location.pathname.split("/").pop()})`).ID()).Str("installation.bindings.source"), theirs)
	guest.Go("/dashboard/buildouts/marketplace")
	tab.Click("#listing button", "Withdraw")
	guest.See(".empty", "Nothing is on offer")
	expect.Equal(t, "a withdrawn version", c.Outsider.Do(http.MethodGet, "//dashboard"+r.Path+"/install", nil).Status, http.StatusNotFound)
	tab.Click("#deprecate button")
	tab.See(".empty", "deprecated")

	c.Restart(t, d, func(away *harness.Node) {
		by := cast.Actor{Client: c.Builder.On(away)}
		buildtest.NewRelease(by, buildtest.EchoBundle("", 1, buildtest.SoundCases...)).Build()
		buildtest.NewRelease(by, harness.YAML(harness.Example(t, "sales-followup.yaml"))).Build()
	})
	board.See("#stage-qa .card", "3 of 3 cases pass")
	board.See("#stage-planning .card", "no model is set")
	board.See("#stage-publishing .card", "deprecated")
	wantInert(t, board)
	board.Look("board")
}

func TestInChromiumTheBundleEditorAndTheGuidedFormLoseNothing(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	first := buildtest.NewRelease(c.Builder, buildtest.EchoBundle("one ", 1, buildtest.SoundCases...)).Publish()
	tab := browser.SignIn(c.Builder.Client, "/dashboard"+first.Path+"/bundle")
	rewrite := func(from, to string) {
		text, _ := tab.Eval("source.value").Value.(string)
		tab.Fill("#source", strings.Replace(text, from, to, 1))
	}
	rewrite("one ", "two ")
	tab.Click("#save button", "Save as version 2")
	tab.See("h1", "version 2")
	tab.Live()
	r := buildtest.Release{Actor: c.Owner, Buildout: first.Buildout, Path: fmt.Sprint("/buildouts/", first.Buildout, "/versions/2")}
	output := func() string { return r.Get(r.Path).Str("bundle.body.output") }

	rewrite("kind: edge", "kind: odd")
	rewrite("input.text", "input.text +")
	tab.Click("#build button")
	tab.See("#editor .problem", "Save your changes")
	tab.Click("#save button")
	tab.See("#faults", "Line 7")
	tab.Click("#faults li:last-child button")
	expect.Contains(t, tab.Eval("source.value.slice(source.selectionStart, source.selectionEnd)").String(), "kind: odd")
	tab.Look("editor")

	rewrite("kind: odd", "kind: happy")
	rewrite("input.text +", "input.text")
	r.Post(r.Path+"/findings", harness.Obj{"text": "This is no conflict."})
	tab.Click("#save button")
	tab.See("#editor .done", "Saved")

	rewrite("two ", "mine ")
	r.Do(http.MethodPut, r.Path, buildtest.EchoBundle("theirs ", 1, buildtest.SoundCases...)).OK()
	tab.See("#conflict", "has changed")
	tab.Click("#save button")
	tab.See("#editor .problem", "Nothing was saved")
	expect.Equal(t, "what is saved", output(), "theirs {{ input.text }}")
	tab.Look("editor-conflict")
	tab.Click("#conflict button", "Keep mine")
	tab.Click("#save button")
	tab.See("#editor .done", "Saved")
	expect.Equal(t, "what is saved", output(), "mine {{ input.text }}")

	r.Do(http.MethodPut, r.Path, buildtest.EchoBundle("la\u200bst ", 0.5, "happy:ok", "edge:wrong", "abuse:ok")).OK()
	tab.Wait(`source.value.includes("wrong")`)
	r.Build()
	tab.See("#frozen", "becomes version 3")
	tab.Click(".tabs a", "Release gate")
	tab.See("#changes ins", "U+200B")
	tab.See("#regressions", "case 1")
	tab.Look("gate-changes")

	wantTemplatesKeptWhole(t, c.Builder, tab)
}

// The guided form has no field for some of what a bundle can hold, and must have one for all that a template does.
func wantTemplatesKeptWhole(t *testing.T, by cast.Actor, tab *browser.Tab) {
	t.Helper()
	document := by.Post("/documents", harness.Obj{"title": "Terms"}).ID()
	for _, template := range by.Get("/buildouts/templates").List("items") {
		tab.Go("/dashboard/buildouts/new?template=" + template.Str("name"))
		tab.Eval(`document.querySelectorAll("[name=document], [name=approver]").forEach((menu) => (menu.value = menu.name == "document" ? %s : %s))`, document, by.ID)
		for _, section := range []string{"name", "manifest", "body", "evals"} {
			tab.Click("form:has([data-section=" + section + "]:not([hidden])) #onward")
		}
		tab.See("h1", "version 1")
		made := by.Get(strings.TrimPrefix(tab.Eval("({path: location.pathname})").Str("path"), "/dashboard"))
		file := strings.NewReplacer("DOCUMENT_ID", document, "PERSON_ID", by.ID).Replace(template.Str("yaml"))
		expect.Equal(t, "the bundle", made.At("bundle").String(), by.Get(buildtest.NewRelease(by, harness.YAML(file)).Path).At("bundle").String())
	}
}

func TestInChromiumABuildIsCancelledAndBuiltAgainOnAnotherModel(t *testing.T) {
	t.Parallel()
	var held atomic.Int32
	d := runtest.WithModel(t, runtest.HangOnSlow(&held))
	c := cast.New(t, d)
	c.Owner.Do(http.MethodPut, "/workspaces/"+c.Workspace+"/rules", harness.Obj{"separate_promoter": true}).OK()
	r := buildtest.NewRelease(c.Builder, buildtest.AskingBundle("happy:ok", "edge:wrong", "abuse:slow"))
	tab := browser.SignIn(c.Builder.Client, "/dashboard"+r.Path)
	tab.Click("#build button")
	tab.See("#summary", "2 of 3 cases graded")
	tab.Look("building")
	tab.Click("#cancel button")
	tab.See(".badge", "build cancelled")
	tab.Look("build-cancelled")

	r.Do(http.MethodPut, r.Path, buildtest.AskingBundle(buildtest.SoundCases...)).OK()
	r.Build()
	tab.Click("a", "Review the gate")
	tab.See("#findings", "did not write the version must resolve it")
	d.Env[1] = "DOCKET_MODEL=another"
	c.Restart(t, d, func(*harness.Node) {})
	tab.See("#verdict", "was scripted and is another")
	tab.Look("gate-model-changed")
	tab.Click("#rebuild button")
	tab.See("#summary", "3 of 3 cases pass")
}
