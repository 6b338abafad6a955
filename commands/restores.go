package commands

import (
	"cmp"
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/fault"
	"docket/domain/restore"
	"docket/eventstore"
)

// A Backup is the one that the log was last restored from. The zero Backup is none.
type Backup struct {
	Restore restore.ID
	// End is the position of its last event.
	End eventstore.Position
}

func (b Backup) tokenID() access.TokenID {
	return access.TokenID(derive("token after " + string(b.Restore)))
}

// A BackupFinder is the part of the Directory that knows what a backup brought back.
type BackupFinder interface {
	// OpenAt returns the tokens and the pending approvals that there are from up to a position.
	OpenAt(ctx context.Context, end eventstore.Position) (restore.Confirmed, error)
	// AskedAt returns where an approval was asked for, or "".
	AskedAt(ctx context.Context, id approval.ID) (eventstore.Position, error)
}

// Unconfirmed returns what the backup brought back and no admin has confirmed.
func (svc *Service) Unconfirmed(ctx context.Context, by access.Principal) (none restore.Confirmed, _ error) {
	if err := by.RequireAdmin(); err != nil || svc.Backup.Restore == "" {
		return none, err
	}
	restored, err := svc.directory.OpenAt(ctx, svc.Backup.End)
	if err != nil {
		return none, err
	}
	restored.Tokens = slices.DeleteFunc(restored.Tokens, func(id access.TokenID) bool { return id == svc.operatorTokenID() })
	return inspect(ctx, svc, on(restore.Restores, svc.Backup.Restore), func(r *restore.Restore) (restore.Confirmed, error) { return r.Unconfirmed(restored), nil })
}

// Confirm lets some of that count again.
func (svc *Service) Confirm(ctx context.Context, call Call, c restore.Confirmation) (Answer, error) {
	if err := call.By.RequireAdmin(); err != nil {
		return Answer{}, err
	} else if svc.Backup.Restore == "" {
		return Answer{}, fault.New(fault.Conflict, "not_restored", "This log has not been restored from a backup, so there is nothing to confirm.")
	}
	restored, err := svc.directory.OpenAt(ctx, svc.Backup.End)
	if err != nil {
		return Answer{}, err
	}
	return execute(ctx, svc, call, on(restore.Restores, svc.Backup.Restore), func(r *restore.Restore) (out outcome, err error) {
		out.events, out.more, err = r.Confirm(call.By, c, restored)
		return out, err
	})
}

// operatorTokenID is that of the token which the operator vouches for, by giving it to this start.
func (svc *Service) operatorTokenID() access.TokenID {
	return access.TokenID(derive(string(access.HashToken(svc.OperatorToken))))
}

func (svc *Service) confirmed(ctx context.Context, id string) (bool, error) {
	return inspect(ctx, svc, on(restore.Restores, svc.Backup.Restore), func(r *restore.Restore) (bool, error) { return r.Has(id), nil })
}

// requireConfirmed refuses a token that came back with the backup, until an admin has confirmed it.
func (svc *Service) requireConfirmed(ctx context.Context, id access.TokenID) error {
	if svc.Backup.Restore == "" || svc.trusted.Contains(id) || id == svc.operatorTokenID() {
		return nil
	}
	issued, err := svc.log.ReadStream(ctx, access.Tokens.Stream(string(id)), 0, 1)
	good := len(issued) > 0 && issued[0].Position > svc.Backup.End
	if err == nil && !good {
		good, err = svc.confirmed(ctx, string(id))
	}
	if !good {
		return cmp.Or(err, error(restore.ErrTokenUnconfirmed))
	}
	svc.trusted.Add(id, struct{}{})
	return nil
}

// InDoubt reports whether an approval came back with the backup, and has not been confirmed.
func (svc *Service) InDoubt(ctx context.Context, id approval.ID) (bool, error) {
	if svc.Backup.Restore == "" || id == "" {
		return false, nil
	}
	asked, err := svc.directory.AskedAt(ctx, id)
	if err != nil || asked == "" || asked > svc.Backup.End {
		return false, err
	}
	confirmed, err := svc.confirmed(ctx, string(id))
	return !confirmed, err
}
