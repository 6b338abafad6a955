package access

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"

	"docket/tests/expect"
	"docket/tests/harness"
)

// untilLimited repeats a request until it is refused for its rate, and returns the refusal.
func untilLimited(t *testing.T, by *harness.Client, method, path string, headers ...string) harness.Reply {
	t.Helper()
	for range 500 {
		if reply := by.Do(method, path, nil, headers...); reply.Status == http.StatusTooManyRequests {
			expect.Equal(t, path+"'s Retry-After", reply.Header.Get("Retry-After"), "1")
			return reply
		}
	}
	t.Fatalf("%s %s is not limited", method, path)
	return harness.Reply{}
}

func TestSigningInAndTheConsoleAreLimitedWithoutLockingOthersOut(t *testing.T) {
	t.Parallel()
	provider := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(provider.Close)
	d := harness.Configure(t, harness.SQLite(t), harness.Obj{"oidc": harness.Obj{"issuer": provider.URL, "client_id": "docket"}})
	node := d.Start(t)
	person := node.Admin().Post("/people", harness.Obj{"name": "Test colleague"}).ID()
	token, link := node.Admin().Post("/people/"+person+"/tokens", nil).Str("token"), node.Admin().Post("/people/"+person+"/sign-in-links", nil).Str("token")
	node.Stop()
	node = d.Start(t, "--rate-limit", "3", "--public-url", "http://docket.example.com")
	colleague, stranger := node.As(token), node.As("")

	untilLimited(t, node.As("dkt_mistyped"), http.MethodPost, "/session").Problem(429, "rate_limited")
	untilLimited(t, node.Admin(), http.MethodPost, "/session").Problem(429, "rate_limited")
	colleague.Post("/session", nil)
	node.As(link).Post("/session", nil)

	untilLimited(t, node.Admin(), http.MethodGet, "//dashboard/jobs")
	untilLimited(t, stranger, http.MethodGet, "//dashboard/jobs", "Cookie", "docket_session=dkt_ended")
	expect.Contains(t, untilLimited(t, stranger, http.MethodGet, "//sign-in").Text, `<form id="sign-in"`)
	colleague.Get("//dashboard/jobs")

	// The provider is down, so whoever is not refused is sent back to the page for signing in.
	untilLimited(t, stranger, http.MethodGet, "//sso/callback?code=c&state=s", "X-Forwarded-For", "192.0.2.1")
	untilLimited(t, stranger, http.MethodGet, "//sso/start", "X-Forwarded-For", "192.0.2.1")
	expect.Contains(t, stranger.Do(http.MethodGet, "//sso/start", nil, "X-Forwarded-For", "192.0.2.2").OK().Text, "did not succeed")
}

func TestForwardedAddressesCountForNothingWithoutAProxy(t *testing.T) {
	t.Parallel()
	stranger := harness.SQLite(t).Start(t, "--rate-limit", "2").As("dkt_mistyped")
	for n := range 20 { // what one peer's clients may use between them
		if stranger.Do(http.MethodPost, "/session", nil, "X-Forwarded-For", "192.0.2."+strconv.Itoa(n)).Status == http.StatusTooManyRequests {
			return
		}
	}
	t.Fatal("each made-up address had a share of its own")
}

func TestExportsCannotFloodTheLog(t *testing.T) {
	t.Parallel()
	admin := harness.SQLite(t).Start(t, "--rate-limit", "1000").Admin()
	expect.Contains(t, untilLimited(t, admin, http.MethodGet, "/events/export?type=bot.retired").Text, "export")
}
