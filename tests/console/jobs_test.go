package console

import (
	"strings"
	"testing"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

func TestInChromiumTheConsoleFollowsAJobFromItsFormToItsReceipts(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := cast.New(t, d)
	tab, second := browser.SignIn(c.Builder.Client, "/dashboard/jobs/hosts"), browser.SignIn(c.Viewer.Client, "/dashboard/jobs")
	tab.See(".empty", "No hosts yet")
	second.See(".empty", "No jobs yet")
	host := jobtest.NewHost(c.Builder, "codex", harness.Obj{"subagent": true, "independent_agents": true})
	jobtest.NewHost(c.Owner, "unheard-of", nil)
	tab.See("#matrix", "unsupported")

	tab.Go("/dashboard/jobs/new/file")
	tab.Look("job-from-file")
	job := `objective: Ship the export.
lanes:
  - {task_id: design, specialist: architect, prompt: Design it., depends_on: [check]}
  - {task_id: build, specialist: backend, prompt: Build it., depends_on: [design], review: {person_id: ` + c.Builder.ID + `}}
  - {task_id: manual, specialist: writer, prompt: Describe it., depends_on: [design]}
  - {task_id: check, specialist: tester, prompt: Test it., depends_on: [build, manual]}`
	tab.Fill("textarea", job)
	tab.Click("button", "Start the job")
	tab.See(".problem", "makes a cycle")
	tab.Fill("textarea", strings.Replace(job, ", depends_on: [check]", "", 1))
	tab.Click("button", "Start the job")
	tab.See(".drop", "tmux → subagent")
	expect.Equal(t, "lanes in each stage", tab.Eval(`[...document.querySelectorAll(".graph > ul")].map((s) => s.children.length)`).String(), "[1,2,1]")
	second.See("tbody", "Ship the export.")

	host.Hand(host.Claim(), "ok", "Designed. "+hostile).OK()
	host.Hand(host.Claim(), "ok", "Built.").OK()
	manual := host.Claim()
	tab.See(".approval", "Does this lane's work pass?")
	tab.See("#lane-design", "Designed.")
	wantInert(t, tab)
	tab.Look("job")
	tab.Click("a", "Review the work")
	tab.Click("button", "Approve")
	second.See("tbody", "2/4")
	second.Look("jobs")

	c.Restart(t, d, func(away *harness.Node) {
		there := jobtest.Host{Actor: cast.Actor{Client: host.On(away), ID: host.ID}}
		there.Hand(manual, "ok", "Described.").OK()
	})
	second.See("tbody", "3/4")
	tab.Click(".trail a", "Ship the export.")
	tab.Click("button", "Cancel the job")
	second.See("tbody .badge", "cancelled")
	tab.Click("button", "Retry")
	tab.See(".tile[data-state=queued]", "check")
	tab.See("#graph", "3 of 4 done")
}
