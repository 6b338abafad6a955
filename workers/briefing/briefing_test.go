package briefing

import (
	"fmt"
	"strings"
	"testing"

	"docket/domain/folio"
	"docket/projections"
)

// large has 5,000 folios: a root, and modules of 49 blocks.
func large() (d projections.Document) {
	guide := strings.Repeat("Write plainly. ", 2000)
	d.Folios = []projections.Folio{{ID: "f0", Kind: folio.Root, Guide: guide}}
	var module folio.ID
	for i := 1; i < 5000; i++ {
		f := projections.Folio{ID: folio.ID(fmt.Sprint("f", i)), ParentID: module, Kind: folio.Content, Text: fmt.Sprintf("%sEnd of %d.", strings.Repeat("Some wörds. ", 30), i)}
		if i%50 == 1 {
			module, f = f.ID, projections.Folio{ID: f.ID, ParentID: "f0", Kind: folio.Module, Name: fmt.Sprint("Part ", i), Guide: guide[:100+i]}
		}
		d.Folios = append(d.Folios, f)
	}
	return d
}

func TestABriefingOnAHugeDocumentFitsItsBudgetAndSaysWhatItLeftOut(t *testing.T) {
	document := large()
	for anchor, wanted := range map[folio.ID][]string{
		"f2525":   {"End of 2524.", "End of 2525.", "End of 2526.", "Part 2501"},
		"f2501":   {"Part 2501", "Part 2551", "are left out for length"},
		"f0":      {"End of 2.", "are left out for length"},
		"removed": {"you can propose nothing"},
	} {
		for _, budget := range []int{12 << 10, 48 << 10, 96 << 10} {
			guide := document.Folios[0].Guide
			subject := Subject{Document: document, Anchor: anchor}
			subject.Workspace.Guide, subject.Project.ID, subject.Project.Guide = guide, "p", guide
			text := subject.Write(budget)
			if len(text) > budget {
				t.Errorf("at %s: %d bytes for a budget of %d", anchor, len(text), budget)
			}
			for _, part := range append(wanted, "of the document's 5000 folios", "[cut: ") {
				if !strings.Contains(text, part) {
					t.Errorf("at %s, in %d bytes: lacks %q", anchor, budget, part)
				}
			}
		}
	}
}
