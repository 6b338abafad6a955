//go:build record

package keptlogs

import (
	"docket/tests/doctest"
	"docket/tests/harness"
	w "docket/tests/wordtest"
)

func (s *studio) rounds() {
	docx := func(file []byte) harness.File { return harness.File{Type: w.MediaType, Content: string(file)} }
	parts := w.Agreement()
	parts["numbering"] = `<w:abstractNum w:abstractNumId="1">` + w.Level(0, "decimal", "%1.", "") + w.Level(1, "decimal", "%1.%2", "") +
		w.Level(2, "lowerLetter", "(%3)", `<w:lvlRestart w:val="0"/>`) + `</w:abstractNum><w:num w:numId="1"><w:abstractNumId w:val="1"/>` +
		`<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride></w:num>`
	d := doctest.Lease{Path: "/documents/" + s.Builder.Post("/documents", docx(w.File(parts))).ID()}
	last := harness.Where(s.Builder.Get(d.Path).List("folios"), "label", "2.4")[0].ID()
	d.Change(s.Builder, doctest.TextEdit(last, "No party may assign it."))
	s.Builder.Post(d.Path+"/comments", harness.Obj{"anchor_id": last, "text": "As we said.", "external": true})
	s.Builder.Post(d.Path+"/rounds", harness.Obj{})
	term := w.Clause(0, w.Bold("Term"))
	s.Builder.Post(d.Path+"/rounds", docx(w.Replaced(s.t, []byte(s.Builder.Get(d.Path+"/rounds/2/docx").Text),
		"two years", "five years", term, w.Marked("ins", w.Clause(1, w.Ins("No set-off applies.")))+term)))
	s.Builder.Post(d.Path+"/proposals/"+s.Builder.All(d.Path + "/proposals")[0].ID()+"/accept", nil)
}
