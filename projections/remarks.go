package projections

import (
	"context"
	"slices"

	"docket/domain/folio"
	"docket/projections/projector"
)

// CommentsOn returns the latest comments on some folios, oldest first, for a caller who has been found to see their document.
func (v *Views) CommentsOn(ctx context.Context, id folio.DocumentID, folios []folio.ID, count int) ([]Entry, error) {
	return v.latestOn(ctx, id, filter{}.and("t.kind = ? AND t.anchor IN list(?)", CommentEntry, asJSON(folios)), count)
}

// PendingOn is CommentsOn for the pending proposals that would change or follow some folios, or come first in them.
func (v *Views) PendingOn(ctx context.Context, id folio.DocumentID, folios []folio.ID, count int) ([]Entry, error) {
	among := asJSON(folios)
	return v.latestOn(ctx, id, filter{}.and("t.state = ? AND (t.target IN list(?) OR t.target = '' AND t.anchor IN list(?))", folio.Pending, among, among), count)
}

func (v *Views) latestOn(ctx context.Context, id folio.DocumentID, f filter, count int) ([]Entry, error) {
	latest, err := fetch(ctx, v, v.threads.Read, func(r projector.Reader) ([]Entry, error) {
		return entries.all(r.Replanned(), f.and("t.document = ? ORDER BY t.position DESC LIMIT ?", id, count))
	})
	slices.Reverse(latest)
	return latest, err
}
