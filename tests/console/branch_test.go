package console

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"docket/domain/file"
	"docket/domain/lane"
	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

const exportDiff = `diff --git a/orders/export.go b/orders/export.go
new file mode 100644
--- /dev/null
+++ b/orders/export.go
@@ -0,0 +1,13 @@
+package orders
+
+import "encoding/csv"
+
+// Export writes one row for each order.
+func Export(w *csv.Writer, orders []Order) error {
+	for _, o := range orders {
+		if err := w.Write([]string{o.ID, o.Total.String()}); err != nil {
+			return err
+		}
+	}
+	return w.Error() // ` + "\u202e" + hostile + `
+}
diff --git a/orders/routes.go b/orders/routes.go
index 1111111..2222222 100644
--- a/orders/routes.go
+++ b/orders/routes.go
@@ -41,5 +41,6 @@ func Routes(mux *http.ServeMux, store Store) {
 	mux.Handle("GET /orders", list(store))
-	mux.Handle("GET /orders/{id}", show(store))
+	mux.Handle("GET /orders/{id}", cached(show(store)))
 	mux.Handle("POST /orders", create(store))
+	mux.Handle("GET /orders.csv", export(store))
 	mux.Handle("DELETE /orders/{id}", cancel(store))
 }
`

// A gitHost plays a host in a repository, whose commits are made up.
type gitHost struct{ jobtest.Host }

func newGitHost(by cast.Actor) gitHost {
	h := gitHost{jobtest.NewHost(by, "claude", jobtest.FullSupport)}
	h.Describe(inShop)
	return h
}

func commitOf(words string) lane.Commit { return lane.Commit(file.RefTo([]byte(words)).Digest[7:47]) }

// take claims an attempt, and pins the base.
func (h gitHost) take(task string) harness.Reply {
	h.T.Helper()
	a := h.Claim()
	if offered := a.Str("task_id"); offered != task {
		h.T.Fatalf("the lane that is offered is %s, and not %s", offered, task)
	}
	h.Post(jobtest.LeasePath(a, "base"), lane.Pin{Commit: commitOf("base")})
	return a
}

func (h gitHost) upload(a harness.Reply, content string) file.Ref {
	h.T.Helper()
	ref := file.RefTo([]byte(content))
	h.Do(http.MethodPut, fmt.Sprintf("/jobs/%s/blobs/%s?task_id=%s&lease=%s", a.Str("job_id"), ref.Digest, a.Str("task_id"), a.Str("lease")),
		harness.File{Type: "application/octet-stream", Content: content}).OK()
	return ref
}

func (h gitHost) revision(a harness.Reply) lane.Revision {
	return lane.Revision{Commit: commitOf(a.Str("lease")), Bundle: h.upload(a, "a bundle")}
}

// deliver hands over a commit. The receipt's JSON has the given members in place of its empty artifacts.
func (h gitHost) deliver(a harness.Reply, summary, members string, work lane.Delivery) lane.Commit {
	h.T.Helper()
	work.Revision, work.Diff = h.revision(a), h.upload(a, exportDiff)
	receipt := strings.Replace(jobtest.ReceiptText(a.Str("task_id"), a.Str("tier"), "ok", summary), `"artifacts":[]`, cmp.Or(members, `"artifacts":[]`), 1)
	h.Post(jobtest.LeasePath(a, "usage"), lane.Usage{Model: "sonnet", Seconds: 84, InputTokens: new(int64(41200)), OutputTokens: new(int64(1900)), CostUSD: new(0.15)})
	h.Post(jobtest.LeasePath(a, "receipt"), lane.Handover{Receipt: receipt, Work: work})
	return work.Commit
}

func (h gitHost) merge(task, diff string, result lane.MergeResult) {
	h.T.Helper()
	a := h.take(task)
	if result.Conflict == nil {
		result.Revision, result.Diff = h.revision(a), h.upload(a, diff)
	}
	h.Post(jobtest.LeasePath(a, "merge"), result)
}

func (h gitHost) plan(summary string, lanes ...harness.Obj) {
	h.T.Helper()
	h.Post(jobtest.LeasePath(h.take("_lead"), "plan"), harness.Markdown(fmt.Sprintf("```docket.plan.v1\n%s\n```\n", harness.JSON{Value: harness.Obj{"summary": summary, "lanes": lanes}})))
}

var testsPass = []lane.CheckResult{{Name: "test", Passed: true, Seconds: 4.2, Output: "ok  \tshop/orders\t0.412s\n"}}

