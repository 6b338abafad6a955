package folio

import (
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
)

// A Document is a tree of folios and the proposals to change it.
type Document struct {
	ID      DocumentID
	Project access.ProjectID

	audience access.Audience
	version  int64
	staged   string // the digest of an import under way
	tree
	proposals
	negotiation
	turns    map[TurnID]TurnSent
	drafting drafting
}

// Audience says who may see the document.
func (d *Document) Audience() access.Audience { return d.audience }

// Evolve implements event.State.
func (d *Document) Evolve(e event.Event, version int64) {
	d.version = version
	d.evolveDrafting(e)
	d.evolveRounds(e)
	switch e := e.(type) {
	case DocumentStaged:
		d.staged = e.Source
		d.add(e.Folios, version)
	case DocumentCreated:
		d.ID, d.Project, d.audience = e.ID, e.Project, e.Audience()
		d.proposals, d.turns, d.drafting = newProposals(), map[TurnID]TurnSent{}, newDrafting()
		d.add(e.Folios, version)

	case TextEdited:
		d.revise(e.Folio, version, func(b *Body) { b.Text = e.Text })
	case FieldsEdited:
		d.revise(e.Folio, version, func(b *Body) { b.Fields = e.Fields })
	case Renamed:
		d.revise(e.Folio, version, func(b *Body) { b.Name = e.Name })
		d.nodes[e.Folio].renamed = true
	case GuideSet:
		d.revise(e.Folio, version, func(b *Body) { b.Guide = e.Guide })
	case Inserted:
		d.add(e.Folios, version)
	case Moved:
		d.move(e.Folio, e.Parent, e.After, version)
	case Removed:
		d.remove(e.Folio)
	case Locked:
		d.nodes[e.Folio].locked = true
	case Unlocked:
		d.nodes[e.Folio].locked = false

	case TurnSent:
		e.Text = "" // no rule reads it
		d.turns[e.ID] = e
	case ProposalFiled:
		d.open(&proposal{id: e.ID, anchor: e.Anchor, change: e.Change, filed: version, builder: d.turns[e.Turn].mover(), origin: e.Origin})
		for _, f := range e.Folios {
			d.issued = max(d.issued, f.ID.Number()+1)
		}
	case ProposalRenumbered:
		d.amend(e.ID, e.Change)
	case ProposalAccepted:
		d.close(e.ID, Accepted)
	case ProposalRejected:
		d.close(e.ID, Rejected)
	case ProposalsOutdated:
		for _, id := range e.IDs {
			d.close(id, Stale)
		}
	}
}

// Footprint estimates the bytes that the document takes in memory.
func (d *Document) Footprint() int {
	const perEntry = 400
	return d.size + d.held + 8*d.mapped + perEntry*(len(d.nodes)+len(d.pending)+len(d.closed)+len(d.turns))
}

// Has reports whether a folio is in the document.
func (d *Document) Has(id ID) bool { return d.ID != "" && d.nodes[id] != nil }

// Walk visits each folio, with its revision, in reading order.
func (d *Document) Walk(visit func(f Folio, revision int64)) {
	d.root.walk(func(n *node) { visit(n.folio(), n.revision) })
}

// ArchivableBy admits builders.
func (d *Document) ArchivableBy(by access.Principal) error { return d.buildableBy(by) }

// FiledIn returns the document's project, if it has one.
func (d *Document) FiledIn() access.ProjectID { return d.Project }

func (d *Document) buildableBy(p access.Principal) error {
	return p.May(access.Builder, "document", d.audience)
}

// find returns the folio that a field names, or records that there is none.
func (d *Document) find(c *fault.Check, field string, id ID) *node {
	n := d.nodes[id]
	if n == nil && c.Required(field, string(id)) {
		c.Fail(field, "is not a folio of this document; GET the document for its folios' ids")
	}
	return n
}
