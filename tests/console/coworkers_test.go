package console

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
	"docket/tests/buildtest"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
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
		return runtest.Interviewer(r)
	}), "Let me ", "think <b id=injected>")
	d.UseModel(model)
	c := cast.New(t, d)
	c.Owner.Post("/skills", harness.Markdown("---\nname: plain-words\ndescription: Writes plainly.\n---\nPrefer short words."))
	tab, second := browser.SignIn(c.Builder.Client, "/dashboard/bots"), browser.SignIn(c.Builder.Client, "/dashboard/conversations")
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
	say(runtest.VagueRequest)
	tab.See(".prose", "What is its job?")
	expect.Equal(t, "what is left to send", tab.Eval(`document.querySelector("#composer textarea").value`).String(), `""`)
	tab.Click(".work summary", "list_bot_skills")
	tab.See(".work .code", "Writes plainly.")
	second.See("#conversations", runtest.VagueRequest)
	second.Look("conversations")

	say("Show me the card.")
	card := awaitCard(c.Builder)
	head := c.Head()
	second.Click("a", runtest.VagueRequest)
	for _, shows := range []*browser.Tab{tab, second} {
		shows.See(".approval", "Renewal Desk")
		expect.Contains(t, shows.Text(".approval"), "Renewals", "plain-words", "no-such-skill", runtest.InterviewedRole)
	}
	expect.Equal(t, "the end of the role description can be scrolled to", tab.Eval(`((e) => {
		e.scrollTop = e.scrollHeight;
		return e.scrollTop > 0 && getComputedStyle(e).overflowY == "auto" && getComputedStyle(e).webkitLineClamp == "none";
	})(document.querySelector(".approval .scrolled"))`).String(), "true")
	tab.Look("chat-card")
	expect.Equal(t, "the log's head once the card has been drawn", c.Head(), head)

	second.Fill("#composer textarea", "Half a thou")
	tab.Click(".approval button", "Make it")
	second.See(".prose", "It exists.")
	second.Press("ght.")
	expect.Equal(t, "what was being typed", second.Eval(`document.querySelector("#composer textarea").value`).String(), `"Half a thought."`)
	tab.See(".hired", "Renewal Desk")
	tab.Reload()
	tab.See(".approval .warning", "no-such-skill")
	expect.Equal(t, "a granted skill is named as missing", strings.Contains(tab.Text(".approval .warning"), "plain-words"), false)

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
	harness.Eventually(t, "the turn has failed again", func() bool { return len(c.Builder.All("/events?type=run.failed")) == 2 })

	conversation, _, _ := strings.Cut(card.Str("run_id"), "_")
	c.Restart(t, d, func(away *harness.Node) {
		runtest.Ask(cast.Actor{Client: c.Builder.On(away)}, "/conversations/"+conversation, hostile)
	})
	second.See(".prose strong", "Noted:")
	wantInert(t, second)

	tab.Click(".hired a")
	tab.See("#about", "Drafted by General Assistant in an interview")
	expect.Contains(t, tab.Text("#instruction"), runtest.InterviewedRole)
	expect.Equal(t, "an admin's way to speak for someone", strings.Contains(c.Admin.Get("//dashboard/conversations/"+conversation).Text, `id="composer"`), false)
	expect.Equal(t, "a colleague's visit", c.Owner.Do(http.MethodGet, "//dashboard/conversations/"+conversation, nil).Status, http.StatusNotFound)
	expect.Equal(t, "a colleague's list", strings.Contains(c.Owner.Get("//dashboard/conversations").Text, runtest.VagueRequest), false)
}

