package folio

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/domain/access"
	dt "docket/domain/domaintest"
)

func proposes(by access.Principal, anchor ID, ch Change) command {
	return func(d *Document) (events, error) {
		return withoutReason(d.Propose(by, "p", Filing{Anchor: anchor, Change: ch}, Basis{}))
	}
}

// withoutReason drops a refusal's wording from its event, provided that the caller is told the same.
func withoutReason(decided events, err error) (events, error) {
	for i, e := range decided {
		if refused, ok := e.(ProposalRefused); ok && err != nil && strings.HasPrefix(err.Error(), refused.Reason) {
			refused.Reason = ""
			decided[i] = refused
		}
	}
	return decided, err
}

func atGate(name string, by access.Principal, anchor ID, ch Change, passes bool) example {
	x := example{Name: name, When: proposes(by, anchor, ch), Then: events{filed("p", anchor, ch, "")}}
	if !passes {
		x.Then, x.Refused = events{ProposalRefused{Filing: Filing{Anchor: anchor, Change: ch}}}, "out_of_scope"
	}
	return x
}

func TestFilingGate(t *testing.T) {
	var examples []example
	for _, scope := range []struct {
		anchor                  ID
		edits                   []ID
		blockAfter, moduleAfter ID
	}{
		{anchor: payment, edits: []ID{payment}, blockAfter: payment, moduleAfter: fees},
		{anchor: rates, edits: []ID{rates}, blockAfter: rates, moduleAfter: fees},
		{anchor: notice, edits: []ID{notice}, blockAfter: notice, moduleAfter: disputes},
		{anchor: preamble, edits: []ID{preamble}, blockAfter: preamble}, // it sits in no module
		{anchor: fees, edits: []ID{payment, rates, notice}, moduleAfter: fees},
		{anchor: disputes, edits: []ID{notice}, moduleAfter: disputes},
		{anchor: root, edits: []ID{preamble, payment, rates, notice, renewal}},
	} {
		for _, f := range contract.Folios {
			try := func(what string, ch Change, passes bool) {
				examples = append(examples, atGate(fmt.Sprintf("from %s %s %s", scope.anchor, what, f.ID), dt.Builder, scope.anchor, ch, passes))
			}
			if f.Kind == Content {
				try("edit", editText(f.ID, "new"), slices.Contains(scope.edits, f.ID))
			}
			if f.Kind == Data {
				try("edit", editFields(f.ID, `{"day":2}`), slices.Contains(scope.edits, f.ID))
			}
			try("content after", insert(Content, f.ID), f.ID == scope.blockAfter)
			try("data after", insert(Data, f.ID), f.ID == scope.blockAfter)
			try("module after", insert(Module, f.ID), f.ID == scope.moduleAfter)
			try("block first in", Change{Op: Insert, Kind: Content, ParentID: f.ID}, false)
			try("module first in", Change{Op: Insert, Kind: Module, ParentID: f.ID}, false)
			try("move", move(f.ID, term, ""), false)
			if f.Kind != Module { // whose filing also says what would go
				try("remove", Change{Op: Remove, FolioID: f.ID}, slices.Contains(scope.edits, f.ID))
			}
			try("rename", Change{Op: Rename, FolioID: f.ID, Name: "New"}, false)
			try("guide", Change{Op: SetGuide, FolioID: f.ID, Guide: new("New")}, false)
		}
	}
	run(t, nil, examples)
}

func coworker(owner access.Principal, granted ID) access.Principal {
	bot := dt.BotOf(owner, string(granted.Document()))
	bot.Folios = []string{string(granted)}
	return bot
}

