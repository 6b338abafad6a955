package markdown

import (
	"slices"
	"strings"

	"docket/domain/folio/numbering"
)

// A clause is a block and the blocks that the contract puts under it.
type clause struct {
	*block
	number   int // its place among the file's blocks
	width    int // of its indentation
	depth    int // beneath the document
	parent   *clause
	children []*clause
}

func newClause(b *block) *clause {
	_, width := indent(b.source)
	return &clause{block: b, width: width}
}

// nesting is the chain of headings and clauses that are open at some point of a file.
type nesting struct {
	sections []*clause // the first is the document
	clauses  []*clause
	last     *clause
}

func newNesting() nesting {
	document := &clause{block: &block{}}
	return nesting{sections: []*clause{document}, last: document}
}

// add puts the next block in its place, and returns it as a clause. next is the marker of the block after it.
func (n *nesting) add(b *block, next numbering.Marker) *clause {
	c := newClause(b)
	n.close(c, next)
	if depth := c.hint.Depth; depth > 0 {
		n.reopen(depth - 1)
	}
	c.parent = n.innermost()
	c.parent.children, c.depth, n.last = append(c.parent.children, c), c.parent.depth+1, c

	// A definition such as `"Fees" means:` owns the items that complete it.
	defines := len(n.clauses) == 0 && next.Found() && next.Class != numbering.Numbered && strings.HasSuffix(strings.TrimRight(c.source, " *_"), ":")
	if c.level > 0 {
		n.sections, n.clauses = append(n.sections, c), nil
	} else if c.marker.Found() || defines || c.hint.Kind == headingHint {
		n.clauses = append(n.clauses, c)
	}
	return c
}

// depthFor returns how deep a block would go if it had no hint.
func (n nesting) depthFor(b block, next numbering.Marker) int {
	n.close(newClause(&b), next)
	return n.innermost().depth + 1
}

// close closes whatever cannot hold a block.
func (n *nesting) close(c *clause, next numbering.Marker) {
	switch {
	case c.level > 0:
		n.clauses = nil
		for len(n.sections) > 1 && n.sections[len(n.sections)-1].level >= c.level {
			n.sections = n.sections[:len(n.sections)-1]
		}
	case c.marker.Found():
		n.closeFor(c, next)
	default:
		n.closeWhile(func(open *clause) bool { return open.beyond(c) || open.beside(c) && !open.heads() })
	}
}

// reopen leaves open the last block and those above it, down to a depth.
func (n *nesting) reopen(depth int) {
	n.sections, n.clauses = nil, nil
	for c := n.last; c != nil; c = c.parent {
		switch {
		case c.depth > depth:
		case c.level > 0 || c.parent == nil:
			n.sections = append(n.sections, c)
		case len(n.sections) == 0:
			n.clauses = append(n.clauses, c)
		}
	}
	slices.Reverse(n.sections)
	slices.Reverse(n.clauses)
}

func (n *nesting) innermost() *clause {
	if len(n.clauses) > 0 {
		return n.clauses[len(n.clauses)-1]
	}
	return n.sections[len(n.sections)-1]
}

// closeFor closes the clauses that cannot hold a new one. Indentation decides first. At one
// indentation, a style that is already open means a sibling, and a new style means a subclause.
func (n *nesting) closeFor(c *clause, next numbering.Marker) {
	n.closeWhile(func(open *clause) bool { return open.beyond(c) })
	if n.continuesLetters(c, next) {
		c.marker.Class = numbering.Lettered
	}
	for i, open := range slices.Backward(n.clauses) {
		if open.beside(c) && open.marker.Found() && open.marker.Style == c.marker.Style {
			n.clauses = n.clauses[:i]
			return
		}
	}
	n.closeWhile(func(open *clause) bool { return open.beside(c) && !mayHold(open.marker, c.marker) })
}

func (n *nesting) closeWhile(ends func(open *clause) bool) {
	for len(n.clauses) > 0 && ends(n.clauses[len(n.clauses)-1]) {
		n.clauses = n.clauses[:len(n.clauses)-1]
	}
}

// continuesLetters tells the (i) that follows (h) from the (i) that comes before (ii).
func (n *nesting) continuesLetters(c *clause, next numbering.Marker) bool {
	m := c.marker
	if m.Class != numbering.Roman || len(m.Number) != 1 || strings.EqualFold(next.Number, m.Number+"i") {
		return false
	}
	for _, open := range slices.Backward(n.clauses) {
		switch before := open.marker; {
		case !open.beside(c) || before.Form != m.Form:
		case before.Class == numbering.Roman && !m.First() && strings.EqualFold(before.Number, "i"+m.Number):
			return false
		case before.Class == numbering.Lettered && before.Number == string(m.Number[0]-1):
			return true
		}
	}
	return false
}

// mayHold reports whether a clause can have a subclause of another style at its own indentation.
func mayHold(m, sub numbering.Marker) bool {
	switch {
	case m.Bullet && m.Class == numbering.Uncounted:
		return false
	case sub.Class != numbering.Numbered:
		return true
	case m.Class == numbering.Roman && m.Upper:
		return sub.Depth > 0
	case m.Class != numbering.Numbered:
		return false
	}
	return m.Depth < sub.Depth || m.Heads() && !sub.Heads()
}

// heads reports whether a clause goes on over the unmarked paragraphs that follow it, as a heading with no number does.
func (c *clause) heads() bool {
	return c.marker.Heads() || c.hint.Kind == headingHint && !c.marker.Found()
}

// One column either way is not a level: lists align " 9." with "10.".
func (c *clause) beyond(other *clause) bool { return c.width > other.width+1 }
func (c *clause) beside(other *clause) bool { return !c.beyond(other) && !other.beyond(c) }
