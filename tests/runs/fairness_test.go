package runs

import (
	"slices"
	"testing"
	"time"

	"docket/platform/wait"
	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

func TestATurnStartsWithTheNextFreeSlotHoweverManyCasesAreQueued(t *testing.T) {
	const slots = 4
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
			if r.Last().Text == "ok" {
				wait.Sleep(r.Context, 300*time.Millisecond)
			}
			return modeltest.Say(r.Last().Text)
		})
		d.UseModel(model.OpenAIURL())
		c := cast.New(t, harness.Configure(t, d, harness.Obj{"runs": harness.Obj{"concurrency": slots}}))
		for range 16 {
			r := buildtest.NewRelease(c.Builder, buildtest.AskingBundle(slices.Repeat([]string{"abuse:ok"}, 100)...))
			r.Post(r.Path+"/build", nil)
		}

		for name, by := range map[string]cast.Actor{"another workspace": c.Outsider, "a colleague": c.Owner, "the builder": c.Builder} {
			run := runtest.Send(by, runtest.Open(by, "general-assistant"), name)
			before := len(model.Requests())
			runtest.Answered(by, run)
			ahead := slices.IndexFunc(model.Requests(), func(r modeltest.Request) bool { return r.Last().Text == name }) - before
			// Cases that held a slot may not have begun their calls, and as many may have been found just before the turn came.
			if ahead > 2*slots {
				t.Errorf("%d calls began before the turn of %s", ahead, name)
			}
		}

		for _, metric := range []string{"waiting", "oldest_waiting_seconds", "running"} {
			harness.Eventually(t, metric+" counts runs", func() bool { return c.Admin.Metric("docket_work_"+metric+`{kind="runs"}`) > 0 })
		}
		for _, kind := range []string{"runs", "builds", "jobs", "webhooks", "sweep"} {
			expect.Contains(t, c.Admin.Get("//metrics").Text, `docket_work_stuck{kind="`+kind+`"} 0`)
		}
	})
}
