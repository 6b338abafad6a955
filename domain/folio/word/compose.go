package word

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/domain/folio"
)

// compose writes new blocks, which will follow a line, if any.
func (x *exporter) compose(w *writing, blocks []*block, after *line) {
	for _, b := range blocks {
		if b.rows != nil {
			x.composeTable(w, b)
			continue
		}
		if spacer := spacerAfter(after); spacer != nil { // the file parts its paragraphs with empty ones
			x.composeEmpty(w, spacer.child("pPr").contents(notCopied...))
		}
		x.composeParagraph(w, b, after, x.insertedMark())
	}
}

func spacerAfter(l *line) *paragraph {
	if l == nil || l.last().next == nil || l.last().next.next == nil {
		return nil
	} else if next := l.last().next; len(next.pieces) == 0 && next.look.Counter == nil && next.child("pPr").child("sectPr") == nil {
		return next
	}
	return nil
}

// notCopied are the properties that a new paragraph, row, cell or table does not take from its model.
var notCopied = strings.Fields("rPr sectPr pageBreakBefore vMerge tblHeader ins del moveFrom moveTo cellIns cellDel cellMerge " +
	"pPrChange rPrChange trPrChange tcPrChange tblPrChange tblGridChange")

func (x *exporter) insertedMark() string {
	if !x.tracked {
		return ""
	}
	return "<w:ins" + x.stamp() + "/>"
}

// original returns the line that a block was, if it has moved or the other side has deleted it.
func (x *exporter) original(b *block) *line {
	if b.source != nil || b.style != "" {
		return b.source
	}
	return cmp.Or(x.former[b.folio]...)
}

// model returns the line that a new block is to be set like.
func (x *exporter) model(b *block, after *line) *line {
	if b.style != "" {
		return nil
	} else if n := b.setting.Model.Number(); b.setting.Model != "" {
		return cmp.Or(cmp.Or(x.present[n]...), cmp.Or(x.former[n]...), x.alike[likenessOf(b.setting)])
	}
	return cmp.Or(x.original(b), x.alike[likenessOf(b.setting)], after)
}

func (x *exporter) propertiesOf(b *block, after *line) string {
	model := x.model(b, after)
	switch {
	case model == nil:
		return b.style
	case model.look.Counter != nil && b.setting.Counter == nil:
		return ""
	}
	return model.child("pPr").contents(notCopied...)
}

func (x *exporter) composeParagraph(w *writing, b *block, after *line, mark string) {
	model, original := x.model(b, after), x.original(b)
	if model != nil {
		mark += model.child("pPr").child("rPr").contents(notCopied...)
	}
	start, end := commentMarks(b.comments)
	var segments []segment
	if original != nil {
		segments = slices.DeleteFunc(x.plan(original, b), func(s segment) bool {
			return s.op == deleted || s.opaque != nil && (s.opaque.is("commentReference", "footnoteRef", "endnoteRef") || s.opaque.field != nil && s.opaque.field.end == nil)
		})
		start, end = x.takeBookmarks(original, start, end)
	} else {
		for _, s := range b.spans {
			like := typical(model, s.emphasis, b.name)
			segments = append(segments, newSegment(s, like, b.name))
		}
	}
	for i := range segments {
		segments[i].op = inserted
	}
	w.WriteString("<w:p>" + wrapped("pPr", x.propertiesOf(b, after)+wrapped("rPr", mark)) + start + x.runs(segments, nil) + end + "</w:p>")
	w.folios = append(w.folios, b.folio)
}

// takeBookmarks moves a line's to its copy, so that the references to it follow.
func (x *exporter) takeBookmarks(l *line, start, end string) (string, string) {
	for _, from := range l.kids {
		to := slices.IndexFunc(l.kids, func(e *element) bool {
			return from.name == "bookmarkStart" && e.name == "bookmarkEnd" && e.attr("id") == from.attr("id")
		})
		if to >= 0 {
			start, end = start+from.raw(), l.kids[to].raw()+end
			from.replace("")
			l.kids[to].replace("")
		}
	}
	return start, end
}

