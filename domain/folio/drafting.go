package folio

import (
	"slices"

	"docket/domain/event"
)

// drafting is what a document knows of the proposals that fill an empty document or module. Each of them names only
// a parent, so without this the last to be accepted would come first.
type drafting struct {
	fromBlank map[TurnID]bool     // the turns whose anchor was empty when they were sent
	filed     map[ID][]ProposalID // by parent, in filing order
	placed    map[ProposalID]ID   // of those, with the folio that each has made, if it has
}

func newDrafting() drafting {
	return drafting{fromBlank: map[TurnID]bool{}, filed: map[ID][]ProposalID{}, placed: map[ProposalID]ID{}}
}

func (n *node) isBlank() bool { return n != nil && !n.Kind.IsBlock() && len(n.children) == 0 }

// drafts reports whether a change fills an anchor that is empty, or was when its turn was sent.
func (d *Document) drafts(anchor *node, ch Change, turn TurnID) bool {
	return ch.Op == Insert && ch.AfterID == "" && anchor != nil && ch.ParentID == anchor.id && (anchor.isBlank() || d.drafting.fromBlank[turn])
}

func (d *Document) evolveDrafting(e event.Event) {
	switch e := e.(type) {
	case TurnSent:
		if d.nodes[e.Anchor].isBlank() {
			d.drafting.fromBlank[e.ID] = true
		}
	case ProposalFiled:
		if d.drafts(d.nodes[e.Anchor], e.Change, e.Turn) {
			d.drafting.filed[e.Anchor], d.drafting.placed[e.ID] = append(d.drafting.filed[e.Anchor], e.ID), ""
		}
	case Inserted:
		if _, drafted := d.drafting.placed[e.Proposal]; drafted {
			d.drafting.placed[e.Proposal] = e.Folios[0].ID
		}
	}
}

// afterEarlierDrafts returns the child that a drafted one follows: the last that was proposed before it, and is there.
func (d *draft) afterEarlierDrafts(parent *node, id ProposalID) ID {
	filed := d.drafting.filed[parent.id]
	for _, earlier := range slices.Backward(filed[:max(slices.Index(filed, id), 0)]) {
		if n := d.nodes[d.drafting.placed[earlier]]; n != nil && n.parent == parent && !d.hasRemoved(n.id) {
			return n.id
		}
		for _, e := range d.events {
			if inserted, ok := e.(Inserted); ok && inserted.Proposal == earlier {
				return inserted.Folios[0].ID
			}
		}
	}
	return ""
}

func (d *draft) hasRemoved(id ID) bool {
	return slices.ContainsFunc(d.events, func(e event.Event) bool {
		removed, ok := e.(Removed)
		return ok && removed.Folio == id
	})
}
