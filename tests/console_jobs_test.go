package tests

import (
	"strings"
	"testing"

	"docket/tests/browser"
	"docket/tests/harness"
)

func TestInChromiumTheConsoleFollowsAJobFromItsFormToItsReceipts(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := newCast(t, d)
	tab, second := browser.SignIn(c.builder.Client, "/dashboard/jobs/hosts"), browser.SignIn(c.viewer.Client, "/dashboard/jobs")
	tab.See(".empty", "docket host")
	second.See(".empty", "No jobs yet")
	host := newPuppet(c.builder, "codex", harness.Obj{"subagent": true, "independent_agents": true})
	newPuppet(c.owner, "unheard-of", nil)
	tab.See("#matrix", "unsupported")
	tab.Look("hosts")

	tab.Go("/dashboard/jobs/new")
	tab.Look("job-new")
	job := `objective: Ship the export.
lanes:
  - {task_id: design, specialist: architect, prompt: Design it., depends_on: [check]}
  - {task_id: build, specialist: backend, prompt: Build it., depends_on: [design], review: {person_id: ` + c.builder.id + `}}
  - {task_id: manual, specialist: writer, prompt: Describe it., depends_on: [design]}
  - {task_id: check, specialist: tester, prompt: Test it., depends_on: [build, manual]}`
	tab.Fill("textarea", job)
	tab.Click("button", "Start the job")
	tab.See(".problem", "makes a cycle")
	tab.Fill("textarea", strings.Replace(job, ", depends_on: [check]", "", 1))
	tab.Click("button", "Start the job")
	tab.See(".drop", "tmux → subagent")
	wantEqual(t, "lanes in each stage", tab.Eval(`[...document.querySelectorAll(".stages > li")].map((s) => s.children.length)`).String(), "[1,2,1]")
	second.See("tbody", "Ship the export.")

	host.hand(host.claim(), "ok", "Designed. "+hostile).OK()
	host.hand(host.claim(), "ok", "Built.").OK()
	manual := host.claim()
	tab.See(".approval", "Does this lane's receipt pass?")
	tab.See("#lane-design", "Designed.")
	wantInert(t, tab)
	tab.Look("job")
	tab.Click("button", "Pass")
	second.See("tbody", "2/4")
	second.Look("jobs")

	c.restart(t, d, func(away *harness.Node) {
		there := puppet{actor{Client: host.On(away), id: host.id}}
		there.hand(manual, "ok", "Described.").OK()
	})
	second.See("tbody", "3/4")
	tab.Click("button", "Cancel the job")
	second.See("tbody .badge", "cancelled")
}
