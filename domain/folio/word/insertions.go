package word

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/folio"
)

// An inserter walks the file's own tree, and finds a place in the document's for each part that is new.
type inserter struct {
	*reception
	unitOf map[*paragraph]*unit
	labels map[*line]string
	// last is the latest folio that the walk has met, and that stays.
	last  *node
	found map[*clause]survey
}

// A survey says whether anything in a clause is in the document already, and how large the clause is.
type survey struct {
	known bool
	size  int
}

// maxInsertion is the size above which a new clause is proposed in parts.
const maxInsertion = 200 << 10

func (r *reception) proposeInsertions() {
	var lines []*line
	in := inserter{reception: r, unitOf: map[*paragraph]*unit{}, last: r.tree[0], found: map[*clause]survey{}}
	for _, u := range r.units {
		if in.unitOf[u.paragraph] = u; u.after != nil {
			lines = append(lines, u.after)
		}
	}
	if !slices.ContainsFunc(lines, func(l *line) bool { return r.folios[l.index] == folio.NoFolio }) {
		return
	}
	root := nest(lines)
	in.labels = labels(lines)
	in.survey(root)
	in.visit(root, nil, 0)
}

func (in *inserter) survey(c *clause) (s survey) {
	const perFolio = 300
	if s.size = perFolio; c.line != nil {
		s = survey{in.folios[c.index] != folio.NoFolio, perFolio + len(c.text())}
	}
	for _, child := range c.children {
		beneath := in.survey(child)
		s = survey{s.known || beneath.known, s.size + beneath.size}
	}
	in.found[c] = s
	return s
}

// visit takes a clause's children. holder is the folio that the clause is, if it has a role.
func (in *inserter) visit(c *clause, holder *node, depth int) {
	for _, child := range c.children {
		s := in.found[child]
		switch {
		case !s.known && child.line != nil && child.spans == nil: // an empty cell of a row that we added
			continue
		case !s.known && (s.size <= maxInsertion || child.role == folio.Row):
			in.insert(child, holder, depth+1)
			continue
		case child.line == nil:
			in.visit(child, in.holderOf(child), depth+1)
			continue
		case in.folios[child.index] == folio.NoFolio:
			in.insert(&clause{line: child.line, series: child.series}, holder, depth+1)
		default:
			in.last = cmp.Or(in.tree[in.folios[child.index]], in.last)
		}
		in.visit(child, nil, depth+1)
	}
}

// holderOf returns the folio of a table, a row or the notes, by one of its children's.
func (in *inserter) holderOf(c *clause) *node {
	for _, child := range c.children {
		var f *node
		if child.line == nil {
			f = in.holderOf(child)
		} else {
			f = in.tree[in.folios[child.index]]
		}
		if f != nil && f.parent != nil && f.parent.setting.Role == c.role {
			return f.parent
		}
	}
	return nil
}

// place returns where to put something so that it is read next: in its holder, or else as near as can be to its depth in the file.
func (in *inserter) place(c *clause, holder *node, depth int) (parent, after *node) {
	after = in.last
	if holder != nil || c.role == folio.Notes {
		parent = cmp.Or(holder, in.tree[0])
		for after != nil && after.parent != parent {
			after = after.parent
		}
		return parent, after
	}
	for above := after; above != nil; above = above.parent {
		if above.setting.Role != "" {
			after = above
		}
	}
	stays := func(f *node) bool { return !in.gone[f.ID.Number()] }
	if after.parent == nil || after == in.last && after.Kind == folio.Module && (depth > after.depth || slices.ContainsFunc(after.children, stays)) {
		return after, nil
	}
	for after.depth > max(depth, 1) {
		siblings := after.parent.children
		if slices.ContainsFunc(siblings[slices.Index(siblings, after)+1:], stays) {
			break
		}
		after = after.parent
	}
	return after.parent, after
}

func (in *inserter) insert(c *clause, holder *node, depth int) {
	var (
		by    blame
		first *line
		memo  string
	)
	c.walk(func(d *clause) {
		if d.line != nil {
			by.add(blame{in.unitOf[d.paragraph].authors(), in.untracked[d.paragraph]})
			first, memo = cmp.Or(first, d.line), cmp.Or(memo, in.memos[d.paragraph])
		}
	})
	parent, after := in.place(c, holder, depth)
	number := in.next
	var outline folio.Outline
	if in.isWord() {
		outline = in.outline(c, parent.ID.Number(), parent.depth+1)
	} else {
		outline = in.asMarkdown(c)
	}
	change, anchor := outline.Insertion(), parent.ID
	if change.ParentID = parent.ID; after != nil {
		change.AfterID, anchor = after.ID, after.ID
	}
	in.propose(first.index, anchor, change, by, memo).Folios = outline.Placed(in.id, number, change.ParentID, change.AfterID)
}

// asMarkdown makes the outline of a clause for a document that began as Markdown, where a number is part of its text.
func (in *inserter) asMarkdown(c *clause) folio.Outline {
	var lines []*line
	content := func() folio.Outline {
		text := strings.Replace(joinLines(lines), "\t", " ", 1)
		if label := in.labels[lines[0]]; c.line != nil && label != "" {
			text = strings.Replace(label, "•", "-", 1) + " " + text
		}
		for _, l := range lines {
			in.folios[l.index] = in.next
		}
		in.next++
		return folio.Outline{Body: folio.Body{Kind: folio.Content, Text: text}}
	}
	if c.line == nil {
		c.walk(func(d *clause) {
			if d.line != nil {
				lines = append(lines, d.line)
			}
		})
		return content()
	} else if lines = []*line{c.line}; len(c.children) == 0 {
		return content()
	}
	o := folio.Outline{Body: folio.Body{Kind: folio.Module}}
	if in.next++; c.isTitle() {
		o.Name, in.folios[c.index] = oneLine(in.labels[c.line]+" "+c.text()), in.next-1
	} else {
		o.Children = append(o.Children, content())
	}
	for _, child := range c.children {
		o.Children = append(o.Children, in.asMarkdown(child))
	}
	return o
}

// adoptNewLines gives a folio of Markdown the new rows of its table, and any new paragraph between two of its own.
func (r *reception) adoptNewLines() {
	tables := map[*element]int{}
	for _, u := range r.units {
		if n, table := r.folios[u.index], u.above("tbl"); n != folio.NoFolio && table != nil {
			tables[table] = n
		}
	}
	adopt := func(u *unit, n int) {
		r.folios[u.index] = n
		r.blame(n, u.authors(), r.untracked[u.paragraph])
	}
	last, between := folio.NoFolio, []*unit{}
	for _, u := range r.units {
		if n, known := tables[u.above("tbl")]; known && r.folios[u.index] == folio.NoFolio {
			adopt(u, n)
		}
		n := r.folios[u.index]
		if n == folio.NoFolio {
			between = append(between, u)
			continue
		}
		for _, u := range between {
			if n == last {
				adopt(u, n)
			}
		}
		last, between = n, nil
	}
}
