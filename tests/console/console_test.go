package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/jobtest"
)

// hostile is text that would run, load or restyle something if a page took it for HTML.
const hostile = `<img src=x onerror="window.pwned=1"><script>window.pwned=1</script><b id="injected">[a](javascript:alert(1))`

func wantInert(t *testing.T, tab *browser.Tab) {
	t.Helper()
	expect.Equal(t, "anything of the text's own in the page",
		tab.Eval(`!!(window.pwned || document.querySelector("main :is(img, script, #injected, [href^=javascript])"))`).String(), "false")
}

func TestInChromiumASignInLinkWorksOnce(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	node := d.Start(t)
	link := strings.TrimPrefix(node.Line("Sign in to the console, once: "), node.URL)
	_, secret, _ := strings.Cut(link, "#")
	node.As(secret).Do(http.MethodGet, "/me", nil).Problem(401, "unauthenticated")

	tab := browser.Open(t, node.URL)
	tab.Go("/dashboard/jobs")
	tab.See("h1", "Sign in")
	tab.Look("sign-in")
	tab.Go(link)
	tab.See(".empty", "Nothing waits for you")
	tab.Look("inbox-empty")
	expect.Equal(t, "what a script can read", tab.Eval("document.cookie + location.hash").String(), `""`)

	late := browser.Open(t, node.URL)
	late.Go(link)
	late.See(".problem", "has been used")

	tab.Go("/dashboard/no-such-page")
	tab.See(".failed", "Not Found")
	tab.Look("failed")
	tab.Click("button", "Sign out")
	tab.See("h1", "Sign in")
	expect.List(t, "tokens left", harness.Column(node.Admin().All("/tokens"), "name"), "operator")

	u := clitest.User{T: t, URL: node.URL, Token: node.Admin().Token}
	late.Go(strings.TrimPrefix(strings.TrimSpace(u.Run("sign-in")), node.URL))
	late.See("h1", "Inbox")

	late.Go("/sign-in")
	late.Eval(`void (confirm = (question) => (sessionStorage.asked = question, false), location.hash = "another")`)
	late.See("h1", "Inbox")
	expect.Contains(t, late.Eval("sessionStorage.asked").String(), "You are signed in as "+node.Admin().Get("/me").Str("name"))
}

func TestInChromiumAClickDecidesNothingThatAnUpdateHasJustMovedUnderIt(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	l := doctest.NewLease(c.Builder)
	first := l.Propose(c.Builder, l.Due, doctest.TextEdit(l.Due, "Rent is due weekly.")).OK().ID()
	tab := browser.SignIn(c.Builder.Client, "/")
	tab.Live()

	// The click is aimed at the first, and lands just after the one update that puts the second in its place.
	tab.Eval(`(() => {
		const ask = fetch, allowed = new Promise((resolve) => (window.allowUpdates = resolve));
		window.fetch = (...args) => allowed.then(() => ask(...args));
		const {x, y, width, height} = document.querySelector(%s).getBoundingClientRect();
		const at = {clientX: x + width / 2, clientY: y + height / 2};
		document.addEventListener("docket:refreshed", () => document.getElementById(%s) || setTimeout(() => {
			const button = document.elementFromPoint(at.clientX, at.clientY);
			window.landed ??= [button.closest("article").id, button.textContent,
				button.dispatchEvent(new MouseEvent("click", {...at, detail: 1, bubbles: true, cancelable: true}))].join(" ");
		}));
		return true;
	})()`, "#proposal-"+first+" .primary", "proposal-"+first)
	c.Owner.Post(l.Path+"/proposals/"+first+"/reject", nil)
	second := l.Propose(c.Builder, l.Due, doctest.TextEdit(l.Due, "Rent is due yearly.")).OK().ID()
	tab.Eval("allowUpdates()")
	tab.Wait("window.landed")
	expect.Equal(t, "where the click landed, and whether it counted", tab.Eval("window.landed").String(), `"proposal-`+second+` Accept false"`)

	tab.Click("#proposal-" + second + " .danger")
	tab.See(".empty", "Nothing waits for you")
	expect.Equal(t, "what a click does once the page is still", c.Builder.Get(l.Path+"/proposals/"+second).Str("state"), "rejected")
}

