package jobs

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/logtest"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

func TestAClaimThatIsHeldBackPastItsTokensRevocationGetsNoLane(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	host := jobtest.NewHost(c.Builder, "command", jobtest.FullSupport)
	c.Builder.Post("/jobs", jobtest.OneLane(nil))
	held := harness.StartUpload(t, host.Client, "/hosts/"+host.ID+"/claim", len("{}"), "Expect: 100-continue\r\n")
	expect.Equal(t, "its headers are admitted", held.Status(), 100)
	c.Admin.Do(http.MethodDelete, "/tokens/"+host.Get("/me").Str("token_id"), nil).OK()
	_, _ = held.Write([]byte("{}"))
	expect.Equal(t, "the claim", held.Status(), 401)
}

func TestAJobGoesThroughEscalationReviewAndTheInbox(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		worker, judge := jobtest.NewHost(c.Builder, "claude", harness.Obj{"agent_team": true, "independent_agents": true}), jobtest.NewHost(c.Owner, "codex", jobtest.FullSupport)
		feed := c.Viewer.Live("topics=jobs")
		id := c.Builder.Post("/jobs", harness.YAML(fmt.Sprintf(`
objective: Ship the importer.
host_id: %s
lanes:
  - {task_id: design, specialist: architect, tier: cheap, prompt: Design it., review: {host_id: %s}}
  - {task_id: build, specialist: backend, prompt: Build it., depends_on: [design], review: {person_id: %s}}`, worker.ID, judge.ID, c.Viewer.ID))).ID()
		expect.Equal(t, "state", c.Viewer.Get("/jobs/"+id).Str("state"), "queued")
		worker.Advertise("claude", jobtest.FullSupport) // too late for this job

		first := worker.Claim()
		expect.Equal(t, "the rung", first.Str("substrate"), "native")
		worker.WantIdle()
		judge.Hand(first, "ok", "Not mine.").Problem(409, "lease_lost")
		worker.Hand(first, "escalate", "Too subtle.").OK()
		second := worker.Claim()
		expect.Equal(t, "the tier", second.Str("tier"), "mid")
		worker.Hand(second, "blocked", "Which format?").OK()
		jobtest.Await(c.Viewer, id, "waiting")
		expect.Equal(t, "a viewer's inbox", len(c.Viewer.All("/approvals")), 0)
		expect.Contains(t, cast.DecideOnly(c.Builder, "blocked", "approve", "Use CSV.").String(), "Which format?", id)

		for _, decision := range []string{"rework", "pass"} {
			work := worker.Claim()
			expect.Contains(t, work.Str("instructions"), "Use CSV.", map[string]string{"pass": "No tests."}[decision])
			worker.Hand(work, "ok", "Designed for "+decision).OK()
			review := judge.Claim()
			expect.Equal(t, "a review's permission", review.Str("permission"), "deny")
			ruling := harness.Obj{"receipt_hash": "sha256:0", "decision": decision, "findings": []string{"No tests."}}
			judge.Do(http.MethodPost, jobtest.LeasePath(review, "review"), ruling).Problem(422, "review_invalid")
			ruling["receipt_hash"] = review.Str("packet.receipt_hash")
			judge.Post(jobtest.LeasePath(review, "review"), ruling)
		}

		build := worker.Claim()
		expect.Equal(t, "what it is handed", build.Str("receipts.0.summary"), "Designed for pass")
		expect.Contains(t, build.Str("instructions"), "Designed for pass")
		worker.Hand(build, "ok", "Built.").OK()
		gate := c.Admin.All("/approvals?state=pending")[0]
		c.Admin.Do(http.MethodPost, "/approvals/"+gate.ID()+"/approve", harness.Obj{"hash": gate.Str("hash")}).Problem(403, "forbidden")
		cast.DecideOnly(c.Viewer, "gate", "approve", "")

		job := jobtest.Await(c.Viewer, id, "succeeded")
		expect.Equal(t, "the gate's pin", gate.Str("preview.receipt_hash"), job.Str("lanes.1.receipt.hash"))
		expect.List(t, "reviews", harness.Column(job.List("lanes.0.reviews"), "decision"), "rework", "pass")
		expect.Equal(t, "independent", job.At("lanes.0.reviews.1.independent").String(), "true")
		expect.Equal(t, "attempts", job.Int("lanes.0.attempts"), 4)
		expect.Equal(t, "the drop", job.Str("drops.0.from")+">"+job.Str("drops.0.to"), "tmux>native")
		expect.List(t, "the bus", harness.Column(judge.Get("/jobs/"+id+"/files").List("items"), "path"),
			"assignments/architect-design.json", "handoffs/architect-design.md", "review/design/packet-1.json", "review/design/result-1.json",
			"review/design/packet-2.json", "review/design/result-2.json", "assignments/backend-build.json", "handoffs/backend-build.md",
			"review/build/packet-1.json", "review/build/result-1.json", "notes.md")

		events := c.Admin.All("/events?correlation=" + id)
		last := events[len(events)-1]
		expect.List(t, "the feed", harness.Column(harness.Where(feed.Until(last.Str("position")), "stream", "job-"+id), "id"), harness.Column(events, "id")...)
		expect.Equal(t, "the first cause", c.Admin.Get("/events/"+last.ID()+"/why").Str("items.0.type"), "job.submitted")
		expect.Equal(t, "who handed over", harness.Where(events, "type", "receipt.accepted")[0].Str("actor.kind"), "host")

		for _, name := range []string{"jobs", "hosts", "inbox"} {
			c.Admin.Post("/projections/"+name+"/rebuild", nil)
		}
		logtest.WantProjectionsLive(t, c.Admin)
		expect.Equal(t, "after a rebuild", c.Viewer.Get("/jobs/"+id).Text, job.Text)
		expect.Equal(t, "on the board", c.Viewer.Get("/jobs?state=succeeded").Str("items.0.lanes.1.receipt.summary"), "Built.")
	})
}

