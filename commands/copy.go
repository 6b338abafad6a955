package commands

import (
	"cmp"
	"context"

	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/folio/markdown"
)

// CopyDocument starts a document from another, as that stands now. Unless a shelf is named, the copy is filed beside it.
func (svc *Service) CopyDocument(ctx context.Context, call Call, id folio.DocumentID, shelf Shelf, title string) (Answer, error) {
	outline, err := inspect(ctx, svc, on(folio.Documents, id), func(d *folio.Document) (folio.Outline, error) {
		outline, err := d.Copy(call.By, title, markdown.NameOf)
		if err == nil && d.IsWord() {
			err = fault.New(fault.Conflict, "not_copyable", "A document that began as a Word file cannot be copied. Export it, and import that file.")
		}
		shelf = cmp.Or(shelf, shelfOf(d))
		return outline, err
	})
	if err != nil {
		return Answer{}, err
	}
	return svc.createDocument(ctx, call, shelf, func() (folio.Outline, error) { return outline, nil })
}
