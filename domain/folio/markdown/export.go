package markdown

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/folio/numbering"

	"docket/domain/folio"
)

// Export writes a document's folios, given in reading order, as Markdown that imports as the same tree. A folio that
// stands where it was imported is written as it was found. One that is new, or has a new parent, follows its neighbours.
func Export(folios []folio.Folio) string {
	w := writer{children: map[folio.ID][]*folio.Folio{}, settled: settled(folios)}
	for i := range folios[1:] {
		f := &folios[i+1]
		w.children[f.ParentID] = append(w.children[f.ParentID], f)
		if text := asFrontMatter(f); text != "" {
			w.front, w.file.front = f, text
		}
	}
	w.root(&folios[0])
	return w.file.String()
}

// A setting is how a folio is written at some place in the tree if it has no layout of its own there.
type setting struct {
	indent  string
	depth   int  // in the file
	level   int  // of a heading
	clauses bool // it stands among clauses, where a heading would cut the contract in two
	tight   bool // they have no blank lines between them
}

// A writer chooses the Markdown for each folio.
type writer struct {
	children map[folio.ID][]*folio.Folio
	settled  map[folio.ID]bool
	front    *folio.Folio
	file     file
	block    int  // the number of the last block written, or -1 for a new one
	clause   bool // whether that began with a marker
}

// settled finds the folios whose layouts still describe their places: those under the same ancestors
// as in the file. An import numbers folios in reading order, so their ids and depths give the file's tree.
func settled(folios []folio.Folio) map[folio.ID]bool {
	imported := make([]*folio.Folio, 0, len(folios))
	for i := range folios {
		if folios[i].Layout != nil {
			imported = append(imported, &folios[i])
		}
	}
	slices.SortFunc(imported, func(a, b *folio.Folio) int { return cmp.Or(len(a.ID)-len(b.ID), cmp.Compare(a.ID, b.ID)) })
	found, lastAt := make(map[folio.ID]bool, len(imported)), map[int]folio.ID{}
	for _, f := range imported {
		found[f.ID] = f.Kind == folio.Root || found[f.ParentID] && f.ParentID == lastAt[f.Layout.Depth-1]
		lastAt[f.Layout.Depth] = f.ID
	}
	return found
}

func (w *writer) root(f *folio.Folio) {
	children, at := w.children[f.ID], setting{depth: 1, level: 1}
	if w.front != nil {
		if w.block = 1; children[0] == w.front && w.front.Name == frontMatterName {
			children = children[1:] // it needs nothing to mark its place
		}
	}
	w.file.title, w.file.titled = f.Name, f.Layout == nil || f.Layout.Level > 0
	if w.file.titled {
		at = w.section(f, at)
	} else {
		at.level = 2
	}
	w.siblings(children, at)
}

func (w *writer) siblings(folios []*folio.Folio, at setting) {
	// New modules with no number, such as a contract's schedules, can have headings where no clause follows them.
	headed := len(folios)
	for ; !at.clauses && headed > 0; headed-- {
		if f := folios[headed-1]; f.Kind != folio.Module || f.Layout != nil || NameOf(f.Name) != "" {
			break
		}
	}
	// What comes before the first settled one follows that one; the rest follow the one before.
	if i := slices.IndexFunc(folios, func(f *folio.Folio) bool { return w.settled[f.ID] && f.Kind != folio.Data }); i >= 0 {
		at = w.like(folios[i], at)
	}
	for i, f := range folios {
		if i == headed {
			at.clauses, at.indent = false, ""
		}
		switch at = w.like(f, at); {
		case f == w.front:
			w.write(f, at, piece{kind: frontMatterHint})
		case f.Kind == folio.Data:
			w.table(f, at)
		case f.Kind == folio.Content:
			w.content(f, at, piece{})
		default:
			w.module(f, at)
		}
	}
}

func (w *writer) content(f *folio.Folio, at setting, p piece) {
	p.text, p.indent = tidy(f.Text), at.indent
	if w.settled[f.ID] {
		p.open, p.indent = f.Layout.Open, f.Layout.Indent
	}
	w.write(f, at, p)
}

func (w *writer) table(f *folio.Folio, at setting) {
	if w.settled[f.ID] {
		at.indent = f.Layout.Indent
	}
	w.write(f, at, piece{kind: dataHint, text: asTable(f.Name, f.Fields), indent: at.indent, fields: f.Fields})
}

