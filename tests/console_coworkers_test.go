package tests

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"docket/tests/browser"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

// haltingModel stands before a scripted one. While halt holds a value, the next reply stops after some words, and never ends.
func haltingModel(t *testing.T, model *modeltest.Server, words ...string) (address string, halt chan<- struct{}) {
	t.Helper()
	target, err := url.Parse(strings.TrimSuffix(model.OpenAIURL(), "/v1"))
	if err != nil {
		t.Fatal(err)
	}
	halting, proxy := make(chan struct{}, 1), httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-halting:
			w.Header().Set("Content-Type", "text/event-stream")
			for _, text := range words {
				fmt.Fprintf(w, "data: %s\n\n", harness.JSON{Value: harness.Obj{"choices": []harness.Obj{{"delta": harness.Obj{"content": text}}}}})
			}
			_ = http.NewResponseController(w).Flush()
			select {
			case <-r.Context().Done():
			case <-t.Context().Done():
			}
		default:
			proxy.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1", halting
}

func TestInChromiumAnInterviewInTheConsoleEndsInAWholeCardThatOutlastsAReload(t *testing.T) {
	t.Parallel()
	d := harness.SQLite(t)
	model, halt := haltingModel(t, modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch r.Last().Text {
		case hostile:
			return modeltest.Say("**Noted:** " + hostile)
		case "Fail.":
			return modeltest.Reply{Status: http.StatusBadRequest, Text: "Out of order."}
		}
		return talkInterviewer(r)
	}), "Let me ", "think <b id=injected>")
	d.Env = []string{"DOCKET_MODEL_URL=" + model, "DOCKET_MODEL=scripted"}
	c := newCast(t, d)
	c.owner.Post("/skills", harness.Markdown("---\nname: plain-words\ndescription: Writes plainly.\n---\nPrefer short words."))
	tab, second := browser.SignIn(c.builder.Client, "/dashboard/bots"), browser.SignIn(c.builder.Client, "/dashboard/conversations")
	say := func(text string) {
		t.Helper()
		tab.Wait(`!document.querySelector("#composer").ariaBusy`)
		tab.Fill("#composer textarea", text)
		tab.Press(kb.Enter)
	}
	second.See(".empty", "No conversations yet")
	tab.Click("button", "Start an interview")
	tab.See(".empty", "describe a coworker")
	tab.Look("chat-empty")
	say(talkVagueRequest)
	tab.See(".prose", "What is its job?")
	wantEqual(t, "what is left to send", tab.Eval(`document.querySelector("#composer textarea").value`).String(), `""`)
	tab.Click(".work summary", "list_bot_skills")
	tab.See(".work .code", "Writes plainly.")
	second.See("#conversations", talkVagueRequest)
	second.Look("conversations")

	say("Show me the card.")
	card := awaitCard(c.builder)
	head := c.head()
	second.Click("a", talkVagueRequest)
	for _, shows := range []*browser.Tab{tab, second} {
		shows.See(".approval", "Renewal Desk")
		wantMention(t, "the card", shows.Text(".approval"), "Renewals", "plain-words", "no-such-skill", talkRole)
	}
	wantEqual(t, "the end of the role description can be scrolled to", tab.Eval(`((e) => {
		e.scrollTop = e.scrollHeight;
		return e.scrollTop > 0 && getComputedStyle(e).overflowY == "auto" && getComputedStyle(e).webkitLineClamp == "none";
	})(document.querySelector(".approval .scrolled"))`).String(), "true")
	tab.Look("chat-card")
	wantEqual(t, "the log's head once the card has been drawn", c.head(), head)

	second.Fill("#composer textarea", "Half a thou")
	tab.Click(".approval button", "Make it")
	second.See(".prose", "It exists.")
	second.Press("ght.")
	wantEqual(t, "what was being typed", second.Eval(`document.querySelector("#composer textarea").value`).String(), `"Half a thought."`)
	tab.See(".hired", "Renewal Desk")
	tab.Reload()
	tab.See(".approval .warning", "no-such-skill")
	wantEqual(t, "a granted skill is named as missing", strings.Contains(tab.Text(".approval .warning"), "plain-words"), false)

	tab.Live()
	halt <- struct{}{}
	say("Take your time.")
	tab.See(".thinking", "Let me think <b id=injected>")
	second.See(".thinking", "Let me think")
	wantInert(t, tab)
	tab.Look("chat-streaming")
	second.Click(".progress button", "Cancel")
	tab.See("[data-state=cancelled] .note", "Cancelled.")
	tab.Gone(".thinking")
	say("Fail.")
	tab.See(".failure", "Out of order.")
	tab.Look("chat-failed")
	tab.Click("button", "Send it again")
	harness.Eventually(t, "the turn has failed again", func() bool { return len(c.builder.All("/events?type=run.failed")) == 2 })

	conversation, _, _ := strings.Cut(card.Str("run_id"), "_")
	c.restart(t, d, func(away *harness.Node) {
		talkAsk(actor{Client: c.builder.On(away)}, "/conversations/"+conversation, hostile)
	})
	second.See(".prose strong", "Noted:")
	wantInert(t, second)

	tab.Click(".hired a")
	tab.See("#about", "Drafted by General Assistant in an interview")
	wantMention(t, "its instruction", tab.Text("#instruction"), talkRole)
	wantEqual(t, "an admin's way to speak for someone", strings.Contains(c.admin.Get("//dashboard/conversations/"+conversation).Text, `id="composer"`), false)
	wantEqual(t, "a colleague's visit", c.owner.Do(http.MethodGet, "//dashboard/conversations/"+conversation, nil).Status, http.StatusNotFound)
	wantEqual(t, "a colleague's list", strings.Contains(c.owner.Get("//dashboard/conversations").Text, talkVagueRequest), false)
}

