//go:build torture

package torture

import (
	"math/rand/v2"
	"strings"

	"docket/tests/doctest"
	"docket/tests/erasetest"
	"docket/tests/harness"
	"docket/tests/runtest"
)

// marker is in all that the torture erases.
const marker = "zq7xk9wv3"

// writeAndErase is the owner's work, and all that the owner does. It erases a conversation while a turn is under way, or a document.
func (x *torture) writeAndErase(r *rand.Rand) {
	if r.IntN(3) == 0 {
		lease := doctest.NewLease(x.Owner)
		lease.Change(x.Owner, doctest.TextEdit(lease.Due, marker))
		erasetest.Erase(x.Admin.Client, "document-"+lease.ID, false)
		return
	}
	conversation := runtest.Open(x.Owner, x.forgetful)
	runtest.Ask(x.Owner, conversation, marker)
	runtest.Send(x.Owner, conversation, marker)
	erasetest.Erase(x.Owner.Client, "conversation-"+strings.TrimPrefix(conversation, "/conversations/"), false)
}

func (x *torture) checkErasures(admin *harness.Client, export string) {
	places := erasetest.Stored(x.T, x.fleet.deployment)
	places["export"] = export
	wantNone(x.T, "places hold what was erased", erasetest.Holding(places, marker))
	var pending []string
	for _, e := range admin.All("/erasures?state=pending") {
		pending = append(pending, e.String())
	}
	wantNone(x.T, "erasures are stuck", pending)
}
