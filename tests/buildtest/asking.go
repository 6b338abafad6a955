package buildtest

import (
	"docket/tests/cast"
	"docket/tests/harness"
)

// InstallAsking returns a new coworker that asks an approver whenever its input has a send.
func InstallAsking(by cast.Actor, approver string) (bot string) {
	by.T.Helper()
	bundle := EchoBundle("", 1, SoundCases...)
	bundle["body"].(harness.Obj)["steps"] = []harness.Obj{{"id": "review", "type": "human", "approver": "anyone", "preview": "May I?", "when": "has(input.send)"}}
	r := NewRelease(by, bundle).Publish()
	return r.Post(r.Path+"/install", harness.Obj{"bindings": harness.Obj{"review": approver}}).Str("bot_id")
}
