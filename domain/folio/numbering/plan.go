package numbering

import (
	"slices"
	"strings"

	"docket/domain/redline"
)

// A Plan says what a change to a document's outline does to its texts.
// Every text is taken to cite clauses by the numbers that they had before the change.
type Plan struct {
	before, after outline
	index         index
	names         func(name string) bool
}

// NewPlan compares a document's clauses, in reading order, before and after a change. It returns nil if no number is affected.
// The texts are all of the document's, from which it learns what the document calls itself.
func NewPlan(before, after []Clause, texts []string) *Plan {
	p := &Plan{before: outlineOf(before), after: outlineOf(after), names: namesOf(after[0].Opening, texts)}
	for _, c := range p.after.clauses {
		if c.twin = p.before.byID[c.ID]; c.twin != nil {
			c.twin.twin = c
		}
		if c.parent != nil {
			c.arrival = c.parent.arrival
		}
		if c.Moved || c.twin == nil && c.parent.twin != nil {
			c.arrival = c
		}
	}
	p.before.findSeries()
	p.after.recount()
	affected := func(c *clause) bool {
		return c.typed != nil && (c.twin == nil || c.Moved || !slices.Equal(c.address, c.twin.address))
	}
	if !slices.ContainsFunc(p.before.clauses, affected) && !slices.ContainsFunc(p.after.clauses, affected) {
		return nil
	}
	p.index = indexOf(p.before)
	return p
}

// namesOf returns a test of whether "the X" is this document: its title is X, or it says "this X" somewhere.
func namesOf(title string, texts []string) func(string) bool {
	var names map[string]bool
	return func(name string) bool {
		if names == nil {
			names = map[string]bool{strings.ToLower(title): true}
			for _, text := range texts {
				for _, m := range ownName.FindAllStringSubmatch(text, -1) {
					names[strings.ToLower(m[1])] = true
				}
			}
		}
		name = strings.ToLower(name)
		return name != "" && (names[name] || strings.HasSuffix(strings.ToLower(title), " "+name))
	}
}

// A Revision is what has to change in one text.
type Revision struct {
	Hunks []redline.Hunk
	// Broken lists the references to clauses that have gone, such as "section 5". The hunks mark them in the text.
	Broken []string
}

// Apply returns the revised text.
func (r Revision) Apply(text string) string {
	var out strings.Builder
	at := 0
	for _, h := range r.Hunks {
		out.WriteString(text[at:h.From] + h.Text)
		at = h.To
	}
	return out.String() + text[at:]
}

func (r *Revision) replace(text string, from, to int, with string) {
	if text[from:to] != with {
		r.Hunks = append(r.Hunks, redline.Hunk{From: from, To: to, Text: with})
	}
}

// A newcomer is a clause that was written for an insertion, and so may cite itself by the number that its author gave it.
type newcomer struct {
	typed, now []string
	divided    bool // it has subclauses
}

// Revise brings up to date a text of some clause, or one that is proposed for it.
func (p *Plan) Revise(id, text string) (r Revision) {
	c := p.after.byID[id]
	var self newcomer
	if top := c.arrival; c.twin == nil && top.typed != nil {
		self = newcomer{addressOf(*top.typed, top.scope.asItWas()), top.address, len(top.children) > 0}
	}
	from := 0
	if n := numberOf(text); n != nil && c.Label == "" {
		if from = n.end; c.series != nil && n.prefix+n.last == c.typed.prefix+c.typed.last && c.newLabel() != c.typed.label() {
			r.replace(text, n.at, n.end, c.newLabel())
		}
	}
	p.cite(&r, text, from, c, self)
	return r
}

// ReviseInsertion brings up to date a text of a clause that is only proposed, beneath some parent. Its own numbers are
// left until it is inserted. The opening is the proposed clause's, and divided says that it has subclauses.
func (p *Plan) ReviseInsertion(parent, opening string, divided bool, text string) (r Revision) {
	c := p.after.byID[parent]
	var self newcomer
	if n := numberOf(opening); n != nil {
		scope := c
		if c.typed == nil && c.scope != nil {
			scope = c.scope
		}
		self = newcomer{addressOf(*n, scope.asItWas()), addressOf(*n, scope), divided}
	}
	from := 0
	if n := numberOf(text); n != nil {
		from = n.end
	}
	p.cite(&r, text, from, c, self)
	return r
}

// asItWas returns a clause as it was before the change or, for a new one, the nearest above it.
func (c *clause) asItWas() *clause {
	for c.twin == nil {
		c = c.parent
	}
	return c.twin
}

func (p *Plan) cite(r *Revision, text string, from int, in *clause, self newcomer) {
	var listed map[string]bool
	references := referencesIn(text, from, p.names)
	for _, ref := range references {
		written := text[ref.at:ref.end]
		if n := len(self.typed); n > 0 && len(ref.parts) >= n && slices.Equal(ref.parts[:n], self.typed) && (ref.this || self.divided && len(ref.parts) > n) {
			r.replace(text, ref.at, ref.end, respell(written, n, self.now))
			continue
		}
		if ref.plain == 0 && ref.under == nil {
			if listed == nil {
				listed = inlineItems(text, from, references)
			}
			if listed[ref.parts[0]] || in.twin == nil && in.arrival.children != nil {
				continue // it means an item of this very text, or of the new clause
			}
		}
		switch was, used := p.index.find(ref, in.asItWas()); {
		case was.clause == nil:
		case was.twin == nil:
			r.Broken = append(r.Broken, ref.word+" "+written)
			r.replace(text, ref.at, ref.end, gone+written+"]")
		case was.twin.typed != nil:
			r.replace(text, ref.at, ref.end, recite(written, ref, was, used, in))
		}
	}
}

// recite writes a reference again for where its clause now is.
func recite(written string, ref *reference, was entry, used int, in *clause) string {
	now := was.twin
	switch {
	case ref.plain == 0 || ref.under != nil && ref.plain == 1:
		scope, stillThere := was.clause, true
		var parts []string
		for range used {
			stillThere = stillThere && scope.twin != nil && scope.twin.typed != nil && scope.scope.twin == scope.twin.scope
			if stillThere {
				parts = slices.Insert(parts, 0, scope.twin.counted.last)
			}
			scope = scope.scope
		}
		if stillThere && (ref.under != nil || in.within(scope.twin)) {
			return respell(written, used, parts)
		}
		return respell("0"+strings.TrimLeft(written[citedPart.FindAllStringIndex(written, used)[used-1][1]:], `\)`), 1, now.address)
	case was.long && standsAlone(now.counted, now.scope) && now.counted.depth == 0:
		return respell(written, used, slices.Concat(now.scope.address, now.address))
	}
	return respell(written, used, now.address)
}

// inlineItems finds the items that a text lists within its sentences, such as the (b) in "(a) fees and (b) taxes".
func inlineItems(text string, from int, references []*reference) map[string]bool {
	cited := map[int]bool{}
	for _, ref := range references {
		cited[ref.at] = true
	}
	items := map[string]bool{}
	for _, at := range inlineItem.FindAllStringIndex(text[from:], -1) {
		if !cited[from+at[0]+1] {
			items[citedPart.FindString(text[from+at[0]:from+at[1]])] = true
		}
	}
	return items
}
