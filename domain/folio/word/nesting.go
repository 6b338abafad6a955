package word

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"docket/domain/folio"
	"docket/domain/folio/markdown"
	"docket/domain/folio/numbering"
)

// A clause is a line, a table, a row or the notes, with all that the file puts under it.
type clause struct {
	*line    // none for one that has a role
	role     folio.Role
	name     string
	cell     folio.Place
	children []*clause
	series   string // what its number has in common with its siblings'
	typed    string // its number, if that is in its text
}

func (c *clause) walk(visit func(*clause)) {
	visit(c)
	for _, child := range c.children {
		child.walk(visit)
	}
}

// maxClauseDepth leaves room for tables in the deepest clause.
const maxClauseDepth = 16

// nest arranges lines under their headings, clauses, tables and notes.
func nest(lines []*line) *clause {
	root := &clause{}
	open, made := []*clause{root}, map[*element]*clause{}
	inBody := func(c *clause) {
		open = open[:min(c.depthAmong(open), maxClauseDepth)]
		parent := open[len(open)-1]
		if parent.children = append(parent.children, c); c.line != nil && (c.series != "" || c.look.Heading > 0) {
			open = append(open, c)
		}
	}
	var put func(c *clause, container *element)
	holder := func(e *element, c *clause, place func()) *clause {
		if made[e] == nil {
			made[e] = c
			place()
		}
		return made[e]
	}
	put = func(c *clause, container *element) {
		var parent *clause
		switch container.name {
		case "body":
			inBody(c)
			return
		case "tc":
			row, table := container.above("tr"), container.above("tbl")
			newRow, newTable := &clause{role: folio.Row}, &clause{role: folio.Table}
			of := holder(table, newTable, func() {
				newTable.cell = cellAround(table)
				put(newTable, containerOf(table))
			})
			parent = holder(row, newRow, func() { of.children = append(of.children, newRow) })
		default:
			notes := &clause{role: folio.Notes, name: strings.ToUpper(container.name[:1]) + container.name[1:] + "s"}
			parent = holder(container.parent, notes, func() { root.children = append(root.children, notes) })
		}
		parent.children = append(parent.children, c)
	}
	for _, l := range lines {
		c := &clause{line: l}
		c.readNumber(open)
		put(c, l.container)
	}
	return root
}

func containerOf(e *element) *element { return e.above("tc", "body", "footnote", "endnote") }

func cellAround(e *element) folio.Place {
	if tc := containerOf(e); tc.name == "tc" {
		cells := cellsOf(tc.above("tr"))
		return cells[slices.IndexFunc(cells, func(c cell) bool { return c.element == tc })].Place
	}
	return folio.Place{}
}

// typedNumber returns the number that a text opens with, if any, and what it has in common with its siblings'.
func typedNumber(text string) (label, series string) {
	m := numbering.MarkerOf(text)
	if m.Class == numbering.Uncounted {
		return "", ""
	}
	return m.Label, fmt.Sprint(m.Style)
}

var placeholder = regexp.MustCompile(`%\d`)

func (c *clause) readNumber(open []*clause) {
	if counter := c.look.Counter; counter != nil && counter.Pattern != "" {
		c.series = fmt.Sprint(counter.Digits[len(counter.Digits)-1].Format, placeholder.ReplaceAllString(counter.Pattern, "#"))
		return
	}
	c.typed, c.series = typedNumber(c.text())
	for _, o := range open[1:] { // the (i) that follows (h) is a letter
		if i := strings.IndexAny(c.typed, "ivxIVX"); i >= 0 && o.typed == c.typed[:i]+string(c.typed[i]-1)+c.typed[i+1:] {
			c.series = o.series
		}
	}
}

