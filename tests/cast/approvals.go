package cast

import (
	"net/http"

	"docket/tests/harness"
)

// Decide approves or denies an approval as it was shown.
func Decide(by Actor, approval harness.JSON, verb string) harness.Reply {
	by.T.Helper()
	return by.Do(http.MethodPost, "/approvals/"+approval.ID()+"/"+verb, harness.Obj{"hash": approval.Str("hash")})
}

// DecideOnly decides the one approval in the inbox, and checks that neither a wrong hash nor a second decision is taken.
func DecideOnly(by Actor, kind, verb, reason string) harness.JSON {
	by.T.Helper()
	pending := by.All("/approvals?state=pending")
	if len(pending) != 1 || pending[0].Str("kind") != kind {
		by.T.Fatalf("want one %s in the inbox, got %v", kind, pending)
	}
	path := "/approvals/" + pending[0].ID() + "/" + verb
	by.Do(http.MethodPost, path, harness.Obj{"hash": "sha256:0"}).Problem(409, "hash_mismatch")
	by.Post(path, harness.Obj{"hash": pending[0].Str("hash"), "reason": reason})
	by.Do(http.MethodPost, path, harness.Obj{"hash": pending[0].Str("hash")}).Problem(409, "approval_decided")
	return pending[0]
}
