package numbering

import (
	"slices"
	"strings"
)

// A series is the clauses that count together.
type series struct {
	before, after []*clause
	// owner is the clause, before the change, whose number begins each of theirs, as 5 begins 5.1.
	owner *clause
}

// lazy reports whether the series is typed "1. 1. 1.", for Markdown to count.
func (s *series) lazy() bool {
	if len(s.before) < 2 {
		return false
	}
	first, last := s.before[0], s.before[len(s.before)-1]
	return first.Label == "" && first.typed.script == digits && first.typed.depth == 0 && first.typed.opening == "" && first.typed.value == last.typed.value
}

// spans reports whether the series runs on from one unnumbered section into the next.
func (s *series) spans() bool {
	return len(s.before) > 1 && s.before[0].parent != s.before[len(s.before)-1].parent
}

// A spot is where the latest clause of a kind is looked for.
type spot struct {
	under *clause
	kind  kind
}

// findSeries gives the clauses of a document as it was their series and their addresses.
func (o outline) findSeries() {
	siblings, cousins := map[spot]*clause{}, map[spot]*clause{}
	numbered := slices.DeleteFunc(slices.Clone(o.clauses), func(c *clause) bool { return c.typed == nil })
	for _, c := range numbered {
		sibling, cousin := siblings[spot{c.parent, c.typed.kind}], cousins[spot{c.scope, c.typed.kind}]
		step := func(from *clause) int {
			if from == nil || from.typed.prefix != c.typed.prefix {
				return -1
			}
			return c.typed.value - from.typed.value
		}
		switch {
		case step(sibling) != 1 && step(cousin) == 1:
			c.series = cousin.series
		case step(sibling) >= 0:
			c.series = sibling.series
		default:
			c.series = &series{}
		}
		c.series.before = append(c.series.before, c)
		siblings[spot{c.parent, c.typed.kind}], cousins[spot{c.scope, c.typed.kind}] = c, c
	}

	type prefixed struct {
		parent *clause
		prefix string
	}
	owners := map[prefixed]*clause{} // for a "5.1" that stands beside its "5."
	for _, c := range numbered {
		if s := c.series; s.before[0] == c {
			if s.owner = owners[prefixed{c.parent, c.typed.prefix}]; c.typed.prefix == "" {
				s.owner = nil
			} else if prefixUnder(c.scope.address, c.typed.prefix) == c.typed.prefix {
				s.owner = c.scope
			}
			for i := 0; s.lazy() && i < len(s.before); i++ {
				s.before[i].counted = c.typed.withValue(c.typed.value + i)
			}
		}
		c.address = addressOf(c.counted, c.scope)
		owners[prefixed{c.parent, prefixUnder(c.address, "")}] = c
	}
}

// recount gives the clauses of a document as it is after a change their new numbers and addresses.
func (o outline) recount() {
	var typed []*clause
	for _, c := range o.clauses {
		if c.typed != nil && c.Label == "" {
			typed = append(typed, c)
		}
		if c.stays() {
			c.series = c.twin.series
		}
	}
	cousins := map[spot]*clause{}
	for _, c := range typed {
		if c.series == nil {
			c.join(cousins[spot{c.scope, c.typed.kind}])
		}
		c.series.after, cousins[spot{c.scope, c.counted.kind}] = append(c.series.after, c), c
	}
	for _, c := range typed {
		if c.series.after[0] == c {
			c.series.shift()
		}
	}
	for _, c := range o.clauses {
		if c.typed == nil {
			continue
		}
		if prefix := c.newPrefix(); prefix != "" {
			c.counted.prefix = prefix
		}
		c.address = addressOf(c.counted, c.scope)
	}
}

// stays reports whether a clause has a typed number, and keeps its place in its series.
func (c *clause) stays() bool {
	return c.typed != nil && c.Label == "" && c.twin != nil && c.twin.typed != nil && !c.Moved &&
		(c.arrival == nil || c.scope.within(c.arrival) || !c.twin.series.spans())
}

