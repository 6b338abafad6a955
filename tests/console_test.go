package tests

import (
	"net/http"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"docket/tests/browser"
	"docket/tests/harness"
)

// hostile is text that would run, load or restyle something if a page took it for HTML.
const hostile = `<img src=x onerror="window.pwned=1"><script>window.pwned=1</script><b id="injected">[a](javascript:alert(1))`

func wantInert(t *testing.T, tab *browser.Tab) {
	t.Helper()
	wantEqual(t, "anything of the text's own in the page",
		tab.Eval(`!!(window.pwned || document.querySelector("main :is(img, script, #injected, [href^=javascript])"))`).String(), "false")
}

// restart kills the cast's node, lets something happen on another address, and starts it again on the same one.
func (c *cast) restart(t *testing.T, d *harness.Deployment, meanwhile func(*harness.Node)) {
	t.Helper()
	c.node.Kill()
	away := d.Start(t)
	meanwhile(away)
	away.Kill()
	c.node = d.Start(t, "--listen", strings.TrimPrefix(c.node.URL, "http://"))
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
	wantEqual(t, "what a script can read", tab.Eval("document.cookie + location.hash").String(), `""`)

	late := browser.Open(t, node.URL)
	late.Go(link)
	late.See(".problem", "has been used")

	tab.Go("/dashboard/no-such-page")
	tab.See(".failed", "Not Found")
	tab.Look("failed")
	tab.Click("button", "Sign out")
	tab.See("h1", "Sign in")
	wantList(t, "tokens left", harness.Column(node.Admin().All("/tokens"), "name"), "operator")

	u := cliUser{t: t, url: node.URL, token: node.Admin().Token}
	late.Go(strings.TrimPrefix(strings.TrimSpace(u.run("sign-in")), node.URL))
	late.See("h1", "Inbox")

	late.Go("/sign-in")
	late.Eval(`void (confirm = (question) => (sessionStorage.asked = question, false), location.hash = "another")`)
	late.See("h1", "Inbox")
	wantMention(t, "what a link asks someone who is signed in", late.Eval("sessionStorage.asked").String(), "You are signed in as "+node.Admin().Get("/me").Str("name"))
}

func TestTheCookieServesOnlyTheConsolesOwnPages(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	set := c.builder.Post("/session", nil).Header.Get("Set-Cookie")
	wantMention(t, "the cookie", set, "HttpOnly", "SameSite=Lax")
	cookie, _, _ := strings.Cut(set, ";")
	nobody := c.node.As("")
	for status, headers := range map[int][]string{
		201: {"Sec-Fetch-Site", "same-origin"},
		403: {"Sec-Fetch-Site", "same-site"},
		401: {"Authorization", "Basic x"},
	} {
		wantEqual(t, strings.Join(headers, ": "), nobody.Do(http.MethodPost, "/bots", botProfile("public"), append(headers, "Cookie", cookie)...).Status, status)
	}
	nobody.Do(http.MethodPost, "/bots", botProfile("public"), "Cookie", cookie, "Origin", "https://other.example").Problem(403, "forbidden_origin")
	_, status, _ := nobody.Dial("", http.Header{"Cookie": {cookie}, "Origin": {"https://other.example"}})
	wantEqual(t, "another site's websocket", status, 403)

	home := c.viewer.Get("//")
	wantMention(t, "the policy", home.Header.Get("Content-Security-Policy"), "default-src 'none'", "frame-ancestors 'none'")
	wantEqual(t, "a post to a page", c.admin.Do(http.MethodPost, "//dashboard/bots", nil).Status/100, 4)
	wantEqual(t, "a coworker's visit", c.coworker(c.builder).Do(http.MethodGet, "//", nil).Status, 403)

	c.admin.Do(http.MethodDelete, "/tokens/"+c.builder.tokenID, nil).OK()
	nobody.Do(http.MethodGet, "/me", nil, "Cookie", cookie).Problem(401, "unauthenticated")
}

