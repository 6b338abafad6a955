package tests

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

// A puppet is a host whose every move the test makes, through the API.
type puppet struct{ actor }

func newPuppet(by actor, kind string, support harness.Obj) puppet {
	by.T.Helper()
	made := by.Post("/hosts", harness.Obj{"name": "Test host"})
	p := puppet{actor{Client: &harness.Client{T: by.T, URL: by.URL, Token: made.Str("token")}, id: made.ID()}}
	p.advertise(kind, support)
	return p
}

var fullSupport = harness.Obj{"tmux": true, "agent_team": true, "subagent": true, "independent_agents": true, "pre_tool_use_ask": true}

func (p puppet) advertise(kind string, support harness.Obj) {
	p.T.Helper()
	p.Do(http.MethodPut, "/hosts/"+p.id+"/capability", harness.Obj{"schema_version": "guild.host_capability.v1", "host_kind": kind, "tool_support": support}).OK()
}

func (p puppet) claim() harness.Reply { return p.Post("/hosts/"+p.id+"/claim?wait=15", harness.Obj{}) }

func (p puppet) wantIdle() {
	p.T.Helper()
	if r := p.Post("/hosts/"+p.id+"/claim?wait=0", nil); r.Status != http.StatusNoContent {
		p.T.Fatalf("want no lane, got %.300s", r.Text)
	}
}

func leasePath(a harness.Reply, verb string) string {
	return fmt.Sprintf("/jobs/%s/lanes/%s/%s?lease=%s", a.Str("job_id"), a.Str("task_id"), verb, a.Str("lease"))
}

func (p puppet) hand(a harness.Reply, status, summary string) harness.Reply {
	return p.Do(http.MethodPost, leasePath(a, "receipt"), harness.Markdown(receiptText(a.Str("task_id"), a.Str("tier"), status, summary)))
}

func receiptText(task, tier, status, summary string) string {
	block := harness.Obj{"schema_version": "guild.handoff.v2", "task_id": task, "tier": tier, "status": status, "summary": summary, "artifacts": []string{}}
	if status == "escalate" {
		block["escalate_reason"] = summary
	}
	return fmt.Sprintf("---\nschema_version: guild.handoff_receipt.v1\ntask_id: %s\n---\n\n```guild.handoff.v2\n%s\n```\n", task, harness.JSON{Value: block})
}

func oneLane(more harness.Obj) harness.Obj {
	lane := harness.Obj{"task_id": "only", "specialist": "writer", "tier": "cheap", "prompt": "Write."}
	maps.Copy(lane, more)
	return harness.Obj{"objective": "Test.", "lanes": []any{lane}}
}

func awaitJob(by actor, id, state string) (job harness.Reply) {
	by.T.Helper()
	harness.Eventually(by.T, "the job is "+state, func() bool {
		job = by.Get("/jobs/" + id)
		if now := job.Str("state"); now != state && slices.Contains([]string{"succeeded", "failed", "cancelled"}, now) {
			by.T.Fatalf("want the job %s, got %.3000s", state, job.Text)
		}
		return job.Str("state") == state
	})
	return job
}

func decideOnly(by actor, kind, verb, reason string) harness.JSON {
	by.T.Helper()
	pending := by.All("/approvals?state=pending")
	if len(pending) != 1 || pending[0].Str("kind") != kind {
		by.T.Fatalf("want one %s in the inbox, got %v", kind, pending)
	}
	path := "/approvals/" + pending[0].ID() + "/" + verb
	by.Do(http.MethodPost, path, harness.Obj{"hash": "sha256:0"}).Problem(409, "hash_mismatch")
	by.Post(path, harness.Obj{"hash": pending[0].Str("hash"), "reason": reason})
	by.Do(http.MethodPost, path, harness.Obj{"hash": pending[0].Str("hash")}).Problem(409, "approval_decided")
	return pending[0]
}

func wantMention(t *testing.T, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q: %.1500s", what, part, text)
		}
	}
}

func TestAClaimThatIsHeldBackPastItsTokensRevocationGetsNoLane(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	host := newPuppet(c.builder, "command", fullSupport)
	c.builder.Post("/jobs", oneLane(nil))
	held := startUpload(t, host.Client, "/hosts/"+host.id+"/claim", len("{}"), "Expect: 100-continue\r\n")
	wantEqual(t, "its headers are admitted", held.status(), 100)
	c.admin.Do(http.MethodDelete, "/tokens/"+host.Get("/me").Str("token_id"), nil).OK()
	_, _ = held.Write([]byte("{}"))
	wantEqual(t, "the claim", held.status(), 401)
}

