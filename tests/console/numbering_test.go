package console

import (
	"testing"

	"docket/tests/browser"
	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/harness"
)

func TestInChromiumAProposalShowsWhatItWouldRenumberAndBreak(t *testing.T) {
	t.Parallel()
	c := cast.New(t, harness.SQLite(t))
	id := c.Builder.Post("/documents", harness.Markdown("# Hire\n\n1. **Boats.** Row them.\n2. **Oars.** Dry them.\n3. **Ending.** Sections 2 and 3 survive.\n")).ID()
	doctest.Lease{Path: "/documents/" + id}.Propose(c.Builder, id+".2", harness.Obj{"op": "remove", "folio_id": id + ".2"}).OK()
	tab := browser.SignIn(c.Builder.Client, "/dashboard/documents/"+id)
	tab.Live()
	tab.See(".proposal", "breaks 1 reference")
	tab.See(".renumbering ins", "2.")
	tab.Look("renumbering")
	tab.Click(".proposal button", "Accept")
	tab.See("main", "Sections [removed 2] and 2 survive")
	tab.See("main", "Broken reference")
	tab.Look("broken-reference")
}
