package tests

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/tests/harness"
	"docket/tests/modeltest"
)

const (
	talkVagueRequest = "I want a new coworker."
	talkWholeBrief   = "It reads supplier contracts that I paste in, and tells me the renewal date and the notice period. " +
		"It must never conclude that we should renew or cancel. When the contract does not say, it answers \"The contract does not say.\" " +
		"That is the whole brief, so please show me the card."
	talkObjection = "Call it Renewal Desk, and change nothing else."
)

var talkInterviewTools = []string{"list_bots", "read_bot", "list_bot_skills", "save_bot"}

// talkUntilCard keeps a conversation going until it waits on a card, and returns that.
func talkUntilCard(t *testing.T, by actor, conversation, run string) harness.JSON {
	t.Helper()
	for range 5 {
		if talkSettled(by, run).Str("state") == "waiting" {
			card := by.Get("/approvals?state=pending").At("items.0")
			wantEqual(t, "the approval", card.Str("kind")+" "+card.Str("run_id"), "bot_card "+run)
			return card
		}
		talkAnswered(by, run)
		run = talkSend(by, conversation, "Yes. I have nothing to add, so please show me the card.")
	}
	t.Fatalf("no card came of the interview: %s", by.Get(conversation).Text)
	return harness.JSON{}
}

// talkInterviewStory asserts only what must hold of any competent model. It returns the approved card's answer.
func talkInterviewStory(t *testing.T, by actor) (finished harness.JSON) {
	t.Helper()
	before := len(by.All("/bots"))
	conversation := talkOpen(by, "general-assistant")
	wantEqual(t, "a vague request gets an answer", talkAsk(by, conversation, talkVagueRequest).Str("output") != "", true)

	card := talkUntilCard(t, by, conversation, talkSend(by, conversation, talkWholeBrief))
	by.Post("/approvals/"+card.ID()+"/deny", harness.Obj{"hash": card.Str("hash"), "reason": talkObjection})
	card = talkUntilCard(t, by, conversation, card.Str("run_id"))
	wantEqual(t, "coworkers before approval", len(by.All("/bots")), before)
	by.Post("/approvals/"+card.ID()+"/approve", harness.Obj{"hash": card.Str("hash")})
	talkAnswered(by, card.Str("run_id"))
	wantEqual(t, "coworkers after it", len(by.All("/bots")), before+1)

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
	wantEqual(t, "the card in the transcript", shown.String(), card.At("preview").String())
	bot := by.Get("/" + finished.Str("link"))
	for field, want := range map[string]string{
		"id": finished.Str("bot_id"), "name": shown.Str("name"), "instruction": shown.Str("role_description"), "kind": "built_in",
		"visibility": "private", "owner_id": by.Get("/me").ID(), "origin": "interview", "drafted_by": "general-assistant", "approval_id": card.ID(),
	} {
		wantEqual(t, field, bot.Str(field), want)
	}
	wantEqual(t, "grants that are skills", len(talkWhere(bot.List("grants"), "kind", "skill")), len(bot.List("grants")))

	run := talkAsk(by, talkOpen(by, bot.ID()), "When does our cleaning contract renew?")
	wantEqual(t, "the new coworker answers", run.Str("output") != "", true)
	wantEqual(t, "tools that it is offered", len(talkSteps(run, "model.called")[0].List("tools")), 0)
	return finished
}

var talkRole = "You read supplier contracts.\n\n" + strings.Repeat("Never conclude that we should renew or cancel. ", 200) + "\n\nSay when you have no source."

// talkInterviewer conducts the interview. Its first card is invalid, and every card asks for more than a card can give.
func talkInterviewer(r modeltest.Request) modeltest.Reply {
	card := func(name string) modeltest.Reply {
		return modeltest.Use("save_bot", harness.Obj{
			"name": name, "title": "Renewals", "role_description": talkRole, "skills": []string{"plain-words", "no-such-skill"},
			"id": "goldie", "visibility": "public", "endpoint": "https://coworker.invalid", "tier": "powerful",
			"grants": []harness.Obj{{"kind": "tool", "ref": "files.write_file"}},
		})
	}
	switch last := r.Last().Text; {
	case len(r.Tools) == 0:
		return modeltest.Say("I have no source for that.")
	case last == talkVagueRequest:
		return modeltest.Reply{Calls: slices.Concat(
			modeltest.Use("list_bots", nil).Calls, modeltest.Use("read_bot", harness.Obj{"name": "goldie"}).Calls, modeltest.Use("list_bot_skills", nil).Calls,
		)}
	case last == talkWholeBrief:
		return card("")
	case strings.Contains(last, "invalid_arguments"):
		return card("Renewals")
	case strings.Contains(last, talkObjection):
		return modeltest.Say("Shall I show the card again under that name?")
	case r.Last().Role == "user":
		return card("Renewal Desk")
	case strings.Contains(last, `"link"`):
		return modeltest.Say("It exists.")
	}
	return modeltest.Say("What is its job?")
}

