package documents

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/folio"
	"docket/projections"
	"docket/transport/console/ui"
)

// An editor is a folio's form.
type editor struct {
	projections.Folio
	version  int64         // the document's, read first: a save that matches it knows that the folio is still as it is here
	proposed *folio.Change // that it starts from, if any
}

// bodyOf returns a block's text or fields as its form has them.
func bodyOf(text string, fields jsontext.Value, kind folio.Kind) string {
	if kind == folio.Data {
		return ui.Readable(string(fields))
	}
	return text
}

// stored is what the block says, which is what a save compares to find a conflict.
func (e editor) stored() string { return bodyOf(e.Text, e.Fields, e.Kind) }

// start is what the form opens with.
func (e editor) start() string {
	if e.proposed == nil {
		return e.stored()
	}
	body := e.proposed.Outline()
	return bodyOf(body.Text, body.Fields, e.Kind)
}

// showEditor starts from the visitor's pending proposal, if the block has one: that is what the canvas shows there.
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
		e.proposed = &pending.Items[i].Change
	}
	return ui.Page{Bare: true, Body: editorForm(e)}, err
}
