// Package inbox is the console's home page: everything that waits for the visitor, each item whole.
package inbox

import (
	"cmp"
	"errors"
	"slices"

	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/folio"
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
	removed         []projections.Folio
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
		w.proposals = append(w.proposals, locate(v, e, document))
	}
	return w, errors.Join(err1, err2, err3)
}

// locate ignores failures: if a folio has just gone, its proposal goes at the next refresh.
func locate(v *ui.Visit, e projections.Entry, document projections.DocumentCover) proposal {
	root, _ := v.Views.Folio(v.Ctx, v.By, document.ID.Folio(0))
	target, _ := v.Views.Folio(v.Ctx, v.By, cmp.Or(e.Change.Target(), e.Change.ParentID))
	p := proposal{Entry: e, document: document.Title, folio: target.Name, setting: clause.Setting{Word: root.BeganInWord()}}
	if e.Change.Op != folio.Remove {
		return p
	}
	if p.removed = []projections.Folio{target}; target.Kind == folio.Module {
		whole, _ := v.Views.Document(v.Ctx, v.By, document.ID)
		goes := map[folio.ID]bool{target.ID: true}
		for _, f := range whole.Folios {
			if goes[f.ParentID] {
				goes[f.ID], p.removed = true, append(p.removed, f)
			}
		}
	}
	return p
}
