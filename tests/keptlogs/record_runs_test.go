//go:build record

package keptlogs

import (
	"net/http"
	"slices"
	"strings"
	"time"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/harness"
	"docket/tests/jobtest"
	"docket/tests/mcptest"
	"docket/tests/modeltest"
	"docket/tests/runtest"
	"docket/tests/tooltest"
)

var studioTools = []mcptest.Tool{
	{Name: "find", Description: "Finds a contact.", Input: `{"type":"object"}`, Output: `{"type":"object"}`, Handle: tooltest.Answering("", mcptest.Answer{Structured: `{"name":"Example Ltd"}`}).Handle},
	{Name: "send", Description: "Sends a message."},
}

// studioScript is Goldie, a specialist, an interviewer or, failing those, what Script is.
func studioScript(r modeltest.Request) modeltest.Reply {
	switch lane, hash := jobtest.LaneInPrompt.FindStringSubmatch(r.Last().Text), jobtest.HashInPrompt.FindStringSubmatch(r.Last().Text); {
	case strings.Contains(r.System, "This turn is a review"):
		return doctest.Reviewer(r)
	case doctest.AnchorInBriefing.MatchString(r.System):
		return doctest.Overstepper(r)
	case hash != nil:
		return modeltest.Say(`{"decision": "pass", "receipt_hash": "` + hash[1] + `"}`)
	case lane != nil:
		return modeltest.Say(jobtest.ReceiptText(lane[1], lane[2], "ok", "Written."))
	case slices.Contains(r.Tools, "save_bot") && r.Last().Role == "user":
		return modeltest.Use("save_bot", harness.Obj{"name": "Renewals", "title": "Watches renewals", "role_description": "Reads contracts.", "skills": []string{"bot-creator"}})
	case r.Last().Text == "ramble":
		return modeltest.Reply{Text: "First,", Reasoning: "Where to begin?", Calls: []modeltest.Call{{Name: "crm__find", Arguments: `{"na`}}, Ending: modeltest.CutOff}
	case r.Last().Text == "offend":
		return modeltest.Reply{Text: "I cannot.", Ending: modeltest.Refusal}
	case strings.HasSuffix(r.Last().Text, "unmetered"):
		return modeltest.Reply{Text: "Hello.", NoUsage: true}
	}
	return tooltest.Script(r)
}

// caller returns a workshop round a new coworker that is granted the connector's tools.
func (s *studio) caller(tier string) *tooltest.Workshop {
	profile := cast.BotProfile("private")
	profile["tier"] = tier
	w := &tooltest.Workshop{Cast: s.Cast, T: s.t, Model: s.model, Box: s.crm, Bot: s.Builder.Post("/bots", profile).ID()}
	w.Grant("crm.find")
	w.Grant("crm.send")
	return w
}

func (s *studio) tools() {
	w := s.caller("powerful")
	s.Admin.Do(http.MethodPut, "/tools/crm.find/policy", harness.Obj{"policy": "auto", "repeatable": true}).OK()
	w.Rule("approve-dual", "crm.send")
	run := w.Say(`crm.send {"to":"someone@example.com"}`)
	approval := w.Pending(run, "tool")
	for _, by := range []cast.Actor{s.Builder, s.Admin} {
		by.Post("/approvals/"+approval.ID()+"/approve", harness.Obj{"hash": approval.Str("hash"), "reason": "Expected."})
	}
	w.WantOutcome(run, "ok")
	w.Rule("approve", "crm.send")
	tooltest.NewOutsideAgent(s.t, s.SignIn("/bots/", w.Bot).Client).Call("", "crm.find", harness.Obj{"name": "Example"})

	// A node that stops hands its run back.
	hanging := w.MidThought()
	s.Node.Stop()
	s.reopen(harness.Obj{})
	s.Builder.Post("/runs/"+hanging+"/cancel", nil)

	s.Admin.Post("/connectors", harness.Obj{"name": "spare", "url": s.crm.URL})
	s.Admin.Do(http.MethodDelete, "/connectors/spare", nil).OK()
}

func (s *studio) interview() {
	conversation := runtest.Open(s.Builder, "general-assistant")
	card := runtest.UntilCard(s.t, s.Builder, conversation, runtest.Send(s.Builder, conversation, "I need someone to watch our renewals."))
	cast.Decide(s.Builder, card, "approve").OK()
	runtest.Answered(s.Builder, card.Str("run_id"))
}

// inbox leaves a run that waits for a person. Its approval has run out before the log is kept, so that no test
// can come to depend on its date, and it stays pending only because work is paused.
func (s *studio) inbox() {
	s.Node.Stop()
	s.reopen(tooltest.Settings("approval_seconds", 2))
	w := s.caller("mid")
	approval := w.Pending(w.Say("crm.send {}"), "tool")
	s.Admin.Post("/work/pause", nil)
	expires, err := time.Parse(time.RFC3339, approval.Str("expires_at"))
	if err != nil {
		s.t.Fatal(err)
	}
	time.Sleep(time.Until(expires))
}
