package console

import (
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"docket/tests/browser"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/npmtest"
)

func TestInChromiumAnAdminLetsSomeoneInAndSetsAPolicyFromTheConsole(t *testing.T) {
	t.Parallel()
	server := mcptest.Start(t, mcptest.Tool{Name: "send", Description: "Sends a message. " + hostile})
	node := harness.SQLite(t).Start(t, "--allow-host", server.Host)
	admin := node.Admin()
	tab := browser.SignIn(admin, "/dashboard/settings/people")
	tab.Fill("[name=name]", "Test newcomer")
	tab.Click("button", "Add the person")
	tab.See("tbody", "Test newcomer")
	tab.Click("tr:last-child button", "Make a sign-in link")
	tab.See(".done", "/sign-in#")
	tab.Look("people")
	_, link, _ := strings.Cut(tab.Text(".done"), node.URL)
	newcomer := browser.Open(t, node.URL)
	newcomer.Go(link)
	newcomer.See(".me", "Test newcomer")
	newcomer.Go("/dashboard/settings/members")
	newcomer.See(".empty", "no workspace")

	id := admin.All("/people")[1].ID()
	tab.Click(".tabs a", "Members")
	tab.Fill("[name=person]", id)
	tab.Click("button", "Add the member")
	newcomer.See("tbody", "builder")
	tab.See("tbody", "Test newcomer")
	tab.Look("members")
	newcomer.Go("/dashboard/settings/connectors")
	newcomer.See(".failed", "Only an admin")

	newcomer.Go("/dashboard/settings")
	newcomer.Fill("[name=name]", "laptop")
	newcomer.Click("button", "Make a token")
	newcomer.See("tbody", "laptop")
	newcomer.Look("tokens")
	_, token, _ := strings.Cut(newcomer.Text(".done"), ": ")
	expect.Equal(t, "whose token", node.As(token).Get("/me").ID(), id)
	newcomer.Click("tbody tr:first-child button", "Revoke")
	newcomer.Wait(`!document.querySelector("tbody").innerText.includes("laptop")`)
	node.As(token).Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")

	tab.Click("tbody tr:last-child button", "Remove")
	tab.Wait(`document.querySelectorAll("tbody tr").length == 1`)
	tab.Click(".tabs a", "Connectors")
	tab.Fill("#new-connector [name=name]", "crm")
	tab.Fill("[name=url]", server.URL)
	tab.Click("button", "Add the connector")
	tab.Fill("[name=policy]", "approve-dual")
	tab.Click("button", "Save")
	tab.See(".done", "Saved")
	expect.Equal(t, "the policy", admin.Get("/connectors").Str("items.0.tools.0.policy"), "approve-dual")
	wantInert(t, tab)
	tab.Look("connectors")

	tab.Click(".tabs a", "Models")
	tab.Click("button", "Pause everything")
	tab.See("#work", "All work is paused")
	tab.See(".empty", "No model is set")
	tab.Look("models")
}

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
	d := harness.Configure(t, harness.SQLite(t), harness.Obj{"oidc": harness.Obj{
		"issuer": issuer, "client_id": "docket", "client_secret": "DOCKET_SECRET_OIDC", "open_domains": []string{"Open.example"},
	}})
	d.Env = []string{"DOCKET_SECRET_OIDC=test-secret"}
	node, public := proxied(t, d)
	admit(public + "/sso/callback")
	expect.Contains(t, node.Line("Sign in to the console, once: "), public)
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
		expect.Equal(t, c[0], arrive(c[0]), c[1])
	}
	expect.List(t, "people", harness.Column(admin.All("/people"), "email"), "", "invited@closed.example", "someone@open.example")

	admin.Do(http.MethodPut, "/people/"+invited+"/email", harness.Obj{"email": "invited@closed.example"}).OK()
	tab.See("#connection", "signed out")
	expect.Equal(t, "once unlinked, a lookalike", arrive("\u0130nvited@closed.example"), out)
	expect.Equal(t, "once unlinked", arrive("invited@closed.example as another account"), in)
	admin.Post("/people/"+invited+"/disable", nil)
	expect.Equal(t, "once disabled", arrive("invited@closed.example as another account"), out)
	tab.Go("/sso/callback?code=stolen&state=")
	tab.See(".problem", "did not succeed")
}