func TestUnknownAndSilentHostsFailClosedAndALateReceiptIsRefused(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.Configure(t, harness.SQLite(t), harness.Obj{"hosts": harness.Obj{"lease_seconds": 2, "silence_seconds": 3}}))
	refused := func(why string, host jobtest.Host) {
		t.Helper()
		expect.Contains(t, c.Builder.Do(http.MethodPost, "/jobs?host_id="+host.ID, jobtest.OneLane(nil)).Problem(409, "host_unavailable").Text, why)
	}
	refused("None is running", jobtest.Host{})
	for _, kind := range []string{"claude-ish", "docket"} {
		refused("no adapter", jobtest.NewHost(c.Builder, kind, jobtest.FullSupport))
	}
	c.Builder.Do(http.MethodPost, "/jobs?host_id="+jobtest.NewHost(c.Outsider, "claude", jobtest.FullSupport).ID, jobtest.OneLane(nil)).Problem(404, "not_found")

	host := jobtest.NewHost(c.Builder, "command", jobtest.FullSupport)
	id := c.Builder.Post("/jobs", jobtest.OneLane(nil)).ID()
	lost := host.Claim()
	harness.Eventually(t, "the host is silent", func() bool { return c.Builder.Get("/hosts/"+host.ID).At("live").Value == false })
	refused("silent", host)
	harness.Eventually(t, "the lease lapses", func() bool { return c.Builder.Get("/jobs/"+id).Str("lanes.0.state") == "queued" })

	again := host.Claim()
	host.Hand(lost, "ok", "Late.").Problem(409, "lease_lost")
	host.Hand(again, "ok", "In time.").OK()
	expect.Contains(t, again.Str("instructions"), "was interrupted")
	expect.Equal(t, "the receipt", jobtest.Await(c.Builder, id, "succeeded").Str("lanes.0.receipt.summary"), "In time.")
	expect.Equal(t, "the record", c.Builder.Get("/events?type=report.refused").At("items.0.data.late").String(), "true")
}

