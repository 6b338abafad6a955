package commands

import (
	"context"
	"time"

	"docket/domain/access"
	"docket/domain/event"
)

// RecordExport records an export that began at some time. A retry under the same key records nothing more.
func (svc *Service) RecordExport(ctx context.Context, by access.Principal, key string, began time.Time, export access.LogExported) error {
	return svc.audit(ctx, Call{By: by, Key: key}, began, func(*access.Audit) []event.Event { return []event.Event{export} })
}

// RecordReading records that an admin is being shown other people's conversations.
func (svc *Service) RecordReading(ctx context.Context, by access.Principal, at time.Time, conversations []string) error {
	return svc.audit(ctx, Call{By: by}, at, func(a *access.Audit) []event.Event { return a.Read(conversations) })
}

func (svc *Service) audit(ctx context.Context, call Call, at time.Time, decide func(*access.Audit) []event.Event) error {
	call.By.ReadOnly = false // the record is Docket's doing, and a token that can only read leaves one too
	period := at.UTC().Truncate(access.AuditPeriod).Format(time.RFC3339)
	_, err := execute(ctx, svc, call, on(access.Audits, derive("audit "+call.By.ID+" "+period)), func(a *access.Audit) (outcome, error) {
		return outcome{events: decide(a)}, nil
	})
	return err
}
