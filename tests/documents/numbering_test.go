package documents

import (
	"strings"
	"testing"

	"docket/tests/cast"
	"docket/tests/doctest"
	"docket/tests/expect"
	"docket/tests/harness"
)

func TestNumbersAndReferencesStayRight(t *testing.T) {
	harness.OnSQL(t, func(t *testing.T, d *harness.Deployment) {
		by := cast.Actor{Client: d.Start(t).Admin()}
		l := doctest.Lease{Path: "/documents/" + by.Post("/documents", harness.Markdown("1. Rent is due.\n2. No pets.\n3. Section 2 survives.\n")).ID()}
		ids := harness.Column(by.Get(l.Path).List("folios"), "id")
		rent, pets, survival := ids[1], ids[2], ids[3]
		propose := func(anchor string, change harness.Obj) string {
			return l.Path + "/proposals/" + l.Propose(by, anchor, change).OK().ID()
		}
		text := func() string { return strings.ReplaceAll(by.Get(l.Path+"/markdown").Text, "\n\n", "\n") }
		insertion := propose(rent, harness.Obj{"op": "insert", "after_id": rent, "kind": "content", "text": "2. Keep it clean."})
		edit := propose(survival, doctest.TextEdit(survival, "3. Section 2 survives, as does Section 3."))
		late := propose(survival, harness.Obj{"op": "insert", "after_id": survival, "kind": "content", "text": "4. See Section 3."})

		preview := by.Get(insertion)
		expect.List(t, "folios to renumber", harness.Column(preview.List("renumbering.edits"), "folio_id"), pets, survival)
		expect.List(t, "the preview", harness.Column(preview.List("renumbering.edits.1.diff"), "text"), "3.", "4.", " Section ", "2", "3", " survives.")
		expect.Equal(t, "in a list", by.All(l.Path + "/proposals")[0].At("renumbering").String(), preview.At("renumbering").String())

		by.Post(insertion+"/accept", nil)
		expect.List(t, "the pending edit", harness.Column(by.Get(edit).List("diff"), "text"), "4. Section 3 survives", ", as does Section 4", ".")
		by.Post(edit+"/accept", nil)
		by.Post(late+"/accept", nil)
		expect.Equal(t, "all accepted", text(),
			"1. Rent is due.\n2. Keep it clean.\n3. No pets.\n4. Section 3 survives, as does Section 4.\n5. See Section 4.\n")

		removed := l.Change(by, harness.Obj{"op": "remove", "folio_id": pets})
		expect.Equal(t, "after a removal", text(),
			"1. Rent is due.\n2. Keep it clean.\n3. Section [removed 3] survives, as does Section 3.\n4. See Section 3.\n")
		flags := harness.Where(by.All(l.Path+"/thread"), "kind", "comment")
		expect.List(t, "flagged", harness.Column(flags, "anchor_id"), survival)
		expect.Equal(t, "the flag names the clause", strings.Contains(flags[0].Str("text"), "section 3"), true)
		expect.Equal(t, "the same, folded from the log", by.Get(l.Path+"?as_of="+removed.Str("position")).Text, by.Get(l.Path).Text)
	})
}