func TestAJobGoesThroughEscalationReviewAndTheInbox(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		worker, judge := newPuppet(c.builder, "claude", harness.Obj{"agent_team": true, "independent_agents": true}), newPuppet(c.owner, "codex", fullSupport)
		feed := c.viewer.Live("topics=jobs")
		id := c.builder.Post("/jobs", harness.YAML(fmt.Sprintf(`
objective: Ship the importer.
host_id: %s
lanes:
  - {task_id: design, specialist: architect, tier: cheap, prompt: Design it., review: {host_id: %s}}
  - {task_id: build, specialist: backend, prompt: Build it., depends_on: [design], review: {person_id: %s}}`, worker.id, judge.id, c.viewer.id))).ID()
		wantEqual(t, "state", c.viewer.Get("/jobs/"+id).Str("state"), "queued")
		worker.advertise("claude", fullSupport) // too late for this job

		first := worker.claim()
		wantEqual(t, "the rung", first.Str("substrate"), "native")
		worker.wantIdle()
		judge.hand(first, "ok", "Not mine.").Problem(409, "lease_lost")
		worker.hand(first, "escalate", "Too subtle.").OK()
		second := worker.claim()
		wantEqual(t, "the tier", second.Str("tier"), "mid")
		worker.hand(second, "blocked", "Which format?").OK()
		awaitJob(c.viewer, id, "waiting")
		wantEqual(t, "a viewer's inbox", len(c.viewer.All("/approvals")), 0)
		wantMention(t, "the preview", decideOnly(c.builder, "blocked", "approve", "Use CSV.").String(), "Which format?", id)

		for _, decision := range []string{"rework", "pass"} {
			work := worker.claim()
			wantMention(t, "the prompt", work.Str("instructions"), "Use CSV.", map[string]string{"pass": "No tests."}[decision])
			worker.hand(work, "ok", "Designed for "+decision).OK()
			review := judge.claim()
			wantEqual(t, "a review's permission", review.Str("permission"), "deny")
			ruling := harness.Obj{"receipt_hash": "sha256:0", "decision": decision, "findings": []string{"No tests."}}
			judge.Do(http.MethodPost, leasePath(review, "review"), ruling).Problem(422, "review_invalid")
			ruling["receipt_hash"] = review.Str("packet.receipt_hash")
			judge.Post(leasePath(review, "review"), ruling)
		}

		build := worker.claim()
		wantEqual(t, "what it is handed", build.Str("receipts.0.summary"), "Designed for pass")
		wantMention(t, "the prompt", build.Str("instructions"), "Designed for pass")
		worker.hand(build, "ok", "Built.").OK()
		gate := c.admin.All("/approvals?state=pending")[0]
		c.admin.Do(http.MethodPost, "/approvals/"+gate.ID()+"/approve", harness.Obj{"hash": gate.Str("hash")}).Problem(403, "forbidden")
		decideOnly(c.viewer, "gate", "approve", "")

		job := awaitJob(c.viewer, id, "succeeded")
		wantEqual(t, "the gate's pin", gate.Str("preview.receipt_hash"), job.Str("lanes.1.receipt.hash"))
		wantList(t, "reviews", harness.Column(job.List("lanes.0.reviews"), "decision"), "rework", "pass")
		wantEqual(t, "independent", job.At("lanes.0.reviews.1.independent").String(), "true")
		wantEqual(t, "attempts", job.Int("lanes.0.attempts"), 4)
		wantEqual(t, "the drop", job.Str("drops.0.from")+">"+job.Str("drops.0.to"), "tmux>native")
		wantList(t, "the bus", harness.Column(judge.Get("/jobs/"+id+"/files").List("items"), "path"),
			"assignments/architect-design.json", "handoffs/architect-design.md", "review/design/packet-1.json", "review/design/result-1.json",
			"review/design/packet-2.json", "review/design/result-2.json", "assignments/backend-build.json", "handoffs/backend-build.md",
			"review/build/packet-1.json", "review/build/result-1.json", "notes.md")

		events := c.admin.All("/events?correlation=" + id)
		last := events[len(events)-1]
		wantList(t, "the feed", harness.Column(talkWhere(feed.Until(last.Str("position")), "stream", "job-"+id), "id"), harness.Column(events, "id")...)
		wantEqual(t, "the first cause", c.admin.Get("/events/"+last.ID()+"/why").Str("items.0.type"), "job.submitted")
		wantEqual(t, "who handed over", talkWhere(events, "type", "receipt.accepted")[0].Str("actor.kind"), "host")

		for _, name := range []string{"jobs", "hosts", "inbox"} {
			c.admin.Post("/projections/"+name+"/rebuild", nil)
		}
		wantProjectionsLive(t, c.admin)
		wantEqual(t, "after a rebuild", c.viewer.Get("/jobs/"+id).Text, job.Text)
		wantEqual(t, "on the board", c.viewer.Get("/jobs?state=succeeded").Str("items.0.lanes.1.receipt.summary"), "Built.")
	})
}

