package webhooks

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os/exec"
	"slices"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/npmtest"
	"docket/tests/webhooktest"
)

// checkDeliveries has the reference libraries of both standards read what was sent.
const checkDeliveries = `
const { Webhook } = require("standardwebhooks"), { HTTP } = require("cloudevents");
for (const { headers, body } of JSON.parse(require("fs").readFileSync(0))) {
  new Webhook(process.argv[1]).verify(body, headers);
  const event = HTTP.toEvent({ headers, body });
  event.validate();
  console.log(event.type, event.data.name);
}`

func TestEventsAreDeliveredSignedInOrderAndPastFailures(t *testing.T) {
	harness.OnEach(t, func(t *testing.T, d *harness.Deployment) {
		good, mended, hanging := webhooktest.NewReceiver(t, d, 204), webhooktest.NewReceiver(t, d, 302), webhooktest.NewReceiver(t, d, 0)
		unlisted := webhooktest.NewReceiver(t, new(harness.Deployment), 204)
		d.Env = []string{"DOCKET_SECRET_HOOK=" + webhooktest.SigningSecret, "DOCKET_SECRET_WEAK=short"}
		node := d.Start(t)
		if d.DB != "" {
			d.Start(t) // which must not send anything a second time
		}
		admin := node.Admin()
		admin.Post("/bots", cast.NamedProfile("Before"))
		expect.Invalid(t, admin.Do(http.MethodPost, "/subscriptions", harness.Obj{"url": "ftp://x", "types": []string{"bot.made"}, "secret": webhooktest.SigningSecret}), "url", "secret", "types[0]")
		expect.Invalid(t, admin.Do(http.MethodPost, "/subscriptions", harness.Obj{"url": good.URL, "types": []string{"*"}, "secret": "DOCKET_SECRET_WEAK"}), "secret")
		u := clitest.User{T: t, URL: node.URL, Token: admin.Token}
		dead := u.ID("subscription", "add", hanging.URL, "*", "--secret", "DOCKET_SECRET_HOOK")
		for _, r := range []*webhooktest.Receiver{good, mended, unlisted} {
			admin.Post("/subscriptions", harness.Obj{"url": r.URL, "types": []string{"bot.*"}, "secret": "DOCKET_SECRET_HOOK"})
		}
		create := func(names ...string) []string {
			for _, name := range names {
				admin.Post("/bots", cast.NamedProfile(name))
				admin.Post("/projects", harness.Obj{"name": name})
			}
			return harness.Column(admin.All("/events?type=bot.created&from="+admin.Get("/subscriptions").Str("items.0.since")), "id")
		}

		sent := create("A", "B", "C")
		expect.List(t, "beside dead receivers", good.Await(t, sent[2]), sent...)
		harness.Eventually(t, "the failures show", func() bool { return len(harness.Where(admin.All("/subscriptions"), "state", "failing")) == 2 })
		expect.Equal(t, "where it is stuck", admin.All("/subscriptions")[2].Str("failed_event"), sent[0])
		expect.Contains(t, u.Run("subscription", "list"), "answered 302", "--allow-host")
		expect.Contains(t, admin.Get("//metrics").Text, `docket_delivery_failures{subscription="`+dead+`"} 0`)
		expect.Contains(t, admin.Get("//dashboard/settings/deliveries").Text, "answered 302")

		u.Run("subscription", "remove", dead)
		harness.Eventually(t, "the checkpoint is stored", func() bool { return admin.All("/subscriptions")[0].Int("lag") == 0 })
		node.Kill()
		mended.Status.Store(200)
		admin = d.Start(t).Admin()
		sent = create("D")
		expect.List(t, "after a restart", good.Await(t, sent[3]), sent...)
		expect.List(t, "once mended", slices.Compact(mended.Await(t, sent[3])), sent...)

		check := exec.CommandContext(t.Context(), npmtest.Node(t), "--eval", checkDeliveries, webhooktest.SigningSecret)
		taken, _ := json.Marshal(good.Taken)
		check.Dir, check.Stdin = npmtest.Dir(t), bytes.NewReader(taken)
		out, _ := check.CombinedOutput()
		expect.Equal(t, "what the libraries read", string(out), "bot.created A\nbot.created B\nbot.created C\nbot.created D\n")
	})
}