func TestRealHostFilesGetTheirVerdicts(t *testing.T) {
	t.Parallel()
	manifest, receipt := harness.Read(t, harness.Samples(t, "hosts/capability.json")[0]), harness.Read(t, harness.Samples(t, "hosts/*.md")[0])
	c := cast.New(t, harness.SQLite(t))
	host := jobtest.NewHost(c.Builder, "command", nil)
	host.Do(http.MethodPut, "/hosts/"+host.ID+"/capability", harness.RawJSON(manifest)).OK()
	row := c.Viewer.Get("/hosts").At("items.0")
	expect.List(t, "the matrix", []string{row.Str("support_label"), row.Str("public_state"), row.Str("substrate")}, "supported", "unverified", "tmux")

	shortened := regexp.MustCompile(`("summary": ".{100}).*",`).ReplaceAllString(receipt, `$1",`)
	for mended, state := range map[string]string{receipt: "failed", shortened: "succeeded"} {
		id := c.Builder.Post("/jobs", jobtest.OneLane(harness.Obj{"task_id": "T1-architect", "tier": "powerful"})).ID()
		path := jobtest.LeasePath(host.Claim(), "receipt")
		expect.Contains(t, host.Do(http.MethodPost, path, harness.Markdown(receipt)).Problem(422, "receipt_invalid").Str("detail"), "summary", "1069", "600")
		host.Do(http.MethodPost, path, harness.Markdown(mended))
		job := jobtest.Await(c.Builder, id, state)
		expect.Equal(t, "the status", job.Str("lanes.0.receipt.status"), map[string]string{"succeeded": "ok"}[state])
		expect.Equal(t, "drops", len(job.List("drops")), 0)
	}
}

func TestCoworkersWorkLanesWithinTheLanesPermission(t *testing.T) {
	t.Parallel()
	server := mcptest.Start(t, mcptest.Tool{Name: "send"})
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		prompt := r.Messages[0].Text
		switch lane, hash := jobtest.LaneInPrompt.FindStringSubmatch(prompt), jobtest.HashInPrompt.FindStringSubmatch(prompt); {
		case strings.Contains(prompt, "Send it.") && r.Last().Role == "user":
			return modeltest.Use("crm__send", nil)
		case hash != nil:
			return modeltest.Say("Fine.\n```guild.review_result.v1\n" + `{"decision": "pass", "receipt_hash": "` + hash[1] + `"}` + "\n```")
		case strings.Contains(prompt, "Be sloppy.") && !strings.Contains(prompt, "front matter is missing"):
			return modeltest.Say("All done!")
		default:
			return modeltest.Say(jobtest.ReceiptText(lane[1], lane[2], "ok", "On "+r.Model+" with "+strings.Join(r.Tools, " ")))
		}
	})
	models := harness.Obj{}
	for _, name := range []string{"small", "large"} {
		models[name] = harness.Obj{"url": model.OpenAIURL(), "model": name}
	}
	c := cast.New(t, harness.Configure(t, harness.SQLite(t), harness.Obj{"models": models, "tiers": harness.Obj{"mid": "small", "powerful": "large"}}), "--allow-host", server.Host)
	c.Admin.Post("/connectors", harness.Obj{"name": "crm", "url": server.URL})
	c.Admin.Do(http.MethodPut, "/tools/crm.send/policy", harness.Obj{"policy": "auto"}).OK()
	bot := c.Builder.Post("/bots", cast.BotProfile("private")).ID()
	c.Admin.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "tool", "ref": "crm.send"})
	c.Owner.Do(http.MethodPost, "/jobs", jobtest.OneLane(harness.Obj{"specialist": bot})).Problem(409, "host_unavailable")

	job := jobtest.Await(c.Builder, c.Builder.Post("/jobs", harness.YAML(strings.ReplaceAll(`
objective: Tell the customer.
lanes:
  - {task_id: read, specialist: BOT, prompt: Send it., permission: deny, review: {bot_id: BOT}}
  - {task_id: send, specialist: BOT, prompt: Send it., tier: powerful, depends_on: [read]}
  - {task_id: note, specialist: general-assistant, prompt: Be sloppy., review: {bot_id: BOT, tier: powerful}}`, "BOT", bot))).ID(), "succeeded")
	expect.List(t, "receipts", harness.Column(job.List("lanes"), "receipt.summary"), "On small with ", "On large with crm__send", "On small with ")
	expect.Equal(t, "calls: neither the read-only lane's nor its review's", len(server.Calls()), 1)
	expect.Contains(t, job.Str("lanes.0.reviews.0.dependence"), "its own work")
	expect.Equal(t, "another's review", job.At("lanes.2.reviews.0.independent").String(), "true")
	expect.Equal(t, "repairs", len(c.Builder.All("/events?type=report.refused")), 1)

	asking := c.Builder.Post("/jobs", jobtest.OneLane(harness.Obj{"specialist": bot, "prompt": "Send it.", "permission": "ask"})).ID()
	harness.Eventually(t, "the call waits", func() bool { return len(c.Builder.All("/approvals?state=pending")) == 1 })
	run := c.Builder.Get("/jobs/" + asking).Str("lanes.0.run_id")
	c.Owner.Post("/jobs/"+asking+"/cancel", nil)
	expect.Equal(t, "its run", c.Builder.Get("/runs/"+run).Str("state"), "cancelled")
	expect.Equal(t, "the inbox", len(c.Builder.All("/approvals?state=pending")), 0)
	expect.Equal(t, "calls", len(server.Calls()), 1)
}

