package tests

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gorilla/websocket"

	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

const cliNasty = "a\x1b[2Jb\u202ec"

// cliWithModel starts a server whose model obeys: "use TOOL ARGUMENTS" makes a call, "fail" and "hang" do as they say,
// and anything else is echoed.
func cliWithModel(t *testing.T, flags ...string) cliUser {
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
			return modeltest.Reply{Status: http.StatusBadRequest, Text: "No " + cliNasty}
		case said == "hang":
			<-r.Context.Done()
		}
		return modeltest.Say("Heard: " + said)
	})
	d := harness.SQLite(t)
	d.Env = []string{"DOCKET_MODEL_URL=" + model.OpenAIURL(), "DOCKET_MODEL=scripted", "DOCKET_SECRET_CRM=s3cret"}
	admin := d.Start(t, flags...).Admin()
	return cliUser{t: t, url: admin.URL, token: admin.Token}
}

// cliOffered returns the arguments of a command that some output tells the user to run.
func cliOffered(t *testing.T, text, command string) []string {
	t.Helper()
	found := regexp.MustCompile(`docket (` + command + ` .*)`).FindStringSubmatch(text)
	if found == nil {
		t.Fatalf("want docket %s in:\n%s", command, text)
	}
	return strings.Fields(found[1])
}

func TestCLIConversations(t *testing.T) {
	t.Parallel()
	u := cliWithModel(t)
	bot := u.id("bot", "create", "--name", "Quill", "--title", "T", "--role", "R", "--tier", "cheap")
	cliHas(t, u.run("bot", "show", bot), "cheap")
	u.id("bot", "edit", bot, "--tier", "powerful")
	cliHas(t, u.run("bot", "show", bot), "powerful")

	talk := u.id("conversation", "start", bot)
	cliHas(t, u.run("conversation", "list"), talk, bot)
	for range 2 {
		cliEqual(t, u.run("conversation", "say", talk, cliNasty, "--key", "once"), `Heard: a\x1b[2Jb\u202ec`+"\n")
	}
	second := u.json("conversation", "say", talk, "hello")
	cliEqual(t, second.Str("output"), "Heard: hello")
	cliHas(t, u.run("run", "show", second.ID()), "succeeded", "model.answered", "100 tokens in, 20 out")
	failed := u.fails("conversation", "say", talk, "fail")
	cliHas(t, failed, "model_error")
	transcript := u.run("conversation", "show", talk)
	cliHas(t, transcript, "Person:\n  hello\n\nCoworker:\n  Heard: hello\n", "did not answer")
	cliLacks(t, failed+transcript+u.run("run", "list"), "\x1b", "\u202e")
	cliEqual(t, len(u.json("conversation", "show", talk).List("items")), 3)
	cliEqual(t, len(cliLines(u.run("run", "list", "--state", "failed", "--bot", bot))), 2)
	cliHas(t, u.fails("conversation", "say", "nothing", "hello"), "not_found")
	cliHas(t, u.fails("run", "watch", "nothing"), "not_found")

	u.id("work", "pause")
	u.id("bot", "pause", bot)
	cliHas(t, u.run("work", "status"), "Work:  paused", bot)
	held := u.id("conversation", "say", talk, "later", "--no-wait")
	watching := u.launch("run", "watch", held)
	u.id("work", "resume")
	u.id("bot", "resume", bot)
	cliEqual(t, watching.exits(0).stdout(), "Heard: later\n")
	cliEqual(t, u.run("work", "status"), "Work:  running\n")

	hung := u.id("conversation", "say", talk, "hang", "--no-wait")
	watching = u.launch("run", "watch", hung)
	cliEqual(t, u.id("run", "cancel", hung), hung)
	cliHas(t, watching.exits(1).stderr(), "was cancelled")

	cliHas(t, u.run("events", "tail", "--topics", "conversation:"+talk, "--after", "0", "--count", "1"), "conversation.started")
	cliHas(t, u.run("__complete", "events", "tail", "--topics", ""), "approvals\n", "conversation:"+talk)
	cliHas(t, u.run("__complete", "conversation", "say", ""), talk)
	cliHas(t, u.run("__complete", "run", "watch", ""), held+"\tlater")
}

