package api

import (
	"net/http"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/roster"
	"docket/domain/run"
)

// Utterance is a person's turn in a conversation.
type Utterance struct {
	Text string `json:"text" example:"When is payment due?"`
}

func (s *server) runRoutes() {
	command(s, creating("startConversation", "/bots/{id}/conversations", "Start a conversation with a coworker"),
		func(r *request, b InWorkspace) (commands.Answer, error) {
			return s.Commands.StartConversation(r.ctx, r.call, path[roster.BotID](r, "id"), b.of(r))
		})
	query(s, "listConversations", "/conversations", "List conversations", byQuery(s.Views.Conversations))
	query(s, "getConversation", "/conversations/{id}", "Get a conversation's transcript", byIDAndQuery(s.Views.Transcript))
	command(s, creating("say", "/conversations/{id}/turns", "Say something to the coworker"), func(r *request, b Utterance) (commands.Answer, error) {
		return s.Commands.Say(r.ctx, r.call, path[run.ConversationID](r, "id"), b.Text)
	})

	query(s, "listRuns", "/runs", "List runs", byQuery(s.Views.Runs))
	query(s, "getRun", "/runs/{id}", "Get a run and its steps", byID(s.Views.Run))
	command(s, changing("cancelRun", http.MethodPost, "/runs/{id}/cancel", "Cancel a run"), withID(s.Commands.CancelRun))
	command(s, changing("resumeRun", http.MethodPost, "/runs/{id}/resume", "Have a failed turn go on from where it stopped"), withID(s.Commands.ResumeRun))

	query(s, "getPauses", "/work", "Say whose runs are paused", func(r *request, _ none) (access.Pauses, error) {
		if err := r.by.RequireAdmin(); err != nil {
			return access.Pauses{}, err
		}
		return s.Commands.Pauses(r.ctx)
	})
	pause := func(pause bool) func(*request, none) (commands.Answer, error) {
		return func(r *request, _ none) (commands.Answer, error) {
			return s.Commands.Pause(r.ctx, r.call, path[roster.BotID](r, "id"), pause)
		}
	}
	command(s, changing("pauseAll", http.MethodPost, "/work/pause", "Hold every run at its next step"), pause(true))
	command(s, changing("resumeAll", http.MethodPost, "/work/resume", "Let runs go on, but for coworkers paused by name"), pause(false))
	command(s, changing("pauseBot", http.MethodPost, "/bots/{id}/pause", "Hold a coworker's runs at their next step"), pause(true))
	command(s, changing("resumeBot", http.MethodPost, "/bots/{id}/resume", "Let a coworker's runs go on"), pause(false))
}

func (s *server) approvalRoutes() {
	id := func(r *request) approval.ID { return path[approval.ID](r, "id") }

	query(s, "listApprovals", "/approvals", "List the inbox", byQuery(s.Views.Approvals))
	query(s, "getApproval", "/approvals/{id}", "Get an approval", byID(s.Views.Approval))
	command(s, changing("approve", http.MethodPost, "/approvals/{id}/approve", "Agree to exactly what an approval shows"),
		func(r *request, b approval.Verdict) (commands.Answer, error) {
			return s.Commands.Decide(r.ctx, r.call, id(r), approval.Approved, b)
		})
	command(s, changing("deny", http.MethodPost, "/approvals/{id}/deny", "Refuse it; the run goes on without"),
		func(r *request, b approval.Verdict) (commands.Answer, error) {
			return s.Commands.Decide(r.ctx, r.call, id(r), approval.Denied, b)
		})
}
