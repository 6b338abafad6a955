package tests

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
)

// everyWayToEvents returns all that a reader can get of some events, and checks that the history and a replay agree.
func everyWayToEvents(t *testing.T, reader actor, all []harness.JSON) string {
	t.Helper()
	history := reader.All("/events")
	positions := harness.Column(history, "position")
	replayed := reader.Live("after=0").Until(positions[len(positions)-1])
	wantList(t, "the replay", harness.Column(replayed, "position"), positions...)
	got := reader.Get("/events/export").Text + reader.Get("/events/export?format=cloudevents").Text
	for _, e := range slices.Concat(history, replayed) {
		got += e.String()
	}
	for _, e := range all {
		for _, route := range []string{"", "/why", "/proof"} {
			reply := reader.Do(http.MethodGet, "/events/"+e.ID()+route, nil)
			wantEqual(t, e.Str("type")+route+" is found", reply.Status == http.StatusOK, slices.Contains(positions, e.Str("position")))
			got += reply.Text
		}
	}
	return got
}

func TestACoworkersTokenSeesOnlyItsOwnProposalsAmongADocumentsEvents(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		l := newLease(c.builder)
		bot, rival, adminsBot := c.coworker(c.builder, l.rent), c.coworker(c.builder, l.rent), c.coworker(c.admin, l.rent)
		feed := bot.Live("topics=document:" + l.id)
		c.builder.Post(l.path+"/comments", harness.Obj{"anchor_id": l.due, "text": "UNSAID comment"})
		l.change(c.builder, textEdit(l.roof, "UNSAID text"))
		l.change(c.builder, harness.Obj{"op": "remove", "folio_id": l.roof})
		decide := func(proposal harness.Reply, verb, reason string) string {
			return c.builder.Post(l.path+"/proposals/"+proposal.OK().ID()+"/"+verb, harness.Obj{"reason": reason}).Str("position")
		}
		decide(l.propose(rival, l.due, textEdit(l.due, "UNSAID proposal")), "reject", "UNSAID reason")
		decide(l.propose(c.owner, l.due, textEdit(l.due, "UNSAID wording")), "accept", "UNSAID praise")
		l.propose(bot, l.due, textEdit(l.root, "Out of scope.")).Problem(422, "out_of_scope")
		l.propose(bot, l.due, textEdit(l.due, "Soon stale.")).OK()
		decide(l.propose(bot, l.due, textEdit(l.due, "Mine.")), "accept", "Good.")
		last := decide(l.propose(bot, l.due, textEdit(l.due, "Mine again.")), "reject", "No.")

		want := strings.Fields("proposal.refused proposal.filed proposal.filed proposal.accepted proposal.outdated proposal.filed proposal.rejected")
		wantList(t, "its feed", harness.Column(feed.Until(last), "type"), want...)
		wantList(t, "its history", harness.Column(bot.All("/events?stream=document-"+l.id), "type"), want...)
		for _, reader := range []actor{bot, adminsBot} {
			cliLacks(t, everyWayToEvents(t, reader, c.admin.All("/events?stream=document-"+l.id)), "UNSAID", "landlord", "30 days")
		}
	})
}

func TestWhatACoworkerWasWhilePrivateStaysItsOwners(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		feed := c.viewer.Live("")
		created := c.builder.Post("/bots", harness.Obj{"name": "UNSAID name", "title": "T", "role_description": "UNSAID first"})
		id, moments := created.ID(), []string{created.Str("position")}
		for _, edit := range []harness.Obj{
			{"role_description": "UNSAID second"}, {"name": "Scout", "role_description": "Open one", "visibility": "public"},
			{"role_description": "UNSAID third", "visibility": "private"}, {"role_description": "Open two", "visibility": "public"},
		} {
			moments = append(moments, c.builder.Do(http.MethodPatch, "/bots/"+id, edit).OK().Str("position"))
		}
		live, _ := feed.Closed()
		own := c.builder.All("/events?stream=bot-" + id)
		wantEqual(t, "its owner's events", len(own), 5)
		wantList(t, "a colleague's", harness.Column(c.owner.All("/events?stream=bot-"+id), "data.profile.role_description"), "Open one", "Open two")

		duplicate := c.owner.Post("/bots/"+id+"/duplicate", nil).ID()
		got := everyWayToEvents(t, c.owner, own) + c.owner.Get("/bots/"+duplicate).Text
		for _, e := range live {
			got += e.String()
		}
		for _, moment := range moments {
			got += c.owner.Do(http.MethodGet, "/bots/"+id+"?as_of="+moment, nil).Text
		}
		cliHas(t, c.builder.Get("/bots/"+id+"?as_of="+moments[0]).Text, "UNSAID first")
		got += c.owner.Get("//dashboard/bots/" + id + "/history").Text
		c.builder.Do(http.MethodDelete, "/bots/"+id, nil).OK()
		for _, page := range []string{"history", "bots/" + id, "history/events/" + own[0].ID(), "history/events/" + own[2].ID()} {
			got += c.owner.Do(http.MethodGet, "//dashboard/"+page, nil).Text
		}
		cliHas(t, got, "Open one")
		cliLacks(t, got, "UNSAID")
	})
}

func TestANamedApproverHearsTheirApprovalEnd(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		c := newCast(t, d)
		bundle := echoBundle("", 1, soundCases...)
		bundle["body"].(harness.Obj)["steps"] = []harness.Obj{{"id": "review", "type": "human", "approver": "anyone", "preview": "May I?", "when": "has(input.send)"}}
		r := newRelease(c.builder, bundle).publish()
		bot := r.Post(r.path+"/install", harness.Obj{"bindings": harness.Obj{"review": c.viewer.id}}).Str("bot_id")
		start := c.head()
		feeds := []*harness.Feed{c.viewer.Live("topics=approvals"), c.viewer.Live("")}
		ask := func() string { return runOn(c.builder, bot, harness.Obj{"text": "ok", "send": true}).ID() }

		approved := ask()
		workDecide(c.viewer, c.viewer.Get("/approvals?state=pending").At("items.0"), "approve").OK()
		runIn(c.builder, approved, "succeeded")
		c.builder.Post("/runs/"+ask()+"/cancel", nil)

		want := strings.Fields("approval.requested approval.given approval.closed approval.requested approval.closed")
		history := c.viewer.Get("/events?after=" + start).List("items")
		wantList(t, "the history", harness.Column(history, "type"), want...)
		for _, feed := range append(feeds, c.viewer.Live("topics=approvals&after="+start)) {
			wantList(t, "a feed", harness.Column(feed.Until(history[len(history)-1].Str("position")), "type"), want...)
		}
		wantEqual(t, "another member's events", len(c.owner.Get("/events?after="+start).List("items")), 0)
	})
}
