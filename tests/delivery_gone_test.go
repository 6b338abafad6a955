package tests

import (
	"net/http"
	"testing"

	"docket/tests/harness"
)

func subscribeToBots(admin *harness.Client, r *receiver) string {
	return admin.Post("/subscriptions", harness.Obj{"url": r.URL, "types": []string{"bot.created"}, "secret": "DOCKET_SECRET_HOOK"}).ID()
}

// botEvent creates a coworker, and returns the id of its event.
func botEvent(admin *harness.Client, name string) string {
	return admin.Get("/events?stream=bot-" + admin.Post("/bots", crashBot(name)).ID()).Str("items.0.id")
}

func TestAReceiverEndsItsSubscriptionWith410(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		gone, staying := newReceiver(t, d, http.StatusGone), newReceiver(t, d, http.StatusNoContent)
		d.Env = []string{"DOCKET_SECRET_HOOK=" + signingSecret}
		node := d.Start(t)
		admin := node.Admin()
		id := subscribeToBots(admin, gone)
		subscribeToBots(admin, staying)
		refused := botEvent(admin, "Refused")
		harness.Eventually(t, "the subscription has ended", func() bool { return admin.Get("/subscriptions").Str("items.0.state") == "ended" })

		gone.status.Store(http.StatusNoContent)
		node.Stop()
		node = d.Start(t)
		admin = admin.On(node)
		awaitReady(t, admin)
		for _, name := range []string{"Later", "Last"} {
			staying.await(t, botEvent(admin, name))
		}
		gone.mu.Lock()
		wantEqual(t, "events sent after the end", len(gone.taken), 0)
		gone.mu.Unlock()

		ended := admin.All("/events?type=subscription.ended")
		wantList(t, "the event that was answered", harness.Column(ended, "data.event_id"), refused)
		listed := admin.Get("/subscriptions").At("items.0")
		wantEqual(t, "ended_at", listed.Str("ended_at"), ended[0].Str("time"))
		wantEqual(t, "failed_event", listed.Str("failed_event"), refused)
		wantEqual(t, "retry_at", listed.Str("retry_at"), "")
		u := cliUser{t: t, url: node.URL, token: admin.Token}
		wantMention(t, "the list", u.run("subscription", "list"), "ended", "410 Gone")
		wantMention(t, "the console", admin.Get("//dashboard/settings/deliveries").Text, `data-state="ended"`, "410 Gone")
		wantMention(t, "the metrics", admin.Get("//metrics").Text, `docket_delivery_ended{subscription="`+id+`"} 1`)
		u.run("subscription", "remove", id)
		wantEqual(t, "subscriptions left", len(admin.All("/subscriptions")), 1)
	})
}
