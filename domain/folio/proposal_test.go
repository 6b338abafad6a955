package folio

import (
	"testing"

	"docket/domain/access"
	dt "docket/domain/domaintest"
)

func accepts(by access.Principal, id ProposalID) command {
	return func(d *Document) (events, error) { return d.Accept(by, id, "") }
}

func rejects(by access.Principal, id ProposalID) command {
	return func(d *Document) (events, error) { return d.Reject(by, id, "No.") }
}

func TestDeciding(t *testing.T) {
	accepted, edited := ProposalAccepted{ID: "p", Via: Explicit}, TextEdited{Folio: payment, Text: "new", Proposal: "p"}
	rejected := ProposalRejected{ID: "p", Reason: "No."}
	bot := coworker(dt.Admin, root)
	run(t, events{filed("p", payment, editText(payment, "new"), "")}, []example{
		{Name: "accepting applies it", When: accepts(dt.Colleague, "p"), Then: events{accepted, edited}},
		{Name: "rejecting changes nothing", When: rejects(dt.Builder, "p"), Then: events{rejected}},
		{
			Name: "accepting outdates its rivals", Given: events{filed("rival", fees, editText(payment, "other"), "")},
			When: accepts(dt.Builder, "p"), Then: events{accepted, edited, outdated("rival")},
		},
		{
			Name: "a module arrives whole",
			Given: events{filed("m", fees, Change{Op: Insert, Kind: Module, AfterID: fees, Children: []Outline{
				{Body: content("a")}, {Body: content("b")},
			}}, "")},
			When: accepts(dt.Builder, "m"),
			Then: events{ProposalAccepted{ID: "m", Via: Explicit}, Inserted{Proposal: "m", Folios: []Folio{
				{ID: "d.9", ParentID: root, AfterID: fees, Body: Body{Kind: Module}},
				{ID: "d.10", ParentID: "d.9", Body: content("a")},
				{ID: "d.11", ParentID: "d.9", AfterID: "d.10", Body: content("b")},
			}}},
		},
		{Name: "accept twice", Given: events{accepted, edited}, When: accepts(dt.Builder, "p"), Refused: "proposal_decided"},
		{Name: "reject the accepted", Given: events{accepted, edited}, When: rejects(dt.Builder, "p"), Refused: "proposal_decided"},
		{Name: "accept the rejected", Given: events{rejected}, When: accepts(dt.Builder, "p"), Refused: "proposal_decided"},
		{Name: "accept the stale", Given: events{outdated("p")}, When: accepts(dt.Builder, "p"), Refused: "proposal_stale"},
		{Name: "reject the stale", Given: events{outdated("p")}, When: rejects(dt.Builder, "p"), Refused: "proposal_stale"},
		{Name: "no such proposal", When: accepts(dt.Builder, "q"), Refused: "not_found"},
		{Name: "reject no such proposal", When: rejects(dt.Builder, "q"), Refused: "not_found"},
		{Name: "a viewer", When: accepts(dt.Viewer, "p"), Refused: "forbidden"},
		{Name: "an outsider", When: accepts(dt.Outsider, "p"), Refused: "not_found"},
		{Name: "a coworker accepts", When: accepts(bot, "p"), Refused: "forbidden"},
		{Name: "a coworker rejects", When: rejects(bot, "p"), Refused: "forbidden"},
	})
}

func TestWhatMakesAProposalStale(t *testing.T) {
	pending := events{filed("edit", notice, editText(notice, "new"), ""), filed("insert", notice, insert(Content, notice), "")}
	run(t, pending, []example{
		{Name: "an edit", When: makes(editText(notice, "x")), Then: events{TextEdited{Folio: notice, Text: "x"}, outdated("edit")}},
		{
			Name: "a new name", When: makes(Change{Op: Rename, FolioID: notice, Name: "X"}),
			Then: events{Renamed{Folio: notice, Name: "X"}, outdated("edit")},
		},
		{Name: "a move", When: makes(move(notice, term, "")), Then: events{Moved{Folio: notice, Parent: term}, outdated("insert")}},
		{Name: "removal", When: makes(Change{Op: Remove, FolioID: notice}), Then: events{Removed{Folio: notice}, outdated("edit", "insert")}},
		{Name: "an ancestor's removal", When: makes(Change{Op: Remove, FolioID: fees}), Then: events{Removed{Folio: fees}, outdated("edit", "insert")}},
		{Name: "not an ancestor's move", When: makes(move(disputes, term, "")), Then: events{Moved{Folio: disputes, Parent: term}}},
		{Name: "not an edit elsewhere", When: makes(editText(payment, "x")), Then: events{TextEdited{Folio: payment, Text: "x"}}},
		{Name: "not an edit that changes nothing", When: makes(editText(notice, "old"))},
		{
			Name: "nothing, once it is decided", Given: events{ProposalRejected{ID: "edit"}},
			When: makes(editText(notice, "x")), Then: events{TextEdited{Folio: notice, Text: "x"}},
		},
	})
}
