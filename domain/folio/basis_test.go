package folio

import (
	"errors"
	"strings"
	"testing"

	dt "docket/domain/domaintest"
)

func TestAProposalIsPinnedToWhatItsAuthorRead(t *testing.T) {
	edit, after := editText(payment, "new"), insert(Content, payment)
	edited, moved := events{TextEdited{Folio: payment, Text: "newer"}}, events{Moved{Folio: payment, Parent: term}}
	var examples []example
	for _, c := range []struct {
		name   string
		given  events
		change Change
		basis  Basis
		base   int64 // of the proposal, or 0 if it is stale
	}{
		{"the revision that it is at", edited, edit, Basis{Revision: new(int64(2))}, 2},
		{"an earlier revision", edited, edit, Basis{Revision: new(int64(1))}, 0},
		{"a revision that it never had", edited, edit, Basis{Revision: new(int64(9))}, 0},
		{"an insertion that names an earlier revision", edited, after, Basis{Revision: new(int64(1))}, 0},
		{"shown before an edit", edited, edit, Basis{Version: 1}, 0},
		{"shown after it", edited, edit, Basis{Version: 2}, 2},
		{"shown before another folio's edit", events{TextEdited{Folio: renewal}}, edit, Basis{Version: 1}, 1},
		{"shown before it was removed", events{Removed{Folio: fees}}, edit, Basis{Version: 1}, 0},
		{"an edit, shown before a move", moved, edit, Basis{Version: 1}, 1},
		{"an insertion, shown before a move", moved, after, Basis{Version: 1}, 0},
		{"an insertion, shown after it", moved, after, Basis{Version: 2}, 1},
		{"an insertion, shown before an edit", edited, after, Basis{Version: 1}, 2},
	} {
		filing := Filing{Anchor: payment, Change: c.change}
		x := example{Name: c.name, Given: c.given, Then: events{ProposalFiled{ID: "p", Filing: filing, Base: c.base}}}
		x.When = func(d *Document) (events, error) { return withoutReason(d.Propose(dt.Builder, "p", filing, c.basis)) }
		if c.base == 0 {
			x.Then, x.Refused = events{ProposalRefused{Filing: filing}}, "proposal_stale"
		}
		examples = append(examples, x)
	}
	run(t, nil, examples)

	_, err := fold(t, edited).Propose(dt.Builder, "p", Filing{Anchor: payment, Change: edit}, Basis{Version: 1})
	if !errors.Is(err, ErrProposalStale) || !strings.HasSuffix(err.Error(), "\nnewer") {
		t.Errorf("the author is not given the new text: %v", err)
	}
}
