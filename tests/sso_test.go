package tests

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"docket/tests/browser"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/npmtest"
)

// proxied starts a node behind a reverse proxy that, as nginx does by default, replaces the Host header.
func proxied(t *testing.T, d *harness.Deployment) (node *harness.Node, public string) {
	t.Helper()
	proxy := httptest.NewUnstartedServer(nil)
	public = "http://" + proxy.Listener.Addr().String()
	node = d.Start(t, "--public-url", public)
	target, _ := url.Parse(node.URL)
	proxy.Config.Handler = &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) { r.SetURL(target) }}
	proxy.Start()
	t.Cleanup(proxy.Close)
	return node, public
}

func TestInChromiumSingleSignOnLetsInOnlyWhomTheRuleNames(t *testing.T) {
	t.Parallel()
	issuer, admit := npmtest.OpenIDProvider(t)
	d := talkConfigured(t, harness.SQLite(t), harness.Obj{"oidc": harness.Obj{
		"issuer": issuer, "client_id": "docket", "client_secret": "DOCKET_SECRET_OIDC", "open_domains": []string{"Open.example"},
	}})
	d.Env = []string{"DOCKET_SECRET_OIDC=test-secret"}
	node, public := proxied(t, d)
	admit(public + "/sso/callback")
	wantMention(t, "the link", node.Line("Sign in to the console, once: "), public)
	admin := node.Admin()
	invited := admin.Post("/people", harness.Obj{"name": "Test invited", "email": "Invited@closed.example"}).ID()
	admin.Do(http.MethodPost, "/people", harness.Obj{"name": "Test twin", "email": "invited@closed.example"}).Problem(409, "name_taken")

	tab := browser.Open(t, public)
	tab.Go("/dashboard/settings")
	tab.Look("sign-in-sso")
	tab.Click("a", "single sign-on")
	tab.Fill("[name=login]", "invited@closed.example")
	tab.Fill("[name=password]", "any")
	tab.Click("button", "Sign-in")
	tab.Click("button", "Continue")
	tab.See(".me", "Test invited")
	tab.Live()
	tab.Click("button", "Make a token")
	tab.See(".done", "dkt_")

	// arrive goes through the provider's own forms without a browser, and returns where it ends.
	arrive := func(login string) string {
		jar, _ := cookiejar.New(nil)
		visitor := &http.Client{Jar: jar}
		at := public + "/sso/start?next=//other.example/"
		for _, form := range []url.Values{nil, {"prompt": {"login"}, "login": {login}, "password": {"any"}}, {"prompt": {"consent"}}} {
			request, _ := http.NewRequestWithContext(t.Context(), map[bool]string{true: http.MethodGet, false: http.MethodPost}[form == nil], at, strings.NewReader(form.Encode()))
			request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			response, err := visitor.Do(request)
			if err != nil {
				t.Fatal(err)
			}
			_ = response.Body.Close()
			at = response.Request.URL.String()
		}
		return strings.TrimPrefix(at, public)
	}
	const in, out = "/other.example/", "/sign-in?refused=not_let_in"
	for _, c := range [][2]string{
		{"invited@closed.example", in}, {"invited@closed.example as another account", out}, {"stranger@closed.example", out},
		{"unverified@open.example", out}, {"someone@not-open.example", out}, {"someone@open.example", in}, {"someone@open.example", in},
	} {
		wantEqual(t, c[0], arrive(c[0]), c[1])
	}
	wantList(t, "people", harness.Column(admin.All("/people"), "email"), "", "invited@closed.example", "someone@open.example")

	admin.Do(http.MethodPut, "/people/"+invited+"/email", harness.Obj{"email": "invited@closed.example"}).OK()
	tab.See("#connection", "signed out")
	wantEqual(t, "once unlinked, a lookalike", arrive("\u0130nvited@closed.example"), out)
	wantEqual(t, "once unlinked", arrive("invited@closed.example as another account"), in)
	admin.Post("/people/"+invited+"/disable", nil)
	wantEqual(t, "once disabled", arrive("invited@closed.example as another account"), out)
	tab.Go("/sso/callback?code=stolen&state=")
	tab.See(".problem", "did not succeed")
}

