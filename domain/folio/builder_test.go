package folio

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	dt "docket/domain/domaintest"
)

func turn(id TurnID, by access.Principal, anchor ID) TurnSent {
	return TurnSent{ID: id, Builder: by.Person, Anchor: anchor, Text: "Next."}
}

func sends(by access.Principal, seen int64) command {
	return func(d *Document) (events, error) { return d.SendTurn(by, "next", term, "Next.", seen) }
}

func selects(by access.Principal, id ID, seen int64) command {
	return func(d *Document) (events, error) { return d.Focus(by, id, seen) }
}

func movedOn(id ProposalID) ProposalAccepted { return ProposalAccepted{ID: id, Via: MovedOn} }

func TestMovingOnIsAccepting(t *testing.T) {
	const filedAt, latest = 3, 99
	answered := events{turn("t", dt.Builder, fees), filed("p", fees, editText(payment, "new"), "t")}
	accepted, applied := movedOn("p"), TextEdited{Folio: payment, Text: "new", Proposal: "p"}
	next := turn("next", dt.Builder, term)
	long := strings.Repeat("x", MaxFolioSize)
	run(t, answered, []example{
		{Name: "another turn", When: sends(dt.Builder, filedAt), Then: events{accepted, applied, next}},
		{Name: "selecting another folio", When: selects(dt.Builder, term, filedAt), Then: events{accepted, applied}},
		{
			Name: "an edit, in the same append", When: edits(dt.Builder, editText(renewal, "x"), filedAt),
			Then: events{accepted, applied, TextEdited{Folio: renewal, Text: "x"}},
		},
		{Name: "not a refused edit", When: edits(dt.Builder, editText(fees, "x"), filedAt), Refused: "invalid change.folio_id"},
		{Name: "not selecting what is not there", When: selects(dt.Builder, unissued, filedAt), Refused: "invalid folio_id"},
		{Name: "not selecting its target", When: selects(dt.Builder, payment, filedAt)},
		{Name: "not staying at its anchor", When: selects(dt.Builder, fees, filedAt)},
		{Name: "not without seen", When: sends(dt.Builder, 0), Then: events{next}},
		{Name: "not before it was seen", When: sends(dt.Builder, filedAt-1), Then: events{next}},
		{Name: "not another person's turn", When: sends(dt.Colleague, latest), Then: events{turn("next", dt.Colleague, term)}},
		{Name: "not another person's selection", When: selects(dt.Admin, term, latest)},
		{Name: "not another person's edit", When: edits(dt.Colleague, editText(renewal, "x"), latest), Then: events{TextEdited{Folio: renewal, Text: "x"}}},
		{Name: "not the builder's coworker", When: selects(coworker(dt.Builder, root), term, latest), Refused: "forbidden"},
		{
			Name: "not a comment", Then: events{CommentAdded{ID: "c", Anchor: term, Text: "Hm."}},
			When: func(d *Document) (events, error) { return d.Comment(dt.Builder, "c", term, "Hm.", false) },
		},
		{Name: "not once rejected", Given: events{ProposalRejected{ID: "p"}}, When: sends(dt.Builder, latest), Then: events{next}},
		{Name: "not once stale", Given: events{Removed{Folio: payment}, outdated("p")}, When: sends(dt.Builder, latest), Then: events{next}},
		{
			Name: "not what answers nobody's turn", Given: events{filed("q", notice, editText(notice, "x"), "")},
			When: selects(dt.Builder, term, latest), Then: events{accepted, applied},
		},
		{
			Name: "only as far as was seen", Given: events{filed("a", fees, editText(notice, "x"), "t")},
			When: selects(dt.Builder, term, filedAt), Then: events{accepted, applied},
		},
		{
			Name: "in filing order", Given: events{filed("a", fees, editText(notice, "x"), "t")},
			When: selects(dt.Builder, term, latest),
			Then: events{accepted, applied, movedOn("a"), TextEdited{Folio: notice, Text: "x", Proposal: "a"}},
		},
		{
			Name: "one that goes stale on the way fails nothing", Given: events{filed("a", fees, editText(payment, "x"), "t")},
			When: sends(dt.Builder, latest), Then: events{accepted, applied, outdated("a"), next},
		},
		{
			Name: "insertions take different ids", Given: events{filed("a", fees, insert(Module, fees), "t")},
			When: edits(dt.Builder, insert(Content, renewal), latest),
			Then: events{
				accepted, applied, movedOn("a"),
				Inserted{Proposal: "a", Folios: []Folio{{ID: "d.9", ParentID: root, AfterID: fees, Body: Body{Kind: Module}}}},
				Inserted{Folios: []Folio{{ID: "d.10", ParentID: term, AfterID: renewal, Body: content("")}}},
			},
		},
		{
			Name: "one that no longer fits the document fails nothing", Given: events{TextEdited{Folio: payment}, filling(3*len("old") + len(`{"day":1}`))},
			When: sends(dt.Builder, latest), Then: events{next},
		},
		{
			Name:  "what one append cannot hold waits for the next move",
			Given: events{filed("a", fees, editText(notice, long), "t"), filed("b", fees, insert(Module, fees), "t")},
			When:  sends(dt.Builder, latest),
			Then:  events{accepted, applied, movedOn("a"), TextEdited{Folio: notice, Text: long, Proposal: "a"}, next},
		},
	})
}

