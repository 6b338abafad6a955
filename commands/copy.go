package commands

import (
	"cmp"
	"context"

	"docket/domain/folio"
	"docket/domain/folio/markdown"
	"docket/domain/folio/word"
)

// CopyDocument starts a document from another, as that stands now. Unless a shelf is named, the copy is filed beside it.
func (svc *Service) CopyDocument(ctx context.Context, call Call, id folio.DocumentID, shelf Shelf, title string) (Answer, error) {
	var x export
	outline, err := inspect(ctx, svc, on(folio.Documents, id), func(d *folio.Document) (folio.Outline, error) {
		outline, err := d.Copy(call.By, title, markdown.NameOf)
		if shelf = cmp.Or(shelf, shelfOf(d)); err == nil && d.IsWord() {
			x = svc.exportOf(d, call.By, true)
		}
		return outline, err
	})
	if err != nil {
		return Answer{}, err
	} else if x.Folios == nil {
		return svc.createDocument(ctx, call, shelf, func() (folio.Outline, error) { return outline, nil })
	}
	// The copy may go to someone else, so its file has nothing of this negotiation.
	return withWord(ctx, svc, func() (Answer, error) {
		data, _, err := svc.write(ctx, x)
		for _, clean := range []func([]byte) ([]byte, error){word.Accepted, word.Uncommented} {
			if err == nil {
				data, err = clean(data)
			}
		}
		if err != nil {
			return Answer{}, err
		}
		return svc.importWord(ctx, call, shelf, data, func(root *folio.Outline) error {
			root.TakeAfter(outline)
			return nil
		})
	})
}
