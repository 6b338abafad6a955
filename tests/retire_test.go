package tests

import (
	"net/http"
	"testing"

	"docket/tests/harness"
	"docket/tests/mcptest"
)

func TestRetiringACoworkerEndsItsRunsAndClosesTheirApprovals(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		held, _ := workHeld()
		w := workStart(t, d, harness.Obj{}, held, mcptest.Tool{Name: "write"})
		conversation := talkOpen(w.builder, w.bot)
		waiting, behind := talkSend(w.builder, conversation, "box.write"), talkSend(w.builder, conversation, "hello")
		approval, calling, thinking := w.pending(waiting, "tool"), w.midCall(), w.midThought()

		w.builder.Do(http.MethodDelete, "/bots/"+w.bot, nil).OK()
		for _, run := range []string{waiting, behind, calling, thinking} {
			wantEqual(t, "the failure", w.builder.Get("/runs/"+run).Str("error_code"), "access_ended")
		}
		wantEqual(t, "the approval", w.builder.Get("/approvals/"+approval.ID()).Str("state"), "cancelled")
		workDecide(w.admin, approval, "approve").Problem(409, "approval_decided")
		wantEqual(t, "the call that was cut short", workOutcomes(w.builder.Get("/runs/"+calling)), "outcome_unknown")
		w.builder.Do(http.MethodPost, "/runs/"+thinking+"/resume", nil).Problem(404, "not_found")
		requests := w.model.Requests()
		harness.Eventually(t, "the model is hung up on", func() bool { return requests[len(requests)-1].Context.Err() != nil })
		w.wantCalls(1)
	})
}

func TestALogInWhichARetiredCoworkerStillWaitsIsMendedAtTheStart(t *testing.T) {
	t.Parallel()
	w := workStart(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	run := w.say("box.write")
	approval := w.pending(run, "tool")
	w.storeBehindItsBack("bot-"+w.bot, "bot.retired", `{}`)
	wantEqual(t, "the failure", w.await(run, "failed").Str("error_code"), "access_ended")
	wantEqual(t, "the approval", w.builder.Get("/approvals/"+approval.ID()).Str("state"), "cancelled")
}
