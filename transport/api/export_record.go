package api

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"time"

	"docket/domain/access"
	"docket/eventstore"
	"docket/eventstore/disk"
)

const (
	// maxUnrecorded is how many exports may be waiting for their record.
	maxUnrecorded = 1000
	recordAgain   = time.Second
)

// recordExport is called before an export's first byte. A backup matters most when the log cannot be written, so then
// the export goes ahead: the server's own log names it at once, and its event follows as soon as it can.
func (s *server) recordExport(r *request, export access.LogExported) error {
	by, key, began := r.by, rand.Text(), time.Now()
	err := s.Commands.RecordExport(r.ctx, by, key, began, export)
	if !errors.Is(err, eventstore.ErrUnavailable) && !disk.Full(err) {
		return err
	}
	select {
	case s.unrecorded <- struct{}{}:
	default:
		return err
	}
	slog.WarnContext(r.ctx, "the log was exported, and cannot take the event that says so; will keep trying",
		"actor", by.ID, "token", by.Token, "format", export.Format, "filter", export.Filter, "error", err)
	export.Taken = began.UTC()
	go func(ctx context.Context) {
		defer func() { <-s.unrecorded }()
		for eventstore.Sleep(ctx, recordAgain) {
			if s.Room(ctx) == nil && s.Commands.RecordExport(ctx, by, key, began, export) == nil {
				return
			}
		}
	}(s.Stopping)
	return nil
}
