// Package doctest makes documents, and scripts Goldie's work on them.
package doctest

import (
	"net/http"

	"docket/tests/cast"
	"docket/tests/harness"
)

// A Lease is a small document: a module of a content block and a data block, then a module of one content block.
type Lease struct{ ID, Path, Root, Rent, Due, Figures, Repairs, Roof string }

// NewLease creates the document.
func NewLease(by cast.Actor) (l Lease) {
	l.ID = by.Post("/documents", harness.Obj{"title": "Lease"}).ID()
	l.Path = "/documents/" + l.ID
	l.Root = by.Get(l.Path).Str("folios.0.id")
	l.Rent = l.Change(by, harness.Obj{"op": "insert", "parent_id": l.Root, "kind": "module", "name": "Rent", "children": []harness.Obj{
		{"kind": "content", "name": "Due", "text": "Rent is due within 30 days."},
		{"kind": "data", "name": "Figures", "fields": harness.Obj{"amount": 900, "currency": "EUR", "deposit": true}},
	}}).ID()
	l.Repairs = l.Change(by, harness.Obj{"op": "insert", "after_id": l.Rent, "kind": "module", "name": "Repairs", "children": []harness.Obj{
		{"kind": "content", "name": "Roof", "text": "The landlord mends the roof."},
	}}).ID()
	ids := harness.Column(by.Get(l.Path).List("folios"), "id")
	l.Due, l.Figures, l.Roof = ids[2], ids[3], ids[5]
	return l
}

// Change makes a change that must succeed.
func (l Lease) Change(by cast.Actor, change harness.Obj) harness.Reply {
	by.T.Helper()
	return by.Post(l.Path+"/changes", harness.Obj{"change": change})
}

// Propose files a proposal, which may be refused.
func (l Lease) Propose(by cast.Actor, anchor string, change harness.Obj, headers ...string) harness.Reply {
	by.T.Helper()
	return by.Do(http.MethodPost, l.Path+"/proposals", harness.Obj{"anchor_id": anchor, "change": change}, headers...)
}

// TextEdit returns the change that replaces a folio's text.
func TextEdit(folio, text string) harness.Obj {
	return harness.Obj{"op": "edit_text", "folio_id": folio, "text": text}
}

const headedContract = "# Terms\n\n## Main\n\n1. Service\n    1. We run it.\n\n2. Privacy\n    1. We keep it safe.\n"

// ProposeAHeading has a coworker that was granted one section propose a new heading for it, which is all that it may rename.
func ProposeAHeading(c *cast.Cast) (d Lease, proposal string) {
	d.ID = c.Builder.Post("/documents", harness.Markdown(headedContract)).ID()
	d.Path = "/documents/" + d.ID
	folios := c.Builder.Get(d.Path).List("folios")
	named := func(name string) string { return harness.Where(folios, "name", name)[0].ID() }
	rename := func(id string) harness.Obj {
		return harness.Obj{"op": "rename", "folio_id": id, "name": "2. Data Privacy"}
	}
	privacy := named("2. Privacy")
	agent := c.Coworker(c.Builder, privacy)
	d.Propose(agent, privacy, rename(named("1. Service"))).Problem(422, "out_of_scope")
	d.Propose(c.Builder, named("Main"), rename(named("Main"))).Problem(422, "out_of_scope")
	return d, d.Propose(agent, privacy, rename(privacy)).OK().ID()
}
