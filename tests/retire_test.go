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

func TestLosingTheUseOfACoworkerEndsOnesRunsAndClosesTheirApprovals(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		w := workStart(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})
		w.bot = w.owner.Post("/bots", botProfile("public")).ID()
		w.grant("box.write")
		owners := runIn(w.owner, talkSend(w.owner, talkOpen(w.owner, w.bot), "box.write"), "waiting").ID()
		member := "/workspaces/" + w.workspace + "/members/" + w.builder.id
		for _, lose := range []func(){
			func() { w.owner.Do(http.MethodPut, member, harness.Obj{"role": "viewer"}).OK() },
			func() { w.leave(w.workspace, w.builder) },
			func() { w.owner.Do(http.MethodPatch, "/bots/"+w.bot, harness.Obj{"visibility": "private"}).OK() },
		} {
			run := w.say("box.write")
			approval := w.pending(run, "tool")
			lose()
			wantEqual(t, "the failure", w.admin.Get("/runs/"+run).Str("error_code"), "access_ended")
			workDecide(w.admin, approval, "approve").Problem(409, "approval_decided")
			w.owner.Do(http.MethodPut, member, harness.Obj{"role": "builder"}).OK()
		}
		wantEqual(t, "the owner's run", w.owner.Get("/runs/"+owners).Str("state"), "waiting")
		w.wantCalls(0)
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
