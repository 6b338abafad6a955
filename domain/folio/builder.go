package folio

import (
	"cmp"
	"maps"
	"slices"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

type (
	// A CommentID identifies a comment.
	CommentID string
	// A TurnID identifies a builder's turn.
	TurnID string
)

// Edit makes a builder's own change, and returns the folio that it made or changed. Editing is moving on.
func (d *Document) Edit(by access.Principal, ch Change, seen int64) (ID, []event.Event, error) {
	if err := d.buildableBy(by); err != nil {
		return "", nil, err
	}
	var c fault.Check
	ch.check(&c)
	d.locate(&c, ch)
	if err := c.Err(); err != nil {
		return "", nil, err
	}
	draft := d.moveOn(by.Person, seen, "", ch)
	changed := cmp.Or(ch.FolioID, d.ID.Folio(d.issued+draft.added))
	if err := draft.apply(ch, ""); err != nil {
		return "", nil, err
	}
	return changed, draft.renumber(), nil
}

// Focus says that a builder has selected a folio. Selecting another is moving on.
func (d *Document) Focus(by access.Principal, selected ID, seen int64) ([]event.Event, error) {
	if err := d.buildableBy(by); err != nil {
		return nil, err
	}
	var c fault.Check
	if d.find(&c, "folio_id", selected) == nil {
		return nil, c.Err()
	}
	return d.moveOn(by.Person, seen, selected, Change{}).renumber(), nil
}

// SendTurn asks the document's coworker for something at an anchor. Sending a turn is moving on.
func (d *Document) SendTurn(by access.Principal, id TurnID, anchor ID, text string, seen int64) ([]event.Event, error) {
	if err := d.mayRemark(by, access.Builder, anchor, text); err != nil {
		return nil, err
	}
	// The turn needs its anchor, as a change of that would.
	return append(d.moveOn(by.Person, seen, "", Change{FolioID: anchor}).renumber(), TurnSent{ID: id, Builder: by.Person, Anchor: anchor, Text: text}), nil
}

// Comment adds a remark to the thread. It accepts nothing, so a viewer may. Only a builder speaks to the other side.
func (d *Document) Comment(by access.Principal, id CommentID, anchor ID, text string, external bool) ([]event.Event, error) {
	role := access.Viewer
	if external {
		role = access.Builder
	}
	if err := d.mayRemark(by, role, anchor, text); err != nil {
		return nil, err
	}
	return []event.Event{CommentAdded{ID: id, Anchor: anchor, Text: text, External: external}}, nil
}

func (d *Document) mayRemark(by access.Principal, role access.Role, anchor ID, text string) error {
	if err := by.May(role, "document", d.audience); err != nil {
		return err
	}
	var c fault.Check
	d.find(&c, "anchor_id", anchor)
	c.Required("text", text)
	c.Prose("text", text)
	return c.Err()
}

// Moving on shares one append with the command itself, so it stops once it has accepted about this many
// bytes. The rest wait for the next move.
const (
	maxMovedOn    = MaxFolioSize
	perAcceptance = 1 << 10
)

// moveOn accepts, in filing order, the proposals that answer this builder's turns and that had been
// filed by the version that they have seen. Selecting a proposal's target, or staying at its anchor,
// is reading it. A proposal that cannot apply is passed over and never fails the command.
// One that the builder's own change would undo is not accepted, and goes stale with that change.
func (d *Document) moveOn(builder access.PersonID, seen int64, selected ID, own Change) *draft {
	draft, spent := d.draft(), 0
	var undone []ProposalID
	byFiling := func(a, b *proposal) int { return cmp.Compare(a.filed, b.filed) }
	for _, p := range slices.SortedFunc(maps.Values(d.answering[builder]), byFiling) {
		switch {
		case p.filed > seen, selected == p.change.pin(), selected == p.anchor, draft.settled[p.id], spent >= maxMovedOn:
		case d.undoes(own, p.change):
			draft.settled[p.id], undone = true, append(undone, p.id)
		case d.pullsAway(p.change, selected, own):
		case draft.accept(p, MovedOn, "") == nil: // if it no longer fits the document, it stays pending and an explicit accept says why
			spent += p.size() + perAcceptance
		}
	}
	draft.outdated = undone
	return draft
}

// Reply adds the coworker's answer to a turn.
func (d *Document) Reply(turn TurnID, text string) ([]event.Event, error) {
	if _, sent := d.turns[turn]; !sent {
		return nil, fault.NotFound("turn")
	}
	return []event.Event{TurnAnswered{Turn: turn, Text: text}}, nil
}
