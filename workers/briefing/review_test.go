package briefing

import (
	"slices"
	"strings"
	"testing"

	"docket/domain/folio"
	"docket/projections"
)

func TestARoundsPassageHasOnlyItsClausesWithTheirLabelsAndProposals(t *testing.T) {
	r := Review{Review: folio.Review{Round: 2, Folios: []folio.ID{"d.2"}}, Document: projections.Document{Folios: []projections.Folio{
		{ID: "d.0", Kind: folio.Root},
		{ID: "d.1", ParentID: "d.0", Kind: folio.Content, Text: "Agreed."},
		{ID: "d.2", ParentID: "d.0", Kind: folio.Content, Text: "Pay in 45 days.", Label: "2.1"},
	}}}
	theirs := projections.Entry{
		Author: projections.Author{Name: "Counsel"}, Undisclosed: true,
		Change: folio.Change{Op: folio.EditText, FolioID: "d.2", Text: new("Pay in 10 days.")},
	}
	prompt, written := r.Passage(r.Left(), true, []projections.Entry{theirs}, nil, 4000)
	for _, want := range []string{"round 2", "[label 2.1]", "45 days", `"Counsel" in a Word file, made without tracking`, "10 days"} {
		if !strings.Contains(prompt, want) {
			t.Errorf("the passage lacks %q:\n%s", want, prompt)
		}
	}
	if r.Reviewed = written; !slices.Equal(written, r.Folios) || len(r.Left()) > 0 {
		t.Errorf("it has %v, and leaves %v", written, r.Left())
	}
}