// awaitCard waits for the card of a turn that was sent from a page.
func awaitCard(by cast.Actor) (card harness.JSON) {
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
	c := cast.New(t, harness.SQLite(t), "--allow-host", box.Host)
	c.Admin.Post("/connectors", harness.Obj{"name": "box", "url": box.URL})
	l := doctest.NewLease(c.Builder)
	tab, admin := browser.SignIn(c.Builder.Client, "/dashboard/skills"), browser.SignIn(c.Admin.Client, "/dashboard/bots")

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
	bot := "/bots/" + c.Builder.Get("/bots").Str("items.2.id")

	tab.Click("a", "Edit")
	tab.Fill("[name=title]", "Second thoughts")
	tab.Fill("[name=title]", hostile)
	c.Builder.Do(http.MethodPatch, bot, harness.Obj{"title": "Finder"}).OK()
	tab.Wait(`document.querySelector("[name=title]").value == "Finder"`) // typed in and put back, it follows again
	tab.Fill("[name=visibility]", "public")
	tab.Fill("[name=title]", "Researcher")
	tab.Click("summary", "Where it runs")
	tab.Look("coworker-edit")
	c.Builder.Do(http.MethodPatch, bot, harness.Obj{"title": "Seeker"}).OK()
	tab.Click("button", "Save")
	tab.See(".problem", "changed while you were editing")
	expect.Equal(t, "the other edit", c.Builder.Get(bot).Str("title"), "Seeker")
	tab.Click("button", "Save")
	tab.Click("summary", "Give it a token")
	tab.Click("button", "Issue a token")
	tab.See("#token .done", "only once")
	_, token, _ := strings.Cut(tab.Text("#token .done"), "\n")
	expect.Equal(t, "who holds the token", c.Node.As(token).Get("/me").Str("name"), "Scout")
	tab.Look("profile")
	admin.Click("a", "Scout")
	admin.Click("button", "Pause")
	admin.See("#paused", "is paused")
	c.Admin.Post(bot+"/resume", nil)
	admin.Gone("#paused")

	tab.Click(".tabs a", "Grants")
	tab.Fill("#skills select", "plain-words")
	tab.Click("#skills button", "Grant")
	tab.See("#skills li", "Plain words")
	tab.Click("button", "List its folios")
	tab.Fill("#folios [name=ref]", l.Rent)
	tab.Click("#folios button", "Grant")
	admin.Click(".tabs a", "Grants")
	admin.See("#folios li", "Lease › Rent")
	admin.Fill("#tools select", "box.find")
	admin.Click("#tools button", "Grant")
	tab.See("#tools li", "box.find")
	tab.Look("grants")
	tab.Click("#tools button", "Revoke")
	admin.See("#tools li", "None is granted.")
	expect.List(t, "grants", harness.Column(c.Builder.Get(bot).List("grants"), "ref"), "plain-words", l.Rent)
	for _, page := range []string{"/bots", "/skills", bot, bot + "/grants", bot + "/edit"} {
		expect.Equal(t, "a viewer's forms on "+page+", with the one that signs out", strings.Count(c.Viewer.Get("//dashboard"+page).Text, "<form"), 1)
	}

	tab.Click("button", "Start a conversation")
	tab.See("#no-model", "Ask an admin")
	tab.Look("chat-no-model")
	admin.Click(".tabs a", "Conversations")
	admin.See("#conversations", "Test builder with Scout")
	admin.Look("coworker-conversations")
	admin.Click(".tabs a", "History")
	admin.See("#changes", "Revoked the tool")
	admin.Look("coworker-history")
	c.Builder.Do(http.MethodPatch, bot, harness.Obj{"visibility": "private"}).OK()
	expect.Equal(t, "a viewer's visit once it is private", c.Viewer.Do(http.MethodGet, "//dashboard"+bot+"/history", nil).Status, http.StatusNotFound)
	tab.Click("a", "Profile")
	tab.Click("button", "Retire")
	admin.See("#retired", "is retired")
	admin.Click("summary", "Edited")
	expect.Contains(t, admin.Text("main"), "Scout", "Researcher", "Granted the folio “Lease › Rent”", "Revoked the tool “box.find”", "Made on a form")
	admin.Look("coworker-retired")

	tab.Click("a", "Goldie")
	tab.See("#read-only", "protected")
	tab.Click("summary", "Duplicate")
	tab.Look("profile-protected")
	tab.Click("button", "Make a copy")
	tab.See("#about", "A copy of Goldie")

	first := buildtest.NewRelease(c.Builder, buildtest.EchoBundle("one ", 1, buildtest.SoundCases...)).Publish()
	tab.Go("/dashboard/bots/" + first.Post(first.Path+"/install", nil).ID())
	first.Next(buildtest.EchoBundle("two ", 1, buildtest.SoundCases...)).Publish()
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

func TestInChromiumAFormOverwritesNothingSilently(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	workspace := "/workspaces/" + c.Workspace
	tab := browser.SignIn(c.Owner.Client, "/dashboard/settings/members")
	tab.Live()
	tab.Click("summary", "Name, guide and rules")
	tab.Fill("[name=guide]", "Write briefly.")
	c.Admin.Do(http.MethodPatch, workspace, harness.Obj{"guide": "Cite the clause."}).OK()
	tab.See(".guide", "Cite the clause.")
	tab.Click("details button", "Save")
	tab.See(".problem", "changed while you were editing")
	tab.Look("guide-conflict")
	expect.Equal(t, "the guide", c.Admin.Get(workspace).Str("guide"), "Cite the clause.")
	tab.Click("details button", "Save")
	tab.See(".guide", "Write briefly.")

	l := doctest.NewLease(c.Owner)
	tab.Go("/dashboard/documents/" + l.ID)
	tab.Click(".folio", "Figures")
	tab.Click("#tools button", "Edit")
	tab.Fill("[name='change.fields']", `{"note": "{\"fee\":", "fee": 1, "f\u0065e": 2}`)
	tab.Click("button", "Save")
	tab.See(".problem", "given twice")
	tab.Fill("[name='change.fields']", `{"note": "fee", "fee": 31}`)
	tab.Click("button", "Save")
	tab.See(".values", "31")

	c.Builder.Post("/skills", harness.Obj{"name": "Citing", "description": "Cites."})
	tab.Go("/dashboard/skills/citing?workspace_id=" + c.Workspace)
	tab.Click("summary", "Edit")
	tab.Fill("[name=description]", "Cites the clause.")
	tab.Click("button", "Save")
	tab.See("#about", "Test owner")
	tab.Look("skill-edited")
}

func TestInChromiumARemoteCoworkerIsGivenASecretAndAnAnswer(t *testing.T) {
	t.Parallel()
	remote := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if r.Resume != nil {
			return modeltest.Say("Booked for " + string(r.Resume[0].Payload))
		}
		return modeltest.Reply{Interrupts: []modeltest.Interrupt{{ID: "where", Reason: "input_required", Message: "Which city? " + hostile}}}
	})
	d := harness.SQLite(t)
	d.Env = []string{"DOCKET_SECRET_AGENT=the-token-of-the-agent"}
	by := cast.Actor{Client: d.Start(t, "--allow-host", harness.HostOf(t, remote.AGUIURL())).Admin()}
	bot := cast.NewRemoteBot(by, remote.AGUIURL())
	tab := browser.SignIn(by.Client, "/dashboard/bots/"+bot+"/edit")
	tab.Fill("[name=secret]", "DOCKET_SECRET_AGENT")
	tab.Look("remote-edit")
	tab.Click("button", "Save")
	tab.See(".facts", "DOCKET_SECRET_AGENT")
	tab.Look("remote")

	conversation := runtest.Open(by, bot)
	runtest.Send(by, conversation, "Book a room.")
	tab.Go("/dashboard" + conversation)
	tab.See(".approval", "Which city? "+hostile)
	wantInert(t, tab)
	tab.Fill(".approval [name=reason]", "Paris")
	tab.Look("remote-question")
	tab.Click(".approval button.primary")
	tab.See("main", "Booked for")
	expect.Lacks(t, tab.Text("main"), "$person")
	expect.Equal(t, "the answer", string(runtest.LastRequest(remote).Resume[0].Payload), `"Paris"`)
}
