package folio

import (
	"testing"

	dt "docket/domain/domaintest"
)

var removalOfFees = Change{Op: Remove, FolioID: fees}

func TestAProposedRemovalNeverTakesWhatItDidNotShow(t *testing.T) {
	shown := filed("p", fees, removalOfFees, "")
	shown.Removes = "Fees\n\nold\n\n{\"day\":1}\n\nold"
	run(t, nil, []example{
		{Name: "it says what would go", When: proposes(dt.Builder, fees, removalOfFees), Then: events{shown}},
		atGate("above the anchor", dt.Builder, payment, removalOfFees, false),
		{
			Name: "something beneath it changed after it was read", Given: events{TextEdited{Folio: notice, Text: "new"}},
			When: func(d *Document) (events, error) {
				return withoutReason(d.Propose(dt.Builder, "p", shown.Filing, Basis{Version: 1}))
			},
			Then: events{ProposalRefused{Filing: shown.Filing}}, Refused: "proposal_stale",
		},
	})
	run(t, events{turn("t", dt.Builder, fees), filed("p", fees, removalOfFees, "t")}, []example{
		{Name: "moving on", When: selects(dt.Builder, term, 99), Then: events{movedOn("p"), Removed{Folio: fees, Proposal: "p"}}},
		{Name: "selecting what would go", When: selects(dt.Builder, notice, 99)},
		{Name: "an edit beneath it", When: edits(dt.Builder, editText(notice, "new"), 99), Then: events{TextEdited{Folio: notice, Text: "new"}, outdated("p")}},
		{Name: "a move into it", When: edits(dt.Builder, move(renewal, disputes, ""), 99), Then: events{Moved{Folio: renewal, Parent: disputes}, outdated("p")}},
		{Name: "moving on after a lock", Given: events{Locked{Folio: notice}}, When: selects(dt.Builder, term, 99)},
	})
}

func TestALockedClauseTakesNoProposal(t *testing.T) {
	refused := func(name string, anchor ID, ch Change) example {
		x := atGate(name, dt.Builder, anchor, ch, false)
		x.Refused = "folio_locked"
		return x
	}
	run(t, events{Locked{Folio: disputes}}, []example{
		refused("an edit beneath it", notice, editText(notice, "new")),
		refused("an insertion into it", notice, insert(Content, notice)),
		refused("the removal of what holds it", fees, removalOfFees),
		atGate("an insertion after it", dt.Builder, disputes, insert(Module, disputes), true),
		{Name: "a builder's own edit", When: edits(dt.Builder, editText(notice, "new"), 99), Then: events{TextEdited{Folio: notice, Text: "new"}}},
		{Name: "unlocking beneath it", When: func(d *Document) (events, error) { return d.SetLock(dt.Builder, notice, false) }, Refused: "invalid folio_id"},
	})
}