func TestCLIInterview(t *testing.T) {
	t.Parallel()
	u := cliWithModel(t)
	bot := u.id("bot", "create", "--name", "Recruiter", "--title", "T", "--role", "R")
	u.id("bot", "grant", bot, "skill", "bot-creator")
	talk, role := u.id("conversation", "start", bot), strings.Repeat("Read closely. ", 100)+"The end."
	said := u.launch("conversation", "say", talk, `use save_bot {"name":"Quill","title":"Reviewer","skills":[],"role_description":"`+role+`"}`).exits(0)
	cliEqual(t, said.stdout(), "One moment.\n")
	show := cliOffered(t, said.stderr(), "approval show")
	approval, shown := show[2], u.run(show...)
	cliHas(t, shown, "Name:    Quill", "Job:     Reviewer", "Skills:  none", role)
	cliHas(t, u.run("approval", "list"), approval, "Quill")
	cliHas(t, u.run("__complete", "approval", "approve", ""), approval+"\tQuill")
	cliHas(t, u.fails("approval", "approve", approval), "hash")
	cliHas(t, u.fails("approval", "approve", approval, "--hash", "guess"), "hash_mismatch")

	queued := u.launch("conversation", "say", talk, "hello")
	harness.Eventually(t, "the wait is explained", func() bool { return strings.Contains(queued.stderr(), approval) })
	if err := queued.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	cliHas(t, queued.exits(1).stderr(), "the run goes on")

	u.id(cliOffered(t, shown, "approval approve")...)
	cliEqual(t, u.run(cliOffered(t, said.stderr(), "run watch")...), "One moment.\nDone.\n")
	transcript := u.run("conversation", "show", talk)
	cliHas(t, transcript, "Name:    Quill", "Created Quill: /api/v1/bots/")
	_, link, _ := strings.Cut(transcript, "/api/v1/bots/")
	cliHas(t, u.run("bot", "show", cliLines(link)[0]), "Drafted by:", bot, approval, "mid")
	cliLacks(t, u.run("approval", "list"), approval)
	cliHas(t, u.run("approval", "list", "--state", "all"), approval)
	cliHas(t, u.run("events", "tail", "--topics", "approvals", "--after", "0", "--count", "1"), "approval.requested")
}

func TestCLIConnectors(t *testing.T) {
	t.Parallel()
	send := mcptest.Tool{Name: "send", Description: "Sends " + cliNasty, Input: `{"type":"object"}`,
		Handle: func(context.Context, string) mcptest.Answer { return mcptest.Answer{Text: cliNasty, IsError: true} }}
	crm := mcptest.Start(t, send)
	u := cliWithModel(t, "--allow-host", crm.Host)
	cliEqual(t, u.id("connector", "add", "crm", crm.URL, "--secret", "DOCKET_SECRET_CRM"), "crm")
	cliHas(t, u.run("connector", "list"), crm.URL, "DOCKET_SECRET_CRM")
	crm.Set(send, mcptest.Tool{Name: "find", Input: send.Input})
	u.id("connector", "refresh", "crm")
	u.id("connector", "policy", "crm.find", "auto", "--repeatable")
	tools := u.run("connector", "tools")
	cliHas(t, tools, "crm.find  auto     true", "crm.send  approve  false")
	cliEqual(t, harness.Column(u.json("connector", "tools", "crm").List("items"), "policy"), "[auto approve]")
	cliHas(t, u.fails("connector", "tools", "erp"), `"erp"`)
	cliHas(t, u.run("__complete", "connector", "policy", ""), "crm.send\tSends")

	bot := u.id("bot", "create", "--name", "N", "--title", "T", "--role", "R")
	u.id("bot", "grant", bot, "tool", "crm.send")
	talk, long := u.id("conversation", "start", bot), strings.Repeat("long ", 200)
	use := `use crm__send {"body":"` + long + `\u001b\u202e"}`
	asked := u.launch("conversation", "say", talk, use).exits(0).stderr()
	shown := u.run(cliOffered(t, asked, "approval show")...)
	cliHas(t, shown, long+`\u001b\u202e`)
	denied := u.id(append(cliOffered(t, shown, "approval deny"), "--reason", "Too long.")...)
	cliHas(t, u.run("approval", "show", denied), "denied", "Too long.")

	u.id("connector", "policy", "crm.send", "auto")
	called := u.launch("conversation", "say", talk, use).exits(0)
	cliEqual(t, called.stdout(), "One moment.\nDone.\n")
	cliHas(t, called.stderr(), "Calling crm.send.", "[2Jb", "(failed)")
	cliEqual(t, len(crm.Calls()), 1)
	cliLacks(t, tools+shown+called.stderr()+u.run("conversation", "show", talk), "\x1b", "\u202e")
	u.id("connector", "remove", "crm")
	cliLacks(t, u.run("connector", "list"), "crm")
}

func TestCLIAsksGoldie(t *testing.T) {
	t.Parallel()
	u := cliWithModel(t)
	doc := u.id("doc", "import", cliContract)
	clause := u.id("doc", "find", doc, "within 30 days")
	asked := u.launch("doc", "ask", clause, "--seen", "1",
		`use file_proposal {"memo":"Why","change":{"op":"edit_text","folio_id":"`+clause+`","text":"Never."}}`).exits(0)
	cliEqual(t, asked.stdout(), "One moment.\nDone.\n")
	cliHas(t, asked.stderr(), "Filed proposal "+u.json("proposal", "list", doc).Str("items.0.id")+".")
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
		u := cliMock(t, func(w http.ResponseWriter, r *http.Request) {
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
		cliEqual(t, u.run("conversation", "say", "c", "hello"), want)
	}
}
