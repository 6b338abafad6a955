package word

import (
	"cmp"
	"slices"
	"strings"

	"docket/domain/folio"
)

// tracking is the revisions, if any, that inserted and deleted something. A move is one of each.
type tracking struct{ ins, del *element }

// within adds those that some properties record.
func (t tracking) within(properties *element) tracking {
	return tracking{cmp.Or(properties.child("ins", "moveTo", "cellIns"), t.ins), cmp.Or(properties.child("del", "moveFrom", "cellDel"), t.del)}
}

// A view is a way to read a file. It says which revisions are taken as accepted, and the rest are taken as rejected.
type view func(revision *element) bool

func allAccepted(*element) bool { return true }
func allRejected(*element) bool { return false }

func (v view) shows(t tracking) bool {
	return (t.ins == nil || v(t.ins)) && (t.del == nil || !v(t.del))
}

// A paragraph is one w:p.
type paragraph struct {
	*element
	index     int
	container *element
	next      *paragraph // if one follows it directly
	look      folio.Look
	indent    int
	pieces    []*piece
	// mark is of the paragraph's end, and around of its row or its cell.
	mark, around tracking
}

// ownText is what the paragraph said before its revisions, whatever became of its mark and of those round it.
func (p *paragraph) ownText() string {
	var l line
	if view(allRejected).shows(p.around) {
		l.add(p, allRejected)
	}
	return plain(trimmed(l.spans))
}

// A piece is one child of a run. One that is no text, such as a picture or a field's code, has none.
type piece struct {
	*element
	text string
	emphasis
	tracking
	// reformatted is the revision, if any, that changed its emphasis from was.
	reformatted *element
	was         emphasis
	wrapper     *element // the link, simple field or content control that it is in
	field       *field
}

func (p *piece) run() *element { return p.parent }

// A field is a complex one, with all its pieces. It has no end if it goes on into the next paragraph.
type field struct {
	pieces []*piece
	end    *piece
}

func (f *File) readParagraph(e, container *element, around surroundings) *paragraph {
	p := &paragraph{element: e, index: len(f.paragraphs), container: container, pieces: f.piecesOf(e), around: around.tracking}
	p.mark = tracking{}.within(e.child("pPr").child("rPr"))
	p.look, p.indent = f.look(e)
	p.look.Column, p.look.Span = around.cell.Column, around.cell.Span
	f.paragraphs = append(f.paragraphs, p)
	return p
}

var breaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ")

func textOf(e *element) string {
	switch {
	case e.is("t", "delText"):
		return breaks.Replace(e.chars)
	case e.is("tab", "ptab"):
		return "\t"
	case e.name == "cr", e.name == "br" && cmp.Or(e.attr("type"), "textWrapping") == "textWrapping":
		return "\n"
	case e.name == "noBreakHyphen":
		return "‑"
	}
	return ""
}

func (f *File) piecesOf(p *element) (pieces []*piece) {
	var (
		outermost *field
		inCode    []bool // for each field that is open
		read      func(*element, piece)
	)
	add := func(e *element, like piece) {
		like.element, like.text = e, textOf(e)
		p, boundary := &like, e.attr("fldCharType")
		if boundary == "begin" && len(inCode) < maxNesting {
			if inCode = append(inCode, true); len(inCode) == 1 {
				outermost = &field{}
			}
		}
		if slices.Contains(inCode, true) {
			p.text = ""
		}
		switch last := len(inCode) - 1; {
		case last < 0 && boundary != "":
			p.field = &field{} // it began in an earlier paragraph
		case last >= 0:
			p.field, outermost.pieces = outermost, append(outermost.pieces, p)
			if inCode[last] = inCode[last] && boundary != "separate"; boundary == "end" {
				if inCode = inCode[:last]; last == 0 {
					outermost.end = p
				}
			}
		}
		pieces = append(pieces, p)
	}
	read = func(e *element, like piece) {
		switch e.name {
		case "r":
			rPr := e.child("rPr")
			like.emphasis, like.reformatted = f.emphasis(rPr), rPr.child("rPrChange")
			like.was = f.emphasis(like.reformatted.child("rPr"))
			for _, kid := range e.kids {
				if kid != rPr {
					add(kid, like)
				}
			}
			return
		case "ins", "moveTo":
			like.ins = e
		case "del", "moveFrom":
			like.del = e
		case "hyperlink", "fldSimple", "sdt":
			like.wrapper = cmp.Or(like.wrapper, e)
		case "sdtContent", "smartTag", "customXml", "dir", "bdo":
		default:
			return
		}
		for _, kid := range e.kids {
			read(kid, like)
		}
	}
	for _, kid := range p.kids {
		read(kid, piece{})
	}
	return pieces
}

