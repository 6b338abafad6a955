package console

import (
	"net/http"
	"regexp"
	"testing"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

const shop = "github.com/acme/shop"

var inShop = harness.Obj{"repositories": []harness.Obj{{"name": shop}}, "checks": []string{"lint", "test"}, "sandbox": "landlock"}

func TestInChromiumAHostIsAddedSharedAndRetired(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	tab, colleague := browser.SignIn(c.Builder.Client, "/dashboard/jobs/hosts"), browser.SignIn(c.Owner.Client, "/dashboard/jobs/new")
	colleague.See(".warning", "No host that takes your jobs")

	// An answer that is lost takes the token with it.
	tab.Eval(`void (window.fetch = ((real) => async (to, how) => {
		const answer = await real(to, how);
		if (how?.method != "POST") return answer;
		window.fetch = real;
		throw new TypeError("lost");
	})(fetch))`)
	tab.Fill("#new-host [name=name]", "Build box")
	tab.Click("button", "Add the host")
	tab.See(".problem", "cannot be reached")
	tab.Click("button", "Add the host")
	tab.See(".problem", "that token has been withdrawn")
	expect.Equal(t, "hosts whose token nobody holds", len(c.Builder.All("/hosts")), 0)

	tab.Click("button", "Add the host")
	tab.See(".done .command", "DOCKET_URL="+c.Builder.URL)
	tab.See(".host", "not started")
	token := regexp.MustCompile(`DOCKET_TOKEN=(\S+) docket host`).FindStringSubmatch(tab.Text(".done .command"))[1]
	host := jobtest.Host{Actor: cast.Actor{Client: &harness.Client{T: t, URL: c.Builder.URL, Token: token}, ID: c.Builder.All("/hosts")[0].Str("id")}}
	host.Describe(inShop)
	tab.See(".host", "Landlock")
	expect.Contains(t, tab.Text(".host"), shop, "lint, test", "It takes only the jobs of")
	tab.Look("hosts")
	tab.Reload()
	tab.Gone(".command")

	tab.Click("button", "Share")
	colleague.See("[name=repository]", shop)
	tab.Click("button", "Stop sharing")
	colleague.See(".warning", "No host that takes your jobs")

	job := c.Builder.Post("/jobs", jobtest.OneLane(nil)).ID()
	tab.Click("button", "Retire")
	tab.See(".empty", "No hosts yet")
	host.Do(http.MethodGet, "/hosts/"+host.ID, nil).Problem(http.StatusUnauthorized, "unauthenticated")
	tab.Go("/dashboard/jobs/" + job)
	tab.See("#about", "Build box")
	tab.See(".tile[data-state=failed]", "only")
	tab.Look("job-one-lane")
}