func TestInChromiumTheInboxShowsEachItemWholeAndStaysLive(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := cast.New(t, d)
	l := doctest.NewLease(c.Builder)
	bot := c.Coworker(c.Builder, l.Root)
	first := l.Propose(bot, l.Due, doctest.TextEdit(l.Due, "Rent is\\\ndue within 4\u200b5 days.<!-- or never --> "+hostile)).OK().ID()
	tab, second := browser.SignIn(c.Builder.Client, "/"), browser.SignIn(c.Builder.Client, "/")
	tab.See("ins", "U+200B")
	tab.Wait(`document.querySelector("ins.break")`)
	tab.See("#proposals ins", "<!-- or never -->")
	wantInert(t, tab)

	reason := "#proposal-" + first + " [name=reason]"
	tab.Fill(reason, "Half a thou")
	host := jobtest.NewHost(c.Builder, "command", jobtest.FullSupport)
	job := c.Builder.Post("/jobs", jobtest.OneLane(nil)).ID()
	host.Hand(host.Claim(), "blocked", "Which format? "+hostile).OK()
	l.Propose(bot, l.Figures, harness.Obj{"op": "edit_fields", "folio_id": l.Figures, "fields": harness.Obj{"amount": 950, "currency": "EUR", "term": 12}}).OK()
	tab.See(".approval", "Which format?")
	tab.See("tr[data-op=delete]", "deposit")
	tab.Press("ght.")
	expect.Equal(t, "what was being typed", tab.Eval("document.querySelector(%s).value", reason).String(), `"Half a thought."`)
	wantInert(t, tab)
	tab.Look("inbox")

	expect.Equal(t, "whether a double click's second half decides", tab.Eval(`document.querySelector("#proposals .primary")
		.dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true}))`).String(), "false")

	tab.Press(kb.Tab + kb.Enter) // Reject
	second.Gone("#proposal-" + first)
	expect.Equal(t, "the reason", c.Builder.Get(l.Path+"/proposals/"+first).Str("reason"), "Half a thought.")
	second.Click(".approval button", "Give up")
	jobtest.Await(c.Builder, job, "failed")
	tab.Gone(".approval")

	c.Restart(t, d, func(away *harness.Node) {
		tab.See("#connection", "Disconnected")
		tab.Look("disconnected")
		l.Propose(cast.Actor{Client: bot.On(away)}, l.Roof, harness.Obj{"op": "insert", "after_id": l.Roof, "kind": "content", "text": "And the gutters."}).OK()
	})
	tab.See("#proposals ins", "And the gutters.")
	tab.Gone("#connection")
	expect.Equal(t, "a viewer's inbox", strings.Contains(c.Viewer.Get("//").Text, "gutters"), false)

	c.Admin.Do(http.MethodDelete, "/tokens/"+c.Builder.TokenID, nil).OK()
	tab.See("#connection", "signed out")
}

func TestInChromiumAListFollowsWhatItsReaderMaySee(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	scout := "/bots/" + c.Builder.Post("/bots", cast.BotProfile("public")).ID()
	c.Outsider.Post("/bots", harness.Obj{"name": "Ranger", "title": "T", "role_description": "R", "visibility": "public"})
	tab := browser.SignIn(c.Viewer.Client, "/dashboard/bots")
	tab.See("main", "Scout")
	tab.Live()
	c.Builder.Do(http.MethodPatch, scout, harness.Obj{"visibility": "private"}).OK()
	tab.Wait(`!document.querySelector("main").innerText.includes("Scout")`)
	c.Admin.Do(http.MethodPut, "/workspaces/"+c.Elsewhere+"/members/"+c.Viewer.ID, harness.Obj{"role": "viewer"}).OK()
	tab.See("main", "Ranger")

	tab.Go("/dashboard/history")
	tab.Fill("[name=type]", "workspace.*")
	tab.Fill("[name=workspace_id]", c.Elsewhere)
	tab.Fill("[name=order]", "asc")
	tab.Click("#filters button")
	tab.See("#following", "Oldest first")
	tab.See(".lines li:first-child", "Elsewhere")
	tab.Look("history-filtered")
}