// depthAmong returns how many of the open clauses hold a new one.
func (c *clause) depthAmong(open []*clause) int {
	closing := func(ends func(*clause) bool) int {
		n := len(open)
		for n > 1 && ends(open[n-1]) {
			n--
		}
		return n
	}
	if c.line == nil {
		return closing(func(o *clause) bool { return o.look.Heading == 0 && !o.isTitle() })
	}
	inList := func(o *clause) bool {
		return o.line != nil && o.look.Counter != nil && c.look.Counter != nil && o.look.Counter.List == c.look.Counter.List
	}
	section := closing(func(o *clause) bool { return o.look.Heading == 0 })
	first, sibling := slices.IndexFunc(open, inList), slices.IndexFunc(open[section:], func(o *clause) bool { return o.series == c.series })
	switch {
	case first > 0:
		return max(first, closing(func(o *clause) bool { return !inList(o) || len(o.look.Counter.Digits) >= len(c.look.Counter.Digits) }))
	case c.look.Heading > 0:
		return closing(func(o *clause) bool { return o.look.Heading == 0 || o.look.Heading >= c.look.Heading })
	case c.series != "" && sibling >= 0:
		return section + sibling
	case c.series != "":
		return closing(func(o *clause) bool { return o.look.Heading == 0 && o.indent > c.indent })
	}
	apart := c.look.Align == "center" || c.isTitle() && !slices.ContainsFunc(joined(c.spans), func(s span) bool { return !s.bold })
	return closing(func(o *clause) bool {
		if o.isTitle() {
			return o.look.Heading == 0 && (apart || c.indent < o.indent)
		}
		return apart || c.indent <= o.indent
	})
}

// isTitle reports whether a line is a few words that are no sentence.
func (l *line) isTitle() bool {
	text := l.text()
	words := len(strings.Fields(text))
	return words > 0 && words <= 12 && utf8.RuneCountInString(text) <= 120 && !strings.ContainsAny(text[len(text)-1:], ":;,") &&
		(words <= 5 || !strings.HasSuffix(text, "."))
}

// A drafter makes outlines of clauses, and numbers their folios in reading order.
type drafter struct {
	next int
	// folios has the number of each paragraph's, by its index.
	folios []int
	// counter translates one of the file's into the document's.
	counter func(*folio.Counter) *folio.Counter
}

func (d *drafter) outline(c *clause, parent, depth int) folio.Outline {
	number := d.next
	o := folio.Outline{Body: folio.Body{Kind: folio.Module, Name: c.name}, Layout: &folio.Layout{Block: 1, Depth: depth, Word: &folio.Look{Parent: parent}}}
	switch d.next++; {
	case c.line == nil:
		o.Layout.OwnName, o.Layout.OwnText, o.Layout.Word.Place = true, true, c.cell
		o.Layout.Word.Role = c.role
	case c.isTitle() && (len(c.children) > 0 || c.look.Heading > 0 && c.series == "" && c.container.name == "body"):
		o.Name = oneLine(c.text())
		d.take(c.line, &o, number)
	case len(c.children) > 0:
		o.Layout.Block, o.Layout.OwnText = 0, true
		o.Children = []folio.Outline{d.content(c.line, number, depth+1)}
	default:
		d.next--
		return d.content(c.line, parent, depth)
	}
	for _, child := range c.children {
		o.Children = append(o.Children, d.outline(child, number, depth+1))
	}
	return o
}

func (d *drafter) content(l *line, parent, depth int) folio.Outline {
	o := folio.Outline{Body: folio.Body{Kind: folio.Content, Text: markdownOf(l.spans)}, Layout: &folio.Layout{Block: 1, Depth: depth, Word: &folio.Look{Parent: parent}}}
	o.Name = markdown.NameOf(o.Text)
	d.take(l, &o, d.next)
	d.next++
	return o
}

func (d *drafter) take(l *line, o *folio.Outline, number int) {
	d.folios[l.index], o.Layout.Word.Place, o.Layout.Word.Counter = number, l.look.Place, l.look.Counter
	if d.counter != nil && l.look.Counter != nil {
		o.Layout.Word.Counter = d.counter(l.look.Counter)
	}
}
