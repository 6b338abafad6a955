package projections

import (
	"cmp"
	"context"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/restore"
	"docket/eventstore"
	"docket/projections/projector"
)

// OpenAt implements the commands' directory.
func (v *Views) OpenAt(ctx context.Context, end eventstore.Position) (open restore.Confirmed, err error) {
	if open.Tokens, err = column[access.TokenID](ctx, v, v.access, `SELECT resource FROM {tokens} WHERE position <= ? AND (expires_at = 0 OR expires_at > ?) ORDER BY position`, end, time.Now().UnixMicro()); err == nil {
		open.Approvals, err = column[approval.ID](ctx, v, v.inbox, `SELECT id FROM {approvals} WHERE state = ? AND position <= ? ORDER BY position`, approval.Pending, end)
	}
	return open, err
}

// AskedAt implements the commands' directory.
func (v *Views) AskedAt(ctx context.Context, id approval.ID) (eventstore.Position, error) {
	found, err := column[eventstore.Position](ctx, v, v.inbox, `SELECT position FROM {approvals} WHERE id = ?`, id)
	return cmp.Or(found...), err
}

// Restored is what a backup brought back, and no admin has confirmed.
type Restored struct {
	Tokens    []Token    `json:"tokens" doc:"None of them works."`
	Approvals []Approval `json:"approvals" doc:"None of them can be approved. They are without their previews."`
}

// Restored describes some tokens and approvals, which the commands have named to an admin.
func (v *Views) Restored(ctx context.Context, ids restore.Confirmed) (r Restored, err error) {
	r.Tokens, err = fetch(ctx, v, v.access.Read, func(reader projector.Reader) ([]Token, error) {
		return tokens.all(reader, filter{}.and("t.resource IN list(?) ORDER BY t.position", asJSON(ids.Tokens)))
	})
	if err != nil {
		return r, err
	}
	r.Approvals, err = fetch(ctx, v, v.inbox.Read, func(reader projector.Reader) ([]Approval, error) {
		return approvals.all(reader, filter{}.and("t.id IN list(?) ORDER BY t.position", asJSON(ids.Approvals)))
	})
	for i := range r.Approvals {
		r.Approvals[i].Preview = jsontext.Value(`{}`) // reading one is put on record
	}
	return r, err
}
