// Package briefing puts a document into words for a model, within a budget, and says what it left out.
package briefing

import (
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
	"docket/domain/run"
	"docket/projections"
)

// A Subject is a turn's surroundings as they are now.
type Subject struct {
	Workspace projections.Workspace
	Project   projections.Project
	Document  projections.Document
	Anchor    folio.ID
	// Comments are those on the folios that Remarked names, oldest first.
	Comments []projections.Entry
	// Reviewing says that the turn is a review, which is given its clauses a passage at a time.
	Reviewing bool
}

// Write returns the briefing, in about budget bytes at most. The anchor's own text has first call on
// them, and the map takes what is left.
func (s Subject) Write(budget int) string {
	t := newTree(s.Document)
	guide := func(text string) string {
		if text == "" {
			return "It has no guide."
		}
		return "Its guide:\n" + run.Shorten(text, budget/16)
	}
	var head, tail strings.Builder
	fmt.Fprintf(&head, "# Briefing\n\n## Where the document sits\n\nWorkspace: %s. %s\n\n", s.Workspace.Name, guide(s.Workspace.Guide))
	if s.Project.ID != "" {
		fmt.Fprintf(&head, "Project: %s. %s\n\n", s.Project.Name, guide(s.Project.Guide))
	}
	fmt.Fprintf(&head, "Document: %s, at version %d.\n\n## The map\n\n", run.Shorten(s.Document.Title, maxName), s.Document.Version)
	fmt.Fprintf(&tail, "\n## Guides\n\nThe document. %s\n\n", guide(t.folios[0].Guide))

	if t.folios[0].BeganInWord() {
		tail.WriteString(wordNote)
	}
	if s.Reviewing {
		tail.WriteString(reviewTask)
		return head.String() + t.outline(0, budget-head.Len()-tail.Len()) + tail.String()
	}
	anchor, present := t.index[s.Anchor]
	if !present {
		fmt.Fprintf(&tail, "## Your anchor\n\nThe folio %s was removed after this turn was sent, so you can propose nothing.\n", s.Anchor)
		return head.String() + t.outline(0, budget-head.Len()-tail.Len()) + tail.String()
	}
	parent := t.folios[t.index[t.folios[anchor].ParentID]]
	if parent.Kind == folio.Module {
		fmt.Fprintf(&tail, "The module that you are in, %s. %s\n\n", label(parent), guide(parent.Guide))
	}
	fmt.Fprintf(&tail, "## Your anchor\n\n%s\n\n%s\n", t.scope(anchor), t.spell(anchor, budget/2))
	tail.WriteString(comments(s.Comments, budget/8))
	if neighbours := t.neighbours(anchor); len(neighbours) > 0 {
		tail.WriteString("## Its neighbours, which you may read and not change\n\n")
		for _, i := range neighbours {
			tail.WriteString(t.spell(i, budget/16) + "\n")
		}
	}
	return head.String() + t.outline(anchor, budget-head.Len()-tail.Len()) + tail.String()
}

// scope puts the filing gate's rule for an anchor into words. It is the gate that enforces it.
func (t tree) scope(i int) string {
	anchor := t.folios[i]
	switch parent := t.folios[t.index[anchor.ParentID]]; {
	case t.locked(i):
		return "It is locked, so you can propose no change to it or beneath it. A builder can unlock it."
	case !anchor.Kind.IsBlock() && t.end(i) == i+1:
		return fmt.Sprintf("It is an empty %s. To draft it, insert each of its sections or clauses with parent_id %q and no after_id, "+
			"in reading order. Give a section its clauses as children.", anchor.Kind, anchor.ID)
	case anchor.Kind == folio.Root:
		return "It is the document. You may edit any block, remove any folio beneath it, and insert nothing."
	case anchor.Kind == folio.Module:
		return fmt.Sprintf("It is a module. You may edit any block beneath it, remove it or anything beneath it, and insert a module with after_id %q.", anchor.ID)
	case parent.Kind == folio.Module:
		return fmt.Sprintf("It is a block. You may edit or remove it, insert a block with after_id %q, and insert a module with after_id %q.", anchor.ID, parent.ID)
	}
	return fmt.Sprintf("It is a block. You may edit or remove it, and insert a block with after_id %q.", anchor.ID)
}

const wordNote = "## Labels\n\nThis document is a Word file. What is shown as [label 2.1] is a number or bullet that Word works out. " +
	"It is no part of the folio's text, so never type one into a text or a name. A new folio is numbered like its neighbours.\n\n"

