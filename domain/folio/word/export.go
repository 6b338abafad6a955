package word

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/domain/folio"
)

// A Draft is what an export is to say.
type Draft struct {
	Folios   []folio.Folio // in reading order
	Comments []folio.Remark
	// Author and Time are those of the revisions.
	Author string
	Time   time.Time
}

// An exporter makes a file say what some blocks do.
type exporter struct {
	*File
	Draft
	tree    map[int]*node
	tracked bool
	lastID  int
	folios  []int // of the file's paragraphs

	// These are by folios' numbers. A folio's former line is one that the file has, but has deleted.
	present, former map[int][]*line
	firstOf         map[int]*block
	first           *block
	alike           map[string]*line // by how they are numbered

	lineAt map[*paragraph]*line
	kept   map[*element]bool // the paragraphs and the rows that stay where they are
	marked map[*paragraph]bool
	// segments say what becomes of the pieces that change.
	segments map[*piece][]segment
}

// Export writes a draft into the file that was last received, as tracked changes. With no such file, it writes a new one.
// It also returns the number of the folio of each of the result's paragraphs.
func Export(base *File, as folio.Round, draft Draft) (_ []byte, paragraphs []int, err error) {
	x := &exporter{
		File: base, Draft: draft, tree: treeOf(draft.Folios), tracked: base != nil,
		present: map[int][]*line{}, former: map[int][]*line{}, firstOf: map[int]*block{}, alike: map[string]*line{},
		lineAt: map[*paragraph]*line{}, kept: map[*element]bool{}, marked: map[*paragraph]bool{}, segments: map[*piece][]segment{},
	}
	if base == nil {
		if x.File, err = blankFile(); err != nil {
			return nil, nil, err
		}
	}
	var (
		body  []*block
		notes [][]*block
	)
	if root := x.tree[0]; root.IsWord() {
		body = wordBlocks(root, &notes)
	} else {
		body = markdownBlocks(root, 0, 0)
	}
	lines := x.survey(as, slices.Concat(body, slices.Concat(notes...)))
	if err := x.addComments(draft.Comments); err != nil {
		return nil, nil, err
	}
	for _, blocks := range notes {
		body = append(body, x.fillNotes(blocks)...)
	}
	x.fill(x.main.root.child("body"), body)
	x.deleteTheRest(lines)
	x.rewriteRuns()
	data, err := x.write()
	return data, x.paragraphsWritten(), err
}

// survey finds each block's line in the file, and returns all of its lines.
func (x *exporter) survey(as folio.Round, blocks []*block) []*line {
	for _, p := range x.parts {
		x.lastID = max(x.lastID, p.highestID)
	}
	for i := range x.paragraphs {
		x.folios = append(x.folios, as.Folio(i))
	}
	lines := x.lines(allAccepted)
	for _, l := range lines {
		x.present[x.folios[l.index]] = append(x.present[x.folios[l.index]], l)
		for _, p := range l.parts {
			x.lineAt[p] = l
		}
	}
	for _, l := range x.lines(allRejected) {
		x.former[x.folios[l.index]] = append(x.former[x.folios[l.index]], l)
	}
	used := map[int]int{}
	for _, outer := range blocks {
		outer.walk(func(b *block) {
			if own := x.present[b.folio]; used[b.folio] < len(own) {
				b.source = own[used[b.folio]]
				x.alike[likenessOf(b.setting)] = cmp.Or(x.alike[likenessOf(b.setting)], b.source)
			}
			used[b.folio]++
			x.first, x.firstOf[b.folio] = cmp.Or(x.first, b), cmp.Or(x.firstOf[b.folio], b)
		})
	}
	return lines
}

func likenessOf(s folio.Setting) string {
	if s.Counter == nil {
		return fmt.Sprint(s.Heading, s.Column > 0, s.Align)
	}
	return fmt.Sprint(s.Counter.List, len(s.Counter.Digits))
}

// stamp returns the attributes of a new revision or comment.
func (x *exporter) stamp() string {
	x.lastID++
	return fmt.Sprintf(` w:id="%d" w:author="%s" w:date="%s"`, x.lastID, escape(x.Author), x.Time.UTC().Format("2006-01-02T15:04:00Z"))
}

// anchor returns the paragraph or the table, directly in a container, that a block already is.
func (x *exporter) anchor(b *block, container *element) (at *element) {
	if b.rows == nil {
		renumbered := b.source != nil && b.style == "" && b.setting.Model.Number() != b.folio && levelOf(b.setting.Counter) != levelOf(b.source.look.Counter)
		if b.source != nil && b.source.container == container && !renumbered {
			return b.source.element
		}
		return nil
	}
	b.walk(func(inner *block) {
		if inner.source != nil && at == nil {
			at = outermost(inner.source.element, "tbl", func(table *element) bool { return containerOf(table) == container })
		}
	})
	return at
}

