package lane

import (
	"time"

	"docket/domain/access"
	"docket/domain/file"
)

// MayUpload lets a host add to the job's files while it holds a lease.
func (j *Job) MayUpload(by access.Principal, a Attempt, now time.Time) (file.Owner, error) {
	_, err := j.heldBy(by, a, now)
	return file.Owner{Stream: Jobs.Stream(string(j.ID)), Workspace: j.Workspace}, err
}

// MayRead opens the job's files to the workspace's people and to the job's hosts.
func (j *Job) MayRead(by access.Principal) error {
	if j.party(by) == nil {
		return nil
	}
	return j.may(by, access.Viewer, "job")
}