// filling brings a document that holds the given bytes up to its limit.
func filling(held int) Inserted {
	return Inserted{Folios: []Folio{{ID: unissued, ParentID: term, Body: content(strings.Repeat("x", MaxDocumentSize-held))}}}
}

func TestABuildersOwnChanges(t *testing.T) {
	run(t, nil, []example{
		{Name: "fields are replaced", When: makes(editFields(rates, `{"hour":2}`)), Then: events{FieldsEdited{Folio: rates, Fields: jsontext.Value(`{"hour":2}`)}}},
		{Name: "a guide", When: makes(Change{Op: SetGuide, FolioID: root, Guide: new("Be brief.")}), Then: events{GuideSet{Folio: root, Guide: "Be brief."}}},
		{
			Name: "a first child, with an id never used before", Given: events{Removed{Folio: renewal}},
			When: makes(Change{Op: Insert, Kind: Content, ParentID: term}),
			Then: events{Inserted{Folios: []Folio{{ID: unissued, ParentID: term, Body: content("")}}}},
		},
		{Name: "reordering", When: makes(move(payment, fees, rates)), Then: events{Moved{Folio: payment, Parent: fees, After: rates}}},

		{Name: "the same fields", When: makes(editFields(rates, `{ "day": 1 }`))},
		{Name: "the same name", When: makes(Change{Op: Rename, FolioID: fees, Name: "Fees"})},
		{Name: "the same place", When: makes(move(rates, fees, payment))},
		{Name: "still first", When: makes(move(payment, fees, ""))},

		{Name: "an unknown op", When: makes(Change{Op: "burn"}), Refused: "invalid change.op"},
		{Name: "missing and stray arguments", When: makes(Change{Op: EditText, Kind: Data}), Refused: "invalid change.folio_id change.kind change.text"},
		{Name: "fields that are a list", When: makes(editFields(rates, `[]`)), Refused: "invalid change.fields"},
		{Name: "fields for content", When: makes(editFields(payment, `{}`)), Refused: "invalid change.folio_id"},
		{Name: "a guide for a block", When: makes(Change{Op: SetGuide, FolioID: payment, Guide: new("x")}), Refused: "invalid change.folio_id"},
		{Name: "insert nowhere", When: makes(insert(Content, "")), Refused: "invalid change.after_id"},
		{Name: "insert after the root", When: makes(insert(Content, root)), Refused: "invalid change.after_id"},
		{Name: "insert a second root", When: makes(insert(Root, fees)), Refused: "invalid change.kind"},
		{
			Name: "a child that is wrong", Refused: "invalid change.children[0].text",
			When: makes(Change{Op: Insert, Kind: Module, AfterID: fees, Children: []Outline{{Body: Body{Kind: Data, Text: "x"}}}}),
		},
		{Name: "move into a block", When: makes(move(term, payment, "")), Refused: "invalid change.parent_id"},
		{Name: "move beneath itself", When: makes(move(fees, disputes, "")), Refused: "invalid change.parent_id"},
		{Name: "move after itself", When: makes(move(fees, root, fees)), Refused: "invalid change.after_id"},
		{Name: "move the root", When: makes(move(root, fees, "")), Refused: "invalid change.folio_id"},
		{Name: "remove the root", When: makes(Change{Op: Remove, FolioID: root}), Refused: "invalid change.folio_id"},

		{Name: "a viewer", When: edits(dt.Viewer, editText(payment, "x"), 0), Refused: "forbidden"},
		{Name: "a coworker", When: edits(coworker(dt.Admin, root), editText(payment, "x"), 0), Refused: "forbidden"},
		{Name: "an outsider", When: edits(dt.Outsider, editText(payment, "x"), 0), Refused: "not_found"},
	})
}

func TestLimits(t *testing.T) {
	full := events{filling(4*len("old") + len(`{"day":1}`))}
	tower := func(height int) Change {
		ch := insert(Module, term)
		for range height - 1 {
			ch.Children = []Outline{{Body: Body{Kind: Module}, Children: ch.Children}}
		}
		return ch
	}
	tallest, err := makes(tower(MaxDepth))(fold(t))
	if err != nil {
		t.Fatal(err)
	}
	crowd := insert(Module, term)
	for range MaxFolios - len(contract.Folios) {
		crowd.Children = append(crowd.Children, Outline{Body: content("")})
	}
	run(t, nil, []example{
		{Name: "a folio's text", When: makes(editText(payment, strings.Repeat("x", MaxFolioSize+1))), Refused: "invalid change.text"},
		{Name: "a full document cannot grow", Given: full, When: makes(editText(payment, "old!")), Refused: "too_large"},
		{Name: "a full document can change", Given: full, When: makes(editText(payment, "new")), Then: events{TextEdited{Folio: payment, Text: "new"}}},
		{Name: "depth by insertion", When: makes(tower(MaxDepth + 1)), Refused: "invalid change"},
		{Name: "depth by a move", Given: tallest, When: makes(move(unissued, term, "")), Refused: "invalid change"},
		{Name: "the number of folios", When: makes(crowd), Refused: "too_large"},
	})
}