func (w *writer) module(f *folio.Folio, at setting) {
	children, inner := w.children[f.ID], at
	inner.depth, inner.level = at.depth+1, at.level+1
	// beneath sets subclauses under a line, which they are indented from if it is an item of a list.
	beneath := func(line string) {
		inner.clauses = true
		if m := numbering.MarkerOf(line); m.Found() && !m.Heads() {
			inner.indent += "    "
		}
	}
	var source string
	if f.Layout != nil {
		source = f.Layout.Source
	}
	switch {
	case len(children) > 0 && OpensWith(*f, *children[0]):
		own := children[0]
		if f.Layout == nil || !own.Leads(*f) {
			w.unsettle(children)
		}
		w.content(own, at, piece{kind: clauseHint, module: f.Name})
		inner, children = w.like(own, inner), children[1:]
		beneath(own.Text)
	case strings.TrimSpace(f.Name) == "":
		w.write(f, at, piece{kind: moduleHint})
		if f.Layout == nil || f.Layout.Block == 0 { // it has lost the clause that opened it
			w.unsettle(children)
		}
	case w.settled[f.ID] && f.Layout.Level > 0, source == "" && !at.clauses:
		inner = w.section(f, at)
	default:
		line := headingFor(f.Name, source)
		if line != source && (source == "" || !numbering.MarkerOf(line).Found()) {
			w.unsettle(children)
		}
		w.write(f, at, piece{kind: headingHint, text: line, indent: at.indent})
		beneath(line)
	}
	w.siblings(children, inner)
}

// section writes a heading, and returns the setting of what is under it.
func (w *writer) section(f *folio.Folio, at setting) setting {
	p := piece{level: min(at.level, 6)}
	if w.settled[f.ID] && f.Layout.Level > 0 {
		p.level, p.text = f.Layout.Level, f.Layout.Open+f.Name+f.Layout.Close
	} else if f.Kind == folio.Module {
		w.unsettle(w.children[f.ID])
	}
	if p.text == "" && strings.HasSuffix(f.Name, " #") { // which would otherwise be read as closing the heading
		p.text = strings.Repeat("#", p.level) + " " + f.Name + " #"
	}
	w.write(f, at, p)
	return setting{depth: at.depth + 1, level: p.level + 1}
}

// unsettle drops the layout of folios whose clause has lost its number, as their indentation would then read as code.
func (w *writer) unsettle(folios []*folio.Folio) {
	for _, f := range folios {
		if w.settled[f.ID] {
			w.settled[f.ID] = false
			w.unsettle(w.children[f.ID])
		}
	}
}

// like returns the setting of a sibling that is to look like f.
func (w *writer) like(f *folio.Folio, at setting) setting {
	switch {
	case !w.settled[f.ID] || f.Kind == folio.Data:
	case f.Layout.Level > 0:
		at.level, at.indent, at.clauses = f.Layout.Level, "", false
	case f.Kind == folio.Content || f.Layout.Source != "":
		at.indent, at.tight = f.Layout.Open+f.Layout.Indent, f.Layout.Gap == "" && f.Layout.Block > 1
		at.clauses = at.clauses || numbering.MarkerOf(f.Text+f.Layout.Source).Class != numbering.Uncounted
	case len(w.children[f.ID]) > 0 && w.children[f.ID][0].Leads(*f):
		at = w.like(w.children[f.ID][0], at)
	default:
		at.clauses = true // it was one, though its own text has gone
	}
	return at
}

func (w *writer) write(f *folio.Folio, at setting, p piece) {
	clause, block := numbering.MarkerOf(strings.TrimLeft(p.text, " \t")).Found(), -1
	if f.Layout != nil && f.Layout.Block > 0 && f != w.front {
		block = f.Layout.Block
	}
	switch {
	case block == w.block+1:
		p.gap = f.Layout.Gap
	case w.block != 0 && (!at.tight || !clause || !w.clause):
		p.gap = "\n"
	}
	p.name, p.depth = f.Name, at.depth
	w.file.pieces = append(w.file.pieces, p)
	w.block, w.clause = block, clause
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// tidy returns a text as a file can hold it: with plain line ends, and no blank lines round it.
func tidy(text string) string {
	lines := strings.Split(lineEnds.Replace(text), "\n")
	for len(lines) > 0 && strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	for len(lines) > 0 && strings.TrimSpace(lines[len(lines)-1]) == "" {
		lines = lines[:len(lines)-1]
	}
	return strings.Join(lines, "\n")
}