func TestWhoMayPropose(t *testing.T) {
	edit := editText(notice, "new")
	run(t, nil, []example{
		atGate("a coworker at its grant", coworker(dt.Builder, notice), notice, edit, true),
		atGate("a coworker beneath its grant", coworker(dt.Builder, fees), notice, edit, true),
		atGate("a coworker above its grant", coworker(dt.Builder, notice), disputes, edit, false),
		atGate("a coworker beside its grant", coworker(dt.Builder, term), notice, edit, false),
		atGate("an admin's coworker beside its grant", coworker(dt.Admin, term), notice, edit, false),
		atGate("a coworker whose granted folio has gone", coworker(dt.Builder, unissued), notice, edit, false),
		atGate("a grant does not widen the anchor", coworker(dt.Builder, root), payment, edit, false),
		{Name: "a coworker granted another document", When: proposes(coworker(dt.Admin, "e.0"), notice, edit), Refused: "not_found"},
		{Name: "a viewer's coworker", When: proposes(coworker(dt.Viewer, notice), notice, edit), Refused: "forbidden"},
		{Name: "an outsider's coworker", When: proposes(coworker(dt.Outsider, notice), notice, edit), Refused: "not_found"},
		{Name: "a viewer", When: proposes(dt.Viewer, notice, edit), Refused: "forbidden"},
		{Name: "an outsider", When: proposes(dt.Outsider, notice, edit), Refused: "not_found"},
	})
}

func TestFiling(t *testing.T) {
	edit := editText(payment, "new")
	var full events
	for i := range MaxPending {
		full = append(full, filed(ProposalID(fmt.Sprint(i)), payment, edit, ""))
	}
	run(t, nil, []example{
		{
			Name: "pins the folio's revision", Given: events{TextEdited{Folio: payment, Text: "newer"}},
			When: proposes(dt.Builder, payment, edit),
			Then: events{ProposalFiled{ID: "p", Filing: Filing{Anchor: payment, Change: edit}, Base: 2}},
		},
		{
			Name: "leaves a rival pending", Given: events{filed("rival", payment, edit, "")},
			When: proposes(dt.Builder, payment, edit), Then: events{filed("p", payment, edit, "")},
		},
		{Name: "unknown folios", When: proposes(dt.Builder, unissued, editText("e.3", "new")), Refused: "invalid anchor_id change.folio_id"},
		{Name: "no change", When: proposes(dt.Builder, payment, editText(payment, "old")), Refused: "invalid change"},
		{Name: "text for a module", When: proposes(dt.Builder, fees, editText(fees, "new")), Refused: "invalid change.folio_id"},
		{
			Name: "a parent smuggled past the gate", Refused: "invalid change.after_id",
			When: proposes(dt.Builder, payment, Change{Op: Insert, Kind: Content, AfterID: payment, ParentID: term}),
		},
		{
			Name: "more than one append could accept", Refused: "too_large",
			When: proposes(dt.Builder, fees, Change{Op: Insert, Kind: Module, AfterID: fees, Children: slices.Repeat([]Outline{{Body: Body{Kind: Content}}}, 20_000)}),
		},
		{Name: "too many pending", Given: full, When: proposes(dt.Builder, payment, edit), Refused: "too_many_pending"},
	})
}

func TestAnAnswerIsAnchoredByItsTurn(t *testing.T) {
	answers := func(turn TurnID, ch Change) command {
		return func(d *Document) (events, error) { return withoutReason(d.Answer(turn, "p", ch, "", Basis{})) }
	}
	inside, outside := editText(payment, "new"), editText(renewal, "new")
	run(t, events{turn("t", dt.Builder, fees)}, []example{
		{Name: "inside", When: answers("t", inside), Then: events{filed("p", fees, inside, "t")}},
		{
			Name: "outside", When: answers("t", outside), Refused: "out_of_scope",
			Then: events{ProposalRefused{Filing: Filing{Anchor: fees, Change: outside}, Turn: "t"}},
		},
		{Name: "no such turn", When: answers("u", inside), Refused: "not_found"},
		{Name: "the anchor has gone", Given: events{Removed{Folio: fees}}, When: answers("t", outside), Refused: "invalid anchor_id"},
	})
}
