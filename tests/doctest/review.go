package doctest

import (
	"regexp"
	"strings"

	"docket/tests/cast"
	"docket/tests/harness"
	"docket/tests/modeltest"
)

// Rule is what the playbook says.
const Rule = "We never pay sooner than 45 days."

// Playbook saves a skill with the rule, and returns its id.
func Playbook(by cast.Actor) string {
	return by.Post("/skills", harness.Obj{"name": "Payment terms", "description": "Our positions on payment.", "instructions": Rule}).ID()
}

var earlyPayment = regexp.MustCompile(`--- (\S+) \(content\).*\n(.*30 days.*)`)

// Reviewer proposes 45 days for each clause of a passage that has 30, one call at a time.
func Reviewer(r modeltest.Request) modeltest.Reply {
	departures, done := earlyPayment.FindAllStringSubmatch(r.Messages[0].Text, -1), len(r.Messages)/2
	if done == len(departures) {
		return modeltest.Say("That is all for this passage.")
	}
	change := TextEdit(departures[done][1], strings.Replace(departures[done][2], "30 days", "45 days", 1))
	return modeltest.Use("file_proposal", harness.Obj{"change": change, "memo": Rule})
}
