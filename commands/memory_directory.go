package commands

import (
	"context"

	"docket/domain/access"
	"docket/domain/lane"
)

// A JobMemory is the part of the Directory that holds what jobs leave behind.
type JobMemory interface {
	// AcceptedLearnings returns those that a job on a repository is given, last accepted first.
	AcceptedLearnings(ctx context.Context, in access.WorkspaceID, repository lane.RepositoryName) ([]lane.Learning, error)
	// KeepOutput and KeptOutput store and return the end of an attempt's output, which is not in the log.
	KeepOutput(ctx context.Context, job lane.JobID, lease lane.Lease, tail lane.Tail) error
	KeptOutput(ctx context.Context, job lane.JobID, lease lane.Lease) (lane.Tail, error)
}
