package runs

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/buildtest"
	"docket/tests/clitest"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
)

func TestAFailedTurnIsResumedAndRepeatsNoEffect(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		w, mended := tooltest.FailingAfterItsTool(t, d, modeltest.Reply{Status: http.StatusBadRequest, Text: "Out of order."})
		u, l := clitest.User{T: t, URL: w.Builder.URL, Token: w.Builder.Token}, doctest.NewLease(w.Builder)
		resume := clitest.Offered(t, u.Fails("conversation", "say", w.Builder.Post("/bots/"+w.Bot+"/conversations", harness.Obj{}).ID(), "box.send"), "run resume")
		expect.Contains(t, u.Fails(resume...), "Out of order.")
		goldie := w.Await(doctest.Turn(w.Builder, l.Path, l.Due, "Rent is due weekly."), "failed").ID()
		conversation := runtest.Open(w.Builder, w.Bot)
		passedOver := w.Await(runtest.Send(w.Builder, conversation, "box.send"), "failed").ID()
		w.Await(runtest.Send(w.Builder, conversation, "hello"), "succeeded")

		mended.Store(true)
		expect.SameText(t, u.Run(resume...), "It is sent.\n")
		run := w.Builder.Get("/runs/" + resume[2])
		expect.Equal(t, "the run", run.Str("state")+run.Str("error")+run.Str("error_code")+" "+tooltest.Outcomes(run), "succeeded ok")
		expect.Contains(t, u.Run("run", "show", run.ID()), "run.resumed")
		for _, id := range []string{run.ID(), passedOver} {
			w.Builder.Do(http.MethodPost, "/runs/"+id+"/resume", nil).Problem(409, "not_resumable")
		}
		w.WantCalls(2)

		for range 2 {
			w.Builder.Post("/runs/"+goldie+"/resume", nil, "Idempotency-Key", "once")
		}
		w.WantOutcome(goldie, "ok")
		expect.Equal(t, "Goldie's proposals", len(w.Builder.All(l.Path+"/proposals")), 1)
		expect.Equal(t, "her answer is in the thread", strings.Contains(w.Builder.Get(l.Path+"/thread").Text, "It is sent."), true)
	})
}

func TestAResumedBuildoutTakesOnlyTheStepThatFailed(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, tooltest.Answering("charge", mcptest.Answer{Text: "Charged.", Structured: `{"id":7}`}), mcptest.Tool{Name: "mail"})
	w.Rule("auto", "box.charge", "box.mail")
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
	w.Bot = w.Builder.Post(buildtest.NewRelease(w.Builder, bundle).Publish().Path+"/install", harness.Obj{}).Str("bot_id")
	w.Grant("box.charge")
	run := w.Say("Go.")
	expect.Equal(t, "the failure", w.Await(run, "failed").Str("error_code"), "step_failed")
	w.Grant("box.mail")
	w.Builder.Post("/runs/"+run+"/resume", nil)
	expect.Equal(t, "the output", w.WantOutcome(run, "ok not_granted ok"), "Charge 7")
	w.WantCalls(2)
}

func TestAPartialReplyIsShownAsSuchAndItsReasoningApart(t *testing.T) {
	t.Parallel()
	w, mended := tooltest.FailingAfterItsTool(t, harness.SQLite(t), tooltest.CutOffReply)
	u := clitest.User{T: t, URL: w.Builder.URL, Token: w.Builder.Token}
	run := w.Await(w.Say("box.send"), "failed")
	last := run.List("steps")[len(run.List("steps"))-1]
	expect.List(t, "the run", []string{run.Str("error_code"), run.Str("output"), run.At("partial").String()}, "reply_cut_off", tooltest.CutOffReply.Text, "true")
	expect.List(t, "its last step", []string{last.Str("reasoning"), last.At("partial").String()}, tooltest.CutOffReply.Reasoning, "true")
	conversation, _, _ := strings.Cut(run.ID(), "_")
	expect.Contains(t, u.Run("run", "show", run.ID()), "Output (partial):", "Reasoning:", tooltest.CutOffReply.Reasoning)
	expect.Contains(t, u.Run("conversation", "show", conversation), "Coworker (partial):")
	watched := u.Launch("run", "watch", run.ID()).Exits(1)
	expect.SameText(t, watched.Stdout(), tooltest.CutOffReply.Text+"\n")
	expect.Contains(t, watched.Stderr(), "partial reply", "reply_cut_off")

	mended.Store(true)
	resumed := u.JSON("run", "resume", run.ID())
	expect.List(t, "the resumed run", []string{resumed.Str("output"), resumed.At("partial").String()}, "It is sent.", "null")
	w.WantCalls(1)
}
