package commands

import (
	"context"
	"errors"
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/erasure"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/eventstore"
)

var theHolds = on(erasure.LegalHolds, "docket")

func (svc *Service) holds(ctx context.Context) (erasure.Holds, error) {
	return inspect(ctx, svc, theHolds, func(h *erasure.Holds) (erasure.Holds, error) { return slices.Clone(*h), nil })
}

// Holds lists the legal holds in force, for admins and auditors.
func (svc *Service) Holds(ctx context.Context, by access.Principal) (erasure.Holds, error) {
	if err := by.RequireAuditor(); err != nil {
		return nil, err
	}
	return svc.holds(ctx)
}

// PlaceHold keeps something from being erased. It may be something whose erasure is still pending.
func (svc *Service) PlaceHold(ctx context.Context, call Call, terms erasure.HoldTerms) (Answer, error) {
	id := erasure.HoldID(call.newID())
	return execute(ctx, svc, call, theHolds, func(h *erasure.Holds) (outcome, error) {
		events, err := h.Place(call.By, id, terms, svc.now())
		if err != nil {
			return outcome{}, err
		}
		first, err := svc.log.ReadStream(ctx, terms.Stream, 0, 1)
		if category, _ := erasure.Subject(terms.Stream); err == nil && len(first) == 0 {
			err = fault.NotFound(category)
		} else if err == nil && first[0].Erased {
			err = fault.ErrErased
		}
		return outcome{events: events, id: string(id)}.unless(err)
	})
}

// ReleaseHold ends a legal hold.
func (svc *Service) ReleaseHold(ctx context.Context, call Call, id erasure.HoldID) (Answer, error) {
	return execute(ctx, svc, call, theHolds, func(h *erasure.Holds) (outcome, error) {
		events, err := h.Release(call.By, id)
		return outcome{events: events, id: string(id)}, err
	})
}

func (svc *Service) workspaceAudience(ctx context.Context, id access.WorkspaceID) (access.Audience, error) {
	return inspect(ctx, svc, on(access.Workspaces, id), func(w *access.Workspace) (access.Audience, error) { return w.Audience(), nil })
}

// SetRetention says how long a workspace keeps conversations.
func (svc *Service) SetRetention(ctx context.Context, call Call, id access.WorkspaceID, to erasure.Retention) (Answer, error) {
	return execute(ctx, svc, call, on(erasure.Retentions, id), func(r *erasure.Retention) (outcome, error) {
		workspace, err := svc.workspaceAudience(ctx, id)
		if err != nil {
			return outcome{}, err
		}
		return decided(r.Set(call.By, workspace, to))
	})
}

// Retention is for the workspace's members.
func (svc *Service) Retention(ctx context.Context, by access.Principal, id access.WorkspaceID) (erasure.Retention, error) {
	if workspace, err := svc.workspaceAudience(ctx, id); err != nil {
		return erasure.Retention{}, err
	} else if !by.Finds(workspace) {
		return erasure.Retention{}, fault.NotFound("workspace")
	}
	return inspect(ctx, svc, on(erasure.Retentions, id), func(r *erasure.Retention) (erasure.Retention, error) { return *r, nil })
}

// ExpireConversation orders the erasure of a conversation, if by its own stream it has outlived its workspace's retention,
// and it has no turn that is still unanswered.
func (svc *Service) ExpireConversation(ctx context.Context, call Call, in access.WorkspaceID, id run.ConversationID) error {
	retention, err := svc.Retention(ctx, call.By, in)
	if err != nil || retention.ConversationDays == 0 {
		return err
	}
	stream := run.Conversations.Stream(string(id))
	for e, err := range eventstore.Stream(ctx, svc.log, stream, 0) {
		if err != nil || e.Type == (run.TurnAdded{}).EventType() && svc.now().Sub(e.Time) < time.Duration(retention.ConversationDays)*24*time.Hour {
			return err
		}
	}
	if waiting, err := svc.directory.Unanswered(ctx, string(id)); err != nil || waiting > 0 {
		return err
	}
	call.Key = "expiry of " + stream
	if _, err = svc.OrderErasure(ctx, call, erasure.Request{Stream: stream, Reason: retention.Reason()}); errors.Is(err, erasure.ErrOnHold) || errors.Is(err, fault.ErrErased) {
		return nil
	}
	return err
}