func TestTheCLIRunsAndWatchesAJob(t *testing.T) {
	u, admin := clitest.Start(t)
	support := harness.Obj{"pre_tool_use_ask": true}
	host := jobtest.NewHost(cast.Actor{Client: admin}, "command", support)
	host.Describe(harness.Obj{"host_kind": "command", "tool_support": support, "checks": []string{"test"}})
	watching := u.Launch("job", "run", harness.Root("examples", "job.yaml"), "--watch")
	var id string
	for range 4 {
		a := host.Claim()
		id = a.Str("job_id")
		var work harness.Obj
		if strings.Contains(a.Text, `"checks":["test"]`) {
			work = harness.Obj{"checks": []harness.Obj{{"name": "test", "passed": true}}}
		}
		receipt := jobtest.ReceiptText(a.Str("task_id"), a.Str("tier"), "ok", "Finished \x1b[31m"+a.Str("task_id"))
		host.Post(jobtest.LeasePath(a, "receipt"), harness.Obj{"receipt": receipt, "work": work})
	}
	out := watching.Exits(0).Stdout()
	expect.Contains(t, out, id, "tmux -> serial", "succeeded", "Receipt: Finished")
	if strings.Contains(out, "\x1b") {
		t.Error("an agent's escape code reached the terminal")
	}

	work := t.TempDir()
	u.Run("job", "files", id, "--work", work)
	written, _ := os.ReadFile(filepath.Join(work, ".guild", "runs", id, "handoffs", "architect-design.md"))
	expect.Equal(t, "the file", string(written), admin.Get("/jobs/"+id).Str("lanes.0.receipt.markdown"))
	expect.Contains(t, u.Run("job", "list"), "4/4")
	expect.Contains(t, u.Run("host", "list"), "custom", "unverified", "serial")
	stranded := u.ID("job", "run", harness.Root("examples", "job.yaml"))
	u.Run("host", "retire", host.ID)
	expect.Contains(t, u.Launch("job", "watch", stranded).Exits(1).Stdout(), "Its host was retired.")
	host.Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
}
