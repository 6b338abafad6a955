package jobs

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

func TestAHostTakesOnlyItsOwnersJobsUntilItIsShared(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	made := c.Builder.Post("/hosts", harness.Obj{"name": "Laptop"})
	host := jobtest.Host{Actor: cast.Actor{Client: c.Node.As(made.Str("token")), ID: made.ID()}}
	host.Describe(nil)
	share := func(by cast.Actor, shared bool) harness.Reply {
		return by.Do(http.MethodPut, "/hosts/"+host.ID+"/sharing", harness.Obj{"shared": shared})
	}
	refused := func(query string, more harness.Obj) {
		t.Helper()
		expect.Contains(t, c.Owner.Do(http.MethodPost, "/jobs"+query, jobtest.OneLane(more)).Problem(409, "host_unavailable").Text, "only its owner's jobs")
	}
	refused("", nil)
	refused("?host_id="+host.ID, nil)
	other := jobtest.NewHost(c.Owner, "claude", jobtest.FullSupport)
	refused("?host_id="+other.ID, harness.Obj{"review": harness.Obj{"host_id": host.ID}})
	share(c.Admin, true).Problem(403, "forbidden")
	c.Builder.Do(http.MethodPut, "/hosts/"+host.ID+"/sharing", harness.Obj{}).Problem(422, "invalid")

	share(c.Builder, true).OK()
	expect.Equal(t, "shared", c.Viewer.Get("/hosts/"+host.ID).At("shared").String(), "true")
	begun := c.Owner.Post("/jobs?host_id="+host.ID, harness.YAML(`{objective: O, lanes: [{task_id: a, specialist: s, prompt: P}, {task_id: b, specialist: s, prompt: P, depends_on: [a]}]}`)).ID()
	attempt := host.Claim()
	waiting, own := c.Owner.Post("/jobs?host_id="+host.ID, jobtest.OneLane(nil)).ID(), c.Builder.Post("/jobs?host_id="+host.ID, jobtest.OneLane(nil)).ID()

	share(c.Builder, false).OK()
	expect.Contains(t, jobtest.Await(c.Owner, waiting, "failed").Text, "no longer shared")
	host.Hand(attempt, "ok", "Done.").OK()
	expect.Equal(t, "the next lane's job", host.Claim().Str("job_id"), own)
	expect.List(t, "the lanes", harness.Column(jobtest.Await(c.Owner, begun, "failed").List("lanes"), "state"), "succeeded", "failed")
	refused("?host_id="+host.ID, nil)

	host.Post("/hosts/"+host.ID+"/stop", nil)
	expect.Equal(t, "live, once stopped", c.Viewer.Get("/hosts/"+host.ID).At("live").String(), "false")
	host.WantIdle()
	expect.Equal(t, "live, once back", c.Viewer.Get("/hosts/"+host.ID).At("live").String(), "true")
}

func TestJobsTakeTurnsToWriteInAFolder(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		host := jobtest.NewHost(c.Builder, "claude", nil)
		host.Describe(harness.Obj{"folder": true})
		for range 4 {
			c.Builder.Post("/jobs", jobtest.OneLane(nil))
		}
		var (
			claims sync.WaitGroup
			writer atomic.Pointer[harness.Reply]
		)
		for range 4 {
			claims.Go(func() {
				r, err := host.Try(http.MethodPost, "/hosts/"+host.ID+"/claim?wait=0", nil)
				if err != nil || r.Status != http.StatusNoContent && writer.Swap(&r) != nil {
					t.Errorf("a second writer, or a failure: %.200s, %v", r.Text, err)
				}
			})
		}
		claims.Wait()
		reader := c.Builder.Post("/jobs", jobtest.OneLane(harness.Obj{"permission": "deny"})).ID()
		expect.Equal(t, "beside the writer", host.Claim().Str("job_id"), reader)
		host.WantIdle()
		host.Hand(*writer.Load(), "ok", "Written.").OK()
		expect.Equal(t, "the next", host.Claim().Str("permission"), "allow")
		host.WantIdle()
	})
}
