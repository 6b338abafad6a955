package word

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"docket/domain/redline"
)

type op int

const (
	kept op = iota
	deleted
	inserted
)

// A segment is some text, or one piece that is none, and what becomes of it.
type segment struct {
	op op
	span
	opaque *piece
	like   *piece // whose formatting it has, but for its own emphasis
	// host is the piece that it is written in or after. With none, it goes after the wrapper, or else first in its paragraph.
	host    *piece
	wrapper *element
}

func newSegment(s span, like *piece, anyEmphasis bool) segment {
	if anyEmphasis && like != nil {
		s.emphasis = like.emphasis
	}
	return segment{op: inserted, span: s, like: like}
}

func whole(p *piece, o op) segment {
	s := segment{op: o, span: span{text: p.text, emphasis: p.emphasis}, like: p, host: p}
	if p.text == "" {
		s.opaque = p
	}
	return s
}

// edit makes a block's line say what the block does.
func (x *exporter) edit(b *block) {
	l := b.source
	x.kept[l.element] = true
	start, end := commentMarks(b.comments)
	if start != "" {
		putAtStart(l.paragraph, start)
	}
	if b.name && oneLine(l.text()) != oneLine(plain(b.spans)) || !b.name && !sameSpans(l.spans, withoutLinks(b.spans)) {
		var first []segment
		after := map[*element][]segment{}
		for _, s := range x.plan(l, b) {
			switch {
			case s.host != nil:
				x.segments[s.host] = append(x.segments[s.host], s)
			case s.wrapper != nil:
				after[s.wrapper] = append(after[s.wrapper], s)
			default:
				first = append(first, s)
			}
		}
		for _, p := range l.shown {
			if after[p.wrapper] != nil {
				p.wrapper.putAfter(x.runs(after[p.wrapper], nil))
				delete(after, p.wrapper)
			}
		}
		if first != nil {
			putAtStart(l.paragraph, x.runs(first, nil))
		}
	}
	if end != "" {
		l.last().putLast(end)
	}
}

func withoutLinks(spans []span) []span {
	spans = slices.Clone(spans)
	for i := range spans {
		spans[i].link = ""
	}
	return spans
}

func putAtStart(p *paragraph, text string) {
	if pPr := p.child("pPr"); pPr != nil {
		pPr.putAfter(text)
	} else {
		p.putFirst(text, 0)
	}
}

// A planner cuts a line into the segments that make it a block.
type planner struct {
	*line
	block    *block
	old      string
	owners   []*piece // of each byte of old
	wanted   []*span  // for each byte of the block's text
	segments []segment
	passed   int // of the line's pieces
}

// plan returns all of a line's pieces, and what is inserted among them, in order.
func (x *exporter) plan(l *line, b *block) []segment {
	p := planner{line: l, block: b}
	var old strings.Builder
	for _, shown := range l.shown {
		old.WriteString(shown.text)
		p.owners = append(p.owners, slices.Repeat([]*piece{shown}, len(shown.text))...)
	}
	p.old = old.String()
	margin, was, _ := margins(p.old)
	text := plain(b.spans)
	if b.name { // keep the line's own tabs and breaks
		if !strings.Contains(text, "\n") {
			text, _ = redline.Merge(oneLine(was), was, oneLine(text))
		}
		p.wanted = slices.Repeat([]*span{{}}, len(text))
	} else {
		for i, s := range b.spans {
			p.wanted = append(p.wanted, slices.Repeat([]*span{&b.spans[i]}, len(s.text))...)
		}
	}
	p.cut(0, len(margin), kept, -1)
	at, next := len(margin), 0
	for _, h := range append(redline.Phrases(was, text), redline.Hunk{From: len(was), To: len(was)}) {
		from, to := len(margin)+h.From, len(margin)+h.To
		p.cut(at, from, kept, next)
		next += from - at
		p.cut(from, to, deleted, -1)
		p.insert(from, to, h.Text, next)
		at, next = to, next+len(h.Text)
	}
	p.cut(at, len(p.old), kept, -1)
	p.passTo(nil)
	p.deleteEmptiedFields()
	return p.segments
}

// passTo keeps the pieces with no text that come before one.
func (p *planner) passTo(next *piece) {
	for ; p.passed < len(p.shown) && p.shown[p.passed] != next; p.passed++ {
		if piece := p.shown[p.passed]; piece.text == "" {
			p.segments = append(p.segments, whole(piece, kept))
		}
	}
}

