// Package inbox is the console's home page: everything that waits for the visitor, each item whole.
package inbox

import (
	"cmp"
	"errors"
	"slices"

	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/projections"
	"docket/transport/console/clause"
	"docket/transport/console/jobs"
	"docket/transport/console/ui"
)

// A proposal is one with the names of where it would apply.
type proposal struct {
	projections.Entry
	document, folio string
	setting         clause.Setting
}

type waiting struct {
	approvals []projections.Approval
	proposals []proposal
	gates     []projections.Card
	more      bool // some were left for when these have been decided
}

var styles = append([]string{"wording.css"}, jobs.Styles...)

// Pages adds the inbox.
func Pages(site *ui.Site) {
	site.Page("/{$}", func(v *ui.Visit) (ui.Page, error) {
		w, err := gather(v)
		return ui.Page{Title: "Inbox", Section: ui.Inbox, Topics: []string{"approvals", "proposals", "board"}, Styles: styles, Body: page(w)}, err
	})
}

func gather(v *ui.Visit) (w waiting, _ error) {
	approvals, err1 := v.Views.Approvals(v.Ctx, v.By, projections.InboxQuery{State: approval.Pending, Scope: projections.Scope{Page: ui.Everything()}})
	proposals, err2 := v.Views.PendingProposals(v.Ctx, v.By, v.Oldest())
	board, err3 := v.Views.Board(v.Ctx, v.By, projections.BoardQuery{Stage: buildout.QA, Scope: projections.Scope{Page: v.Newest()}})
	w.approvals = slices.DeleteFunc(approvals.Items, func(a projections.Approval) bool { return !v.Awaits(a) })
	w.gates = slices.DeleteFunc(board.Items, func(c projections.Card) bool { return !v.Builds(c.Workspace) })
	w.more = approvals.Next+proposals.Next+board.Next != ""
	for _, e := range proposals.Items {
		document, err := v.Views.DocumentCover(v.Ctx, v.By, e.Anchor.Document())
		if err != nil {
			return w, err
		}
		// If a folio has just gone, its proposal goes at the next refresh.
		root, _ := v.Views.Folio(v.Ctx, v.By, document.ID.Folio(0))
		target, _ := v.Views.Folio(v.Ctx, v.By, cmp.Or(e.Change.Target(), e.Change.ParentID))
		w.proposals = append(w.proposals, proposal{e, document.Title, target.Name, clause.Setting{Word: root.BeganInWord()}})
	}
	return w, errors.Join(err1, err2, err3)
}
