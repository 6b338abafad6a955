package folio

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/domain/event"
	"docket/domain/folio/numbering"
)

// A Renumbering is what some insertions, moves and removals do to the numbers in a document and the references to them.
type Renumbering struct {
	Edits []Renumbered
	// TooLarge says that the edits do not fit one append, and so are not made.
	TooLarge bool
}

// A Renumbered is the text of a block, or the name of a folio, that has to change.
type Renumbered struct {
	Folio  ID
	IsName bool
	Was    string
	numbering.Revision
}

// perEvent allows for what is stored with each event.
const perEvent = 640

const tooLargeNote = "Numbers and references were not updated after a change here, because too much text would have changed at once. Please check them."

// renumber ends a command. If that has inserted, moved or removed anything, it adds the edits that keep numbers and references
// right. It does so once, because every text in a command was written with the numbers that the document had before it.
func (d *draft) renumber() []event.Event {
	r, sequel, at := d.renumbering()
	if r.TooLarge {
		return append(d.events, d.flag(at, tooLargeNote))
	}
	return append(d.events, sequel...)
}

// renumbering also returns the events that carry it out, and a folio near the change.
func (d *draft) renumbering() (r Renumbering, sequel []event.Event, at ID) {
	var from ProposalID
	moved := map[ID]bool{}
	for _, e := range d.events {
		switch e := e.(type) {
		case Inserted:
			if _, drafted := d.drafting.placed[e.Proposal]; !drafted { // the clauses of one first draft cite each other as they were typed
				at, from = e.Folios[0].ParentID, e.Proposal
			}
		case Moved:
			at, from, moved[e.Folio] = e.Parent, "", true
		case Removed:
			at, from = d.root.id, e.Proposal
		}
	}
	if at == "" {
		return r, nil, ""
	}
	after := d.outcome()
	was, now := d.wording(nil), after.wording(moved)
	plan := numbering.NewPlan(was.clauses, now.clauses, now.texts())
	if plan == nil {
		return r, nil, ""
	}

	var flags []event.Event
	revised := map[ID]bool{}
	for _, w := range now.words {
		revision := plan.Revise(string(now.clauseOf[w.folio]), w.text)
		if len(revision.Hunks) == 0 {
			continue
		}
		r.Edits, revised[w.folio] = append(r.Edits, Renumbered{w.folio, w.isName, w.text, revision}), true
		if text := revision.Apply(w.text); w.isName {
			sequel = append(sequel, Renamed{Folio: w.folio, Name: text, Proposal: from, Renumbered: true})
		} else {
			sequel = append(sequel, TextEdited{Folio: w.folio, Text: text, Proposal: from, Renumbered: true})
		}
		if len(revision.Broken) > 0 && (!w.isName || after.nodes[w.folio].Kind == Module) {
			flags = append(flags, d.flag(w.folio, brokenNote(revision.Broken)))
		}
	}
	for _, id := range slices.Sorted(maps.Keys(d.pending)) {
		if p := d.pending[id]; !d.settled[id] {
			if change, changed := now.revise(plan, after, p.change); changed || revised[p.change.FolioID] && p.change.Op != Remove {
				sequel = append(sequel, ProposalRenumbered{ID: id, Change: change})
			}
		}
	}
	sequel = append(sequel, flags...)
	r.TooLarge = len(sequel) > 0 && !fitOneAppend(slices.Concat(d.events, sequel))
	return r, sequel, at
}

// outcome returns a copy of the tree, with the draft's changes made.
func (d *draft) outcome() *tree {
	after := &Document{tree: tree{nodes: make(map[ID]*node, len(d.nodes)+d.added)}}
	d.root.walk(func(n *node) {
		twin := *n
		if twin.children = nil; n.parent != nil {
			twin.parent = after.nodes[n.parent.id]
			twin.parent.children = append(twin.parent.children, &twin)
		}
		after.nodes[n.id] = &twin
	})
	after.root = after.nodes[d.root.id]
	for _, e := range d.events {
		switch e.(type) {
		case TextEdited, Renamed, Inserted, Moved, Removed:
			after.Evolve(e, 0)
		}
	}
	return &after.tree
}

// flag leaves a comment on a folio. A command leaves at most one on each, so the document's version makes its id unique.
func (d *draft) flag(on ID, text string) CommentAdded {
	return CommentAdded{ID: CommentID(fmt.Sprintf("%s-%d-%d", d.ID, on.Number(), d.version)), Anchor: on, Text: text}
}

func brokenNote(references []string) string {
	const listed = 10
	references = slices.Compact(slices.Sorted(slices.Values(references)))
	return fmt.Sprintf(`Broken reference: this cites %s, which has been removed. The text now says "[removed …]" there. Cite another clause, or take the reference out.`,
		strings.Join(references[:min(len(references), listed)], " and "))
}

func fitOneAppend(events []event.Event) bool {
	size := 0
	for _, e := range events {
		_, stored, err := Documents.Encode(e)
		if size += perEvent + len(stored); err != nil || size > maxPart {
			return false
		}
	}
	return true
}

// revise brings a pending change up to date, and reports whether that altered it.
func (w wording) revise(plan *numbering.Plan, t *tree, ch Change) (_ Change, changed bool) {
	apply := func(text string, r numbering.Revision) string {
		changed = changed || len(r.Hunks) > 0
		return r.Apply(text)
	}
	target := t.nodes[cmp.Or(ch.Target(), ch.ParentID)]
	if target == nil {
		return ch, false
	}
	switch clause := string(w.clauseOf[target.id]); ch.Op {
	case EditText:
		ch.Text = new(apply(*ch.Text, plan.Revise(clause, *ch.Text)))
	case Rename:
		ch.Name = apply(ch.Name, plan.Revise(clause, ch.Name))
	case Insert:
		if ch.AfterID != "" {
			clause = string(w.clauseOf[target.parent.id])
		}
		o := ch.Outline()
		opening := cmp.Or(o.Text, o.Name)
		if opening == "" && len(o.Children) > 0 {
			opening = o.Children[0].Text
		}
		o.Walk(func(part *Outline, _ int) {
			part.Children = slices.Clone(part.Children) // they are the pending proposal's
			part.Name = apply(part.Name, plan.ReviseInsertion(clause, opening, len(o.Children) > 0, part.Name))
			part.Text = apply(part.Text, plan.ReviseInsertion(clause, opening, len(o.Children) > 0, part.Text))
		})
		if ch.Name, ch.Children = o.Name, o.Children; ch.Text != nil {
			ch.Text = &o.Text
		}
	default:
	}
	return ch, changed
}

// Previewer returns a function that says what accepting a change would renumber in a document, whose folios are given in
// reading order. A name counts as a folio's own if its layout says so.
func Previewer(folios []Folio) func(Change) Renumbering {
	d := &Document{ID: folios[0].ID.Document()}
	last, highest := map[ID]ID{}, 0
	for _, f := range folios {
		f.AfterID, last[f.ParentID], highest = last[f.ParentID], f.ID, max(highest, f.ID.Number())
		d.add([]Folio{f}, 0)
	}
	d.issued = highest + 1
	return func(ch Change) Renumbering {
		draft := d.draft()
		if d.nodes[cmp.Or(ch.Target(), ch.ParentID)] == nil || draft.apply(ch, "") != nil {
			return Renumbering{}
		}
		r, _, _ := draft.renumbering()
		for i, edit := range r.Edits {
			if d.nodes[edit.Folio] == nil {
				r.Edits[i].Folio = "" // it has no id until it is inserted
			}
		}
		return r
	}
}
