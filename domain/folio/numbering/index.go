package numbering

import (
	"cmp"
	"slices"
	"strings"
)

// An index finds the clause that a reference meant, before a change.
type index struct {
	root     *clause
	cited    map[citation]entry
	children map[citation]*clause // by scope and last part
}

type citation struct {
	from          *clause
	word, address string
}

type entry struct {
	*clause
	// weight is the length of its topmost series. Of two clauses with one address, the one in the longer is meant.
	weight int
	// long says that the address has its scope's before it, as "II.5" has, though the clause can stand alone.
	long bool
}

// anyWord stands for whichever word a clause's number comes with.
const anyWord = "*"

// indexOf enters each clause under every unnumbered section above it, so that a schedule's own clause 1 is found from inside it.
func indexOf(o outline) index {
	x := index{o.clauses[0], map[citation]entry{}, map[citation]*clause{}}
	for _, c := range o.clauses {
		if c.typed == nil {
			continue
		}
		top := c
		for !standsAlone(top.counted, top.scope) {
			top = top.scope
		}
		e, word := entry{clause: c, weight: len(top.series.before)}, ""
		if top.typed.worded() {
			word = top.typed.form
		} else if top.typed.depth > 0 && top.series.owner != nil {
			e.weight = len(top.series.owner.series.before)
		}
		x.enter(e, word, c.address)
		if e.long = true; top == c && c.scope.typed != nil && c.typed.depth == 0 {
			x.enter(e, "", slices.Concat(c.scope.address, c.address))
		}
		if key := (citation{from: c.scope, address: c.counted.last}); x.children[key] == nil {
			x.children[key] = c
		}
	}
	return x
}

func (x index) enter(e entry, word string, address []string) {
	joined := strings.Join(address, ".")
	for above := e.parent; above != nil; above = above.parent {
		if above.typed != nil && above != e.scope || above == e.scope && above != x.root && len(e.address) > 1 {
			continue
		}
		if key := (citation{above, word, joined}); x.cited[key].weight < e.weight {
			x.cited[key] = e
		}
		if key := (citation{above, anyWord, joined}); word != "" && x.cited[key].weight < e.weight {
			x.cited[key] = e
		}
	}
}

// find returns the clause that a reference in some clause means, and how many of its parts name that. The rest are in its text.
func (x index) find(r *reference, in *clause) (_ entry, used int) {
	var scopes []*clause
	if r.under != nil {
		above, used := x.find(r.under, in)
		if above.clause == nil || used < len(r.under.parts) {
			return entry{}, 0
		}
		if scopes = []*clause{above.clause}; r.beside {
			scopes[0] = above.scope
		}
	}
	if r.main {
		in = x.root
	}
	for ; r.under == nil && in != nil; in = in.parent {
		scopes = append(scopes, in)
	}
	if r.plain == 0 || r.under != nil && r.plain == 1 {
		return x.descend(scopes, r.parts)
	}
	for _, word := range []string{r.word, "", anyWord} {
		for _, from := range scopes {
			for used := len(r.parts); used >= r.plain; used-- {
				if e := x.cited[citation{from, word, strings.Join(r.parts[:used], ".")}]; e.clause != nil {
					return e, used
				}
			}
		}
	}
	return entry{}, 0
}

// descend follows parts such as (b)(ii) down from the first scope that has the first of them.
func (x index) descend(scopes []*clause, parts []string) (found entry, used int) {
	for _, scope := range scopes {
		for ; used < len(parts); used++ {
			child := x.children[citation{from: cmp.Or(found.clause, scope), address: parts[used]}]
			if child == nil {
				break
			}
			found.clause = child
		}
		if used > 0 {
			break
		}
	}
	return found, used
}
