package documents

import (
	"cmp"

	"github.com/a-h/templ"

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

// subjectOf returns the folio that an entry is about.
func subjectOf(e projections.Entry) folio.ID {
	if e.Kind == projections.ProposalEntry {
		return cmp.Or(e.Change.Target(), e.Change.ParentID)
	}
	return e.Anchor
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
	c.thread, err = readThread(v, c.ID, c.rows)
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

// pieces are the page's folios, each followed by its remarks.
func (c canvas) pieces() []ui.Piece {
	return drawer(func(r row) []templ.Component {
		if r.insertion != nil {
			return []templ.Component{landed(r, c.builds)}
		} else if len(r.remarks) > 0 {
			return []templ.Component{folioCard(r, c.builds), notes(r)}
		}
		return []templ.Component{folioCard(r, c.builds)}
	}).pieces(c.rows)
}