func TestInChromiumAnObjectiveBecomesAPlanAndThenAReviewedBranch(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	host := newGitHost(c.Builder)
	tab, reviewer := browser.SignIn(c.Builder.Client, "/dashboard/jobs/new"), browser.SignIn(c.Owner.Client, "/")
	tab.Fill("[name=objective]", "Add a CSV export to the orders page.")
	tab.Fill("[name=base]", "main")
	tab.Look("job-new")
	tab.Click("button", "Start the job")
	tab.See("#lead", "waits for its host")
	job := "/jobs/" + c.Builder.All("/jobs")[0].Str("id")
	expect.Equal(t, "the repository", c.Builder.Get(job).Str("repository"), shop)

	// The plan is sent back, edited, and approved from the inbox.
	export := harness.Obj{"task_id": "export", "specialist": "backend", "prompt": "Write the export, with tests.", "checks": []string{"test"}}
	host.plan("One lane will do.", export)
	tab.Fill(".approval [name=reason]", "The page needs a button too.")
	tab.Click("button", "Send back")
	tab.See("#lead", "waits for its host")
	host.plan("The button can be built beside the export. "+hostile, export, harness.Obj{"task_id": "spare", "specialist": "writer", "prompt": "Idle."})
	tab.See(".approval", "can be built beside")
	wantInert(t, tab)
	tab.Click("a", "Edit the plan")
	tab.Click(".entry:nth-child(2) button", "Remove")
	tab.Fill(".entry [name=review]", "{\n  \"person_id\": \""+c.Owner.ID+"\"\n}")
	tab.Click("button", "Add a lane")
	for name, text := range map[string]string{"task_id": "button", "specialist": "frontend", "prompt": "Add the button.", "depends_on": "nowhere"} {
		tab.Fill(".entry:nth-child(2) [name="+name+"]", text)
	}
	tab.Click("button", "Save the plan")
	tab.See(".entry:nth-child(2) .fault", "no lane of this job")
	tab.Look("plan-editor")
	tab.Fill(".entry:nth-child(2) [name=depends_on]", "export")
	tab.Click("button", "Save the plan")
	tab.See(".approval .rows", "Add the button.")
	tab.Click(".rail a", "Inbox")
	tab.See("h1", "Inbox")
	tab.Look("plan-in-inbox")
	tab.Click("button", "Approve the plan")
	tab.See(".empty", "Nothing waits")

	// The output is followed, and a failed check shows its own.
	attempt := host.take("export")
	tab.Go("/dashboard" + job)
	tab.Click(".tile[data-state=running]", "export")
	for _, output := range []string{"> Read orders/routes.go\n", "> Read orders/routes.go\n> Write orders/export.go " + hostile} {
		host.Do(http.MethodPut, jobtest.LeasePath(attempt, "output"), harness.File{Type: "text/plain", Content: output}).OK()
		tab.See("#output", output)
	}
	host.deliver(attempt, "Written.", "", lane.Delivery{Checks: []lane.CheckResult{{Name: "test", Seconds: 3, Output: "--- FAIL: TestExport\n    export_test.go:18: got 0 rows, want 2\n"}}})
	tab.See("#checks", "got 0 rows, want 2")
	wantInert(t, tab)
	tab.Look("lane-failed-check")

	// The inbox leads the reviewer to the diff, where the verdict is given.
	work := func() lane.Commit {
		a := host.take("export")
		return host.deliver(a, "The export streams one row for each order.", `"artifacts":["docs/export.md"],"learnings":["The tests need TZ=UTC."]`,
			lane.Delivery{Checks: testsPass, Artifacts: []lane.Artifact{{Path: "docs/export.md", Ref: host.upload(a, "# Export")}}})
	}
	first := work()
	tab.See("main", "It waits for "+c.Owner.Get("/me").Str("name"))
	reviewer.See(".approval", string(first[:10]))
	reviewer.Look("review-in-inbox")
	reviewer.Click("a", "Review the work")
	reviewer.See(".lines .unseen", "U+202E")
	wantInert(t, reviewer)
	expect.Equal(t, "the numbers of the last added line", reviewer.Eval(`[...[...document.querySelectorAll('[data-sign="+"]')].at(-1).cells].map((c) => c.dataset.number ?? "").join()`).Value, any(",44,"))
	for link, want := range map[string]string{"#task a[download]": "# Export", "#changes a[download]": exportDiff} {
		expect.Equal(t, link, reviewer.Eval(`fetch(document.querySelector(%s).href).then((r) => r.text())`, link).Value, any(want))
	}
	reviewer.Click("button", "Send back")
	reviewer.Wait(`document.activeElement.matches("[name=reason]:invalid")`)
	reviewer.Fill("[name=reason]", "Flush the writer.")
	reviewer.Click("button", "Send back")
	reviewer.See(".verdict", "sent back")
	second := work()
	reviewer.See(".approval", string(second[:10]))
	reviewer.Look("lane-review")
	reviewer.Click("button", "Approve")
	reviewer.See("#reviews .rows > li:last-child", string(second[:10]))
	host.merge("export", exportDiff, lane.MergeResult{Checks: testsPass})

	// A conflict that its agent leaves goes to a person.
	clash := &lane.Conflict{Paths: []string{"orders/routes.go"}, Hunks: "<<<<<<< ours\n\tmux.Handle(\"GET /orders.csv\", export(store))\n=======\n\tmux.Handle(\"GET /orders/export\", button(store))\n>>>>>>> theirs\n"}
	host.deliver(host.take("button"), "The button is there.", "", lane.Delivery{})
	host.merge("button", "", lane.MergeResult{Conflict: clash})
	host.deliver(host.take("button"), "The button is there.", "", lane.Delivery{Conflict: clash})
	tab.Click(".rail a", "Inbox")
	tab.Click("a", "See the lane's changes")
	tab.See("h1", "button")
	tab.See(".conflict .marker", "=======")
	tab.Look("lane-conflict")
	tab.Click("button", "Run it again")
	host.deliver(host.take("button"), "The button uses the export's route.", "", lane.Delivery{})
	huge := exportDiff + "diff --git a/rows.csv b/rows.csv\nnew file mode 100644\n--- /dev/null\n+++ b/rows.csv\n@@ -0,0 +1,700 @@\n" + strings.Repeat("+1,2\n", 699) + "+the,last\n"
	host.merge("button", huge, lane.MergeResult{Checks: testsPass, Push: &lane.Push{Remote: "origin"}})
	host.Post(jobtest.LeasePath(host.take("_lead"), "summary"), harness.Markdown("The export and its button are built, and `test` passes on the branch.\n\n"+hostile))

	tab.Click(".trail a", "Add a CSV export")
	tab.See("#report", "passes on the branch")
	expect.Contains(t, tab.Text("#branch"), "docket/"+job[len("/jobs/"):], "docket job checkout", "Pushed to origin", "passed in 4.2 s")
	expect.Contains(t, tab.Text("#about"), "$0.90", "at least")
	wantInert(t, tab)
	tab.Look("job-branch")
	tab.Click("#learnings button", "Accept")
	tab.See("#learnings", "accepted")
	tab.Click("a", "See the changes")
	tab.See(".omitted", "100 lines")
	tab.Look("job-changes")
	tab.Click("a", "Show this file alone")
	tab.See(".lines", "the,last")

	reviewer.Go("/dashboard/jobs/learnings?repository=" + shop)
	reviewer.See(".rows", "The tests need TZ=UTC.")
	reviewer.Look("learnings")
	reviewer.Click("button", "Withdraw")
	reviewer.See(".rows .badge", "rejected")
}

