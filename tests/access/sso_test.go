package access

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/mcptest"
	"docket/tests/tooltest"
	"docket/tests/webhooktest"
)

func TestDisablingAPersonEndsAllThatActsForThem(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		w := tooltest.Start(t, d, nil, mcptest.Tool{Name: "send"})
		run := w.Say("box.send {}")
		w.Await(run, "waiting")
		bot, host := w.Coworker(w.Builder), jobtest.NewHost(w.Builder, "command", nil)
		job, feed := w.Builder.Post("/jobs", jobtest.OneLane(nil)).ID(), w.Builder.Live("")

		w.Admin.Do(http.MethodPost, "/people/"+w.Admin.ID+"/disable", nil).Problem(403, "forbidden")
		w.Admin.Post("/people/"+w.Builder.ID+"/disable", nil)
		_, code := feed.Closed()
		expect.Equal(t, "the socket", code, 4401)
		expect.List(t, "their work", []string{w.Admin.Get("/runs/" + run).Str("state"), w.Admin.Get("/jobs/" + job).Str("state")}, "cancelled", "cancelled")
		w.Admin.Do(http.MethodPost, "/people/"+w.Builder.ID+"/tokens", nil).Problem(409, "person_disabled")
		w.SignIn("/bots/", bot.ID).Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")

		w.Admin.Post("/people/"+w.Builder.ID+"/enable", nil)
		for _, ended := range []cast.Actor{w.Builder, bot, host.Actor} {
			ended.Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")
		}
		w.SignIn("/people/", w.Builder.ID).Get("/runs/" + run)

		w.SignIn("/people/", w.Admin.Post("/people", harness.Obj{"name": "Test admin", "role": "admin"}).ID()).Post("/people/"+w.Admin.ID+"/disable", nil)
		w.Node.Kill()
		d.Env = append(d.Env, "DOCKET_ADMIN_TOKEN="+webhooktest.SigningSecret)
		expect.Equal(t, "the operator's way back", d.Start(t).As(webhooktest.SigningSecret).Get("/me").ID(), w.Admin.ID)
	})
}

func TestATokenCanBeReadOnlyAndCanExpire(t *testing.T) {
	t.Parallel()
	s := newStage(t, harness.SQLite(t))
	u, tokens := clitest.User{T: t, URL: s.Node.URL, Token: s.Admin.Token}, "/people/"+s.Admin.ID+"/tokens"
	reader := s.Node.As(strings.TrimSpace(u.Run("token", "create", "--read-only", "--expires", "2999-01-01")))
	for _, route := range everyRoute {
		method, path, _ := strings.Cut(route.request, " ")
		want := route.statuses[:3]
		if method != http.MethodGet && path != "/session" {
			want = "403"
		}
		expect.Equal(t, route.request, strconv.Itoa(reader.Do(method, s.fill(path), harness.RawJSON(s.fill(route.body))).Status), want)
	}

	expect.Invalid(t, s.Admin.Do(http.MethodPost, tokens, harness.Obj{"expires_at": "2001-01-01T00:00:00Z"}), "expires_at")
	expect.Invalid(t, s.Admin.Do(http.MethodPost, tokens, harness.Obj{"expires_at": "tomorrow"}), "expires_at")
	lasting := s.Node.As(s.Admin.Post(tokens, harness.Obj{"expires_at": time.Now().Add(time.Hour)}).Str("token"))
	expect.Invalid(t, lasting.Do(http.MethodPost, tokens, nil), "expires_at")
	lasting.Do(http.MethodPost, "/people/"+s.Admin.ID+"/sign-in-links", nil).Problem(403, "forbidden")

	brief := s.Node.As(lasting.Post(tokens, harness.Obj{"expires_at": time.Now().Add(4 * time.Second)}).Str("token"))
	feed := brief.Live("")
	harness.Eventually(t, "it expires", func() bool { return brief.Do(http.MethodGet, "/me", nil).Status == 401 })
	s.Admin.Post("/bots", cast.BotProfile("public"))
	events, code := feed.Closed()
	expect.Equal(t, "its socket", fmt.Sprint(len(events), code), "0 4401")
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
	u := clitest.User{T: t, URL: node.URL, Token: node.Admin().Token}
	expect.Contains(t, u.Fails("me"), "certificate")
	u.Env = []string{"SSL_CERT_FILE=" + certFile}
	expect.Contains(t, u.Run("me"), "Admin")

	// A renewal that is half written leaves the last certificate in use.
	if err := os.WriteFile(certFile, []byte("-----BEGIN"), 0o600); err != nil {
		t.Fatal(err)
	}
	roots := x509.NewCertPool()
	roots.AddCert(lender.Certificate())
	dialer := websocket.Dialer{TLSClientConfig: &tls.Config{RootCAs: roots}}
	socket, response, err := dialer.Dial(strings.Replace(node.URL, "https", "wss", 1)+"/api/v1/live", http.Header{"Authorization": {"Bearer " + u.Token}})
	if err != nil {
		t.Fatal(err)
	}
	_, _ = response.Body.Close(), socket.Close()
}

func TestTheCookieServesOnlyTheConsolesOwnPages(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	set := c.Builder.Post("/session", nil).Header.Get("Set-Cookie")
	expect.Contains(t, set, "HttpOnly", "SameSite=Lax")
	cookie, _, _ := strings.Cut(set, ";")
	nobody := c.Node.As("")
	for status, headers := range map[int][]string{
		201: {"Sec-Fetch-Site", "same-origin"},
		403: {"Sec-Fetch-Site", "same-site"},
		401: {"Authorization", "Basic x"},
	} {
		expect.Equal(t, strings.Join(headers, ": "), nobody.Do(http.MethodPost, "/bots", cast.BotProfile("public"), append(headers, "Cookie", cookie)...).Status, status)
	}
	nobody.Do(http.MethodPost, "/bots", cast.BotProfile("public"), "Cookie", cookie, "Origin", "https://other.example").Problem(403, "forbidden_origin")
	_, status, _ := nobody.Dial("", http.Header{"Cookie": {cookie}, "Origin": {"https://other.example"}})
	expect.Equal(t, "another site's websocket", status, 403)

	home := c.Viewer.Get("//")
	expect.Contains(t, home.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	expect.Equal(t, "a post to a page", c.Admin.Do(http.MethodPost, "//dashboard/bots", nil).Status/100, 4)
	expect.Equal(t, "a coworker's visit", c.Coworker(c.Builder).Do(http.MethodGet, "//", nil).Status, 403)

	c.Admin.Do(http.MethodDelete, "/tokens/"+c.Builder.TokenID, nil).OK()
	nobody.Do(http.MethodGet, "/me", nil, "Cookie", cookie).Problem(401, "unauthenticated")
}