// A line is a paragraph as a reader sees it in some view: one w:p, or several whose marks between them are gone.
// It goes by the one that has its text, so that it is the same in each view.
type line struct {
	*paragraph
	parts []*paragraph
	shown []*piece
	spans []span
}

// lines returns those that have text or a number, and one for each cell that has neither.
func (f *File) lines(v view) (lines []*line) {
	var (
		all    []*line
		open   = &line{}
		filled = map[*element]bool{}
	)
	for _, p := range f.paragraphs {
		if !v.shows(p.around) {
			continue
		}
		open.add(p, v)
		if ends := v.shows(p.mark); ends || p.next == nil {
			if open.close(); open.text() != "" || ends && open.look.Counter != nil {
				filled[p.container] = true
			} else {
				open.spans = nil
			}
			all, open = append(all, open), &line{}
		}
	}
	for _, l := range all {
		if l.spans != nil || l.container.name == "tc" && !filled[l.container] {
			lines, filled[l.container] = append(lines, l), true
		}
	}
	return lines
}

func (l *line) add(p *paragraph, v view) {
	l.parts = append(l.parts, p)
	for _, piece := range p.pieces {
		if v.shows(piece.tracking) {
			s := span{text: piece.text, emphasis: piece.emphasis}
			if piece.reformatted != nil && !v(piece.reformatted) {
				s.emphasis = piece.was
			}
			l.shown, l.spans = append(l.shown, piece), append(l.spans, s)
		}
	}
}

func (l *line) close() {
	l.paragraph, l.spans = l.last(), append([]span{}, trimmed(l.spans)...)
	var first *piece
	for _, p := range l.shown {
		if strings.TrimSpace(p.text) != "" && (first == nil || first.tracking != tracking{} && p.tracking == tracking{}) {
			first = p
		}
	}
	for _, p := range l.parts {
		if first != nil && first.start > p.start {
			l.paragraph = p
		}
	}
}

func (l *line) last() *paragraph { return l.parts[len(l.parts)-1] }

func (l *line) text() string {
	if l == nil {
		return ""
	}
	return plain(l.spans)
}

// authors returns those of the revisions in and around the line, once each.
func (l *line) authors() (names []string) {
	if l == nil {
		return nil
	}
	note := func(revisions ...*element) {
		const most = 10
		for _, r := range revisions {
			if r != nil && len(names) < most && !slices.Contains(names, r.attr("author")) {
				names = append(names, r.attr("author"))
			}
		}
	}
	for _, p := range l.parts {
		if p != l.paragraph && !slices.ContainsFunc(p.pieces, func(piece *piece) bool { return slices.Contains(l.shown, piece) }) {
			continue // a neighbour that is wholly inserted or deleted
		}
		for _, piece := range p.pieces {
			note(piece.ins, piece.del, piece.reformatted)
		}
		if note(p.around.ins, p.around.del); len(names) == 0 && p != l.last() {
			note(p.mark.ins, p.mark.del)
		}
	}
	return names
}

// labels returns what Word shows before each of some lines.
func labels(lines []*line) map[*line]string {
	var count folio.Count
	labels := map[*line]string{}
	for _, l := range lines {
		if l.look.Counter != nil {
			labels[l] = count.Next(l.look.Counter)
		}
	}
	return labels
}
