package folio

import (
	"cmp"
	"slices"

	"docket/domain/event"
	"docket/domain/fault"
)

// A draft gathers one command's events. A command may accept several proposals and then make an edit,
// so the draft tracks what its earlier events did, and leaves the document itself untouched.
type draft struct {
	*Document
	events []event.Event

	sizes    map[ID]int // of the folios that the draft has revised
	grown    int        // bytes
	added    int        // folios
	settled  map[ProposalID]bool
	outdated []ProposalID
}

func (d *Document) draft() *draft {
	return &draft{Document: d, sizes: map[ID]int{}, settled: map[ProposalID]bool{}}
}

// apply adds the event for a change that has been checked and located, and one for the proposals that
// it makes stale. It adds nothing if the change would change nothing, or if it fails.
func (d *draft) apply(ch Change, from ProposalID) error {
	err := d.change(ch, from)
	if err == nil && ch.renames() {
		d.rename(d.nodes[ch.FolioID], ch.Name, from)
	}
	if len(d.outdated) > 0 {
		slices.Sort(d.outdated)
		d.events, d.outdated = append(d.events, ProposalsOutdated{IDs: d.outdated}), nil
	}
	return err
}

func (d *draft) change(ch Change, from ProposalID) error {
	n, to := d.nodes[ch.FolioID], ch.Outline().Body
	_, revised := d.sizes[ch.FolioID]
	switch ch.Op {
	case EditText:
		if n.Kind != Content {
			return wrongKind(n, "edit_text is for content blocks")
		}
		if revised || to.Text != n.Text {
			return d.rewrite(n, to.size(), TextEdited{Folio: n.id, Text: to.Text, Proposal: from})
		}
	case EditFields:
		if n.Kind != Data {
			return wrongKind(n, "edit_fields is for data blocks")
		}
		if revised || !SameJSON(to.Fields, n.Fields) {
			return d.rewrite(n, to.size(), FieldsEdited{Folio: n.id, Fields: to.Fields, Proposal: from})
		}
	case SetGuide:
		if n.Kind.IsBlock() {
			return wrongKind(n, "only modules and the document have guides")
		}
		if to.Guide != n.Guide {
			return d.rewrite(n, to.size(), GuideSet{Folio: n.id, Guide: to.Guide})
		}
	case Rename: // which apply does, as it may go with an edit
	case Insert:
		return d.insert(ch, from)
	case Move:
		return d.move(n, ch)
	case Remove:
		if n.Kind == Root {
			return wrongKind(n, "it cannot be removed")
		}
		d.events = append(d.events, Removed{Folio: n.id, Proposal: from})
		n.walk(func(gone *node) { d.outdate(gone.id, func(Op) bool { return true }) })
	}
	return nil
}

// rename also makes a name that was a copy the folio's own, so that it no longer follows a text.
func (d *draft) rename(n *node, name string, from ProposalID) {
	if name != n.Name || !n.renamed && n.folio().NameIsCopy() {
		d.events = append(d.events, Renamed{Folio: n.id, Name: name, Proposal: from})
		d.outdate(n.id, isEdit)
		d.outdateRemovals(n)
	}
}

func wrongKind(n *node, rule string) error {
	return fault.InField("change.folio_id", "is a %s folio, and %s", n.Kind, rule)
}

func (d *draft) rewrite(n *node, size int, e event.Event) error {
	was, revised := d.sizes[n.id]
	if !revised {
		was = n.size()
	}
	if err := d.grow(size-was, 0); err != nil {
		return err
	}
	d.sizes[n.id] = size
	d.events = append(d.events, e)
	d.outdate(n.id, isEdit)
	d.outdateRemovals(n)
	return nil
}

func (d *draft) insert(ch Change, from ProposalID) error {
	outline := ch.Outline()
	var size, count, height int
	outline.Walk(func(o *Outline, depth int) { size, count, height = size+o.size(), count+1, max(height, depth) })
	parent, after, err := d.destination(ch, height)
	if err != nil {
		return err
	}
	next := d.issued + d.added - 1
	if err := d.grow(size, count); err != nil {
		return err
	}
	d.outdateRemovals(parent)
	after = cmp.Or(d.afterEarlierDrafts(parent, from), after)
	folios := outline.place(nil, parent.id, after, func() ID { next++; return d.ID.Folio(next) })
	if p := d.pending[from]; p != nil && p.origin.Folios != nil {
		folios = p.placed(parent, after, d.base.Reserved)
	}
	d.events = append(d.events, Inserted{Folios: folios, Proposal: from})
	return nil
}

func (d *draft) move(n *node, ch Change) error {
	if n.Kind == Root {
		return wrongKind(n, "it cannot be moved")
	}
	parent, after, err := d.destination(ch, n.height())
	switch {
	case err != nil:
		return err
	case parent.within(n):
		return fault.InField("change.parent_id", "is the folio itself or beneath it; choose a parent outside it")
	case ch.AfterID == n.id:
		return fault.InField("change.after_id", "is the folio itself; name the sibling that it should follow")
	case d.added == 0 && parent == n.parent && n.follows() == d.nodes[after]:
		return nil
	}
	d.events = append(d.events, Moved{Folio: n.id, Parent: parent.id, After: after})
	d.outdate(n.id, func(op Op) bool { return op == Insert })
	d.outdateRemovals(parent)
	return nil
}

// destination returns where an insertion or a move puts a subtree of the given height: its parent, and any sibling before it.
func (d *draft) destination(ch Change, height int) (*node, ID, error) {
	parent := d.nodes[ch.ParentID]
	if after := d.nodes[ch.AfterID]; after != nil {
		if after.Kind == Root {
			return nil, "", fault.InField("change.after_id", "is the document itself; give it as parent_id to make a first child")
		}
		if parent != nil && parent != after.parent {
			return nil, "", fault.InField("change.after_id", "is not a child of parent_id")
		}
		parent = after.parent
	}
	if parent.Kind.IsBlock() {
		return nil, "", fault.InField("change.parent_id", "is a block; only modules and the document have children")
	}
	if parent.depth()+1+height > MaxDepth {
		return nil, "", fault.InField("change", "would nest folios more than %d deep", MaxDepth)
	}
	if lead := parent.lead(); ch.AfterID == "" && lead != nil && lead.id != ch.FolioID {
		return parent, lead.id, nil
	}
	return parent, ch.AfterID, nil
}

func (d *draft) grow(bytes, folios int) error {
	if bytes > 0 && d.size+d.grown+bytes > MaxDocumentSize || len(d.nodes)+d.added+folios > MaxFolios {
		return fault.New(fault.TooLarge, "too_large",
			"A document holds at most %d MiB in %d folios. Remove something, or start another.", MaxDocumentSize>>20, MaxFolios)
	}
	d.grown += bytes
	d.added += folios
	return nil
}

func isEdit(op Op) bool { return op != Insert }

// outdate makes stale the pending proposals of certain kinds that are pinned to a folio.
func (d *draft) outdate(id ID, affected func(Op) bool) {
	for _, p := range d.pinned[id] {
		if affected(p.change.Op) && !d.settled[p.id] {
			d.settled[p.id] = true
			d.outdated = append(d.outdated, p.id)
		}
	}
}