func TestInChromiumAGraphHoldsAHundredLanesAndTheLastRoundIsAnnounced(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	host := jobtest.NewHost(c.Builder, "claude", jobtest.FullSupport)
	lanes := []harness.Obj{{"task_id": "survey", "specialist": "reader", "prompt": "Look.", "review": harness.Obj{"person_id": c.Builder.ID, "max_rework": 0}}}
	for i := range lane.MaxLanes - 1 {
		needs := []any{lanes[i/4]["task_id"]}
		if i%20 == 19 {
			needs = append(needs, lanes[i/20+1]["task_id"])
		}
		lanes = append(lanes, harness.Obj{"task_id": fmt.Sprint("package-", i), "specialist": "porter", "prompt": "Port it.", "depends_on": needs})
	}
	tab := browser.SignIn(c.Builder.Client, "/dashboard/jobs/"+c.Builder.Post("/jobs", harness.Obj{"objective": "Port every package.", "lanes": lanes}).ID())
	host.Hand(host.Claim(), "ok", "Seen.").OK()
	tab.See(".tile[data-state=waiting]", "survey")
	expect.Equal(t, "tiles", tab.Eval(`document.querySelectorAll(".tile").length`).String(), "100")
	tab.Look("job-hundred-lanes")
	tab.Click(".tile", "survey")
	tab.See(".approval .warning", "last round")
}
