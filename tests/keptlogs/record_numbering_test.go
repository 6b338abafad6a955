//go:build record

package keptlogs

import (
	"docket/tests/doctest"
	"docket/tests/harness"
)

// numbering removes a clause that a heading, a block and a pending proposal all follow.
func (s *studio) numbering() {
	d := doctest.Lease{Path: "/documents/" + s.Builder.Post("/documents", harness.Markdown("## 1. Rent\n\n## 2. Pets\n\n2.1 Section 1 applies to them.\n")).ID()}
	ids := harness.Column(s.Builder.Get(d.Path).List("folios"), "id")
	d.Propose(s.Builder, ids[3], doctest.TextEdit(ids[3], "2.1 Section 2 applies to cats.")).OK()
	d.Change(s.Builder, harness.Obj{"op": "remove", "folio_id": ids[1]})
}
