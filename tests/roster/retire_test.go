package roster

import (
	"net/http"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
)

func TestRetiringACoworkerEndsItsRunsAndClosesTheirApprovals(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		held, _ := tooltest.Held()
		w := tooltest.Start(t, d, harness.Obj{}, held, mcptest.Tool{Name: "write"})
		conversation := runtest.Open(w.Builder, w.Bot)
		waiting, behind := runtest.Send(w.Builder, conversation, "box.write"), runtest.Send(w.Builder, conversation, "hello")
		approval, calling, thinking := w.Pending(waiting, "tool"), w.MidCall(), w.MidThought()

		w.Builder.Do(http.MethodDelete, "/bots/"+w.Bot, nil).OK()
		for _, run := range []string{waiting, behind, calling, thinking} {
			expect.Equal(t, "the failure", w.Builder.Get("/runs/"+run).Str("error_code"), "access_ended")
		}
		expect.Equal(t, "the approval", w.Builder.Get("/approvals/"+approval.ID()).Str("state"), "cancelled")
		cast.Decide(w.Admin, approval, "approve").Problem(409, "approval_decided")
		expect.Equal(t, "the call that was cut short", tooltest.Outcomes(w.Builder.Get("/runs/"+calling)), "outcome_unknown")
		w.Builder.Do(http.MethodPost, "/runs/"+thinking+"/resume", nil).Problem(404, "not_found")
		requests := w.Model.Requests()
		harness.Eventually(t, "the model is hung up on", func() bool { return requests[len(requests)-1].Context.Err() != nil })
		w.WantCalls(1)
	})
}

func TestLosingTheUseOfACoworkerEndsOnesRunsAndClosesTheirApprovals(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		w := tooltest.Start(t, d, harness.Obj{}, mcptest.Tool{Name: "write"})
		w.Bot = w.Owner.Post("/bots", cast.BotProfile("public")).ID()
		w.Grant("box.write")
		owners := runtest.Await(w.Owner, runtest.Send(w.Owner, runtest.Open(w.Owner, w.Bot), "box.write"), "waiting").ID()
		member := "/workspaces/" + w.Workspace + "/members/" + w.Builder.ID
		for _, lose := range []func(){
			func() { w.Owner.Do(http.MethodPut, member, harness.Obj{"role": "viewer"}).OK() },
			func() { w.Leave(w.Workspace, w.Builder) },
			func() { w.Owner.Do(http.MethodPatch, "/bots/"+w.Bot, harness.Obj{"visibility": "private"}).OK() },
		} {
			run := w.Say("box.write")
			approval := w.Pending(run, "tool")
			lose()
			expect.Equal(t, "the failure", w.Admin.Get("/runs/"+run).Str("error_code"), "access_ended")
			cast.Decide(w.Admin, approval, "approve").Problem(409, "approval_decided")
			w.Owner.Do(http.MethodPut, member, harness.Obj{"role": "builder"}).OK()
		}
		expect.Equal(t, "the owner's run", w.Owner.Get("/runs/"+owners).Str("state"), "waiting")
		w.WantCalls(0)
	})
}

func TestALogInWhichARetiredCoworkerStillWaitsIsMendedAtTheStart(t *testing.T) {
	t.Parallel()
	w := tooltest.Start(t, harness.SQLite(t), harness.Obj{}, mcptest.Tool{Name: "write"})
	run := w.Say("box.write")
	approval := w.Pending(run, "tool")
	w.StoreBehindItsBack("bot-"+w.Bot, "bot.retired", `{}`)
	expect.Equal(t, "the failure", w.Await(run, "failed").Str("error_code"), "access_ended")
	expect.Equal(t, "the approval", w.Builder.Get("/approvals/"+approval.ID()).Str("state"), "cancelled")
}