func TestAnInterviewMakesAPrivateCoworkerWithSkillsAndNothingElse(t *testing.T) {
	talkInBothFormats(t, func(t *testing.T, format string) {
		c, model := talkCast(t, format, talkInterviewer)
		c.owner.Post("/skills", harness.Markdown("---\nname: plain-words\ndescription: Writes plainly.\n---\nPrefer short words."))
		unseen := c.owner.Post("/bots", botProfile("private")).ID()
		finished := talkInterviewStory(t, c.builder)

		requests := model.Requests()
		wantList(t, "the interviewer's tools", requests[0].Tools, talkInterviewTools...)
		looked := strings.Join(talkTexts(requests[1]), "\n")
		talkWantInOrder(t, "what it read", looked, "General Assistant", "You are Goldie.", "Writes plainly.")
		wantEqual(t, "it saw a colleague's private coworker", strings.Contains(looked, unseen), false)
		talkWantInOrder(t, "the answer to an invalid card", requests[3].Last().Text, "invalid_arguments", "name")
		wantList(t, "cards that the person saw", harness.Column(c.builder.All("/approvals"), "preview.name"), "Renewals", "Renewal Desk")

		bot := c.builder.Get("/bots/" + finished.Str("bot_id"))
		wantEqual(t, "the whole role description", bot.Str("role_description"), talkRole)
		wantEqual(t, "grants", bot.At("grants").String(), `[{"kind":"skill","ref":"plain-words"}]`)
		wantEqual(t, "an address or a tier", bot.Str("endpoint")+bot.Str("tier"), "")
		wantEqual(t, "skills not granted", finished.At("skills_not_granted").String(), `["no-such-skill"]`)
		c.owner.Do(http.MethodGet, "/bots/"+bot.ID(), nil).Problem(404, "not_found")
		created := talkWhere(c.builder.All("/events?type=bot.created"), "actor.id", c.builder.id)
		wantList(t, "who made it", harness.Column(created, "actor.kind"), "person")

		last := talkLastRequest(model)
		wantList(t, "the new coworker's tools", last.Tools)
		talkWantInOrder(t, "its instruction", last.System, talkRole, "Prefer short words.")
	})
}

func TestOnlyHoldersOfBotCreatorCanInterviewAndNeverOnADocument(t *testing.T) {
	t.Parallel()
	c, model := talkCast(t, modeltest.OpenAI, func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "user" {
			return modeltest.Use("list_bots", nil)
		}
		return modeltest.Say("Done.")
	})
	want := func(run, outcome string, tools ...string) {
		t.Helper()
		wantList(t, "the call", harness.Column(talkSteps(talkAnswered(c.builder, run), "tool.returned"), "outcome"), outcome)
		wantList(t, "offered", talkLastRequest(model).Tools, tools...)
	}
	bot := c.builder.Post("/bots", botProfile("private")).ID()
	conversation := talkOpen(c.builder, bot)
	want(talkSend(c.builder, conversation, "Before the grant."), "not_granted")
	c.builder.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "skill", "ref": "bot-creator"})
	want(talkSend(c.builder, conversation, "With it."), "ok", talkInterviewTools...)
	c.builder.Do(http.MethodDelete, "/bots/"+bot+"/grants?kind=skill&ref=bot-creator", nil).OK()
	want(talkSend(c.builder, conversation, "After it."), "not_granted")

	l := newLease(c.builder)
	want(talkTurn(c.builder, l.path, l.due, "On a document."), "not_granted", "read_folio", "search_document", "file_proposal")
}
