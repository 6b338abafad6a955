package commands

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"docket/domain/access"
	"docket/domain/event"
	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/wait"
)

const (
	// maxUnrecorded is how many reads may be waiting for their record. Any more are refused.
	maxUnrecorded = 1000
	recordAgain   = time.Second
)

// An Auditor records who read what, before they are shown it. A backup and an admin's view matter most when the log
// cannot be written, so then the read goes ahead: the server's own log names it at once, and its event follows when it can.
type Auditor struct {
	svc        *Service
	room       func(context.Context) error
	stopping   context.Context
	unrecorded chan struct{}
}

// NewAuditor returns one whose waiting records last until stopping ends. Room returns an error while the disk is known to be full.
func NewAuditor(stopping context.Context, svc *Service, room func(context.Context) error) *Auditor {
	return &Auditor{svc: svc, room: room, stopping: stopping, unrecorded: make(chan struct{}, maxUnrecorded)}
}

// RecordExport records that an export is beginning.
func (a *Auditor) RecordExport(ctx context.Context, by access.Principal, export access.LogExported) error {
	call := Call{By: by, Key: rand.Text()} // so that a retry records nothing more
	return a.record(ctx, call, time.Now(), slog.Any("export", export), func(_ *access.Audit, late time.Time) []event.Event {
		export.Taken = late
		return []event.Event{export}
	})
}

// RecordReading records that an admin is being shown other people's conversations.
func (a *Auditor) RecordReading(ctx context.Context, by access.Principal, at time.Time, conversations []string) error {
	return a.record(ctx, Call{By: by}, at, slog.Any("conversations", conversations), func(audit *access.Audit, late time.Time) []event.Event {
		return audit.Read(conversations, late)
	})
}

// record gives decide the time of the read if its record is late, and otherwise zero.
func (a *Auditor) record(ctx context.Context, call Call, at time.Time, what slog.Attr, decide func(_ *access.Audit, late time.Time) []event.Event) error {
	call.By.ReadOnly, call.By.Auditor = false, false // the record is Docket's doing, and a caller who can only read leaves one too
	period := at.UTC().Truncate(access.AuditPeriod).Format(time.RFC3339)
	try := func(ctx context.Context, late time.Time) error {
		// An event that fitted into the log and not into the projections would stop everyone's queries.
		if err := a.room(ctx); err != nil {
			return err
		}
		_, err := execute(ctx, a.svc, call, on(access.Audits, derive("audit "+call.By.ID+" "+period)), func(audit *access.Audit) (outcome, error) {
			return outcome{events: decide(audit, late)}, nil
		})
		return err
	}
	err := try(ctx, time.Time{})
	if !errors.Is(err, eventstore.ErrUnavailable) && !disk.Full(err) {
		return err
	}
	select {
	case a.unrecorded <- struct{}{}:
	default:
		return err
	}
	slog.WarnContext(ctx, "the log cannot take the record of a read; will keep trying", "actor", call.By.ID, "token", call.By.Token, what, "error", err)
	go func(ctx context.Context) {
		defer func() { <-a.unrecorded }()
		for wait.Sleep(ctx, recordAgain) {
			if try(ctx, at.UTC()) == nil {
				return
			}
		}
	}(a.stopping)
	return nil
}