func outermost(from *element, name string, is func(*element) bool) *element {
	for from = from.above(name); from != nil && !is(from); {
		from = from.above(name)
	}
	return from
}

// inOrder leaves of some anchors the most that are in the file's order. The rest have moved.
func inOrder(anchors []*element) []*element {
	starts, kept := slices.Repeat([]int{-1}, len(anchors)), make([]*element, len(anchors))
	for i, e := range anchors {
		if e != nil {
			starts[i] = int(e.start)
		}
	}
	for _, i := range rising(starts) {
		kept[i] = anchors[i]
	}
	return kept
}

// fill edits those of a container's blocks that it has, and inserts the others among them.
func (x *exporter) fill(container *element, blocks []*block) {
	anchors := make([]*element, len(blocks))
	for i, b := range blocks {
		anchors[i] = x.anchor(b, container)
	}
	var (
		after   *element
		last    *line
		waiting []*block
	)
	for i, at := range inOrder(anchors) {
		b := blocks[i]
		if at == nil {
			waiting = append(waiting, b)
			continue
		}
		if b.rows == nil {
			at = b.source.parts[0].element
		}
		if after == nil {
			x.insert(container, at.start, waiting, last)
		} else {
			x.insert(container, after.end, waiting, last)
		}
		if after, last, waiting = at, b.source, nil; b.rows != nil {
			x.fillTable(at, b.rows)
		} else {
			after = b.source.last().element
			x.edit(b)
		}
	}
	switch {
	case last != nil && x.endsWith(last, waiting):
	case after != nil:
		x.insert(container, after.end, waiting, last)
	case len(waiting) > 0:
		_, end := container.inside()
		if section := container.child("sectPr"); section != nil {
			end = section.start
		}
		x.insert(container, end, waiting, nil)
	}
}

// endsWith deals with the mark that ends a container, which Word can neither insert nor delete. If what follows the last line
// that stays is set as that is, the mark between them is tracked in its stead. It reports whether it has inserted the blocks.
func (x *exporter) endsWith(last *line, blocks []*block) bool {
	end := last.last()
	properties := func(p *paragraph) string { return p.child("pPr").contents("rPr") }
	if end.mark != (tracking{}) || end.child("pPr").child("sectPr") != nil {
		return false
	}
	if len(blocks) > 0 {
		final := blocks[len(blocks)-1]
		if end.next != nil || final.rows != nil || containerEnd(end) != end.element || x.propertiesOf(final, last) != properties(end) {
			return false
		}
		x.markParagraph(end, "ins")
		var w writing
		x.compose(&w, blocks[:len(blocks)-1], last)
		x.composeParagraph(&w, final, last, "")
		w.putAt(end.part, end.end)
		return true
	}
	final := end
	for ; final.next != nil; final = final.next {
		if l := x.lineAt[final.next]; l == nil || x.folios[l.index] == folio.NoFolio || final.next.mark != (tracking{}) {
			return false
		}
	}
	if final != end && containerEnd(final) == final.element && properties(final) == properties(end) {
		x.markParagraph(end, "del")
		x.marked[final] = true
	}
	return false
}

// containerEnd returns the last paragraph or table of a paragraph's container.
func containerEnd(p *paragraph) *element {
	for _, e := range slices.Backward(p.container.kids) {
		if e.is("p", "tbl", "sdt") {
			return e
		}
	}
	return nil
}

func (x *exporter) insert(container *element, at int32, blocks []*block, after *line) {
	if len(blocks) > 0 {
		var w writing
		x.compose(&w, blocks, after)
		w.putAt(container.part, at)
	}
}

func (x *exporter) fillTable(table *element, rows [][]*block) {
	anchors := make([]*element, len(rows))
	for i, row := range rows {
		(&block{rows: [][]*block{row}}).walk(func(b *block) {
			if b.source != nil && anchors[i] == nil {
				anchors[i] = outermost(b.source.element, "tr", func(tr *element) bool { return tr.above("tbl") == table })
			}
		})
	}
	anchors = inOrder(anchors)
	neighbour := cmp.Or(anchors...)
	at := neighbour.start
	for i, row := range rows {
		if anchors[i] == nil {
			var w writing
			x.composeRow(&w, row, neighbour)
			w.putAt(table.part, at)
			continue
		}
		neighbour, at, x.kept[anchors[i]] = anchors[i], anchors[i].end, true
		cells := cellsOf(neighbour)
		for j, blocks := range x.byCell(row, cells) {
			x.fill(cells[j].element, blocks)
		}
	}
}