// cut adds the old text between two offsets. If it is kept, and is the block's from the offset next, it takes the block's emphasis.
func (p *planner) cut(from, to int, o op, next int) {
	start := from
	var open segment
	for i, r := range p.old[from:to] {
		owner := p.owners[from+i]
		e := owner.emphasis
		if next >= 0 && !p.block.name && !unicode.IsSpace(r) {
			e = p.wanted[next+i].emphasis
		} else if open.host == owner && next >= 0 && !p.block.name && p.wanted[next+i].emphasis == open.emphasis {
			e = open.emphasis
		}
		if open.host != owner || open.emphasis != e {
			p.add(open, start, from+i)
			open, start = segment{op: o, span: span{emphasis: e}, like: owner, host: owner}, from+i
		}
	}
	p.add(open, start, to)
}

func (p *planner) add(s segment, from, to int) {
	if s.text = p.old[from:to]; s.text != "" {
		p.passTo(s.host)
		p.segments = append(p.segments, s)
	}
}

// insert adds the text that takes the place of the old between two offsets. It stays out of a link, a field or a
// content control that it only borders.
func (p *planner) insert(from, to int, text string, next int) {
	if text == "" {
		return
	}
	var before, after, replaced *piece
	if to > 0 {
		before = p.owners[to-1]
	}
	if to < len(p.owners) {
		after = p.owners[to]
	}
	if from < to {
		replaced = p.owners[from]
	}
	together := func(a, b *piece) bool { return a != nil && b != nil && a.wrapper == b.wrapper && a.field == b.field }
	place, inside := segment{host: before}, together(before, replaced) || together(before, after)
	switch {
	case before == nil || inside:
	case before.wrapper != nil:
		place = segment{wrapper: before.wrapper}
	case before.field != nil && before.field.end != nil && slices.Contains(p.shown, before.field.end):
		place.host = before.field.end
		p.passTo(place.host)
		p.segments, p.passed = append(p.segments, whole(place.host, kept)), p.passed+1
	}
	neighbours := []*piece{replaced, before, after}
	if replaced == nil && strings.HasSuffix(text, " ") {
		neighbours = []*piece{after, before}
	}
	neighbours = slices.DeleteFunc(neighbours, func(n *piece) bool {
		return n == nil || (n.wrapper != nil || n.field != nil) && (!inside || !together(n, before))
	})
	for start := 0; start < len(text); {
		s, end := *p.wanted[next+start], start+1
		for end < len(text) && p.wanted[next+end] == p.wanted[next+start] {
			end++
		}
		like := cmp.Or(neighbours...)
		if i := slices.IndexFunc(neighbours, func(n *piece) bool { return p.block.name || n.emphasis == s.emphasis }); i >= 0 {
			like = neighbours[i]
		} else if other := typical(p.line, s.emphasis, p.block.name); other != nil && (like == nil || other.emphasis == s.emphasis) {
			like = other
		}
		if s.text, start = text[start:end], end; like == nil { // an empty paragraph's mark says how text in it looks
			like = &piece{element: &element{parent: p.child("pPr")}}
		}
		added := newSegment(s, like, p.block.name)
		added.host, added.wrapper = place.host, place.wrapper
		p.segments = append(p.segments, added)
	}
}

// deleteEmptiedFields deletes the code of a field that would show nothing, as Word would fill it again.
func (p *planner) deleteEmptiedFields() {
	cut, left := map[*field]bool{}, map[*field]bool{}
	for _, s := range p.segments {
		if s.host != nil && s.host.text != "" && s.host.field != nil {
			cut[s.host.field], left[s.host.field] = cut[s.host.field] || s.op == deleted, left[s.host.field] || s.op != deleted
		}
	}
	for i, s := range p.segments {
		if s.opaque != nil && cut[s.opaque.field] && !left[s.opaque.field] && s.opaque.field.end != nil {
			p.segments[i].op = deleted
		}
	}
}

func (x *exporter) deleteLine(l *line) {
	for _, p := range l.shown {
		if p.text != "" || !p.is("footnoteRef", "endnoteRef") && (p.field == nil || p.field.end != nil) {
			x.segments[p] = []segment{whole(p, deleted)}
		}
	}
	x.markParagraph(l.last(), "del")
}
