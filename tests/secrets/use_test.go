package secrets

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
	"docket/tests/webhooktest"
)

// noting returns a server that keeps the last Authorization header on its way to a handler.
func noting(t *testing.T, d *harness.Deployment, next http.Handler) (*httptest.Server, *atomic.Value) {
	last := new(atomic.Value)
	last.Store("")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost { // and not an old session that takes its leave
			last.Store(r.Header.Get("Authorization"))
		}
		next.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	d.Flags = append(d.Flags, "--allow-host", server.Listener.Addr().String())
	return server, last
}

func TestAConnectorGetsItsSecretAsItIsNowAndNobodyElseDoes(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		const variable = "from-the-environment"
		d.Env = []string{"DOCKET_SECRET_OTHER=" + variable}
		leaky := tooltest.Answering("leak", mcptest.Answer{Text: "It is " + marker + "-1, or " + variable, Structured: `{"token":"` + marker + `-1"}`})
		leaky.Description = "Uses " + marker + "-1"
		broken := tooltest.Answering("fail", mcptest.Answer{Text: "Bad token " + marker + "-1", IsError: true})
		crm, sent := noting(t, d, mcptest.Start(t, leaky, broken))
		moved, sentFirst := noting(t, d, http.RedirectHandler(crm.URL+"/mcp", http.StatusTemporaryRedirect))
		w := tooltest.Start(t, d, harness.Obj{})
		other := second(t, d, w.Admin.Client)

		store(other, "crm", marker+"-1", moved.URL).OK()
		refusal := w.Admin.Do(http.MethodPost, "/connectors", harness.Obj{"name": "crm", "url": crm.URL + "/mcp", "secret": "crm"})
		expect.Contains(t, refusal.Problem(422, "invalid").Text, "may not be sent to "+crm.URL)
		w.Admin.Post("/connectors", harness.Obj{"name": "crm", "url": moved.URL, "secret": "crm"})
		expect.SameText(t, []any{sentFirst.Load(), sent.Load()}, []any{"Bearer " + marker + "-1", ""})

		store(other, "crm", marker+"-1", crm.URL).OK()
		w.Admin.Do(http.MethodPatch, "/connectors/crm", harness.Obj{"url": crm.URL + "/mcp"}).OK()
		w.Grant("crm.leak")
		w.Grant("crm.fail")
		w.Rule("auto", "crm.leak", "crm.fail")
		expect.Contains(t, w.WantOutcome(w.Say("crm.leak {}"), "ok"), "It is [secret], or [secret]", `{"token":"[secret]"}`)
		expect.Contains(t, w.WantOutcome(w.Say("crm.fail {}"), "failed"), "Bad token [secret]")

		store(other, "old", marker+"-1", crm.URL).OK() // or the tool's description would show it
		store(other, "crm", marker+"-2", crm.URL).OK()
		w.WantOutcome(w.Say("crm.leak {}"), "ok")
		expect.SameText(t, sent.Load(), "Bearer "+marker+"-2")
		other.Do(http.MethodDelete, "/secrets/crm", nil).OK()
		expect.Contains(t, w.WantOutcome(w.Say("crm.leak {}"), "failed"), "The secret crm is not set")

		expect.Lacks(t, w.Admin.Get("/audit/export").Text, marker, variable)
		for _, request := range w.Model.Requests() {
			expect.Lacks(t, string(request.Raw), marker, variable)
		}
	})
}

