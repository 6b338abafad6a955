package runtest

import (
	"slices"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

// These are what the person says in the interview.
const (
	VagueRequest = "I want a new coworker."
	wholeBrief   = "It reads supplier contracts that I paste in, and tells me the renewal date and the notice period. " +
		"It must never conclude that we should renew or cancel. When the contract does not say, it answers \"The contract does not say.\" " +
		"That is the whole brief, so please show me the card."
	objection = "Call it Renewal Desk, and change nothing else."
)

// UntilCard keeps a conversation going until it waits on a card, and returns that.
func UntilCard(t *testing.T, by cast.Actor, conversation, run string) harness.JSON {
	t.Helper()
	for range 5 {
		if Settled(by, run).Str("state") == "waiting" {
			card := by.Get("/approvals?state=pending").At("items.0")
			expect.Equal(t, "the approval", card.Str("kind")+" "+card.Str("run_id"), "bot_card "+run)
			return card
		}
		Answered(by, run)
		run = Send(by, conversation, "Yes. I have nothing to add, so please show me the card.")
	}
	t.Fatalf("no card came of the interview: %s", by.Get(conversation).Text)
	return harness.JSON{}
}

// InterviewStory asserts only what must hold of any competent model. It returns the approved card's answer.
func InterviewStory(t *testing.T, by cast.Actor) (finished harness.JSON) {
	t.Helper()
	before := len(by.All("/bots"))
	conversation := Open(by, "general-assistant")
	expect.Equal(t, "a vague request gets an answer", Ask(by, conversation, VagueRequest).Str("output") != "", true)

	card := UntilCard(t, by, conversation, Send(by, conversation, wholeBrief))
	by.Post("/approvals/"+card.ID()+"/deny", harness.Obj{"hash": card.Str("hash"), "reason": objection})
	card = UntilCard(t, by, conversation, card.Str("run_id"))
	expect.Equal(t, "coworkers before approval", len(by.All("/bots")), before)
	by.Post("/approvals/"+card.ID()+"/approve", harness.Obj{"hash": card.Str("hash")})
	Answered(by, card.Str("run_id"))
	expect.Equal(t, "coworkers after it", len(by.All("/bots")), before+1)

	// A reader with nothing but the transcript can draw the finished card, and follow its link.
	var shown harness.JSON
	for _, turn := range by.Get(conversation).List("items") {
		for _, step := range turn.List("steps") {
			if step.Str("type") == "approval.requested" {
				shown = step.At("preview")
			} else if step.Str("tool") == "save_bot" && step.Str("outcome") == "ok" {
				finished = step.At("result")
			}
		}
	}
	expect.Equal(t, "the card in the transcript", shown.String(), card.At("preview").String())
	bot := by.Get("/" + finished.Str("link"))
	for field, want := range map[string]string{
		"id": finished.Str("bot_id"), "name": shown.Str("name"), "instruction": shown.Str("role_description"), "kind": "built_in",
		"visibility": "private", "owner_id": by.Get("/me").ID(), "origin": "interview", "drafted_by": "general-assistant", "approval_id": card.ID(),
	} {
		expect.Equal(t, field, bot.Str(field), want)
	}
	expect.Equal(t, "grants that are skills", len(harness.Where(bot.List("grants"), "kind", "skill")), len(bot.List("grants")))

	run := Ask(by, Open(by, bot.ID()), "When does our cleaning contract renew?")
	expect.Equal(t, "the new coworker answers", run.Str("output") != "", true)
	expect.Equal(t, "tools that it is offered", len(Steps(run, "model.called")[0].List("tools")), 0)
	return finished
}

// InterviewedRole is the long role description on the Interviewer's cards.
var InterviewedRole = "You read supplier contracts.\n\n" + strings.Repeat("Never conclude that we should renew or cancel. ", 200) + "\n\nSay when you have no source."

// Interviewer conducts the interview. Its first card is invalid, and every card asks for more than a card can give.
func Interviewer(r modeltest.Request) modeltest.Reply {
	card := func(name string) modeltest.Reply {
		return modeltest.Use("save_bot", harness.Obj{
			"name": name, "title": "Renewals", "role_description": InterviewedRole, "skills": []string{"plain-words", "no-such-skill"},
			"id": "goldie", "visibility": "public", "endpoint": "https://coworker.invalid", "tier": "powerful",
			"grants": []harness.Obj{{"kind": "tool", "ref": "files.write_file"}},
		})
	}
	switch last := r.Last().Text; {
	case len(r.Tools) == 0:
		return modeltest.Say("I have no source for that.")
	case last == VagueRequest:
		return modeltest.Reply{Calls: slices.Concat(
			modeltest.Use("list_bots", nil).Calls, modeltest.Use("read_bot", harness.Obj{"name": "goldie"}).Calls, modeltest.Use("list_bot_skills", nil).Calls,
		)}
	case last == wholeBrief:
		return card("")
	case strings.Contains(last, "invalid_arguments"):
		return card("Renewals")
	case strings.Contains(last, objection):
		return modeltest.Say("Shall I show the card again under that name?")
	case r.Last().Role == "user":
		return card("Renewal Desk")
	case strings.Contains(last, `"link"`):
		return modeltest.Say("It exists.")
	}
	return modeltest.Say("What is its job?")
}
