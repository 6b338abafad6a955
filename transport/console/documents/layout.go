package documents

import (
	"cmp"
	"fmt"
	"html"
	"slices"

	"github.com/a-h/templ"

	"docket/domain/folio"
	"docket/transport/console/ui"
)

// A row of the page is a card with what is proposed and said of it. One with an insertion is where that would land.
type row struct {
	card
	edits     []proposal
	insertion *proposal
	struckBy  []string // the proposals that would remove it with a module that it is in
	remarks   []remark
}

// layOut puts each edit on its folio, and each insertion where it would land: past everything beneath the folio that it follows.
func layOut(cards []card, proposals []proposal) (rows []row) {
	aimed := map[folio.ID][]proposal{}
	for _, p := range proposals {
		subject := subjectOf(p.Entry)
		aimed[subject] = append(aimed[subject], p)
	}
	var waiting []row // a stack, as of two insertions at one place the later lands first
	land := func(depth int) {
		for len(waiting) > 0 && waiting[len(waiting)-1].depth >= depth {
			rows, waiting = append(rows, waiting[len(waiting)-1]), waiting[:len(waiting)-1]
		}
	}
	rows = slices.Grow(rows, len(cards))
	removing := map[folio.ID][]string{}
	for i, c := range cards {
		if !c.leads { // what goes first in a module goes after the module's own text
			land(c.depth)
		}
		r := row{card: c, struckBy: removing[c.ParentID]}
		removing[c.ID] = slices.Clip(r.struckBy)
		var first []row // insertions after the module's heading
		for _, id := range c.IDs() {
			for _, p := range aimed[id] {
				switch {
				case p.Change.Op != folio.Insert:
					if r.edits = append(r.edits, p); p.Change.Op == folio.Remove {
						removing[c.ID] = slices.Clip(append(removing[c.ID], p.ID))
					}
				case p.Change.AfterID == c.ID:
					waiting = append(waiting, landing(p, c))
				default:
					first = append(first, landing(p, firstChild(cards[i:])))
				}
			}
		}
		for j := len(waiting) - 1; c.leads && j >= 0 && waiting[j].depth == c.depth; j-- {
			waiting[j].indent = cards[i-1].inner() // they are subclauses, which the module's own text is not
		}
		rows, waiting = append(rows, r), append(waiting, first...)
	}
	land(0)
	return rows
}

// firstChild returns that of the first card, or one that stands for it.
func firstChild(cards []card) card {
	parent := cards[0]
	if len(cards) > 1 && cards[1].ParentID == parent.ID {
		return cards[1]
	}
	child := card{depth: parent.depth + 1, indent: parent.inner()}
	child.setting.Word = parent.setting.Word
	return child
}

// landing sets an insertion like its neighbour. Word's number for it is not known until it is accepted.
func landing(p proposal, like card) row {
	r := row{card: card{depth: like.depth, indent: like.indent}, insertion: &p}
	if r.Place, r.setting.Word = like.Place, like.setting.Word; like.setting.Word && like.number != "" && (like.Label != "" || like.title != "") {
		r.setting.Label = "+"
	}
	return r
}

// A drawer gives the elements of one row.
type drawer func(row) []templ.Component

// pieces draws rows in order, and those beneath a table in its cells.
func (draw drawer) pieces(rows []row) (all []ui.Piece) {
	for len(rows) > 0 {
		r, n := rows[0], 1
		for _, element := range draw(r) {
			all = append(all, ui.Piece{Body: element})
		}
		if r.insertion == nil && r.Place.Role == folio.Table {
			n = extent(rows)
			all = append(all, draw.table(r.ID, rows[1:n]))
		}
		rows = rows[n:]
	}
	return all
}

// extent counts the first row and those beneath it.
func extent(rows []row) int {
	n := 1
	for n < len(rows) && rows[n].depth > rows[0].depth {
		n++
	}
	return n
}

func holder(tag, id, attributes string, inside []ui.Piece) ui.Piece {
	return ui.Piece{Open: fmt.Sprintf(`<%s id="%s"%s>`, tag, html.EscapeString(id), attributes), Close: "</" + tag + ">", Inside: inside}
}

// maxColumns is Word's own limit.
const maxColumns = 63

// table gives each row of a table a line of cells. Above that, a line across the whole table holds the row's own card.
func (draw drawer) table(id folio.ID, rows []row) ui.Piece {
	width := 1
	for _, r := range rows {
		if r.depth == rows[0].depth+1 {
			width = min(max(width, r.Place.Column+max(r.Place.Span, 1)-1), maxColumns)
		}
	}
	var lines []ui.Piece
	for len(rows) > 0 {
		r, n := rows[0], extent(rows)
		key, across := string(r.ID), rows[:n]
		if r.insertion != nil {
			key = r.insertion.ID
		} else if r.Place.Role == folio.Row {
			across = rows[:1]
		}
		whole := holder("td", "across-"+key, fmt.Sprintf(` colspan="%d"`, width), draw.pieces(across))
		lines = append(lines, holder("tr", "above-"+key, ` class="across"`, []ui.Piece{whole}))
		if len(across) < n {
			lines = append(lines, holder("tr", "row-"+key, "", draw.cells(key, rows[1:n])))
		}
		rows = rows[n:]
	}
	table := holder("div", "table-"+string(id), ` class="grid"`, lines)
	table.Open, table.Close = table.Open+"<table><tbody>", "</tbody></table>"+table.Close
	return table
}

func (draw drawer) cells(key string, rows []row) (cells []ui.Piece) {
	for next := 1; len(rows) > 0; {
		place, n := rows[0].Place, extent(rows)
		for n < len(rows) && rows[n].Place.Column <= place.Column {
			n += extent(rows[n:])
		}
		cell := func(span int, inside []ui.Piece) {
			cells = append(cells, holder("td", fmt.Sprint("cell-", key, "-", next), fmt.Sprintf(` colspan="%d"`, min(span, maxColumns)), inside))
			next += span
		}
		if place.Column > next {
			cell(place.Column-next, nil)
		}
		cell(cmp.Or(place.Span, 1), draw.pieces(rows[:n]))
		rows = rows[n:]
	}
	return cells
}