// typical returns the piece of a line that new text should look like: its longest, if it can of the same emphasis.
func typical(l *line, e emphasis, anyEmphasis bool) (best *piece) {
	score := func(p *piece) int {
		n := len(strings.TrimSpace(p.text))
		if n > 0 && p.wrapper == nil {
			n += 1 << 20
		}
		if n > 0 && (anyEmphasis || p.emphasis == e) {
			n += 1 << 21
		}
		return n
	}
	if l != nil {
		for _, p := range l.shown {
			if score(p) > 0 && (best == nil || score(p) > score(best)) {
				best = p
			}
		}
	}
	return best
}

func wrapped(name, content string) string {
	if content == "" {
		return ""
	}
	return "<w:" + name + ">" + content + "</w:" + name + ">"
}

func (x *exporter) composeEmpty(w *writing, properties string) {
	w.WriteString("<w:p>" + wrapped("pPr", properties+wrapped("rPr", x.insertedMark())) + "</w:p>")
	w.folios = append(w.folios, folio.NoFolio)
}

// formerRow returns the row that some blocks were in.
func (x *exporter) formerRow(blocks []*block) *element {
	for _, b := range blocks {
		if l := x.original(b); b.rows == nil && l != nil && l.container.name == "tc" {
			return l.above("tr")
		}
	}
	return nil
}

const textWidth = 9360

func (x *exporter) composeTable(w *writing, b *block) {
	var (
		was     *element
		columns = 1
	)
	for _, row := range b.rows {
		was = cmp.Or(was, x.formerRow(row))
		for _, inner := range row {
			columns = max(columns, inner.column)
		}
	}
	properties := `<w:tblW w:w="5000" w:type="pct"/><w:tblBorders>`
	for side := range strings.FieldsSeq("top left bottom right insideH insideV") {
		properties += `<w:` + side + ` w:val="single" w:sz="4" w:space="0" w:color="999999"/>`
	}
	properties += `</w:tblBorders><w:tblCellMar><w:left w:w="108" w:type="dxa"/><w:right w:w="108" w:type="dxa"/></w:tblCellMar>`
	grid := strings.Repeat(fmt.Sprintf(`<w:gridCol w:w="%d"/>`, textWidth/columns), columns)
	if table := was.above("tbl"); table != nil {
		properties, grid = table.child("tblPr").contents(notCopied...), table.child("tblGrid").contents(notCopied...)
	}
	w.WriteString("<w:tbl><w:tblPr>" + properties + "</w:tblPr><w:tblGrid>" + grid + "</w:tblGrid>")
	for _, row := range b.rows {
		if was != nil {
			x.composeRow(w, row, was)
			continue
		}
		cells := make([]cell, columns)
		for i := range cells {
			cells[i].Column = i + 1
		}
		x.composeCells(w, row, "", cells)
	}
	w.WriteString("</w:tbl>")
	x.composeEmpty(w, "") // or else Word would join it to a table that follows
}

func (x *exporter) composeRow(w *writing, blocks []*block, like *element) {
	like = cmp.Or(x.formerRow(blocks), like)
	x.composeCells(w, blocks, like.child("trPr").contents(notCopied...), cellsOf(like))
}

func (x *exporter) composeCells(w *writing, blocks []*block, properties string, cells []cell) {
	w.WriteString("<w:tr>" + wrapped("trPr", properties+x.insertedMark()))
	for i, share := range x.byCell(blocks, cells) {
		w.WriteString("<w:tc>" + wrapped("tcPr", cells[i].child("tcPr").contents(notCopied...)))
		if x.compose(w, share, nil); len(share) == 0 {
			x.composeEmpty(w, cells[i].child("p").child("pPr").contents(slices.Concat(notCopied, []string{"numPr"})...))
		}
		w.WriteString("</w:tc>")
	}
	w.WriteString("</w:tr>")
}
