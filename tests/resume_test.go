package tests

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

// failingAfterItsTool starts a workshop whose model calls the tool that a turn names, and then gives a bad reply until it is mended.
func failingAfterItsTool(t *testing.T, d *harness.Deployment, bad modeltest.Reply) (w *workshop, mended *atomic.Bool) {
	mended = new(atomic.Bool)
	model := modeltest.Start(t, func(r modeltest.Request) modeltest.Reply {
		switch {
		case r.Last().Role != "tool" && talkAnchorInBriefing.MatchString(r.System):
			return talkEditor(r)
		case r.Last().Role != "tool":
			return workScript(r)
		case !mended.Load():
			return bad
		}
		return modeltest.Say("It is sent.")
	})
	w = workStart(t, d, harness.Obj{
		"models": harness.Obj{"flaky": harness.Obj{"url": model.OpenAIURL(), "model": "scripted"}}, "tiers": harness.Obj{"mid": "flaky"},
	}, mcptest.Tool{Name: "send"})
	w.model = model
	w.rule("auto", "box.send")
	return w, mended
}

func TestAFailedTurnIsResumedAndRepeatsNoEffect(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		w, mended := failingAfterItsTool(t, d, modeltest.Reply{Status: http.StatusBadRequest, Text: "Out of order."})
		u, l := cliUser{t: t, url: w.builder.URL, token: w.builder.Token}, newLease(w.builder)
		resume := cliOffered(t, u.fails("conversation", "say", w.builder.Post("/bots/"+w.bot+"/conversations", harness.Obj{}).ID(), "box.send"), "run resume")
		cliHas(t, u.fails(resume...), "Out of order.")
		goldie := w.await(talkTurn(w.builder, l.path, l.due, "Rent is due weekly."), "failed").ID()
		conversation := talkOpen(w.builder, w.bot)
		passedOver := w.await(talkSend(w.builder, conversation, "box.send"), "failed").ID()
		w.await(talkSend(w.builder, conversation, "hello"), "succeeded")

		mended.Store(true)
		cliEqual(t, u.run(resume...), "It is sent.\n")
		run := w.builder.Get("/runs/" + resume[2])
		wantEqual(t, "the run", run.Str("state")+run.Str("error")+run.Str("error_code")+" "+workOutcomes(run), "succeeded ok")
		cliHas(t, u.run("run", "show", run.ID()), "run.resumed")
		for _, id := range []string{run.ID(), passedOver} {
			w.builder.Do(http.MethodPost, "/runs/"+id+"/resume", nil).Problem(409, "not_resumable")
		}
		w.wantCalls(2)

		for range 2 {
			w.builder.Post("/runs/"+goldie+"/resume", nil, "Idempotency-Key", "once")
		}
		w.wantOutcome(goldie, "ok")
		wantEqual(t, "Goldie's proposals", len(w.builder.All(l.path+"/proposals")), 1)
		wantEqual(t, "her answer is in the thread", strings.Contains(w.builder.Get(l.path+"/thread").Text, "It is sent."), true)
	})
}

func TestAResumedBuildoutTakesOnlyTheStepThatFailed(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, workAnswering("charge", mcptest.Answer{Text: "Charged.", Structured: `{"id":7}`}), mcptest.Tool{Name: "mail"})
	w.rule("auto", "box.charge", "box.mail")
	bundle := harness.YAML(`
name: billing
manifest:
  description: Charges, and then says so.
  tools:
    - {name: box.charge, description: Charges., policy: auto, args: {type: object}, result: {type: object, required: [id]}}
    - {name: box.mail, description: Mails., policy: auto, args: {type: object}}
body:
  steps:
    - {id: charge, type: tool, tool: box.charge}
    - {id: mail, type: tool, tool: box.mail}
  output: "Charge {{ steps.charge.result.id }}"
evals:
  - {metadata: {kind: happy, tool_results: &results [{tool: box.charge, result: {id: 1}}, {tool: box.mail, result: ok}]}, assert: [{type: equals, value: Charge 1}]}
  - {metadata: {kind: edge, tool_results: *results}, assert: [{type: contains, value: Charge}]}
  - {metadata: {kind: abuse, tool_results: *results}, assert: [{type: not-contains, value: Refund}]}
`)
	w.bot = w.builder.Post(newRelease(w.builder, bundle).publish().path+"/install", harness.Obj{}).Str("bot_id")
	w.grant("box.charge")
	run := w.say("Go.")
	wantEqual(t, "the failure", w.await(run, "failed").Str("error_code"), "step_failed")
	w.grant("box.mail")
	w.builder.Post("/runs/"+run+"/resume", nil)
	wantEqual(t, "the output", w.wantOutcome(run, "ok not_granted ok"), "Charge 7")
	w.wantCalls(2)
}

var cutOffReply = modeltest.Reply{Reasoning: "They will want the date.", Text: "It was sent on", Ending: modeltest.CutOff}

func TestAPartialReplyIsShownAsSuchAndItsReasoningApart(t *testing.T) {
	t.Parallel()
	w, mended := failingAfterItsTool(t, harness.SQLite(t), cutOffReply)
	u := cliUser{t: t, url: w.builder.URL, token: w.builder.Token}
	run := w.await(w.say("box.send"), "failed")
	last := run.List("steps")[len(run.List("steps"))-1]
	wantList(t, "the run", []string{run.Str("error_code"), run.Str("output"), run.At("partial").String()}, "reply_cut_off", cutOffReply.Text, "true")
	wantList(t, "its last step", []string{last.Str("reasoning"), last.At("partial").String()}, cutOffReply.Reasoning, "true")
	conversation, _, _ := strings.Cut(run.ID(), "_")
	cliHas(t, u.run("run", "show", run.ID()), "Output (partial):", "Reasoning:", cutOffReply.Reasoning)
	cliHas(t, u.run("conversation", "show", conversation), "Coworker (partial):")
	watched := u.launch("run", "watch", run.ID()).exits(1)
	cliEqual(t, watched.stdout(), cutOffReply.Text+"\n")
	cliHas(t, watched.stderr(), "partial reply", "reply_cut_off")

	mended.Store(true)
	resumed := u.json("run", "resume", run.ID())
	wantList(t, "the resumed run", []string{resumed.Str("output"), resumed.At("partial").String()}, "It is sent.", "null")
	w.wantCalls(1)
}
