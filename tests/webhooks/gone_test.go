package webhooks

import (
	"net/http"
	"testing"

	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/webhooktest"
)

func TestAReceiverEndsItsSubscriptionWith410(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		gone, staying := webhooktest.NewReceiver(t, d, http.StatusGone), webhooktest.NewReceiver(t, d, http.StatusNoContent)
		d.Env = []string{"DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret}
		node := d.Start(t)
		admin := node.Admin()
		id := webhooktest.SubscribeToBots(admin, gone)
		webhooktest.SubscribeToBots(admin, staying)
		refused := webhooktest.BotEvent(admin, "Refused")
		harness.Eventually(t, "the subscription has ended", func() bool { return admin.Get("/subscriptions").Str("items.0.state") == "ended" })

		gone.Status.Store(http.StatusNoContent)
		node.Stop()
		node = d.Start(t)
		admin = admin.On(node)
		harness.AwaitReady(t, admin)
		for _, name := range []string{"Later", "Last"} {
			staying.Await(t, webhooktest.BotEvent(admin, name))
		}
		gone.Mu.Lock()
		expect.Equal(t, "events sent after the end", len(gone.Taken), 0)
		gone.Mu.Unlock()

		ended := admin.All("/events?type=subscription.ended")
		expect.List(t, "the event that was answered", harness.Column(ended, "data.event_id"), refused)
		listed := admin.Get("/subscriptions").At("items.0")
		expect.Equal(t, "ended_at", listed.Str("ended_at"), ended[0].Str("time"))
		expect.Equal(t, "failed_event", listed.Str("failed_event"), refused)
		expect.Equal(t, "retry_at", listed.Str("retry_at"), "")
		u := clitest.User{T: t, URL: node.URL, Token: admin.Token}
		expect.Contains(t, u.Run("subscription", "list"), "ended", "410 Gone")
		expect.Contains(t, admin.Get("//dashboard/settings/deliveries").Text, `data-state="ended"`, "410 Gone")
		expect.Contains(t, admin.Get("//metrics").Text, `docket_delivery_ended{subscription="`+id+`"} 1`)
		u.Run("subscription", "remove", id)
		expect.Equal(t, "subscriptions left", len(admin.All("/subscriptions")), 1)
	})
}