// awaitCard waits for the card of a turn that was sent from a page.
func awaitCard(by actor) (card harness.JSON) {
	by.T.Helper()
	harness.Eventually(by.T, "a card waits", func() bool {
		card = by.Get("/approvals?state=pending").At("items.0")
		return card.Value != nil
	})
	return card
}

func TestInChromiumACoworkerIsMadeGrantedUpgradedAndRetiredInTheConsole(t *testing.T) {
	t.Parallel()
	box := mcptest.Start(t, mcptest.Tool{Name: "find"})
	c := newCast(t, harness.SQLite(t), "--allow-host", box.Host)
	c.admin.Post("/connectors", harness.Obj{"name": "box", "url": box.URL})
	l := newLease(c.builder)
	tab, admin := browser.SignIn(c.builder.Client, "/dashboard/skills"), browser.SignIn(c.admin.Client, "/dashboard/bots")

	tab.Click("summary", "Add a SKILL.md")
	tab.Fill("#paste-skill textarea", "---\nname: Plain words\ndescription: Writes plainly.\n---\n"+hostile)
	tab.Click("button", "Add skill")
	tab.See("#skills", "Writes plainly.")
	tab.Look("skills")
	tab.Click("#skills a", "Plain words")
	tab.Click("summary", "Edit")
	tab.Fill("[name=description]", "Writes for anyone.")
	tab.Click("button", "Save")
	tab.See("#instructions", "Writes for anyone.")
	tab.See("#instructions", hostile)
	wantInert(t, tab)
	tab.Look("skill")

	tab.Go("/dashboard/bots/new")
	tab.Fill("[name=name]", "Scout")
	tab.Fill("[name=title]", hostile)
	tab.Fill("[name=role_description]", "Finds sources. "+hostile)
	tab.Look("coworker-new")
	tab.Click("button", "Create coworker")
	tab.See("#instruction", hostile)
	wantInert(t, tab)
	admin.See("#coworkers", hostile)
	wantInert(t, admin)
	admin.Look("roster")
	bot := "/bots/" + c.builder.Get("/bots").Str("items.2.id")

	tab.Click("a", "Edit")
	tab.Fill("[name=title]", "Second thoughts")
	tab.Fill("[name=title]", hostile)
	c.builder.Do(http.MethodPatch, bot, harness.Obj{"title": "Finder"}).OK()
	tab.Wait(`document.querySelector("[name=title]").value == "Finder"`) // typed in and put back, it follows again
	tab.Fill("[name=visibility]", "public")
	tab.Fill("[name=title]", "Researcher")
	tab.Click("summary", "Where it runs")
	tab.Look("coworker-edit")
	c.builder.Do(http.MethodPatch, bot, harness.Obj{"title": "Seeker"}).OK()
	tab.Click("button", "Save")
	tab.See(".problem", "changed while you were editing")
	wantEqual(t, "the other edit", c.builder.Get(bot).Str("title"), "Seeker")
	tab.Click("button", "Save")
	tab.Click("summary", "Give it a token")
	tab.Click("button", "Issue a token")
	tab.See("#token .done", "only once")
	_, token, _ := strings.Cut(tab.Text("#token .done"), "\n")
	wantEqual(t, "who holds the token", c.node.As(token).Get("/me").Str("name"), "Scout")
	tab.Look("profile")
	admin.Click("a", "Scout")
	admin.Click("button", "Pause")
	admin.See("#paused", "is paused")
	c.admin.Post(bot+"/resume", nil)
	admin.Gone("#paused")

	tab.Click(".tabs a", "Grants")
	tab.Fill("#skills select", "plain-words")
	tab.Click("#skills button", "Grant")
	tab.See("#skills li", "Plain words")
	tab.Click("button", "List its folios")
	tab.Fill("#folios [name=ref]", l.rent)
	tab.Click("#folios button", "Grant")
	admin.Click(".tabs a", "Grants")
	admin.See("#folios li", "Lease › Rent")
	admin.Fill("#tools select", "box.find")
	admin.Click("#tools button", "Grant")
	tab.See("#tools li", "box.find")
	tab.Look("grants")
	tab.Click("#tools button", "Revoke")
	admin.See("#tools li", "None is granted.")
	wantList(t, "grants", harness.Column(c.builder.Get(bot).List("grants"), "ref"), "plain-words", l.rent)
	for _, page := range []string{"/bots", "/skills", bot, bot + "/grants", bot + "/edit"} {
		wantEqual(t, "a viewer's forms on "+page+", with the one that signs out", strings.Count(c.viewer.Get("//dashboard"+page).Text, "<form"), 1)
	}

	tab.Click("button", "Start a conversation")
	tab.See("#no-model", "DOCKET_MODEL_URL")
	tab.Look("chat-no-model")
	admin.Click(".tabs a", "Conversations")
	admin.See("#conversations", "Test builder with Scout")
	admin.Look("coworker-conversations")
	admin.Click(".tabs a", "History")
	admin.See("#changes", "Revoked the tool")
	admin.Look("coworker-history")
	c.builder.Do(http.MethodPatch, bot, harness.Obj{"visibility": "private"}).OK()
	wantEqual(t, "a viewer's visit once it is private", c.viewer.Do(http.MethodGet, "//dashboard"+bot+"/history", nil).Status, http.StatusNotFound)
	tab.Click("a", "Profile")
	tab.Click("button", "Retire")
	admin.See("#retired", "is retired")
	admin.Click("summary", "Edited")
	wantMention(t, "its history", admin.Text("main"), "Scout", "Researcher", "Granted the folio “Lease › Rent”", "Revoked the tool “box.find”", "Made on a form")
	admin.Look("coworker-retired")

	tab.Click("a", "Goldie")
	tab.See("#read-only", "protected")
	tab.Click("summary", "Duplicate")
	tab.Look("profile-protected")
	tab.Click("button", "Make a copy")
	tab.See("#about", "A copy of Goldie")

	first := newRelease(c.builder, echoBundle("one ", 1, soundCases...)).publish()
	tab.Go("/dashboard/bots/" + first.Post(first.path+"/install", nil).ID())
	first.next(echoBundle("two ", 1, soundCases...)).publish()
	tab.Click("button", "Upgrade")
	tab.See("#version h2", "echo, version 2")
	tab.Look("profile-installed")
	tab.Click("button", "Roll back to version 1")
	tab.See("#version h2", "echo, version 1")
	tab.Click("button", "Start a conversation")
	tab.Fill("#composer textarea", "hi")
	tab.Click("button", "Send")
	tab.See(".prose", "one hi")
	tab.Look("chat-installed")
}
