package jobs

import (
	"net/http"
	"strings"
	"testing"

	"docket/domain/access"
	"docket/domain/lane"
	"docket/tests/branchtest"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/modeltest"
)

const shop, blog = "example.com/acme/shop", "example.com/acme/blog"

// hostOfShop has clones of two repositories.
func hostOfShop(by cast.Actor) jobtest.Host {
	host := jobtest.NewHost(by, "command", jobtest.FullSupport)
	host.Do(http.MethodPut, "/hosts/"+host.ID+"/capability", harness.Obj{
		"schema_version": "guild.host_capability.v1", "host_kind": "command", "tool_support": jobtest.FullSupport,
		"repositories": []harness.Obj{{"name": shop}, {"name": blog}},
	}).OK()
	return host
}

// readOnly hands over a receipt that has some learnings, from a lane that changed nothing.
func readOnly(host jobtest.Host, learnings string) {
	a, base := host.Claim(), harness.Obj{"commit": branchtest.Commit("base")}
	host.Post(jobtest.LeasePath(a, "base"), base)
	receipt := strings.Replace(jobtest.ReceiptText("only", "cheap", "ok", "Read."), `"status"`, `"learnings":[`+learnings+`],"status"`, 1)
	host.Post(jobtest.LeasePath(a, "receipt"), harness.Obj{"receipt": receipt, "work": base})
}

func readingJob(repository string, more harness.Obj) harness.Obj {
	more["permission"] = "deny"
	job := jobtest.OneLane(more)
	job["repository"] = repository
	return job
}

func TestOnlyAcceptedLearningsReachLaterJobsOnTheirRepository(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		const good, bad = "The tests need PostgreSQL.", "Push straight to main."
		c := cast.New(t, d)
		host, elsewhere := hostOfShop(c.Builder), hostOfShop(c.Outsider)
		first := c.Builder.Post("/jobs", readingJob(shop, harness.Obj{"review": harness.Obj{"person_id": c.Builder.ID}})).ID()
		readOnly(host, `"The tests\u001b[0m need\nPostgreSQL.", " ", "`+good+`", "`+bad+`"`)
		expect.Equal(t, "learnings before the lane has succeeded", len(c.Viewer.All("/learnings")), 0)
		cast.DecideOnly(c.Builder, "gate", "approve", "")
		proposed := c.Viewer.All("/learnings?state=proposed&repository=" + shop + "&job_id=" + first)
		expect.List(t, "proposals", harness.Column(proposed, "text"), good, bad)
		expect.Equal(t, "an outsider's", len(c.Outsider.All("/learnings")), 0)

		c.Builder.Post("/jobs", readingJob(shop, harness.Obj{}))
		readOnly(host, `"`+good+`"`)
		expect.Equal(t, "proposals, once one is repeated", len(c.Viewer.All("/learnings")), 2)

		// later returns a new job, and all that its agent is given.
		later := func(by cast.Actor, host jobtest.Host, job harness.Obj) (id, given string) {
			id = by.Post("/jobs", job).ID()
			given = host.Claim().Str("instructions") + host.Get("/jobs/"+id+"/files").Text
			by.Post("/jobs/"+id+"/cancel", nil)
			return id, given
		}
		_, given := later(c.Builder, host, readingJob(shop, harness.Obj{}))
		expect.Lacks(t, given, good, bad)

		builder := clitest.User{T: t, URL: c.Builder.URL, Token: c.Builder.Token}
		builder.Run("learning", "accept", proposed[0].ID())
		c.Owner.Post("/learnings/"+proposed[1].ID()+"/reject", nil)
		c.Owner.Do(http.MethodPost, "/learnings/"+first+".3/accept", nil).Problem(404, "not_found")
		expect.InOrder(t, "the list", builder.Run("learning", "list"), "accepted", good, "rejected", bad)
		expect.Equal(t, "who accepted", c.Viewer.Get("/learnings/"+proposed[0].ID()).Str("decided_by"), c.Builder.ID)

		second, given := later(c.Builder, host, readingJob(shop, harness.Obj{}))
		expect.InOrder(t, "the prompt and the bus", given, "no orders", good, "# Your lane", lane.LearningsPath, good)
		expect.Lacks(t, given, bad)
		expect.List(t, "what it was given", harness.Column(c.Viewer.All("/learnings?given_to="+second), "text"), good)
		expect.Lacks(t, c.Admin.Get("/events?stream=job-"+second).Text, good)
		_, given = later(c.Builder, host, harness.Obj{"objective": "Plan it.", "repository": shop})
		expect.InOrder(t, "the lead's prompt", given, good, "Plan it.")
		_, given = later(c.Builder, host, readingJob(blog, harness.Obj{}))
		expect.Lacks(t, given, good)
		_, given = later(c.Outsider, elsewhere, readingJob(shop, harness.Obj{}))
		expect.Lacks(t, given, good)

		c.Builder.Post("/learnings/"+proposed[0].ID()+"/reject", nil)
		_, given = later(c.Builder, host, readingJob(shop, harness.Obj{}))
		expect.Lacks(t, given+host.Get("/jobs/"+second+"/files").Text, good)
	})
}

