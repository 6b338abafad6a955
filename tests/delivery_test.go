package tests

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"docket/tests/harness"
	"docket/tests/npmtest"
)

const signingSecret = "whsec_dGhpcyBzZWNyZXQgc2lnbnMgb25seSB0ZXN0cw=="

// A receiver keeps what it is sent, while its status is 2xx.
type receiver struct {
	*httptest.Server
	status atomic.Int32
	mu     sync.Mutex
	taken  []harness.Obj
}

func newReceiver(t *testing.T, d *harness.Deployment, status int32) *receiver {
	r := new(receiver)
	r.status.Store(status)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		status := int(r.status.Load())
		if status == 0 {
			<-request.Context().Done()
			return
		}
		headers := harness.Obj{}
		for name := range request.Header {
			headers[strings.ToLower(name)] = request.Header.Get(name)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		if status/100 == 2 {
			r.taken = append(r.taken, harness.Obj{"headers": headers, "body": string(body)})
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	d.Flags = append(d.Flags, "--allow-host", r.Listener.Addr().String())
	return r
}

// await returns the ids that have been taken, once the last is among them.
func (r *receiver) await(t *testing.T, last string) (ids []string) {
	t.Helper()
	harness.Eventually(t, "the delivery", func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		ids = nil
		for _, taken := range r.taken {
			ids = append(ids, harness.JSON{Value: taken}.Str("headers.webhook-id"))
		}
		return slices.Contains(ids, last)
	})
	return ids
}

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
		good, mended, hanging := newReceiver(t, d, 204), newReceiver(t, d, 302), newReceiver(t, d, 0)
		unlisted := newReceiver(t, new(harness.Deployment), 204)
		d.Env = []string{"DOCKET_SECRET_HOOK=" + signingSecret, "DOCKET_SECRET_WEAK=short"}
		node := d.Start(t)
		if d.DB != "" {
			d.Start(t) // which must not send anything a second time
		}
		admin := node.Admin()
		admin.Post("/bots", crashBot("Before"))
		wantInvalid(t, admin.Do(http.MethodPost, "/subscriptions", harness.Obj{"url": "ftp://x", "types": []string{"bot.made"}, "secret": signingSecret}), "url", "secret", "types[0]")
		wantInvalid(t, admin.Do(http.MethodPost, "/subscriptions", harness.Obj{"url": good.URL, "types": []string{"*"}, "secret": "DOCKET_SECRET_WEAK"}), "secret")
		u := cliUser{t: t, url: node.URL, token: admin.Token}
		dead := u.id("subscription", "add", hanging.URL, "*", "--secret", "DOCKET_SECRET_HOOK")
		for _, r := range []*receiver{good, mended, unlisted} {
			admin.Post("/subscriptions", harness.Obj{"url": r.URL, "types": []string{"bot.*"}, "secret": "DOCKET_SECRET_HOOK"})
		}
		create := func(names ...string) []string {
			for _, name := range names {
				admin.Post("/bots", crashBot(name))
				admin.Post("/projects", harness.Obj{"name": name})
			}
			return harness.Column(admin.All("/events?type=bot.created&from="+admin.Get("/subscriptions").Str("items.0.since")), "id")
		}

		sent := create("A", "B", "C")
		wantList(t, "beside dead receivers", good.await(t, sent[2]), sent...)
		harness.Eventually(t, "the failures show", func() bool { return len(talkWhere(admin.All("/subscriptions"), "state", "failing")) == 2 })
		wantEqual(t, "where it is stuck", admin.All("/subscriptions")[2].Str("failed_event"), sent[0])
		wantMention(t, "the list", u.run("subscription", "list"), "answered 302", "--allow-host")
		wantMention(t, "the metrics", admin.Get("//metrics").Text, `docket_delivery_failures{subscription="`+dead+`"} 0`)
		wantMention(t, "the console", admin.Get("//dashboard/settings/deliveries").Text, "answered 302")

		u.run("subscription", "remove", dead)
		harness.Eventually(t, "the checkpoint is stored", func() bool { return admin.All("/subscriptions")[0].Int("lag") == 0 })
		node.Kill()
		mended.status.Store(200)
		admin = d.Start(t).Admin()
		sent = create("D")
		wantList(t, "after a restart", good.await(t, sent[3]), sent...)
		wantList(t, "once mended", slices.Compact(mended.await(t, sent[3])), sent...)

		check := exec.CommandContext(t.Context(), npmtest.Node(t), "--eval", checkDeliveries, signingSecret)
		taken, _ := json.Marshal(good.taken)
		check.Dir, check.Stdin = npmtest.Dir(t), bytes.NewReader(taken)
		out, _ := check.CombinedOutput()
		wantEqual(t, "what the libraries read", string(out), "bot.created A\nbot.created B\nbot.created C\nbot.created D\n")
	})
}
