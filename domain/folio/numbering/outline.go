package numbering

import (
	"slices"
	"strings"
)

// A Clause is a part of a document, which may or may not have a number.
type Clause struct {
	ID, Parent string
	// Opening is its heading, or else its text.
	Opening string
	// Label is the number that a word processor gives it, which is no part of its text.
	Label string
	// Moved says that the change moved it, and not just something above it.
	Moved bool
}

// A clause is one as it stands before a change, or after it.
type clause struct {
	Clause
	parent   *clause
	children []*clause
	place    int     // among its siblings
	scope    *clause // the nearest above it that has a number, or else the root
	twin     *clause // itself, on the other side of the change
	arrival  *clause // what was inserted or moved, if this is that or is beneath it

	typed   *number  // as its opening or its label has it, if at all
	counted number   // as it counts: the third of "1. 1. 1." is 3, and after a change this is its new number
	address []string // how it is cited: 2, 3 and a for "2.3(a)"
	series  *series
}

// An outline is a document's clauses, in reading order.
type outline struct {
	clauses []*clause
	byID    map[string]*clause
}

func outlineOf(clauses []Clause) outline {
	o := outline{make([]*clause, len(clauses)), make(map[string]*clause, len(clauses))}
	lastLetter := map[*clause]*number{} // by parent
	for i := range clauses {
		c := &clause{Clause: clauses[i], parent: o.byID[clauses[i].Parent]}
		if o.clauses[i], o.byID[c.ID] = c, c; c.parent == nil {
			continue
		}
		c.place, c.parent.children, c.scope = len(c.parent.children), append(c.parent.children, c), c.parent
		if c.parent.typed == nil && c.parent.scope != nil {
			c.scope = c.parent.scope
		}
		if c.typed = c.read(); c.typed == nil {
			continue
		}
		n := c.typed
		if before := lastLetter[c.parent]; n.script == numerals && before != nil && before.form == n.form && before.upper == n.upper {
			if value := letterValue(n.last); value == before.value+1 || value == before.value { // the (i) after (h)
				n.script, n.value = letters, value
			}
		}
		if c.counted = *n; n.script == letters {
			lastLetter[c.parent] = n
		}
	}
	return o
}

func (c *clause) read() *number {
	if c.Label != "" {
		if isDigits(c.Label) {
			return numberOf(c.Label + ".")
		}
		return numberOf(c.Label)
	}
	n := numberOf(c.Opening)
	if n != nil && (n.value > 9999 || n.depth > 0 && n.opening == "" && strings.Trim(c.Opening[n.end:], " *_") == "") {
		return nil // an amount
	}
	return n
}

// within reports whether the clause is the given one or beneath it.
func (c *clause) within(ancestor *clause) bool {
	for c != nil && c != ancestor {
		c = c.parent
	}
	return c != nil
}

// addressOf returns how a clause with some number is cited, beneath a scope.
func addressOf(n number, scope *clause) []string {
	if standsAlone(n, scope) {
		return n.parts()
	}
	return slices.Concat(scope.address, n.parts())
}

// standsAlone reports whether a number is cited without those above it, as 3.1 is, and the 5 beneath Article II.
func standsAlone(n number, scope *clause) bool {
	return n.depth > 0 || n.worded() || scope.typed == nil ||
		n.script == digits && n.form != "()" && len(scope.address) == 1 && !isDigits(scope.address[0])
}
