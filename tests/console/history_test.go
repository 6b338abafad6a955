package console

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/eventstore/logtest"
	"docket/eventstore/sqlite"
	"docket/tests/browser"
	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/tooltest"
)

// downloaded returns what a link would save.
func downloaded(tab *browser.Tab, selector string) string {
	text, _ := tab.Eval(`fetch(document.querySelector(%s).href).then((r) => r.text())`, selector).Value.(string)
	return text
}

func TestInChromiumTheHistoryIsFilteredFollowedExplainedAndSealed(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := cast.New(t, d)
	l := doctest.NewLease(c.Builder)
	comment := func(as *harness.Client, text string) {
		as.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": text})
	}
	for i := range 50 {
		comment(c.Builder.Client, fmt.Sprint("Remark ", i, "."))
	}
	proposal := l.Propose(c.Coworker(c.Builder, l.Rent), l.Due, doctest.TextEdit(l.Due, hostile)).OK().ID()
	tab, second := browser.SignIn(c.Admin.Client, "/dashboard/history"), browser.SignIn(c.Viewer.Client, "/dashboard/history")
	const newest = ".lines li:first-child"

	tab.Fill("[name=correlation]", "half typ")
	c.Owner.Post(l.Path+"/proposals/"+proposal+"/accept", nil)
	tab.See(newest, "Changed a block to “<img")
	second.See(newest, "Test owner")
	tab.Press("ed")
	expect.Equal(t, "what was being typed", tab.Eval("document.activeElement.value").String(), `"half typed"`)
	expect.Equal(t, "a private coworker, to a viewer", strings.Contains(second.Text("main"), "Scout"), false)
	wantInert(t, tab)
	tab.Look("history")

	tab.Click(newest + " .what")
	tab.See("#data", "onerror")
	tab.Wait(`/Proposed a change.*Scout.*Accepted a proposal.*Changed a block/s.test(document.querySelector(".chain").innerText)`)
	expect.Contains(t, tab.Eval(`document.querySelector("#envelope .about a").href`).String(), "/documents/"+l.ID+"#folio-"+l.Due)
	expect.Contains(t, downloaded(tab, "[download]"), "folio.text_edited")
	wantInert(t, tab)
	tab.Look("history-event")
	tab.Click("#envelope a", "document-"+l.ID)
	tab.See("#following", "Lease")
	tab.Fill("[name=type]", "comment.added")
	tab.Click("#filters button")
	tab.See(newest, "Remark 49.")
	expect.Equal(t, "rows exported", strings.Count(downloaded(tab, "[href*='format=csv']"), "\r\n"), 51)

	tab.Click("#hold")
	tab.See("#following", "Held still")
	c.Restart(t, d, func(away *harness.Node) { comment(c.Builder.On(away), "While you were away.") })
	second.See(newest, "While you were away.")
	tab.See("#following", "1 newer event")
	tab.See(newest, "Remark 49.")
	tab.Look("history-held")
	tab.Click("#follow")
	tab.See(newest, "While you were away.")
	tab.Click(".pager a", "More")
	tab.See(newest, "Remark 0.")
	expect.Contains(t, c.Viewer.Get("//dashboard/history?from=yesterday").Text, "must be a position", `value="yesterday"`)
	expect.Contains(t, c.Viewer.Get("//dashboard/history?stream=document-none").Text, "No event matches")

	tab.Click(".tabs a", "Seal")
	tab.See("#seal .badge", "intact")
	tab.See("#checkpoint .code", strings.Split(c.Admin.Get("/audit/checkpoint").Text, "\n")[2])
	tab.See("#key", strings.TrimSpace(c.Admin.Get("/audit/key").Text))
	expect.Contains(t, downloaded(tab, "#export a"), "Remark 0.", "public_key")
	tab.Look("history-seal")
	page := c.Viewer.Get("//dashboard/history/seal").Text
	expect.Equal(t, "what is for admins, to a viewer", strings.Contains(page, "/audit/export") || strings.Contains(page, "Projections"), false)
	expect.Equal(t, "a projection that is not described", strings.Contains(c.Admin.Get("//dashboard/history/projections").Text, "<small></small>"), false)
	expect.Equal(t, "the projections, to a viewer", c.Viewer.Do(http.MethodGet, "//dashboard/history/projections", nil).Status, 403)

	tab.Click(".tabs a", "Projections")
	tab.Click("#projection-roster button")
	tab.See("#projection-roster [data-label=Generation]", "2")
	tab.See("#projection-roster .badge", "live")

	c.Node.Kill()
	log, err := sqlite.Open(t.Context(), d.Data+"/log.db")
	if err != nil {
		t.Fatal(err)
	}
	unreadable := logtest.Events(1)
	unreadable[0].Type, unreadable[0].Schema, unreadable[0].Data = "version.promoted", 1, []byte(`{"number":"seven"}`)
	logtest.Append(t, log, "buildout-unreadable", 0, unreadable...)
	_ = log.Close()
	d.Launch(t, "--listen", strings.TrimPrefix(c.Node.URL, "http://"))
	tab.See("#projection-board .badge", "failed")
	tab.Look("history-projections")
	tab.Click("#failure-board a")
	tab.See("#data", "seven")
}