func TestUnknownAndSilentHostsFailClosedAndALateReceiptIsRefused(t *testing.T) {
	t.Parallel()
	c := newCast(t, talkConfigured(t, harness.SQLite(t), harness.Obj{"hosts": harness.Obj{"lease_seconds": 2, "silence_seconds": 3}}))
	refused := func(why string, host puppet) {
		t.Helper()
		wantMention(t, "the refusal", c.builder.Do(http.MethodPost, "/jobs?host_id="+host.id, oneLane(nil)).Problem(409, "host_unavailable").Text, why)
	}
	refused("None is running", puppet{})
	for _, kind := range []string{"claude-ish", "docket"} {
		refused("no adapter", newPuppet(c.builder, kind, fullSupport))
	}
	c.builder.Do(http.MethodPost, "/jobs?host_id="+newPuppet(c.outsider, "claude", fullSupport).id, oneLane(nil)).Problem(404, "not_found")

	host := newPuppet(c.builder, "command", fullSupport)
	id := c.builder.Post("/jobs", oneLane(nil)).ID()
	lost := host.claim()
	harness.Eventually(t, "the host is silent", func() bool { return c.builder.Get("/hosts/"+host.id).At("live").Value == false })
	refused("silent", host)
	harness.Eventually(t, "the lease lapses", func() bool { return c.builder.Get("/jobs/"+id).Str("lanes.0.state") == "queued" })

	again := host.claim()
	host.hand(lost, "ok", "Late.").Problem(409, "lease_lost")
	host.hand(again, "ok", "In time.").OK()
	wantMention(t, "the prompt", again.Str("instructions"), "was interrupted")
	wantEqual(t, "the receipt", awaitJob(c.builder, id, "succeeded").Str("lanes.0.receipt.summary"), "In time.")
	wantEqual(t, "the record", c.builder.Get("/events?type=report.refused").At("items.0.data.late").String(), "true")
}

func TestRealHostFilesGetTheirVerdicts(t *testing.T) {
	t.Parallel()
	manifest, receipt := harness.Read(t, harness.Samples(t, "hosts/capability.json")[0]), harness.Read(t, harness.Samples(t, "hosts/*.md")[0])
	c := newCast(t, harness.SQLite(t))
	host := newPuppet(c.builder, "command", nil)
	host.Do(http.MethodPut, "/hosts/"+host.id+"/capability", rawJSON(manifest)).OK()
	row := c.viewer.Get("/hosts").At("items.0")
	wantList(t, "the matrix", []string{row.Str("support_label"), row.Str("public_state"), row.Str("substrate")}, "supported", "unverified", "tmux")

	shortened := regexp.MustCompile(`("summary": ".{100}).*",`).ReplaceAllString(receipt, `$1",`)
	for mended, state := range map[string]string{receipt: "failed", shortened: "succeeded"} {
		id := c.builder.Post("/jobs", oneLane(harness.Obj{"task_id": "T1-architect", "tier": "powerful"})).ID()
		path := leasePath(host.claim(), "receipt")
		wantMention(t, "the refusal", host.Do(http.MethodPost, path, harness.Markdown(receipt)).Problem(422, "receipt_invalid").Str("detail"), "summary", "1069", "600")
		host.Do(http.MethodPost, path, harness.Markdown(mended))
		job := awaitJob(c.builder, id, state)
		wantEqual(t, "the status", job.Str("lanes.0.receipt.status"), map[string]string{"succeeded": "ok"}[state])
		wantEqual(t, "drops", len(job.List("drops")), 0)
	}
}

var (
	laneInPrompt = regexp.MustCompile(`"task_id": "(.*)",\n  "tier": "(.*)"`)
	hashInPrompt = regexp.MustCompile(`"receipt_hash": "(.*)"`)
)