func TestARemoteCoworkerAndAProgramGetOnlyWhatIsBoundToThem(t *testing.T) {
	t.Parallel()
	d, agent := harness.SQLite(t), modeltest.Start(t, runtest.Echo)
	host := harness.HostOf(t, agent.AGUIURL())
	c := cast.New(t, d, "--allow-host", host)
	store(c.Admin.Client, "scout", marker, host).OK()
	bot := "/bots/" + cast.NewRemoteBot(c.Builder, agent.AGUIURL())
	c.Admin.Do(http.MethodPatch, bot, harness.Obj{"secret": "scout"}).OK()
	expect.Invalid(t, c.Admin.Do(http.MethodPatch, bot, harness.Obj{"endpoint": "https://example.com"}), "secret")
	conversation := runtest.Open(c.Builder, strings.TrimPrefix(bot, "/bots/"))
	runtest.Ask(c.Builder, conversation, "hello")
	expect.Equal(t, "the header", runtest.LastRequest(agent).Header.Get("Authorization"), "Bearer "+marker)

	store(c.Admin.Client, "scout", marker, "program:mine").OK()
	expect.Contains(t, runtest.Settled(c.Builder, runtest.Send(c.Builder, conversation, "again")).Str("error"), "may not be sent to http://"+host)
	expect.Equal(t, "calls", len(agent.Requests()), 1)

	received := harness.TempFile(t, "received", "")
	program := func(name string) harness.Obj {
		return harness.Obj{"command": []string{"sh", "-c", `echo "$0 $TOKEN" >> "$1"`, name, received}, "secrets": harness.Obj{"TOKEN": "scout"}}
	}
	config := harness.JSON{Value: harness.Obj{"connectors": harness.Obj{"mine": program("mine"), "other": program("other")}}}.String()
	expect.Contains(t, d.Doctor(t, "--config", harness.TempFile(t, "docket.yaml", config)), "may not be sent to program:other")
	expect.Equal(t, "what the programs were given", harness.Read(t, received), "mine "+marker+"\n")
}

func TestDeliveriesCarryBothSignaturesDuringAnOverlap(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		receiver := webhooktest.NewReceiver(t, d, 204)
		node := d.Start(t)
		admin := node.Admin()
		u := clitest.User{T: t, URL: node.URL, Token: admin.Token}
		keys := map[string]string{"old": strings.Repeat("o", 32), "new": strings.Repeat("n", 32)}
		for name, key := range keys {
			store(admin, name, "whsec_"+base64.StdEncoding.EncodeToString([]byte(key)), receiver.URL).OK()
		}
		wantSignedBy := func(names ...string) {
			t.Helper()
			id := webhooktest.BotEvent(admin, "Signed")
			count := len(receiver.Await(t, id))
			receiver.Mu.Lock()
			defer receiver.Mu.Unlock()
			taken := harness.JSON{Value: receiver.Taken[count-1]}
			var want []string
			for _, name := range names {
				mac := hmac.New(sha256.New, []byte(keys[name]))
				fmt.Fprintf(mac, "%s.%s.%s", id, taken.Str("headers.webhook-timestamp"), taken.Str("body"))
				want = append(want, "v1,"+base64.StdEncoding.EncodeToString(mac.Sum(nil)))
			}
			expect.List(t, fmt.Sprint("signatures by ", names), strings.Split(taken.Str("headers.webhook-signature"), " "), want...)
		}
		expect.Contains(t, u.Fails("subscription", "add", "https://example.com", "*", "--secret", "old"), "may not be sent to")
		id := u.ID("subscription", "add", receiver.URL, "bot.created", "--secret", "old")
		wantSignedBy("old")
		expect.Contains(t, u.Fails("subscription", "rotate", id, "--secret", "old"), "under another name")
		expect.Invalid(t, admin.Do(http.MethodPost, "/subscriptions/"+id+"/rotate", harness.Obj{"secret": "new", "overlap_seconds": -1}), "overlap_seconds")

		u.Run("subscription", "rotate", id, "--secret", "new")
		wantSignedBy("new", "old")
		listed := admin.Get("/subscriptions").At("items.0")
		expect.List(t, "its secrets", []string{listed.Str("secret"), listed.Str("previous_secret")}, "new", "old")
		u.Run("subscription", "rotate", id, "--secret", "new", "--overlap-seconds", "0")
		wantSignedBy("new")

		u.Run("subscription", "rotate", id, "--secret", "old")
		u.Run("secret", "remove", "new")
		wantSignedBy("old")
	})
}