func TestDisablingAPersonEndsAllThatActsForThem(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		w := workStart(t, d, nil, mcptest.Tool{Name: "send"})
		run := w.say("box.send {}")
		w.await(run, "waiting")
		bot, host := w.coworker(w.builder), newPuppet(w.builder, "command", nil)
		job, feed := w.builder.Post("/jobs", oneLane(nil)).ID(), w.builder.Live("")

		w.admin.Do(http.MethodPost, "/people/"+w.admin.id+"/disable", nil).Problem(403, "forbidden")
		w.admin.Post("/people/"+w.builder.id+"/disable", nil)
		_, code := feed.Closed()
		wantEqual(t, "the socket", code, 4401)
		wantList(t, "their work", []string{w.admin.Get("/runs/" + run).Str("state"), w.admin.Get("/jobs/" + job).Str("state")}, "cancelled", "cancelled")
		w.admin.Do(http.MethodPost, "/people/"+w.builder.id+"/tokens", nil).Problem(409, "person_disabled")
		w.signIn("/bots/", bot.id).Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")

		w.admin.Post("/people/"+w.builder.id+"/enable", nil)
		for _, ended := range []actor{w.builder, bot, host.actor} {
			ended.Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
		}
		w.signIn("/people/", w.builder.id).Get("/runs/" + run)

		w.signIn("/people/", w.admin.Post("/people", harness.Obj{"name": "Test admin", "role": "admin"}).ID()).Post("/people/"+w.admin.id+"/disable", nil)
		w.node.Kill()
		d.Env = append(d.Env, "DOCKET_ADMIN_TOKEN="+signingSecret)
		wantEqual(t, "the operator's way back", d.Start(t).As(signingSecret).Get("/me").ID(), w.admin.id)
	})
}

func TestATokenCanBeReadOnlyAndCanExpire(t *testing.T) {
	t.Parallel()
	s := newStage(t, harness.SQLite(t))
	u, tokens := cliUser{t: t, url: s.node.URL, token: s.admin.Token}, "/people/"+s.admin.id+"/tokens"
	reader := s.node.As(strings.TrimSpace(u.run("token", "create", "--read-only", "--expires", "2999-01-01")))
	for _, route := range everyRoute {
		method, path, _ := strings.Cut(route.request, " ")
		want := route.statuses[:3]
		if method != http.MethodGet && path != "/session" {
			want = "403"
		}
		wantEqual(t, route.request, strconv.Itoa(reader.Do(method, s.fill(path), rawJSON(s.fill(route.body))).Status), want)
	}

	wantInvalid(t, s.admin.Do(http.MethodPost, tokens, harness.Obj{"expires_at": "2001-01-01T00:00:00Z"}), "expires_at")
	wantInvalid(t, s.admin.Do(http.MethodPost, tokens, harness.Obj{"expires_at": "tomorrow"}), "expires_at")
	lasting := s.node.As(s.admin.Post(tokens, harness.Obj{"expires_at": time.Now().Add(time.Hour)}).Str("token"))
	wantInvalid(t, lasting.Do(http.MethodPost, tokens, nil), "expires_at")
	lasting.Do(http.MethodPost, "/people/"+s.admin.id+"/sign-in-links", nil).Problem(403, "forbidden")

	brief := s.node.As(lasting.Post(tokens, harness.Obj{"expires_at": time.Now().Add(4 * time.Second)}).Str("token"))
	feed := brief.Live("")
	harness.Eventually(t, "it expires", func() bool { return brief.Do(http.MethodGet, "/me", nil).Status == 401 })
	s.admin.Post("/bots", botProfile("public"))
	events, code := feed.Closed()
	wantEqual(t, "its socket", fmt.Sprint(len(events), code), "0 4401")
}

func TestTheServerSpeaksTLS(t *testing.T) {
	t.Parallel()
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1
	lender.Close()
	key, _ := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	certFile, keyFile := filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem")
	for file, block := range map[string]*pem.Block{certFile: {Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}, keyFile: {Type: "PRIVATE KEY", Bytes: key}} {
		if err := os.WriteFile(file, pem.EncodeToMemory(block), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	node := harness.SQLite(t).Start(t, "--tls-cert", certFile, "--tls-key", keyFile)
	u := cliUser{t: t, url: node.URL, token: node.Admin().Token}
	wantMention(t, "without the authority", u.fails("me"), "certificate")
	u.env = []string{"SSL_CERT_FILE=" + certFile}
	wantMention(t, "with it", u.run("me"), "Admin")

	// A renewal that is half written leaves the last certificate in use.
	if err := os.WriteFile(certFile, []byte("-----BEGIN"), 0o600); err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	dialer := websocket.Dialer{TLSClientConfig: &tls.Config{RootCAs: roots}}
	socket, response, err := dialer.Dial(strings.Replace(node.URL, "https", "wss", 1)+"/api/v1/live", http.Header{"Authorization": {"Bearer " + u.token}})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = response.Body.Close(), socket.Close()
}
