package commands

import (
	"context"

	"docket/domain/folio"
)

// SetLock closes a folio to proposals, or opens it again.
func (svc *Service) SetLock(ctx context.Context, call Call, id folio.DocumentID, target folio.ID, locked bool) (Answer, error) {
	return execute(ctx, svc, call, on(folio.Documents, id), func(d *folio.Document) (outcome, error) {
		events, err := d.SetLock(call.By, target, locked)
		return outcome{events: events, id: string(target)}, err
	})
}