func TestInChromiumAClickDecidesNothingThatAnUpdateHasJustMovedUnderIt(t *testing.T) {
	t.Parallel()
	c := newCast(t, harness.SQLite(t))
	l := newLease(c.builder)
	first := l.propose(c.builder, l.due, textEdit(l.due, "Rent is due weekly.")).OK().ID()
	tab := browser.SignIn(c.builder.Client, "/")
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
	c.owner.Post(l.path+"/proposals/"+first+"/reject", nil)
	second := l.propose(c.builder, l.due, textEdit(l.due, "Rent is due yearly.")).OK().ID()
	tab.Eval("allowUpdates()")
	tab.Wait("window.landed")
	wantEqual(t, "where the click landed, and whether it counted", tab.Eval("window.landed").String(), `"proposal-`+second+` Accept false"`)

	tab.Click("#proposal-" + second + " .danger")
	tab.See(".empty", "Nothing waits for you")
	wantEqual(t, "what a click does once the page is still", c.builder.Get(l.path+"/proposals/"+second).Str("state"), "rejected")
}

func TestInChromiumTheInboxShowsEachItemWholeAndStaysLive(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	c := newCast(t, d)
	l := newLease(c.builder)
	bot := c.coworker(c.builder, l.root)
	first := l.propose(bot, l.due, textEdit(l.due, "Rent is\ndue within 4\u200b5 days.<!-- or never --> "+hostile)).OK().ID()
	tab, second := browser.SignIn(c.builder.Client, "/"), browser.SignIn(c.builder.Client, "/")
	tab.See("ins", "U+200B")
	tab.Wait(`document.querySelector("ins.break")`)
	tab.See(".diff", "<!-- or never -->")
	wantInert(t, tab)

	reason := "#proposal-" + first + " [name=reason]"
	tab.Fill(reason, "Half a thou")
	host := newPuppet(c.builder, "command", fullSupport)
	job := c.builder.Post("/jobs", oneLane(nil)).ID()
	host.hand(host.claim(), "blocked", "Which format? "+hostile).OK()
	l.propose(bot, l.figures, harness.Obj{"op": "edit_fields", "folio_id": l.figures, "fields": harness.Obj{"amount": 950, "currency": "EUR", "term": 12}}).OK()
	tab.See(".approval", "Which format?")
	tab.See("tr[data-op=delete]", "deposit")
	tab.Press("ght.")
	wantEqual(t, "what was being typed", tab.Eval("document.querySelector(%s).value", reason).String(), `"Half a thought."`)
	wantInert(t, tab)
	tab.Look("inbox")

	wantEqual(t, "whether a double click's second half decides", tab.Eval(`document.querySelector("#proposals .primary")
		.dispatchEvent(new MouseEvent("click", {detail: 2, bubbles: true, cancelable: true}))`).String(), "false")

	tab.Press(kb.Tab + kb.Enter) // Reject
	second.Gone("#proposal-" + first)
	wantEqual(t, "the reason", c.builder.Get(l.path+"/proposals/"+first).Str("reason"), "Half a thought.")
	second.Click(".approval button", "Give up")
	awaitJob(c.builder, job, "failed")
	tab.Gone(".approval")

	c.restart(t, d, func(away *harness.Node) {
		tab.See("#connection", "Disconnected")
		tab.Look("disconnected")
		l.propose(actor{Client: bot.On(away)}, l.roof, harness.Obj{"op": "insert", "after_id": l.roof, "kind": "content", "text": "And the gutters."}).OK()
	})
	tab.See(".provisional", "And the gutters.")
	tab.Gone("#connection")
	wantEqual(t, "a viewer's inbox", strings.Contains(c.viewer.Get("//").Text, "gutters"), false)

	c.admin.Do(http.MethodDelete, "/tokens/"+c.builder.tokenID, nil).OK()
	tab.See("#connection", "signed out")
}
