package access

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/runtest"
)

// everyWayToEvents returns all that a reader can get of some events, and checks that the history and a replay agree.
func everyWayToEvents(t *testing.T, reader cast.Actor, all []harness.JSON) string {
	t.Helper()
	history := reader.All("/events")
	positions := harness.Column(history, "position")
	replayed := reader.Live("after=0").Until(positions[len(positions)-1])
	expect.List(t, "the replay", harness.Column(replayed, "position"), positions...)
	got := reader.Get("/events/export").Text + reader.Get("/events/export?format=cloudevents").Text
	for _, e := range slices.Concat(history, replayed) {
		got += e.String()
	}
	for _, e := range all {
		for _, route := range []string{"", "/why", "/proof"} {
			reply := reader.Do(http.MethodGet, "/events/"+e.ID()+route, nil)
			expect.Equal(t, e.Str("type")+route+" is found", reply.Status == http.StatusOK, slices.Contains(positions, e.Str("position")))
			got += reply.Text
		}
	}
	return got
}

func TestACoworkersTokenSeesOnlyItsOwnProposalsAmongADocumentsEvents(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		l := doctest.NewLease(c.Builder)
		bot, rival, adminsBot := c.Coworker(c.Builder, l.Rent), c.Coworker(c.Builder, l.Rent), c.Coworker(c.Admin, l.Rent)
		feed := bot.Live("topics=document:" + l.ID)
		c.Builder.Post(l.Path+"/comments", harness.Obj{"anchor_id": l.Due, "text": "UNSAID comment"})
		l.Change(c.Builder, doctest.TextEdit(l.Roof, "UNSAID text"))
		l.Change(c.Builder, harness.Obj{"op": "remove", "folio_id": l.Roof})
		decide := func(proposal harness.Reply, verb, reason string) string {
			return c.Builder.Post(l.Path+"/proposals/"+proposal.OK().ID()+"/"+verb, harness.Obj{"reason": reason}).Str("position")
		}
		decide(l.Propose(rival, l.Due, doctest.TextEdit(l.Due, "UNSAID proposal")), "reject", "UNSAID reason")
		decide(l.Propose(c.Owner, l.Due, doctest.TextEdit(l.Due, "UNSAID wording")), "accept", "UNSAID praise")
		l.Propose(bot, l.Due, doctest.TextEdit(l.Root, "Out of scope.")).Problem(422, "out_of_scope")
		l.Propose(bot, l.Due, doctest.TextEdit(l.Due, "Soon stale.")).OK()
		decide(l.Propose(bot, l.Due, doctest.TextEdit(l.Due, "Mine.")), "accept", "Good.")
		last := decide(l.Propose(bot, l.Due, doctest.TextEdit(l.Due, "Mine again.")), "reject", "No.")

		want := strings.Fields("proposal.refused proposal.filed proposal.filed proposal.accepted proposal.outdated proposal.filed proposal.rejected")
		expect.List(t, "its feed", harness.Column(feed.Until(last), "type"), want...)
		expect.List(t, "its history", harness.Column(bot.All("/events?stream=document-"+l.ID), "type"), want...)
		for _, reader := range []cast.Actor{bot, adminsBot} {
			expect.Lacks(t, everyWayToEvents(t, reader, c.Admin.All("/events?stream=document-"+l.ID)), "UNSAID", "landlord", "30 days")
		}
	})
}

func TestWhatACoworkerWasWhilePrivateStaysItsOwners(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		feed := c.Viewer.Live("")
		created := c.Builder.Post("/bots", harness.Obj{"name": "UNSAID name", "title": "T", "role_description": "UNSAID first"})
		id, moments := created.ID(), []string{created.Str("position")}
		for _, edit := range []harness.Obj{
			{"role_description": "UNSAID second"}, {"name": "Scout", "role_description": "Open one", "visibility": "public"},
			{"role_description": "UNSAID third", "visibility": "private"}, {"role_description": "Open two", "visibility": "public"},
		} {
			moments = append(moments, c.Builder.Do(http.MethodPatch, "/bots/"+id, edit).OK().Str("position"))
		}
		live, _ := feed.Closed()
		own := c.Builder.All("/events?stream=bot-" + id)
		expect.Equal(t, "its owner's events", len(own), 5)
		expect.List(t, "a colleague's", harness.Column(c.Owner.All("/events?stream=bot-"+id), "data.profile.role_description"), "Open one", "Open two")

		duplicate := c.Owner.Post("/bots/"+id+"/duplicate", nil).ID()
		got := everyWayToEvents(t, c.Owner, own) + c.Owner.Get("/bots/"+duplicate).Text
		for _, e := range live {
			got += e.String()
		}
		for _, moment := range moments {
			got += c.Owner.Do(http.MethodGet, "/bots/"+id+"?as_of="+moment, nil).Text
		}
		expect.Contains(t, c.Builder.Get("/bots/"+id+"?as_of="+moments[0]).Text, "UNSAID first")
		got += c.Owner.Get("//dashboard/bots/" + id + "/history").Text
		c.Builder.Do(http.MethodDelete, "/bots/"+id, nil).OK()
		for _, page := range []string{"history", "bots/" + id, "history/events/" + own[0].ID(), "history/events/" + own[2].ID()} {
			got += c.Owner.Do(http.MethodGet, "//dashboard/"+page, nil).Text
		}
		expect.Contains(t, got, "Open one")
		expect.Lacks(t, got, "UNSAID")
	})
}

func TestANamedApproverHearsTheirApprovalEnd(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := cast.New(t, d)
		bot := buildtest.InstallAsking(c.Builder, c.Viewer.ID)
		start := c.Head()
		feeds := []*harness.Feed{c.Viewer.Live("topics=approvals"), c.Viewer.Live("")}
		ask := func() string { return runtest.RunWith(c.Builder, bot, harness.Obj{"text": "ok", "send": true}).ID() }

		approved := ask()
		cast.Decide(c.Viewer, c.Viewer.Get("/approvals?state=pending").At("items.0"), "approve").OK()
		runtest.Await(c.Builder, approved, "succeeded")
		c.Builder.Post("/runs/"+ask()+"/cancel", nil)

		want := strings.Fields("approval.requested approval.given approval.closed approval.requested approval.closed")
		history := c.Viewer.Get("/events?after=" + start).List("items")
		expect.List(t, "the history", harness.Column(history, "type"), want...)
		for _, feed := range append(feeds, c.Viewer.Live("topics=approvals&after="+start)) {
			expect.List(t, "a feed", harness.Column(feed.Until(history[len(history)-1].Str("position")), "type"), want...)
		}
		expect.Equal(t, "another member's events", len(c.Owner.Get("/events?after="+start).List("items")), 0)
	})
}
