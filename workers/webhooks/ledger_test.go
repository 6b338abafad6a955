package webhooks

import (
	"context"
	"syscall"
	"testing"

	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/workers/loop"
)

// A fullDatabase can store nothing.
type fullDatabase struct{ sqldb.DB }

func (fullDatabase) Write(context.Context, func(sqldb.Tx) error) error { return syscall.ENOSPC }

// Otherwise the loop would back off, and events would wait for up to a minute after the database was well again.
func TestACheckpointThatCannotBeSavedIsAnOutage(t *testing.T) {
	err := swap(t.Context(), fullDatabase{}, "subscription", Progress{}, Progress{})
	if !loop.Outage(err) || !disk.Full(err) {
		t.Errorf("got %v, want an outage that keeps its cause", err)
	}
}
