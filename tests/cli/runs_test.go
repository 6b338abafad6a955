package cli

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"docket/tests/clitest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

const nastyText = "a\x1b[2Jb\u202ec"

// startWithModel starts a server whose model obeys: "use TOOL ARGUMENTS" makes a call, "fail" and "hang" do as they say,
// and anything else is echoed.
func startWithModel(t *testing.T, flags ...string) clitest.User {
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		said := r.Last().Text
		_, use, isUse := strings.Cut(said, "use ")
		switch {
		case r.Last().Role == "tool":
			return modeltest.Say("Done.")
		case isUse:
			name, arguments, _ := strings.Cut(use, " ")
			reply := modeltest.Use(name, arguments)
			reply.Text = "One moment."
			return reply
		case said == "fail":
			return modeltest.Reply{Status: http.StatusBadRequest, Text: "No " + nastyText}
		case said == "hang":
			<-r.Context.Done()
		}
		return modeltest.Say("Heard: " + said)
	})
	d := harness.SQLite(t)
	d.Env = []string{"DOCKET_SECRET_CRM=s3cret"}
	d.UseModel(model.OpenAIURL())
	admin := d.Start(t, flags...).Admin()
	return clitest.User{T: t, URL: admin.URL, Token: admin.Token}
}

func TestCLIConversations(t *testing.T) {
	t.Parallel()
	u := startWithModel(t)
	bot := u.ID("bot", "create", "--name", "Quill", "--title", "T", "--role", "R", "--tier", "cheap")
	expect.Contains(t, u.Run("bot", "show", bot), "cheap")
	u.ID("bot", "edit", bot, "--tier", "powerful")
	expect.Contains(t, u.Run("bot", "show", bot), "powerful")

	talk := u.ID("conversation", "start", bot)
	expect.Contains(t, u.Run("conversation", "list"), talk, bot)
	for range 2 {
		expect.SameText(t, u.Run("conversation", "say", talk, nastyText, "--key", "once"), `Heard: a\x1b[2Jb\u202ec`+"\n")
	}
	second := u.JSON("conversation", "say", talk, "hello")
	expect.SameText(t, second.Str("output"), "Heard: hello")
	expect.Contains(t, u.Run("run", "show", second.ID()), "succeeded", "model.answered", "100 tokens in, 20 out")
	failed := u.Fails("conversation", "say", talk, "fail")
	expect.Contains(t, failed, "model_error")
	transcript := u.Run("conversation", "show", talk)
	expect.Contains(t, transcript, "Person:\n  hello\n\nCoworker:\n  Heard: hello\n", "did not answer")
	expect.Lacks(t, failed+transcript+u.Run("run", "list"), "\x1b", "\u202e")
	expect.SameText(t, len(u.JSON("conversation", "show", talk).List("items")), 3)
	expect.SameText(t, len(harness.Lines(u.Run("run", "list", "--state", "failed", "--bot", bot))), 2)
	expect.Contains(t, u.Fails("conversation", "say", "nothing", "hello"), "not_found")
	expect.Contains(t, u.Fails("run", "watch", "nothing"), "not_found")

	u.ID("work", "pause")
	u.ID("bot", "pause", bot)
	expect.Contains(t, u.Run("work", "status"), "Work:  paused", bot)
	held := u.ID("conversation", "say", talk, "later", "--no-wait")
	watching := u.Launch("run", "watch", held)
	u.ID("work", "resume")
	u.ID("bot", "resume", bot)
	expect.SameText(t, watching.Exits(0).Stdout(), "Heard: later\n")
	expect.SameText(t, u.Run("work", "status"), "Work:  running\n")

	hung := u.ID("conversation", "say", talk, "hang", "--no-wait")
	watching = u.Launch("run", "watch", hung)
	expect.SameText(t, u.ID("run", "cancel", hung), hung)
	expect.Contains(t, watching.Exits(1).Stderr(), "was cancelled")

	expect.Contains(t, u.Run("events", "tail", "--topics", "conversation:"+talk, "--after", "0", "--count", "1"), "conversation.started")
	expect.Contains(t, u.Run("__complete", "events", "tail", "--topics", ""), "approvals\n", "conversation:"+talk)
	expect.Contains(t, u.Run("__complete", "conversation", "say", ""), talk)
	expect.Contains(t, u.Run("__complete", "run", "watch", ""), held+"\tlater")
}

