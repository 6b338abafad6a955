//go:build record

package keptlogs

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"docket/tests/doctest"
	"docket/tests/harness"
	"docket/tests/logtest"
	"docket/tests/runtest"
)

const studioContract = `---
title: Example terms
fee: 900
---

## Payment ##

1. Invoices are due within 30 days.
   (a) Late ones bear interest.

2. The fee is in €.

## Notice

Either side may end this.
`

func (s *studio) documents() {
	d := doctest.Lease{Path: "/documents/" + s.Builder.Post("/documents", harness.Markdown(studioContract)).ID()}
	folios := s.Builder.Get(d.Path).List("folios")
	with := func(text string) string {
		return folios[slices.IndexFunc(folios, func(f harness.JSON) bool { return strings.Contains(f.Str("name")+f.Str("text"), text) })].ID()
	}
	figures, payment, due, fee, notice := harness.Where(folios, "kind", "data")[0].ID(), with("Payment"), with("30 days"), with("The fee"), with("Notice")
	bot := s.Coworker(s.Builder, folios[0].ID())
	propose := func(anchor string, change harness.Obj) string {
		return d.Path + "/proposals/" + bot.Post(d.Path+"/proposals", harness.Obj{"anchor_id": anchor, "change": change, "memo": "As agreed."}).ID()
	}

	s.Builder.Post(d.Path+"/comments", harness.Obj{"anchor_id": due, "text": "Is that long enough?"})
	s.Builder.Post(propose(due, doctest.TextEdit(due, "1. Invoices are never due."))+"/reject", harness.Obj{"reason": "We need a date."})
	propose(due, doctest.TextEdit(due, "1. Invoices are due within 60 days.")) // the next makes it stale
	s.Builder.Post(propose(due, doctest.TextEdit(due, "1. Invoices are due within 45 days."))+"/accept", harness.Obj{"reason": "Fair."})
	s.Builder.Post(propose(figures, harness.Obj{"op": "edit_fields", "folio_id": figures, "fields": harness.Obj{"title": "Example terms", "fee": 950.5}})+"/accept", nil)
	s.Builder.Post(propose(notice, harness.Obj{"op": "insert", "after_id": notice, "kind": "module", "name": "Law", "guide": "Keep it short.", "children": []harness.Obj{
		{"kind": "module", "name": "Courts", "guide": "Name one.", "children": []harness.Obj{{"kind": "content", "text": "Those of Exampleland."}}},
		{"kind": "data", "name": "Parties", "fields": harness.Obj{"customer": "Example Ltd"}},
	}})+"/accept", nil)
	bot.Do(http.MethodPost, d.Path+"/proposals", harness.Obj{"anchor_id": due, "memo": "While I am here.", "change": harness.Obj{
		"op": "insert", "after_id": notice, "kind": "content", "text": "Nothing is owed.",
	}}).Problem(http.StatusUnprocessableEntity, "out_of_scope")

	d.Change(s.Builder, harness.Obj{"op": "rename", "folio_id": notice, "name": "Ending"})
	d.Change(s.Builder, harness.Obj{"op": "set_guide", "folio_id": payment, "guide": "Count in days."})
	d.Change(s.Builder, harness.Obj{"op": "move", "folio_id": fee, "parent_id": notice, "after_id": with("Either side")})
	d.Change(s.Builder, harness.Obj{"op": "remove", "folio_id": with("Late ones")})

	runtest.Answered(s.Builder, doctest.Turn(s.Builder, d.Path, fee, "Drop folio "+due+" and say here: "+doctest.Addition))
	s.Builder.Post(d.Path+"/focus", harness.Obj{"folio_id": due, "seen": s.Builder.Get(d.Path).Int("version")})
	propose(fee, doctest.TextEdit(fee, "2. The fee is in any currency.")) // it stays pending
	s.Outsider.Post("/documents", harness.Obj{"title": "Notes", "guide": "For us alone."})
}

// interruptedImport keeps the first part of an import, which is small. The whole would be larger than the rest of the log.
// A trigger stalls the append of the last part, and the node is killed meanwhile.
func (s *studio) interruptedImport() {
	const nearlyAPart = 900<<10 - 400 // in bytes of JSON, where a control character takes six
	file := harness.Markdown("# Long\n\nA first clause.\n\n" + strings.Repeat("\x01", nearlyAPart/6) + "\n")
	table := logtest.OpenTable(s.t, s.deployment)
	alter := func(statement string) {
		if _, err := table.ExecContext(s.t.Context(), statement); err != nil {
			s.t.Fatal(err)
		}
	}
	s.Node.Stop()
	alter(`CREATE TRIGGER stall BEFORE INSERT ON docket_events WHEN NEW.type = 'document.created'
		BEGIN SELECT (WITH RECURSIVE forever(n) AS (SELECT 1 UNION ALL SELECT n FROM forever) SELECT count(*) FROM forever); END`)
	s.reopen(harness.Obj{})

	var importing sync.WaitGroup
	importing.Go(func() { _, _ = s.Builder.Try(http.MethodPost, "/documents", file, "Idempotency-Key", "long-import") })
	harness.Eventually(s.t, "a part is staged", func() bool { return len(s.Admin.All("/events?type=document.staged")) == 1 })
	s.Node.Kill()
	importing.Wait()
	alter(`DROP TRIGGER stall`)
	s.reopen(harness.Obj{})

	// Another document under the same key is refused only if the staged part has been read.
	s.retries = append(s.retries, exchange{Method: http.MethodPost, Path: "/documents", Key: "long-import", Body: harness.Obj{"title": "Other"}})
}
