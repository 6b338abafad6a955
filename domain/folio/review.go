package folio

import (
	"fmt"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// A Review is a turn that asks for a document to be checked against the playbooks, clause by clause.
type Review struct {
	// Round confines it to Folios: those on which that round had proposals pending when the review was asked for.
	Round  int  `json:"round,omitzero"`
	Folios []ID `json:"folio_ids,omitempty"`
}

// RequestReview asks for a review of the whole document, or of one round. It accepts nothing.
func (d *Document) RequestReview(by access.Principal, id TurnID, round *int) ([]event.Event, error) {
	if err := d.buildableBy(by); err != nil {
		return nil, err
	}
	turn := TurnSent{ID: id, Builder: by.Person, Anchor: d.root.id, Text: "Review the document against the playbooks.", Review: &Review{}}
	if round != nil {
		if turn.Review.Round, turn.Review.Folios = *round, d.contestedIn(*round); len(turn.Review.Folios) == 0 {
			return nil, fault.InField("round", "has no pending proposals from a Word file; leave it out to review the whole document")
		}
		turn.Text = fmt.Sprintf("Review the changes of round %d against the playbooks.", *round)
	}
	return []event.Event{turn}, nil
}

func (d *Document) contestedIn(round int) (folios []ID) {
	for _, p := range d.pending {
		if round > 0 && p.origin.Round == round {
			folios = append(folios, p.change.pin())
		}
	}
	slices.Sort(folios)
	return slices.Compact(folios)
}

// mover returns the builder whose moving on accepts the turn's proposals. A review's need an explicit accept.
func (e TurnSent) mover() access.PersonID {
	if e.Review != nil {
		return ""
	}
	return e.Builder
}

// finding is the filing of a departure that a review has found. It is anchored at its own clause.
func (d *Document) finding(ch Change, memo string) (Filing, error) {
	var c fault.Check
	c.Required("memo", memo)
	f := Filing{Anchor: d.root.id, Change: ch, Memo: memo}
	if d.Has(ch.pin()) {
		f.Anchor = ch.pin()
	}
	return f, c.Err()
}