// byCell shares a row's blocks among some cells: each to the one that it is in, else to that of its column, else with the one before it.
func (x *exporter) byCell(blocks []*block, cells []cell) [][]*block {
	shares, at := make([][]*block, len(cells)), 0
	for _, b := range blocks {
		own := slices.IndexFunc(cells, func(c cell) bool { return c.element != nil && x.anchor(b, c.element) != nil })
		if own < 0 {
			own = slices.IndexFunc(cells, func(c cell) bool { return c.Column == b.column })
		}
		at = max(at, own)
		shares[at] = append(shares[at], b)
	}
	return shares
}

// fillNotes puts a block that is in no note in that of its neighbour. It returns them all if the file has none of their notes.
func (x *exporter) fillNotes(blocks []*block) []*block {
	var (
		notes   []*element
		shares  = map[*element][]*block{}
		waiting []*block
	)
	for _, b := range blocks {
		var note *element
		b.walk(func(inner *block) {
			if inner.source != nil {
				note = cmp.Or(note, inner.source.above("footnote", "endnote"))
			}
		})
		if waiting = append(waiting, b); note != nil && shares[note] == nil {
			notes = append(notes, note)
		} else if note == nil && len(notes) > 0 {
			note = notes[len(notes)-1]
		}
		if note != nil {
			shares[note], waiting = append(shares[note], waiting...), nil
		}
	}
	for _, note := range notes {
		x.fill(note, shares[note])
	}
	return waiting
}

// deleteTheRest deletes each line that no block has kept, and each row of which that is true.
func (x *exporter) deleteTheRest(lines []*line) {
	for _, l := range lines {
		if x.kept[l.element] || x.folios[l.index] == folio.NoFolio {
			continue
		}
		x.deleteLine(l)
		for row := l.above("tr"); row != nil && !x.kept[row]; row = row.above("tr") {
			x.kept[row] = true
			mark, properties := "<w:del"+x.stamp()+"/>", row.child("trPr")
			switch {
			case properties.child("trPrChange") != nil:
				properties.child("trPrChange").putBefore(mark)
			case properties != nil:
				properties.putLast(mark)
			case row.child("tblPrEx") != nil:
				row.child("tblPrEx").putAfter("<w:trPr>" + mark + "</w:trPr>")
			default:
				row.putFirst("<w:trPr>"+mark+"</w:trPr>", propertiesRank)
			}
		}
	}
}

// markParagraph tracks a paragraph's mark as an "ins" or a "del", unless it ends a section.
func (x *exporter) markParagraph(p *paragraph, kind string) {
	pPr := p.child("pPr")
	if x.marked[p] || pPr.child("sectPr") != nil {
		return
	}
	x.marked[p] = true
	mark, rPr := "<w:"+kind+x.stamp()+"/>", pPr.child("rPr")
	switch {
	case rPr.child("ins") != nil:
		rPr.child("ins").putAfter(mark)
	case rPr != nil:
		rPr.putFirst(mark, 0)
	case pPr.child("pPrChange") != nil:
		pPr.child("pPrChange").putBefore("<w:rPr>" + mark + "</w:rPr>")
	case pPr != nil:
		pPr.putLast("<w:rPr>" + mark + "</w:rPr>")
	default:
		p.putFirst("<w:pPr><w:rPr>"+mark+"</w:rPr></w:pPr>", propertiesRank)
	}
}

// paragraphsWritten returns the folio of each paragraph of the result, in the order in which Read finds them.
func (x *exporter) paragraphsWritten() (folios []int) {
	paragraphs := x.paragraphs
	for _, story := range x.stories {
		story.sortSplices()
		upTo := func(offset int32) {
			for ; len(paragraphs) > 0 && paragraphs[0].part == story && paragraphs[0].start < offset; paragraphs = paragraphs[1:] {
				folios = append(folios, x.folios[paragraphs[0].index])
			}
		}
		for _, s := range story.splices {
			upTo(s.from)
			folios = append(folios, s.folios...)
		}
		upTo(story.root.end)
	}
	return folios
}

// A writing is new XML, and the folios of the paragraphs in it.
type writing struct {
	strings.Builder
	folios []int
}

func (w *writing) putAt(p *part, at int32) {
	p.splices = append(p.splices, splice{from: at, to: at, text: w.String(), folios: w.folios})
}