func TestCLIInterview(t *testing.T) {
	t.Parallel()
	u := startWithModel(t)
	bot := u.ID("bot", "create", "--name", "Recruiter", "--title", "T", "--role", "R")
	u.ID("bot", "grant", bot, "skill", "bot-creator")
	talk, role := u.ID("conversation", "start", bot), strings.Repeat("Read closely. ", 100)+"The end."
	said := u.Launch("conversation", "say", talk, `use save_bot {"name":"Quill","title":"Reviewer","skills":[],"role_description":"`+role+`"}`).Exits(0)
	expect.SameText(t, said.Stdout(), "One moment.\n")
	show := clitest.Offered(t, said.Stderr(), "approval show")
	approval, shown := show[2], u.Run(show...)
	expect.Contains(t, shown, "Name:    Quill", "Job:     Reviewer", "Skills:  none", role)
	expect.Contains(t, u.Run("approval", "list"), approval, "Quill")
	expect.Contains(t, u.Run("__complete", "approval", "approve", ""), approval+"\tQuill")
	expect.Contains(t, u.Fails("approval", "approve", approval), "hash")
	expect.Contains(t, u.Fails("approval", "approve", approval, "--hash", "guess"), "hash_mismatch")

	queued := u.Launch("conversation", "say", talk, "hello")
	harness.Eventually(t, "the wait is explained", func() bool { return strings.Contains(queued.Stderr(), approval) })
	if err := queued.Cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	expect.Contains(t, queued.Exits(1).Stderr(), "the run goes on")

	u.ID(clitest.Offered(t, shown, "approval approve")...)
	expect.SameText(t, u.Run(clitest.Offered(t, said.Stderr(), "run watch")...), "One moment.\nDone.\n")
	transcript := u.Run("conversation", "show", talk)
	expect.Contains(t, transcript, "Name:    Quill", "Created Quill: /api/v1/bots/")
	_, link, _ := strings.Cut(transcript, "/api/v1/bots/")
	expect.Contains(t, u.Run("bot", "show", harness.Lines(link)[0]), "Drafted by:", bot, approval, "mid")
	expect.Lacks(t, u.Run("approval", "list"), approval)
	expect.Contains(t, u.Run("approval", "list", "--state", "all"), approval)
	expect.Contains(t, u.Run("events", "tail", "--topics", "approvals", "--after", "0", "--count", "1"), "approval.requested")
}

func TestCLIConnectors(t *testing.T) {
	t.Parallel()
	send := mcptest.Tool{Name: "send", Description: "Sends " + nastyText, Input: `{"type":"object"}`,
		Handle: func(context.Context, string) mcptest.Answer { return mcptest.Answer{Text: nastyText, IsError: true} }}
	crm := mcptest.Start(t, send)
	u := startWithModel(t, "--allow-host", crm.Host)
	expect.SameText(t, u.ID("connector", "add", "crm", crm.URL, "--secret", "DOCKET_SECRET_CRM"), "crm")
	expect.Contains(t, u.Run("connector", "list"), crm.URL, "DOCKET_SECRET_CRM")
	crm.Set(send, mcptest.Tool{Name: "find", Input: send.Input})
	u.ID("connector", "refresh", "crm")
	u.ID("connector", "policy", "crm.find", "auto", "--repeatable")
	tools := u.Run("connector", "tools")
	expect.Contains(t, tools, "crm.find  auto     true", "crm.send  approve  false")
	expect.SameText(t, harness.Column(u.JSON("connector", "tools", "crm").List("items"), "policy"), "[auto approve]")
	expect.Contains(t, u.Fails("connector", "tools", "erp"), `"erp"`)
	expect.Contains(t, u.Run("__complete", "connector", "policy", ""), "crm.send\tSends")

	bot := u.ID("bot", "create", "--name", "N", "--title", "T", "--role", "R")
	u.ID("bot", "grant", bot, "tool", "crm.send")
	talk, long := u.ID("conversation", "start", bot), strings.Repeat("long ", 200)
	use := `use crm__send {"body":"` + long + `\u001b\u202e"}`
	asked := u.Launch("conversation", "say", talk, use).Exits(0).Stderr()
	shown := u.Run(clitest.Offered(t, asked, "approval show")...)
	expect.Contains(t, shown, long+`\u001b\u202e`)
	denied := u.ID(append(clitest.Offered(t, shown, "approval deny"), "--reason", "Too long.")...)
	expect.Contains(t, u.Run("approval", "show", denied), "denied", "Too long.")

	u.ID("connector", "policy", "crm.send", "auto")
	called := u.Launch("conversation", "say", talk, use).Exits(0)
	expect.SameText(t, called.Stdout(), "One moment.\nDone.\n")
	expect.Contains(t, called.Stderr(), "Calling crm.send.", "[2Jb", "(failed)")
	expect.SameText(t, len(crm.Calls()), 1)
	expect.Lacks(t, tools+shown+called.Stderr()+u.Run("conversation", "show", talk), "\x1b", "\u202e")
	u.ID("connector", "remove", "crm")
	expect.Lacks(t, u.Run("connector", "list"), "crm")
}

