package commands

import (
	"cmp"
	"context"

	"docket/domain/access"
	"docket/domain/file"
	"docket/domain/lane"
)

// UploadJobFile stores a diff, a bundle or an artifact, for the host that holds a lease.
func (svc *Service) UploadJobFile(ctx context.Context, call Call, id lane.JobID, a lane.Attempt, up Upload) (file.Ref, error) {
	call.Correlation = cmp.Or(call.Correlation, string(id))
	return svc.upload(ctx, call, up, func(by access.Principal) (file.Owner, error) {
		return inspect(ctx, svc, on(lane.Jobs, id), func(j *lane.Job) (file.Owner, error) {
			return file.Owner{Stream: lane.Jobs.Stream(string(id)), Workspace: j.Workspace}, j.Holds(by, a, svc.now())
		})
	})
}

// JobBlob returns one of a job's files by its digest.
func (svc *Service) JobBlob(ctx context.Context, by access.Principal, id lane.JobID, digest file.Digest) (File, error) {
	return svc.jobFile(ctx, id, func(j *lane.Job) (file.Ref, error) { return file.Ref{Digest: digest}, j.VisibleTo(by) })
}

// JobDiff returns the diff of a job's branch against its base.
func (svc *Service) JobDiff(ctx context.Context, by access.Principal, id lane.JobID) (File, error) {
	return svc.jobFile(ctx, id, func(j *lane.Job) (file.Ref, error) { return j.Diff(by) })
}

// JobBundle returns the git bundle of a job's branch.
func (svc *Service) JobBundle(ctx context.Context, by access.Principal, id lane.JobID) (File, error) {
	return svc.jobFile(ctx, id, func(j *lane.Job) (file.Ref, error) { return j.Bundle(by) })
}

// LaneDiff returns the diff of a lane's latest commit.
func (svc *Service) LaneDiff(ctx context.Context, by access.Principal, id lane.JobID, task lane.TaskID) (File, error) {
	return svc.jobFile(ctx, id, func(j *lane.Job) (file.Ref, error) { return j.LaneDiff(by, task) })
}

// Artifact returns a file that a lane's receipt names.
func (svc *Service) Artifact(ctx context.Context, by access.Principal, id lane.JobID, task lane.TaskID, path string) (File, error) {
	return svc.jobFile(ctx, id, func(j *lane.Job) (file.Ref, error) { return j.Artifact(by, task, path) })
}

// jobFile opens the file that a job names, which is empty if it names none.
func (svc *Service) jobFile(ctx context.Context, id lane.JobID, name func(*lane.Job) (file.Ref, error)) (File, error) {
	ref, err := inspect(ctx, svc, on(lane.Jobs, id), name)
	if err != nil || ref.Digest == "" {
		return File{}, err
	}
	return svc.openFile(ctx, lane.Jobs.Stream(string(id)), ref.Digest)
}
