package documents

import (
	"fmt"
	"slices"

	"docket/domain/folio"
	"docket/projections"
	"docket/transport/console/ui"
)

// drawnProposals bounds those on the canvas at once.
const drawnProposals = 200

// A proposal is a pending one.
type proposal struct {
	projections.Entry
	mine    bool // it answers the visitor's turn, so their moving on reaches it
	outdone bool // and an earlier one of theirs edits the same block
}

// A row of the canvas is a card with the edits proposed to it or, if it has an insertion, a provisional card at that depth.
type row struct {
	card
	edits     []proposal
	insertion *proposal
}

// revision changes whenever the row would be drawn differently.
func (r row) revision(builds bool) string {
	revision := []byte(r.drawing())
	for _, p := range r.edits {
		revision = fmt.Append(revision, " ", p.ID, builds)
	}
	return string(revision)
}

type canvas struct {
	projections.Canvas
	rows     []row
	thread   thread
	builds   bool
	comments bool // the visitor may, as a viewer can
}

// drawn is the version up to which every pending proposal is on the page. With some left off there is none.
func (c canvas) drawn() int64 {
	if c.Pending.Next != "" {
		return 0
	}
	return c.Version
}

func showCanvas(v *ui.Visit) (_ ui.Page, err error) {
	var c canvas
	if c.Canvas, err = v.Views.Canvas(v.Ctx, v.By, documentID(v), projections.Page{Limit: new(drawnProposals)}); err != nil {
		return ui.Page{}, err
	}
	cards := cardsOf(c.Folios)
	c.comments = v.Writes() && !c.Archived
	c.builds, c.rows = v.Builds(c.Workspace) && !c.Archived, layOut(cards, proposalsOf(v, c.Pending.Items))
	c.thread, err = readThread(v, c.ID, cards)
	page := pageOf(c.DocumentCover, canvasPage(c), "documents.js")
	page.Topics = append(page.Topics, runsTopic(c.ID))
	return page, err
}

func answersVisitor(v *ui.Visit, e projections.Entry) bool {
	return e.Turn != "" && e.Author.OnBehalfOf == string(v.By.Person)
}

func proposalsOf(v *ui.Visit, pending []projections.Entry) (proposals []proposal) {
	edited := map[folio.ID]bool{}
	for _, e := range pending {
		p := proposal{Entry: e, mine: answersVisitor(v, e)}
		if p.mine && e.Change.Op != folio.Insert {
			p.outdone, edited[e.Change.FolioID] = edited[e.Change.FolioID], true
		}
		proposals = append(proposals, p)
	}
	return proposals
}

// layOut puts each edit on its block, and each insertion where it would land: past everything beneath the folio that it follows.
func layOut(cards []card, proposals []proposal) (rows []row) {
	aimed := map[folio.ID][]proposal{}
	for _, p := range proposals {
		aimed[p.Change.Target()] = append(aimed[p.Change.Target()], p)
	}
	var waiting []row // a stack, as of two insertions at one place the later lands first
	land := func(depth int) {
		for len(waiting) > 0 && waiting[len(waiting)-1].depth >= depth {
			rows, waiting = append(rows, waiting[len(waiting)-1]), waiting[:len(waiting)-1]
		}
	}
	rows = slices.Grow(rows, len(cards))
	for _, c := range cards {
		land(c.depth)
		r := row{card: c}
		var first []row // insertions after the module's heading
		for _, id := range c.IDs() {
			for _, p := range aimed[id] {
				switch {
				case p.Change.Op != folio.Insert:
					r.edits = append(r.edits, p)
				case id == c.ID:
					waiting = append(waiting, row{card: c, insertion: &p})
				default:
					first = append(first, row{card: card{depth: c.depth + 1}, insertion: &p})
				}
			}
		}
		rows, waiting = append(rows, r), append(waiting, first...)
	}
	land(0)
	return rows
}
