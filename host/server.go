package host

import (
	"context"
	"errors"

	"docket/domain/approval"
	"docket/domain/lane"
)

// ErrLeaseLost says that a lane is no longer this host's: its lease lapsed, or its job was cancelled.
var ErrLeaseLost = errors.New("the lease is lost")

// An InvalidReport is the refusal of a receipt or a review, with the exact fault.
type InvalidReport struct{ Fault string }

func (r *InvalidReport) Error() string { return r.Fault }

// A Server is Docket as one host sees it. Each call outlasts an outage, until its context ends, and takes effect once.
// Any that names an assignment may return ErrLeaseLost.
type Server interface {
	Advertise(ctx context.Context, m lane.Manifest) error
	// Claim waits a while for a lane, and returns nil if none was ready.
	Claim(ctx context.Context) (*lane.Assignment, error)
	Files(ctx context.Context, job lane.JobID) (lane.Files, error)
	// Verify may return an *InvalidReport.
	Verify(ctx context.Context, receipt string) error

	LeaseStatus(ctx context.Context, a lane.Assignment) (lane.LeaseStatus, error)
	Renew(ctx context.Context, a lane.Assignment, where string) error
	Ask(ctx context.Context, a lane.Assignment, q lane.Question) (approval.ID, error)
	// Report sends a receipt or a review, with any fault that the host found in it. It may return an *InvalidReport.
	Report(ctx context.Context, a lane.Assignment, report, fault string) error
	Fail(ctx context.Context, a lane.Assignment, f lane.Failure) error
	Release(ctx context.Context, a lane.Assignment) error
}