func TestCLIAsksGoldie(t *testing.T) {
	t.Parallel()
	u := startWithModel(t)
	u.Env = []string{"XDG_STATE_HOME=" + t.TempDir()}
	doc := u.ID("doc", "import", contractText)
	clause := u.ID("doc", "find", doc, "within 30 days")
	asked := u.Launch("doc", "ask", clause, "--seen", "1",
		`use file_proposal {"memo":"Why","change":{"op":"edit_text","folio_id":"`+clause+`","text":"Never."}}`).Exits(0)
	expect.SameText(t, asked.Stdout(), "One moment.\nDone.\n")
	expect.Contains(t, asked.Stderr(), "Filed proposal "+u.JSON("proposal", "list", doc).Str("items.0.id")+".")
}

func TestCLIPrintsEachReplyOnce(t *testing.T) {
	t.Parallel()
	// A frame is words, or with a colon an event. The recorded replies are "one two" and "three".
	for frames, want := range map[string]string{
		"called:|answered:one two|called:|answered:three":                "one two\nthree\n",
		"called:|one|answered:one two|called:|three|answered:three":      "one two\nthree\n",
		"one |two|called:|answered:one two|thr|called:|answered:three":   "one two\nthree\n",
		"one two|thr|called:|answered:one two|ee|called:|answered:three": "one twothree\n",
		"called:|uno|called:|answered:one two|called:|answered:three":    "uno\none two\nthree\n",
	} {
		u := mockServer(t, func(w http.ResponseWriter, r *http.Request) {
			if !websocket.IsWebSocketUpgrade(r) {
				fmt.Fprint(w, `{"run_id":"c_1","position":"1","state":"succeeded"}`)
				return
			}
			conn, err := new(websocket.Upgrader).Upgrade(w, r, nil)
			if err != nil {
				return
			}
			defer conn.Close()
			event := func(id int, kind, text string) {
				_ = conn.WriteJSON(harness.Obj{"type": "events", "events": []harness.Obj{
					{"id": fmt.Sprint(id), "stream": "run-c_1", "type": kind, "data": harness.Obj{"text": text}},
				}})
			}
			_ = conn.WriteJSON(harness.Obj{"type": "ready", "position": "0"})
			_ = conn.WriteJSON(harness.Obj{"type": "delta", "run_id": "c_2", "text": "another run's"})
			for i, frame := range strings.Split(frames, "|") {
				if kind, text, isEvent := strings.Cut(frame, ":"); isEvent {
					event(i, "model."+kind, text)
				} else {
					_ = conn.WriteJSON(harness.Obj{"type": "delta", "run_id": "c_1", "text": frame})
				}
			}
			event(-1, "run.succeeded", "")
		})
		expect.SameText(t, u.Run("conversation", "say", "c", "hello"), want)
	}
}
