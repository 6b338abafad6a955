package folio

import (
	"testing"

	dt "docket/domain/domaintest"
)

func TestInAWordDocumentOnlyReferencesChange(t *testing.T) {
	clause := func(id, after ID, text string) Folio {
		counter := &Counter{Pattern: "%1.", Digits: []Digit{{Start: 1}}}
		return Folio{ID: id, ParentID: root, AfterID: after, Body: content(text), Layout: &Layout{Block: id.Number(), Depth: 1, Word: &Look{Counter: counter}}}
	}
	given := events{DocumentCreated{ID: "d", Workspace: dt.Workspace, Title: "Terms", Folios: []Folio{
		{ID: root, Body: Body{Kind: Root, Name: "Terms"}, Layout: &Layout{Word: &Look{}}},
		clause("d.1", "", "Section 2 prevails."), clause("d.2", "d.1", "Rent is due."),
	}}}
	dt.Run(t, Documents, given, []example{{
		Name: "an insertion",
		When: makes(Change{Op: Insert, Kind: Content, AfterID: "d.1", Text: new("No pets.")}),
		Then: events{
			Inserted{Folios: []Folio{{ID: "d.3", ParentID: root, AfterID: "d.1", Body: content("No pets.")}}},
			TextEdited{Folio: "d.1", Text: "Section 3 prevails.", Renumbered: true},
		},
	}})
}