// locked reports whether a folio, or any above it, is locked.
func (t tree) locked(i int) bool {
	for i > 0 && !t.folios[i].Locked {
		i = t.index[t.folios[i].ParentID]
	}
	return t.folios[i].Locked
}

// A tree is a document's folios in reading order, so that each one's descendants directly follow it.
type tree struct {
	folios []projections.Folio
	index  map[folio.ID]int
	depths []int
}

func newTree(d projections.Document) tree {
	t := tree{folios: d.Folios, index: make(map[folio.ID]int, len(d.Folios)), depths: make([]int, len(d.Folios))}
	for i, f := range d.Folios {
		for _, id := range f.IDs() {
			t.index[id] = i
		}
		if i > 0 {
			t.depths[i] = t.depths[t.index[f.ParentID]] + 1
		}
	}
	return t
}

// end returns the index after a folio's last descendant.
func (t tree) end(i int) int {
	end := i + 1
	for end < len(t.folios) && t.depths[end] > t.depths[i] {
		end++
	}
	return end
}

// neighbours returns the siblings on either side. At an end of its module, a folio's neighbour is the module's.
func (t tree) neighbours(i int) (found []int) {
	for at := i; at > 0 && len(found) == 0; at = t.index[t.folios[at].ParentID] {
		for before := at - 1; t.depths[before] >= t.depths[at]; before-- {
			if t.depths[before] == t.depths[at] {
				found = append(found, before)
				break
			}
		}
	}
	if after := t.end(i); after < len(t.folios) {
		found = append(found, after)
	}
	return found
}

const maxName = 80

func label(f projections.Folio) string {
	name := f.Name
	if name == "" {
		name, _, _ = strings.Cut(f.Text, "\n")
	}
	var marks string
	if f.Label != "" {
		marks = "[label " + f.Label + "] "
	}
	if f.Locked {
		marks += "[locked] "
	}
	return fmt.Sprintf("%s (%s) %s%s", f.ID, f.Kind, marks, strings.ToValidUTF8(name[:min(len(name), maxName)], ""))
}

func inFull(f projections.Folio) string {
	text := body(f)
	if f.Kind == folio.Module && len(f.Name) > maxName {
		text = f.Name
	}
	if f.Kind == folio.Module && f.Guide != "" {
		text = strings.TrimSpace(text + "\nGuide: " + f.Guide)
	}
	return fmt.Sprintf("--- %s\n%s\n", label(f), text)
}

// spell writes a folio and its descendants in full, for as long as they fit.
func (t tree) spell(i, budget int) string {
	text, _ := t.spellOut(i, budget)
	return text
}

// spellOut is spell, and also returns the folios that it wrote.
func (t tree) spellOut(i, budget int) (_ string, written []projections.Folio) {
	var out strings.Builder
	for at, end := i, t.end(i); at < end; at++ {
		f := t.folios[at]
		entry := inFull(f)
		if at > i && out.Len()+len(entry) > budget {
			fmt.Fprintf(&out, "[%d more folios, from %s on, are left out for length. Use read_folio.]\n", end-at, f.ID)
			break
		}
		out.WriteString(run.Shorten(entry, budget))
		written = append(written, f)
	}
	return out.String(), written
}

// outline writes the map. If not every folio fits, it keeps those round the anchor, and then the outermost.
func (t tree) outline(anchor, budget int) string {
	const nearby, gapNote = 10, 40
	line := func(i int) string { return strings.Repeat("  ", t.depths[i]) + label(t.folios[i]) + "\n" }
	order := make([]int, len(t.folios))
	total := 0
	for i := range order {
		order[i], total = i, total+len(line(i))
	}
	shown := make([]bool, len(order))
	rank := func(i int) int {
		distance := max(i-anchor, anchor-i)
		if distance <= nearby {
			return distance
		}
		return (t.depths[i]+1)*len(order) + distance
	}
	slices.SortFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	left, count := budget-200, 0
	for _, i := range order {
		if left -= len(line(i)) + gapNote; left < 0 && total > budget {
			break
		}
		shown[i], count = true, count+1
	}

	var out strings.Builder
	skipped := 0
	for i := 0; i <= len(shown); i++ {
		if i < len(shown) && !shown[i] {
			skipped++
			continue
		}
		if skipped > 0 {
			fmt.Fprintf(&out, "[%d left out]\n", skipped)
		}
		if skipped = 0; i < len(shown) {
			out.WriteString(line(i))
		}
	}
	if count < len(shown) {
		fmt.Fprintf(&out, "\nThe map leaves out %d of the document's %d folios, for length. Use search_document and read_folio.\n", len(shown)-count, len(shown))
	}
	return out.String()
}
