package documents

import (
	"slices"

	"docket/domain/folio"
	"docket/projections"
	"docket/transport/console/ui"
)

// An editor is a folio's form.
type editor struct {
	projections.Folio
	version  int64 // the document's, read first: a save that matches it knows that the folio is still as it is here
	proposed bool  // it starts from a proposal
}

// showEditor starts from the visitor's pending proposal, if the block has one: saving would accept it, and then undo it with the older text.
func showEditor(v *ui.Visit) (ui.Page, error) {
	id := ui.Path[folio.ID](v, "folio")
	cover, err := v.Views.DocumentCover(v.Ctx, v.By, id.Document())
	if err != nil {
		return ui.Page{}, err
	}
	e := editor{version: cover.Version}
	if e.Folio, err = v.Views.Folio(v.Ctx, v.By, id); err != nil {
		return ui.Page{}, err
	}
	pending, err := v.Views.Proposals(v.Ctx, v.By, cover.ID, projections.ProposalQuery{State: folio.Pending, Page: projections.Page{Limit: new(drawnProposals)}})
	if i := slices.IndexFunc(pending.Items, func(p projections.Entry) bool { return p.Change.FolioID == id && answersVisitor(v, p) }); i >= 0 {
		body := pending.Items[i].Change.Outline()
		e.Text, e.Fields, e.proposed = body.Text, body.Fields, true
	}
	return ui.Page{Bare: true, Body: editorForm(e)}, err
}
