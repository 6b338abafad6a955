package runs

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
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
	by := cast.Actor{Client: harness.SQLite(t).Start(t, "--allow-host", harness.HostOf(t, remote.AGUIURL())).Admin()}
	conversation := runtest.Open(by, cast.NewRemoteBot(by, remote.AGUIURL()))
	decide := func(run, verb, reason string, shown ...string) harness.Reply {
		t.Helper()
		expect.Equal(t, "the run", runtest.Settled(by, run).Str("state"), "waiting")
		approval := by.Get("/approvals?state=pending").At("items.0")
		expect.Contains(t, approval.String(), append(shown, `"kind":"human"`)...)
		return by.Do(http.MethodPost, "/approvals/"+approval.ID()+"/"+verb, harness.Obj{"hash": approval.Str("hash"), "reason": reason})
	}

	run := runtest.Send(by, conversation, "File it.")
	decide(run, "approve", "", "May I file?", `"form":7`).OK()
	expect.Invalid(t, decide(run, "approve", "soon", "Which year?"), "reason")
	decide(run, "approve", "2026").OK()
	expect.Equal(t, "what it was told", runtest.Answered(by, run).Str("output"), `[{may resolved {"approved":true}} {when resolved 2026}]`)
	expect.Contains(t, string(runtest.LastRequest(remote).Raw), `"state":{"stopped_in"`, `"id":"own"`)

	run = runtest.Send(by, conversation, "Again.")
	decide(run, "deny", "").OK()
	decide(run, "deny", "").OK()
	expect.Equal(t, "what it was told", runtest.Answered(by, run).Str("output"), `[{may resolved {"approved":false}} {when cancelled null}]`)

	run = runtest.Settled(by, runtest.Send(by, conversation, "Once more.")).ID()
	by.Post("/runs/"+run+"/cancel", nil)
	expect.Equal(t, "after a cancelled wait", runtest.Ask(by, conversation, "Never mind.").Str("output"), `[{may cancelled null} {when cancelled null}]`)
	expect.Equal(t, "refusals", fmt.Sprint(remote.Refusals()), "[]")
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
	d.Env, d.Flags = []string{"DOCKET_SECRET_AGENT=" + secret}, []string{"--allow-host", harness.HostOf(t, remote.AGUIURL())}
	w := tooltest.Start(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})
	w.Bot = cast.NewRemoteBot(w.Builder, remote.AGUIURL())
	w.Grant("box.write")
	w.Rule("auto", "box.write")
	edit := func(by cast.Actor, field, value string) harness.Reply {
		return by.Do(http.MethodPatch, "/bots/"+w.Bot, harness.Obj{field: value})
	}
	edit(w.Builder, "secret", "DOCKET_SECRET_AGENT").Problem(http.StatusForbidden, "forbidden")
	expect.Invalid(t, edit(w.Admin, "secret", secret), "secret")
	edit(w.Admin, "secret", "DOCKET_SECRET_UNSET").OK()
	expect.Contains(t, w.Await(w.Say("Write."), "failed").Str("error"), "DOCKET_SECRET_UNSET is not set")
	edit(w.Admin, "secret", "DOCKET_SECRET_AGENT").OK()
	expect.Equal(t, "the profile", w.Builder.Get("/bots/"+w.Bot).Str("secret"), "DOCKET_SECRET_AGENT")
	edit(w.Builder, "endpoint", remote.AGUIURL()+"/mine").Problem(http.StatusForbidden, "forbidden")
	copied := w.Builder.Post("/bots/"+w.Bot+"/duplicate", harness.Obj{}).ID()
	expect.Equal(t, "a copy's secret", w.Builder.Get("/bots/"+copied).Str("secret"), "")

	run := w.Await(w.Say("Write."), "succeeded")
	expect.List(t, "outcome and answer", []string{tooltest.Outcomes(run), run.Str("output")}, "ok", "You sent Bearer [key].")
	expect.Equal(t, "usage", run.At("usage").String(), fmt.Sprintf(`{"input_tokens":%d,"output_tokens":%d}`, 2*modeltest.InputTokens, 2*modeltest.OutputTokens))
	w.Await(w.Say("Fail."), "failed")
	expect.Equal(t, "the log has the secret", slices.ContainsFunc(w.Admin.All("/events"), func(e harness.JSON) bool { return strings.Contains(e.String(), secret) }), false)
}
