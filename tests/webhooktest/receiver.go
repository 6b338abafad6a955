// Package webhooktest receives webhooks.
package webhooktest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"docket/tests/cast"
	"docket/tests/harness"
)

// SigningSecret is a value for DOCKET_SECRET_HOOK.
const SigningSecret = "whsec_dGhpcyBzZWNyZXQgc2lnbnMgb25seSB0ZXN0cw=="

// A Receiver keeps what it is sent, while its status is 2xx.
type Receiver struct {
	*httptest.Server
	Status atomic.Int32
	Mu     sync.Mutex
	Taken  []harness.Obj
}

// NewReceiver starts a receiver that the deployment may reach. With status 0 it never answers.
func NewReceiver(t *testing.T, d *harness.Deployment, status int32) *Receiver {
	r := new(Receiver)
	r.Status.Store(status)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		status := int(r.Status.Load())
		if status == 0 {
			<-request.Context().Done()
			return
		}
		headers := harness.Obj{}
		for name := range request.Header {
			headers[strings.ToLower(name)] = request.Header.Get(name)
		}
		r.Mu.Lock()
		defer r.Mu.Unlock()
		if status/100 == 2 {
			r.Taken = append(r.Taken, harness.Obj{"headers": headers, "body": string(body)})
		}
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	d.Flags = append(d.Flags, "--allow-host", r.Listener.Addr().String())
	return r
}

// Await returns the ids that have been taken, once the last is among them.
func (r *Receiver) Await(t *testing.T, last string) (ids []string) {
	t.Helper()
	harness.Eventually(t, "the delivery", func() bool {
		r.Mu.Lock()
		defer r.Mu.Unlock()
		ids = nil
		for _, taken := range r.Taken {
			ids = append(ids, harness.JSON{Value: taken}.Str("headers.webhook-id"))
		}
		return slices.Contains(ids, last)
	})
	return ids
}

// SubscribeToBots has a receiver told of each new coworker, and returns the subscription's id.
func SubscribeToBots(admin *harness.Client, r *Receiver) string {
	return admin.Post("/subscriptions", harness.Obj{"url": r.URL, "types": []string{"bot.created"}, "secret": "DOCKET_SECRET_HOOK"}).ID()
}

// BotEvent creates a coworker, and returns the id of its event.
func BotEvent(admin *harness.Client, name string) string {
	return admin.Get("/events?stream=bot-" + admin.Post("/bots", cast.NamedProfile(name)).ID()).Str("items.0.id")
}
