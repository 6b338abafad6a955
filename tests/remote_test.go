package tests

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/tests/browser"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

func TestARemoteCoworkersInterruptsWaitForAPerson(t *testing.T) {
	t.Parallel()
	remote := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		if r.Resume != nil {
			return modeltest.Reply{Text: fmt.Sprintf("%s", r.Resume), Snapshot: true}
		}
		return modeltest.Reply{
			Text: "I will file it.", Calls: []modeltest.Call{{ID: "own", Name: "file", Arguments: `{"form":7}`}},
			Interrupts: []modeltest.Interrupt{
				{ID: "may", Reason: "tool_call", Message: "May I file?", CallID: "own"},
				{ID: "when", Reason: "input_required", Message: "Which year?", Schema: jsontext.Value(`{"type":"integer"}`)},
			},
		}
	})
	by := actor{Client: harness.SQLite(t).Start(t, "--allow-host", talkHost(t, remote.AGUIURL())).Admin()}
	conversation := talkOpen(by, talkRemote(by, remote.AGUIURL()))
	decide := func(run, verb, reason string, shown ...string) harness.Reply {
		t.Helper()
		wantEqual(t, "the run", talkSettled(by, run).Str("state"), "waiting")
		approval := by.Get("/approvals?state=pending").At("items.0")
		cliHas(t, approval.String(), append(shown, `"kind":"human"`)...)
		return by.Do(http.MethodPost, "/approvals/"+approval.ID()+"/"+verb, harness.Obj{"hash": approval.Str("hash"), "reason": reason})
	}

	run := talkSend(by, conversation, "File it.")
	decide(run, "approve", "", "May I file?", `"form":7`).OK()
	wantInvalid(t, decide(run, "approve", "soon", "Which year?"), "reason")
	decide(run, "approve", "2026").OK()
	wantEqual(t, "what it was told", talkAnswered(by, run).Str("output"), `[{may resolved {"approved":true}} {when resolved 2026}]`)
	cliHas(t, string(talkLastRequest(remote).Raw), `"state":{"stopped_in"`, `"id":"own"`)

	run = talkSend(by, conversation, "Again.")
	decide(run, "deny", "").OK()
	decide(run, "deny", "").OK()
	wantEqual(t, "what it was told", talkAnswered(by, run).Str("output"), `[{may resolved {"approved":false}} {when cancelled null}]`)

	run = talkSettled(by, talkSend(by, conversation, "Once more.")).ID()
	by.Post("/runs/"+run+"/cancel", nil)
	wantEqual(t, "after a cancelled wait", talkAsk(by, conversation, "Never mind.").Str("output"), `[{may cancelled null} {when cancelled null}]`)
	wantEqual(t, "refusals", fmt.Sprint(remote.Refusals()), "[]")
}

func TestARemoteCoworkerIsAuthorizedByASecretThatStaysOutOfTheLog(t *testing.T) {
	t.Parallel()
	const secret = "the-token-of-the-agent"
	remote := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		authorization := r.Header.Get("Authorization")
		switch {
		case authorization != "Bearer "+secret:
			return modeltest.Reply{Status: http.StatusUnauthorized}
		case r.Last().Text == "Fail.":
			return modeltest.Reply{Status: http.StatusForbidden, Text: authorization}
		case r.Last().Role == "tool":
			return modeltest.Say("You sent " + authorization + ".")
		}
		return modeltest.Reply{Snapshot: true, Calls: modeltest.Use("box__write", nil).Calls}
	})
	d := harness.SQLite(t)
	d.Env, d.Flags = []string{"DOCKET_SECRET_AGENT=" + secret}, []string{"--allow-host", talkHost(t, remote.AGUIURL())}
	w := workStart(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})
	w.bot = talkRemote(w.builder, remote.AGUIURL())
	w.grant("box.write")
	w.rule("auto", "box.write")
	edit := func(by actor, field, value string) harness.Reply {
		return by.Do(http.MethodPatch, "/bots/"+w.bot, harness.Obj{field: value})
	}
	edit(w.builder, "secret", "DOCKET_SECRET_AGENT").Problem(http.StatusForbidden, "forbidden")
	wantInvalid(t, edit(w.admin, "secret", secret), "secret")
	edit(w.admin, "secret", "DOCKET_SECRET_UNSET").OK()
	cliHas(t, w.await(w.say("Write."), "failed").Str("error"), "DOCKET_SECRET_UNSET is not set")
	edit(w.admin, "secret", "DOCKET_SECRET_AGENT").OK()
	wantEqual(t, "the profile", w.builder.Get("/bots/"+w.bot).Str("secret"), "DOCKET_SECRET_AGENT")
	edit(w.builder, "endpoint", remote.AGUIURL()+"/mine").Problem(http.StatusForbidden, "forbidden")
	copied := w.builder.Post("/bots/"+w.bot+"/duplicate", harness.Obj{}).ID()
	wantEqual(t, "a copy's secret", w.builder.Get("/bots/"+copied).Str("secret"), "")

	run := w.await(w.say("Write."), "succeeded")
	wantList(t, "outcome and answer", []string{workOutcomes(run), run.Str("output")}, "ok", "You sent Bearer [key].")
	wantEqual(t, "usage", run.At("usage").String(), fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d}`, 2*modeltest.InputTokens, 2*modeltest.OutputTokens))
	w.await(w.say("Fail."), "failed")
	wantEqual(t, "the log has the secret", slices.ContainsFunc(w.admin.All("/events"), func(e harness.JSON) bool { return strings.Contains(e.String(), secret) }), false)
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
	by := actor{Client: d.Start(t, "--allow-host", talkHost(t, remote.AGUIURL())).Admin()}
	bot := talkRemote(by, remote.AGUIURL())
	tab := browser.SignIn(by.Client, "/dashboard/bots/"+bot+"/edit")
	tab.Fill("[name=secret]", "DOCKET_SECRET_AGENT")
	tab.Look("remote-edit")
	tab.Click("button", "Save")
	tab.See(".facts", "DOCKET_SECRET_AGENT")
	tab.Look("remote")

	conversation := talkOpen(by, bot)
	talkSend(by, conversation, "Book a room.")
	tab.Go("/dashboard" + conversation)
	tab.See(".approval", "Which city? "+hostile)
	wantInert(t, tab)
	tab.Fill(".approval [name=reason]", "Paris")
	tab.Look("remote-question")
	tab.Click(".approval button.primary")
	tab.See("main", "Booked for")
	cliLacks(t, tab.Text("main"), "$person")
	wantEqual(t, "the answer", string(talkLastRequest(remote).Resume[0].Payload), `"Paris"`)
}