func TestCoworkersWorkLanesWithinTheLanesPermission(t *testing.T) {
	t.Parallel()
	server := mcptest.Start(t, mcptest.Tool{Name: "send"})
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		prompt := r.Messages[0].Text
		switch lane, hash := laneInPrompt.FindStringSubmatch(prompt), hashInPrompt.FindStringSubmatch(prompt); {
		case strings.Contains(prompt, "Send it.") && r.Last().Role == "user":
			return modeltest.Use("crm__send", nil)
		case hash != nil:
			return modeltest.Say("Fine.\n```guild.review_result.v1\n" + `{"decision": "pass", "receipt_hash": "` + hash[1] + `"}` + "\n```")
		case strings.Contains(prompt, "Be sloppy.") && !strings.Contains(prompt, "front matter is missing"):
			return modeltest.Say("All done!")
		default:
			return modeltest.Say(receiptText(lane[1], lane[2], "ok", "On "+r.Model+" with "+strings.Join(r.Tools, " ")))
		}
	})
	models := harness.Obj{}
	for _, name := range []string{"small", "large"} {
		models[name] = harness.Obj{"url": model.OpenAIURL(), "model": name}
	}
	c := newCast(t, talkConfigured(t, harness.SQLite(t), harness.Obj{"models": models, "tiers": harness.Obj{"mid": "small", "powerful": "large"}}), "--allow-host", server.Host)
	c.admin.Post("/connectors", harness.Obj{"name": "crm", "url": server.URL})
	c.admin.Do(http.MethodPut, "/tools/crm.send/policy", harness.Obj{"policy": "auto"}).OK()
	bot := c.builder.Post("/bots", botProfile("private")).ID()
	c.admin.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "tool", "ref": "crm.send"})
	c.owner.Do(http.MethodPost, "/jobs", oneLane(harness.Obj{"specialist": bot})).Problem(409, "host_unavailable")

	job := awaitJob(c.builder, c.builder.Post("/jobs", harness.YAML(strings.ReplaceAll(`
objective: Tell the customer.
lanes:
  - {task_id: read, specialist: BOT, prompt: Send it., permission: deny, review: {bot_id: BOT}}
  - {task_id: send, specialist: BOT, prompt: Send it., tier: powerful, depends_on: [read]}
  - {task_id: note, specialist: general-assistant, prompt: Be sloppy., review: {bot_id: BOT, tier: powerful}}`, "BOT", bot))).ID(), "succeeded")
	wantList(t, "receipts", harness.Column(job.List("lanes"), "receipt.summary"), "On small with ", "On large with crm__send", "On small with ")
	wantEqual(t, "calls: neither the read-only lane's nor its review's", len(server.Calls()), 1)
	wantMention(t, "its own review", job.Str("lanes.0.reviews.0.dependence"), "its own work")
	wantEqual(t, "another's review", job.At("lanes.2.reviews.0.independent").String(), "true")
	wantEqual(t, "repairs", len(c.builder.All("/events?type=report.refused")), 1)

	asking := c.builder.Post("/jobs", oneLane(harness.Obj{"specialist": bot, "prompt": "Send it.", "permission": "ask"})).ID()
	harness.Eventually(t, "the call waits", func() bool { return len(c.builder.All("/approvals?state=pending")) == 1 })
	run := c.builder.Get("/jobs/" + asking).Str("lanes.0.run_id")
	c.owner.Post("/jobs/"+asking+"/cancel", nil)
	wantEqual(t, "its run", c.builder.Get("/runs/"+run).Str("state"), "cancelled")
	wantEqual(t, "the inbox", len(c.builder.All("/approvals?state=pending")), 0)
	wantEqual(t, "calls", len(server.Calls()), 1)
}

func TestTheCLIRunsAndWatchesAJob(t *testing.T) {
	u, admin := cliStart(t)
	host := newPuppet(actor{Client: admin}, "command", harness.Obj{"pre_tool_use_ask": true})
	watching := u.launch("job", "run", harness.Root("examples", "job.yaml"), "--watch")
	var id string
	for range 4 {
		a := host.claim()
		id = a.Str("job_id")
		host.hand(a, "ok", "Finished \x1b[31m"+a.Str("task_id")).OK()
	}
	out := watching.exits(0).stdout()
	wantMention(t, "what was shown", out, id, "tmux -> serial", "succeeded", "Receipt: Finished")
	if strings.Contains(out, "\x1b") {
		t.Error("an agent's escape code reached the terminal")
	}

	work := t.TempDir()
	u.run("job", "files", id, "--work", work)
	written, _ := os.ReadFile(filepath.Join(work, ".guild", "runs", id, "handoffs", "architect-design.md"))
	wantEqual(t, "the file", string(written), admin.Get("/jobs/"+id).Str("lanes.0.receipt.markdown"))
	wantMention(t, "the list", u.run("job", "list"), "4/4")
	wantMention(t, "the matrix", u.run("host", "list"), "custom", "unverified", "serial")
	stranded := u.id("job", "run", harness.Root("examples", "job.yaml"))
	u.run("host", "retire", host.id)
	wantMention(t, "a retired host's job", u.launch("job", "watch", stranded).exits(1).stdout(), "Its host was retired.")
	host.Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
}
