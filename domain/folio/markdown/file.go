package markdown

import (
	"cmp"
	"maps"
	"strings"

	"docket/domain/folio/numbering"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
)

// A piece is what one block of an export is meant to be.
type piece struct {
	kind   hintKind // or none, for a content block and for a heading
	level  int      // of a heading
	depth  int
	name   string
	module string // the name of the one that a clause opens
	fields jsontext.Value

	gap, open, indent, text string
}

// A file is an export. It reads each piece as an import would, and adds a hint only where that would get it wrong.
type file struct {
	front  string
	title  string
	titled bool // the first piece is the document's own heading
	pieces []piece
}

func (f file) String() string {
	blocks := make([]block, len(f.pieces))
	s := scanner{reached: map[numbering.Style]string{}}
	parted := false // the last block had to be parted from the one before
	for i, p := range f.pieces {
		last := i == len(f.pieces)-1
		if parted { // a clause that has lost its number would run on into this one
			p.gap = cmp.Or(p.gap, "\n")
		}
		blocks[i] = p.block(&s, last)
		parted = blocks[i].gap != p.gap
		p.explain(&blocks[i], !last && f.pieces[i+1].depth > p.depth)
	}
	top := f.place(blocks)
	front, _ := frontMatter(f.front)
	if f.titled && !isTitled(front, top) {
		blocks[0].hint.Kind = titleHint
	}
	var out strings.Builder
	for _, b := range blocks {
		b.writeTo(&out)
	}
	body := out.String()
	if !f.titled && f.misleads(front, top, body) {
		body = (&hint{Kind: documentHint, Name: &f.title}).String() + "\n" + body
	}
	if f.front != "" {
		return f.front + "\n" + body
	}
	return body
}

// misleads reports whether an import would take some part of a document with no heading for its title,
// its front matter or a byte-order mark.
func (f file) misleads(front []folio.Outline, top []*clause, body string) bool {
	if title := titleOfFile(front, top); isTitled(front, top) || title != "" && title != f.title {
		return true
	}
	mistaken, _ := frontMatter(body)
	return len(front) == 0 && (len(mistaken) > 0 || body == "" || strings.HasPrefix(body, "\ufeff"))
}

// block returns the block that a piece is written as: as it is if an import would take it whole, and else enclosed by hints.
func (p piece) block(s *scanner, last bool) block {
	if p.kind == moduleHint || p.kind == frontMatterHint {
		s.previous = ""
		return block{gap: p.gap}
	}
	sources := []string{p.open + indented(p.text, p.indent)}
	if p.level > 0 {
		sources = append(sources, strings.Repeat("#", p.level)+" "+p.name)
	}
	for _, source := range sources {
		for _, gap := range []string{p.gap, cmp.Or(p.gap, "\n")} {
			trial := *s
			trial.reached = maps.Clone(s.reached)
			b, whole := trial.scanBlock(gap, source)
			if text, _ := b.text(); whole && b.level == p.level && (p.level > 0 || text == p.text) && (last || trial.closer == "") {
				*s = trial
				return b
			}
		}
	}
	b := block{gap: p.gap, hint: hint{Until: "end", indent: p.open + p.indent}}
	b.hint.indent = b.hint.indent[:min(len(b.hint.indent), maxIndent)]
	for strings.Contains(p.text, b.hint.end()) {
		b.hint.Until += "!"
	}
	b.enclose(indented(p.text, b.hint.indent))
	s.previous = ""
	return b
}

// scanBlock reads some lines, and reports whether they are exactly one block.
func (s *scanner) scanBlock(gap, source string) (b block, whole bool) {
	if gap != "" {
		s.scan("")
	}
	for line := range strings.SplitSeq(source, "\n") {
		switch r, found := s.scan(line); {
		case r == opens && !whole:
			b, whole = found, true
		case r == underlines && whole:
			b.level = found.level
		case !whole, r == opens, r == hints:
			return b, false
		}
	}
	b.gap, b.source = gap, source
	return b, whole
}

// explain hints at a piece's kind, name and fields, where its text does not give them.
func (p piece) explain(b *block, hasChildren bool) {
	var name string
	switch b.hint.Kind = p.kind; {
	case p.level > 0:
		_, name, _ = b.heading()
	case p.kind == frontMatterHint:
		name = frontMatterName
	case p.kind == dataHint:
		var fields jsontext.Value
		if name, fields, _ = b.hint.table(p.text); p.fields != nil && !folio.SameJSON(fields, p.fields) {
			b.hint.Fields = p.fields
		}
	case p.kind == headingHint:
		if name = nameInHeading(p.text); hasChildren && Heading(p.text) != "" {
			b.hint.Kind = ""
		}
	default:
		if name = NameOf(p.text); p.name == "" {
			name = "" // a block with no name goes by its text
		}
		if p.kind == clauseHint && p.module != NameOf(p.text) {
			b.hint.Module = &p.module
		} else if p.kind == clauseHint && hasChildren && Heading(p.text) == "" {
			b.hint.Kind = ""
		}
	}
	if name != p.name {
		b.hint.Name = &p.name
	}
}

// place hints at the depth of each block that an import would put elsewhere, and returns the outermost.
func (f file) place(blocks []block) []*clause {
	open := newNesting()
	for i := range blocks {
		b, depth := &blocks[i], f.pieces[i].depth
		var next numbering.Marker
		if i+1 < len(blocks) {
			next = blocks[i+1].marker
		}
		if open.depthFor(*b, next) != depth {
			b.hint.Depth = depth
			b.hint.Rule = b.level == 0 && b.source != "" && open.sections[len(open.sections)-1].depth >= depth
		}
		open.add(b, next)
	}
	return open.sections[0].children
}

func (b *block) writeTo(out *strings.Builder) {
	out.WriteString(b.gap)
	space := b.hint.indent
	if b.hint.Until == "" {
		space, _ = indent(b.source)
	}
	if line := b.hint.String(); line != "" {
		out.WriteString(space + line + "\n")
	}
	if b.hint.Rule {
		out.WriteString(space + rule + "\n")
	}
	if b.source != "" {
		out.WriteString(b.source + "\n")
	}
	if b.hint.Until != "" {
		out.WriteString(space + b.hint.end() + "\n")
	}
}
