package tests

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/browser"
	"docket/tests/harness"
	"docket/tests/mcptest"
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
	wantEqual(t, "whose token", node.As(token).Get("/me").ID(), id)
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
	wantEqual(t, "the policy", admin.Get("/connectors").Str("items.0.tools.0.policy"), "approve-dual")
	wantInert(t, tab)
	tab.Look("connectors")

	tab.Click(".tabs a", "Models")
	tab.Click("button", "Pause everything")
	tab.See("#work", "All work is paused")
	tab.See(".empty", "DOCKET_MODEL_URL")
	tab.Look("models")
}
