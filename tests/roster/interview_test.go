package roster

import (
	"net/http"
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
	"docket/tests/modeltest"
	"docket/tests/runtest"
)

var interviewTools = []string{"list_bots", "read_bot", "list_bot_skills", "save_bot"}

func TestAnInterviewMakesAPrivateCoworkerWithSkillsAndNothingElse(t *testing.T) {
	runtest.InBothFormats(t, func(t *testing.T, format string) {
		c, model := runtest.NewCast(t, format, runtest.Interviewer)
		c.Owner.Post("/skills", harness.Markdown("---\nname: plain-words\ndescription: Writes plainly.\n---\nPrefer short words."))
		unseen := c.Owner.Post("/bots", cast.BotProfile("private")).ID()
		finished := runtest.InterviewStory(t, c.Builder)

		requests := model.Requests()
		expect.List(t, "the interviewer's tools", requests[0].Tools, interviewTools...)
		looked := strings.Join(runtest.Texts(requests[1]), "\n")
		expect.InOrder(t, "what it read", looked, "General Assistant", "You are Goldie.", "Writes plainly.")
		expect.Equal(t, "it saw a colleague's private coworker", strings.Contains(looked, unseen), false)
		expect.InOrder(t, "the answer to an invalid card", requests[3].Last().Text, "invalid_arguments", "name")
		expect.List(t, "cards that the person saw", harness.Column(c.Builder.All("/approvals"), "preview.name"), "Renewals", "Renewal Desk")

		bot := c.Builder.Get("/bots/" + finished.Str("bot_id"))
		expect.Equal(t, "the whole role description", bot.Str("role_description"), runtest.InterviewedRole)
		expect.Equal(t, "grants", bot.At("grants").String(), `[{"kind":"skill","ref":"plain-words"}]`)
		expect.Equal(t, "an address or a tier", bot.Str("endpoint")+bot.Str("tier"), "")
		expect.Equal(t, "skills not granted", finished.At("skills_not_granted").String(), `["no-such-skill"]`)
		c.Owner.Do(http.MethodGet, "/bots/"+bot.ID(), nil).Problem(404, "not_found")
		created := harness.Where(c.Builder.All("/events?type=bot.created"), "actor.id", c.Builder.ID)
		expect.List(t, "who made it", harness.Column(created, "actor.kind"), "person")

		last := runtest.LastRequest(model)
		expect.List(t, "the new coworker's tools", last.Tools)
		expect.InOrder(t, "its instruction", last.System, runtest.InterviewedRole, "Prefer short words.")
	})
}

func TestOnlyHoldersOfBotCreatorCanInterviewAndNeverOnADocument(t *testing.T) {
	t.Parallel()
	c, model := runtest.NewCast(t, modeltest.OpenAI, func(r modeltest.Request) modeltest.Reply {
		if r.Last().Role == "user" {
			return modeltest.Use("list_bots", nil)
		}
		return modeltest.Say("Done.")
	})
	want := func(run, outcome string, tools ...string) {
		t.Helper()
		expect.List(t, "the call", harness.Column(runtest.Steps(runtest.Answered(c.Builder, run), "tool.returned"), "outcome"), outcome)
		expect.List(t, "offered", runtest.LastRequest(model).Tools, tools...)
	}
	bot := c.Builder.Post("/bots", cast.BotProfile("private")).ID()
	conversation := runtest.Open(c.Builder, bot)
	want(runtest.Send(c.Builder, conversation, "Before the grant."), "not_granted")
	c.Builder.Post("/bots/"+bot+"/grants", harness.Obj{"kind": "skill", "ref": "bot-creator"})
	want(runtest.Send(c.Builder, conversation, "With it."), "ok", interviewTools...)
	c.Builder.Do(http.MethodDelete, "/bots/"+bot+"/grants?kind=skill&ref=bot-creator", nil).OK()
	want(runtest.Send(c.Builder, conversation, "After it."), "not_granted")

	l := doctest.NewLease(c.Builder)
	want(doctest.Turn(c.Builder, l.Path, l.Due, "On a document."), "not_granted", "read_folio", "search_document", "file_proposal")
}