// join puts a clause that has arrived in the series of its nearest sibling of the same kind. Failing that, it takes up
// another kind that fits, or the series that runs through its section, or else it begins one.
func (c *clause) join(cousin *clause) {
	if c.twin != nil && c.twin.typed != nil && c.twin.typed.last == c.typed.last {
		c.typed.script, c.typed.value = c.twin.typed.script, c.twin.typed.value // only its old neighbours tell (i) from (i)
		c.counted = *c.typed
	}
	var like *clause
	if c.arrival == c {
		if like = c.nearest(func(s *clause) bool { return s.counted.kind == c.typed.kind }); like == nil {
			like = c.nearest(c.mayCopy)
		}
	}
	if like == nil && cousin != nil && cousin.series.spans() {
		like = cousin
	}
	switch {
	case like != nil && like.counted.kind != c.typed.kind:
		c.series, c.counted = like.series, like.counted
	case like != nil:
		c.series, c.counted.prefix = like.series, like.counted.prefix
	case c.twin != nil && c.twin.series != nil && c.twin.series.spans() && c.twin.scope.twin == c.scope:
		c.series = c.twin.series
	default:
		if c.series = (&series{}); c.Moved {
			c.counted = c.counted.withValue(1)
		}
	}
}

// mayCopy reports whether a clause takes up the kind of a sibling's number. A new one does if its own is another way to write that.
func (c *clause) mayCopy(sibling *clause) bool {
	n := c.typed
	switch {
	case c.Moved:
		return true
	case n.script != digits || sibling.twin == nil || sibling.counted.script == letters:
		return false
	case n.depth > 0:
		return n.depth == len(sibling.twin.address)
	}
	return n.value > 1
}

func (c *clause) nearest(fits func(*clause) bool) *clause {
	siblings := c.parent.children
	for distance := 1; distance < len(siblings); distance++ {
		for _, i := range [...]int{c.place - distance, c.place + distance} {
			if i >= 0 && i < len(siblings) && siblings[i].series != nil && fits(siblings[i]) {
				return siblings[i]
			}
		}
	}
	return nil
}

// shift moves each number by as many clauses as have come or gone before it, and so keeps any gaps.
func (s *series) shift() {
	if len(s.before) == 0 {
		for i, c := range s.after[1:] {
			c.counted = c.counted.withValue(s.after[i].counted.value + 1)
		}
		return
	}
	gone, lost := 0, make(map[*clause]int, len(s.before))
	for _, was := range s.before {
		if lost[was] = gone; was.twin == nil || was.twin.typed != nil && !was.twin.stays() {
			gone++
		}
	}
	come, previous := 0, s.before[0].counted.value-1
	valueOf := func(c *clause) int {
		if c.typed.last != c.twin.typed.last { // the same command has edited it
			return c.typed.value + come - lost[c.twin]
		}
		c.counted.script, c.counted.value = c.twin.typed.script, c.twin.typed.value
		return c.twin.counted.value + come - lost[c.twin]
	}
	for i, c := range s.after {
		switch next := s.after[min(i+1, len(s.after)-1)]; {
		case c.stays():
			previous = valueOf(c)
		case c.twin == nil && c.typed.kind == c.counted.kind && c.typed.value > previous && next.stays() && c.typed.value < valueOf(next):
			previous = c.typed.value // it fills a gap
		default:
			previous, come = previous+1, come+1
		}
		c.counted = c.counted.withValue(previous)
	}
}

// newPrefix returns how a number such as 5.1 now begins, or "" if that has not changed.
func (c *clause) newPrefix() string {
	switch s := c.series; {
	case s == nil || !strings.HasSuffix(c.counted.prefix, "."):
	case s.owner != nil && s.owner.twin != nil:
		return prefixUnder(s.owner.twin.address, c.counted.prefix)
	case len(s.before) == 0 && c.arrival != nil && (c.Moved || c.scope.within(c.arrival) || len(c.scope.address) == c.counted.depth-1):
		return prefixUnder(c.scope.address, c.counted.prefix)
	}
	return ""
}

// newLabel returns what a clause's text should open with.
func (c *clause) newLabel() string {
	if c.series.lazy() {
		return c.counted.withValue(c.series.before[0].typed.value).label()
	}
	return c.counted.label()
}