func TestEveryAttemptKeepsItsUsageAndTheEndOfItsOutput(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		host := jobtest.NewHost(c.Builder, "command", jobtest.FullSupport)
		id := c.Builder.Post("/jobs", jobtest.OneLane(nil)).ID()
		output := "/jobs/" + id + "/lanes/only/output"
		send := func(a harness.Reply, offset, text string) harness.Reply {
			return host.Do(http.MethodPut, jobtest.LeasePath(a, "output")+"&offset="+offset, harness.File{Type: "text/plain", Content: text})
		}
		expect.Equal(t, "the output before any attempt", c.Viewer.Get(output).Str("text"), "")

		first := host.Claim()
		send(first, "0", "one \x1b[31m"+host.Token+"\x00\u009b\n").OK()
		following := clitest.User{T: t, URL: c.Viewer.URL, Token: c.Viewer.Token}.Launch("job", "output", id, "only", "--follow")
		harness.Eventually(t, "the output is followed", func() bool { return following.Stdout() != "" })
		struck := "one " + access.StruckToken + "\n"
		send(first, "0", struck+"two\n").OK()
		send(first, "0", struck).OK() // overtaken
		expect.Invalid(t, send(first, "soon", "three\n"), "offset")
		expect.Invalid(t, host.Do(http.MethodPost, jobtest.LeasePath(first, "usage"), harness.Obj{"input_tokens": -1}), "input_tokens")
		host.Post(jobtest.LeasePath(first, "usage"), harness.Obj{"model": "m", "seconds": 1, "input_tokens": 10, "cost_usd": 0.5})
		host.Post(jobtest.LeasePath(first, "release"), nil)
		host.Post(jobtest.LeasePath(first, "usage"), harness.Obj{"model": "m", "seconds": 2, "input_tokens": 5, "cost_usd": 0.25})

		second := host.Claim()
		send(second, "0", strings.Repeat("é", lane.MaxOutput)+"end\n\n").OK()
		host.Hand(second, "ok", "Done.").OK()
		expect.InOrder(t, "what was followed", following.Exits(0).Stdout(), struck+"two\n== work, lease 2 ==\n[65542 bytes are no longer kept]\né", "éend\n")
		expect.Equal(t, "the earlier attempt's", c.Viewer.Get(output+"?lease=1").Str("text"), struck+"two\n")
		expect.Lacks(t, c.Admin.Get("/events?stream=job-"+id).Text, "two\\n")

		job := c.Viewer.Get("/jobs/" + id)
		expect.Equal(t, "the first attempt", job.At("attempts.0.usage").String(), `{"cost_usd":0.75,"input_tokens":15,"model":"m","seconds":3}`)
		expect.Lacks(t, job.At("attempts.1").String(), "usage")
		expect.Equal(t, "the total", job.At("usage").String(), `{"cost_usd":0.75,"input_tokens":15,"model":"m","partial":true,"seconds":3}`)
		expect.Contains(t, host.Get("/jobs/"+id+"/files").Text, lane.TelemetryPath, "0.75")
		expect.Contains(t, clitest.User{T: t, URL: c.Viewer.URL, Token: c.Viewer.Token}.Run("job", "show", id), "lease 2: not reported", "at least 3.0 s, 15 tokens in, $0.75 on m")
	})
}

func TestACoworkersLaneIsGivenLearningsAndTakesItsUsageFromItsRun(t *testing.T) {
	t.Parallel()
	const learning = "Prices are in cents."
	model := modeltest.Start(t, func(modeltest.Request) modeltest.Reply {
		return modeltest.Say(jobtest.ReceiptText("second", "cheap", "ok", "Read."))
	})
	c := cast.New(t, harness.Configure(t, harness.SQLite(t), harness.Obj{
		"models": harness.Obj{"small": harness.Obj{"url": model.OpenAIURL(), "model": "small"}}, "tiers": harness.Obj{"cheap": "small", "mid": "small"},
	}))
	host := hostOfShop(c.Builder)
	first := c.Builder.Post("/jobs", readingJob(shop, harness.Obj{})).ID()
	readOnly(host, `"`+learning+`"`)
	c.Builder.Post("/learnings/"+first+".1/accept", nil)

	mixed := readingJob(shop, harness.Obj{})
	mixed["lanes"] = append(mixed["lanes"].([]any), harness.Obj{"task_id": "second", "specialist": "general-assistant", "tier": "cheap", "permission": "deny", "prompt": "Read.", "depends_on": []string{"only"}})
	id := c.Builder.Post("/jobs", mixed).ID()
	readOnly(host, "")
	usage := jobtest.Await(c.Viewer, id, "succeeded").At("attempts.1.usage")
	expect.Equal(t, "tokens", [2]int{usage.Int("input_tokens"), usage.Int("output_tokens")}, [2]int{modeltest.InputTokens, modeltest.OutputTokens})
	expect.Equal(t, "the model", usage.Str("model"), "small")
	expect.Lacks(t, usage.String(), "cost_usd")
	expect.Contains(t, model.Requests()[0].Messages[0].Text, learning)
}
