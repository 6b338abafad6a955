package people

import (
	"net/http"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/runtest"
)

func handOver(c *cast.Cast, from, to cast.Actor, headers ...string) harness.Reply {
	return c.Admin.Do(http.MethodPost, "/people/"+from.ID+"/handover", harness.Obj{"to": to.ID}, headers...)
}

func TestALeaversApprovalsGoToTheirSuccessor(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		leaver, heir := c.Member(c.Workspace, "viewer"), c.Viewer
		bot := buildtest.InstallAsking(c.Builder, leaver.ID)
		ask := func() string { return runtest.RunWith(c.Builder, bot, harness.Obj{"text": "ok", "send": true}).ID() }
		waiting := ask()
		host := jobtest.NewHost(c.Builder, "claude", jobtest.FullSupport)
		reviewed := jobtest.OneLane(harness.Obj{"review": harness.Obj{"person_id": leaver.ID}})
		asked := c.Builder.Post("/jobs", reviewed).ID()
		host.Hand(host.Claim(), "ok", "Written.").OK()
		unasked := c.Builder.Post("/jobs", reviewed).ID()

		c.Admin.Post("/people/"+leaver.ID+"/disable", nil)
		expect.Contains(t, handOver(c, leaver, c.Outsider).Problem(409, "role_needed").Text, "viewer in the workspace "+c.Workspace)
		feed := heir.Live("topics=approvals")
		handOver(c, leaver, heir).OK()
		expect.Equal(t, "what the successor hears", feed.Next().Str("type"), "approval.reassigned")
		expect.List(t, "what they see of the run", harness.Column(heir.All("/events?stream=run-"+waiting), "type"), "approval.requested", "approval.reassigned")
		expect.Equal(t, "the reviewer that a lane shows", heir.Get("/jobs/"+unasked).Str("lanes.0.review.person_id"), heir.ID)

		host.Hand(host.Claim(), "ok", "Written later.").OK()
		later := ask()
		inbox := heir.All("/approvals?state=pending")
		expect.List(t, "their inbox", harness.Column(inbox, "kind"), "human", "gate", "gate", "human")
		for _, approval := range inbox {
			cast.Decide(heir, approval, "approve").OK()
		}
		for _, run := range []string{waiting, later} {
			runtest.Await(c.Builder, run, "succeeded")
		}
		for _, job := range []string{asked, unasked} {
			expect.Equal(t, "who reviewed", jobtest.Await(c.Builder, job, "succeeded").Str("lanes.0.reviews.0.reviewer.person_id"), heir.ID)
		}

		c.Admin.Post("/people/"+leaver.ID+"/enable", nil)
		ask()
		expect.List(t, "who is asked once they are back", harness.Column(c.Admin.All("/approvals?state=pending"), "approver_id"), leaver.ID)
	})
}

func TestALeaversThingsGoToTheirSuccessorAndTheirTokensEnd(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		leaver, heir := c.Builder, c.Member(c.Workspace, "builder")
		lease := doctest.NewLease(leaver)
		bot, host := c.Coworker(leaver, lease.Rent), jobtest.NewHost(leaver, "claude", jobtest.FullSupport)
		release := buildtest.NewRelease(leaver, buildtest.EchoBundle("", 1, buildtest.SoundCases...))
		leaver.Post("/buildouts/"+release.Buildout+"/archive", nil)

		head := c.Head()
		handOver(c, leaver, c.Viewer).Problem(409, "role_needed")
		for _, to := range []cast.Actor{leaver, {ID: "nobody"}, {}} {
			expect.Invalid(t, handOver(c, leaver, to), "to")
		}
		expect.Equal(t, "the head after refusals", c.Head(), head)

		feeds := []*harness.Feed{leaver.Live("topics=roster"), heir.Live("topics=roster")}
		handOver(c, leaver, heir, "Idempotency-Key", "once").OK()
		for _, feed := range feeds {
			_, code := feed.Closed()
			expect.Equal(t, "how a feed closes", code, 4409)
		}
		done := c.Head()
		handOver(c, leaver, heir, "Idempotency-Key", "once").OK()
		handOver(c, leaver, heir).OK()
		expect.Equal(t, "the head after repeats", c.Head(), done)

		for _, token := range []cast.Actor{bot, host.Actor} {
			token.Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
		}
		profile, events := "/bots/"+bot.ID, "/events?stream=bot-"+bot.ID
		leaver.Do(http.MethodGet, profile, nil).Problem(404, "not_found")
		expect.Equal(t, "the leaver's events of the coworker", len(leaver.All(events)), 0)
		expect.List(t, "the successor's", harness.Column(heir.All(events), "type"), "bot.created", "configuration.changed", "bot.handed_over")
		expect.Equal(t, "its owner in the past", heir.Get(profile+"?as_of="+head).Str("owner_id"), leaver.ID)
		c.Node.As(heir.Post(profile+"/tokens", harness.Obj{}).Str("token")).Get(lease.Path) // its grant stands

		expect.Equal(t, "the host's sharing", heir.Get("/hosts/"+host.ID).At("shared").String(), "false")
		host.Client = c.Node.As(heir.Post("/hosts/"+host.ID+"/tokens", harness.Obj{}).Str("token"))
		host.Advertise("claude", jobtest.FullSupport)
		job := heir.Post("/jobs", jobtest.OneLane(nil)).ID()
		expect.Equal(t, "the host's next job", host.Claim().Str("job_id"), job)
		expect.Equal(t, "the version's owner", heir.Get(release.Path).Str("owner"), heir.ID)
	})
}
