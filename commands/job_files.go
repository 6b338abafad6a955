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
		return inspect(ctx, svc, on(lane.Jobs, id), func(j *lane.Job) (file.Owner, error) { return j.MayUpload(by, a, svc.now()) })
	})
}

// JobBlob returns one of a job's files by its digest.
func (svc *Service) JobBlob(ctx context.Context, by access.Principal, id lane.JobID, digest file.Digest) (File, error) {
	if _, err := inspect(ctx, svc, on(lane.Jobs, id), func(j *lane.Job) (any, error) { return nil, j.MayRead(by) }); err != nil {
		return File{}, err
	}
	return svc.openFile(ctx, lane.Jobs.Stream(string(id)), digest)
}
