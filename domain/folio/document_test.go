package folio

import (
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	dt "docket/domain/domaintest"
)

// The folios of the contract that every example starts from.
const (
	root     ID = "d.0"
	preamble ID = "d.1" // a block directly under the root
	fees     ID = "d.2" // a module
	payment  ID = "d.3" //   a content block
	rates    ID = "d.4" //   a data block
	disputes ID = "d.5" //   a module
	notice   ID = "d.6" //     a content block
	term     ID = "d.7" // a module
	renewal  ID = "d.8" //   a content block
	unissued ID = "d.9"
)

var contract = DocumentCreated{ID: "d", Workspace: dt.Workspace, Title: "Terms", Folios: []Folio{
	{ID: root, Body: Body{Kind: Root, Name: "Terms"}},
	{ID: preamble, ParentID: root, Body: content("old")},
	{ID: fees, ParentID: root, AfterID: preamble, Body: Body{Kind: Module, Name: "Fees"}},
	{ID: payment, ParentID: fees, Body: content("old")},
	{ID: rates, ParentID: fees, AfterID: payment, Body: Body{Kind: Data, Fields: jsontext.Value(`{"day":1}`)}},
	{ID: disputes, ParentID: fees, AfterID: rates, Body: Body{Kind: Module}},
	{ID: notice, ParentID: disputes, Body: content("old")},
	{ID: term, ParentID: root, AfterID: fees, Body: Body{Kind: Module}},
	{ID: renewal, ParentID: term, Body: content("old")},
}}

type (
	events  = dt.Events
	example = dt.Example[Document]
	command = func(*Document) (events, error)
)

func run(t *testing.T, given events, examples []example) {
	t.Helper()
	dt.Run(t, Documents, slices.Concat(events{contract}, given), examples)
}

func fold(t *testing.T, given ...events) *Document {
	t.Helper()
	return dt.Fold[Document](t, Documents, slices.Concat(events{contract}, slices.Concat(given...)))
}

func content(text string) Body { return Body{Kind: Content, Text: text} }

func editText(id ID, text string) Change { return Change{Op: EditText, FolioID: id, Text: &text} }

func editFields(id ID, fields string) Change {
	return Change{Op: EditFields, FolioID: id, Fields: jsontext.Value(fields)}
}

func insert(kind Kind, after ID) Change { return Change{Op: Insert, Kind: kind, AfterID: after} }

func move(id, parent, after ID) Change {
	return Change{Op: Move, FolioID: id, ParentID: parent, AfterID: after}
}

func edits(by access.Principal, ch Change, seen int64) command {
	return func(d *Document) (events, error) {
		_, decided, err := d.Edit(by, ch, seen)
		return decided, err
	}
}

func makes(ch Change) command { return edits(dt.Builder, ch, 0) }

func filed(id ProposalID, anchor ID, ch Change, turn TurnID) ProposalFiled {
	return ProposalFiled{ID: id, Filing: Filing{Anchor: anchor, Change: ch}, Base: 1, Turn: turn}
}

func outdated(ids ...ProposalID) ProposalsOutdated { return ProposalsOutdated{IDs: ids} }

func TestFoliosAreWalkedInReadingOrderWithTheirRevisions(t *testing.T) {
	d := fold(t, events{
		Moved{Folio: term, Parent: root},
		Removed{Folio: disputes},
		Inserted{Folios: []Folio{{ID: unissued, ParentID: fees, AfterID: payment, Body: content("new")}}},
		Renamed{Folio: rates, Name: "Rates"},
	})
	var ids []ID
	var revisions []int64
	d.Walk(func(f Folio, revision int64) { ids, revisions = append(ids, f.ID), append(revisions, revision) })
	if want := []ID{root, term, renewal, preamble, fees, payment, unissued, rates}; !slices.Equal(ids, want) {
		t.Errorf("order is %v, want %v", ids, want)
	}
	if want := []int64{1, 1, 1, 1, 1, 1, 4, 5}; !slices.Equal(revisions, want) {
		t.Errorf("revisions are %v, want %v", revisions, want)
	}
	if d.Has(notice) {
		t.Error("a removed module's child is still there")
	}
}
