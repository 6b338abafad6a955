//go:build record

package tests

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"docket/tests/harness"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
)

var studioTools = []mcptest.Tool{
	{Name: "find", Description: "Finds a contact.", Input: `{"type":"object"}`, Output: `{"type":"object"}`, Handle: workAnswering("", mcptest.Answer{Structured: `{"name":"Example Ltd"}`}).Handle},
	{Name: "send", Description: "Sends a message."},
}

// studioScript is Goldie, a specialist, an interviewer or, failing those, what workScript is.
func studioScript(r modeltest.Request) modeltest.Reply {
	switch lane, hash := laneInPrompt.FindStringSubmatch(r.Last().Text), hashInPrompt.FindStringSubmatch(r.Last().Text); {
	case talkAnchorInBriefing.MatchString(r.System):
		return talkOverstepper(r)
	case hash != nil:
		return modeltest.Say(`{"decision": "pass", "receipt_hash": "` + hash[1] + `"}`)
	case lane != nil:
		return modeltest.Say(receiptText(lane[1], lane[2], "ok", "Written."))
	case slices.Contains(r.Tools, "save_bot") && r.Last().Role == "user":
		return modeltest.Use("save_bot", harness.Obj{"name": "Renewals", "title": "Watches renewals", "role_description": "Reads contracts.", "skills": []string{"bot-creator"}})
	case r.Last().Text == "ramble":
		return modeltest.Reply{Text: "First,", Reasoning: "Where to begin?", Calls: []modeltest.Call{{Name: "crm__find", Arguments: `{"na`}}, Ending: modeltest.CutOff}
	case r.Last().Text == "offend":
		return modeltest.Reply{Text: "I cannot.", Ending: modeltest.Refusal}
	case strings.HasSuffix(r.Last().Text, "unmetered"):
		return modeltest.Reply{Text: "Hello.", NoUsage: true}
	}
	return workScript(r)
}

// caller returns a workshop round a new coworker that is granted the connector's tools.
func (s *studio) caller(tier string) *workshop {
	profile := botProfile("private")
	profile["tier"] = tier
	w := &workshop{cast: s.cast, t: s.t, model: s.model, box: s.crm, bot: s.builder.Post("/bots", profile).ID()}
	w.grant("crm.find")
	w.grant("crm.send")
	return w
}

func (s *studio) tools() {
	w := s.caller("powerful")
	s.admin.Do(http.MethodPut, "/tools/crm.find/policy", harness.Obj{"policy": "auto", "repeatable": true}).OK()
	w.rule("approve-dual", "crm.send")
	run := w.say(`crm.send {"to":"someone@example.com"}`)
	approval := w.pending(run, "tool")
	for _, by := range []actor{s.builder, s.admin} {
		by.Post("/approvals/"+approval.ID()+"/approve", harness.Obj{"hash": approval.Str("hash"), "reason": "Expected."})
	}
	w.wantOutcome(run, "ok")
	w.rule("approve", "crm.send")
	newOutsideAgent(s.t, s.signIn("/bots/", w.bot).Client).call("", "crm.find", harness.Obj{"name": "Example"})

	// A node that stops hands its run back.
	hanging := w.midThought()
	s.node.Stop()
	s.reopen(harness.Obj{})
	s.builder.Post("/runs/"+hanging+"/cancel", nil)

	s.admin.Post("/connectors", harness.Obj{"name": "spare", "url": s.crm.URL})
	s.admin.Do(http.MethodDelete, "/connectors/spare", nil).OK()
}

func (s *studio) interview() {
	conversation := talkOpen(s.builder, "general-assistant")
	card := talkUntilCard(s.t, s.builder, conversation, talkSend(s.builder, conversation, "I need someone to watch our renewals."))
	workDecide(s.builder, card, "approve").OK()
	talkAnswered(s.builder, card.Str("run_id"))
}

// inbox leaves a run that waits for a person. Its approval has run out before the log is kept, so that no test
// can come to depend on its date, and it stays pending only because work is paused.
func (s *studio) inbox() {
	s.node.Stop()
	s.reopen(workSettings("approval_seconds", 2))
	w := s.caller("mid")
	approval := w.pending(w.say("crm.send {}"), "tool")
	s.admin.Post("/work/pause", nil)
	expires, err := time.Parse(time.RFC3339, approval.Str("expires_at"))
	if err != nil {
		s.t.Fatal(err)
	}
	time.Sleep(time.Until(expires))
}