func TestInChromiumARunIsWatchedDecidedCancelledAndSavedAsACase(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, tooltest.Answering("write", mcptest.Answer{Text: "Written. " + hostile}))
	tab, second := browser.SignIn(w.Builder.Client, "/dashboard/runs"), browser.SignIn(w.Admin.Client, "/dashboard/runs")
	tab.See(".empty", "No runs yet")
	run := w.Say(`box.write {"note":"Renew the lease"}`)
	second.See("#run-"+run, "waiting")
	tab.Click("#run-" + run + " a")
	tab.See(".steps .approval", "Renew the lease")
	tab.Look("run-waiting")
	tab.Click(".approval button", "Allow")
	tab.See("#output", "Written. <img")
	second.See("#run-"+run, "succeeded")
	tab.See("#facts", w.Admin.Get("/runs/"+run).Str("instruction_digest"))
	expect.Equal(t, "steps", tab.Eval(`({n: document.querySelectorAll(".steps > li").length})`).Int("n"), len(w.Admin.Get("/runs/"+run).List("steps")))
	tab.Gone("#cancel, #save")
	wantInert(t, tab)
	tab.Look("run")
	expect.Equal(t, "another's run", w.Owner.Do(http.MethodGet, "//dashboard/runs/"+run, nil).Status, 404)

	hung := w.Say("hang " + hostile)
	tab.Go("/dashboard/runs/" + hung)
	tab.Click("#cancel button")
	tab.See("#facts .badge", "cancelled")
	second.See("#run-"+hung, "cancelled")

	job := w.Builder.Post("/jobs", harness.Obj{"objective": "Survey the leases", "lanes": []harness.Obj{
		{"task_id": "survey", "specialist": w.Bot, "tier": "mid", "prompt": "List them."},
	}}).ID()
	second.See("#runs", "Lane survey of “Survey the leases”")
	expect.Contains(t, w.Builder.Get("//dashboard/runs/"+w.Builder.Get("/jobs/"+job).Str("lanes.0.run_id")).Text, "/dashboard/jobs/"+job+"#lane-survey")

	r := buildtest.NewRelease(w.Builder, buildtest.EchoBundle("", 1, buildtest.SoundCases...))
	trial := r.Build().Str("results.cases.0.run_ids.0")
	second.See("#run-"+trial, "Case 1 of")
	wantInert(t, second)
	second.Look("runs")
	expect.Equal(t, "a viewer's way to save a case", strings.Contains(w.Viewer.Get("//dashboard/runs/"+trial).Text, "Save the case"), false)
	tab.Go("/dashboard/runs/" + trial)
	expect.Contains(t, tab.Eval(`document.querySelector("#origin").href`).String(), r.Path)
	tab.Click("#save summary")
	tab.Fill("[name=description]", "Seen in the wild")
	tab.Look("run-trial")
	tab.Click("#save button")
	next := "/buildouts/" + r.Buildout + "/versions/2"
	tab.Wait(`location.pathname.endsWith(%s)`, next)
	expect.Equal(t, "the saved case", r.Get(next).Str("bundle.evals.3.description"), "Seen in the wild")
}
