package lane

import (
	"slices"
	"time"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/file"
)

// VisibleTo admits the workspace's people, and the job's hosts.
func (j *Job) VisibleTo(by access.Principal) error {
	if j.party(by) == nil {
		return nil
	}
	return j.may(by, access.Viewer, "job")
}

// Holds admits the host that holds a lease.
func (j *Job) Holds(by access.Principal, a Attempt, now time.Time) error {
	_, err := j.heldBy(by, a, now)
	return err
}

// Diff names the diff of the job's branch against its base. It is zero while there is no change.
func (j *Job) Diff(by access.Principal) (file.Ref, error) { return j.head.Diff, j.VisibleTo(by) }

// Bundle names the git bundle of the job's branch.
func (j *Job) Bundle(by access.Principal) (file.Ref, error) {
	err := j.VisibleTo(by)
	if err == nil && j.head.Bundle.Digest == "" {
		err = fault.New(fault.Conflict, "no_branch", "No work has been merged into this job's branch.")
	}
	return j.head.Bundle, err
}

// LaneDiff names the diff of a lane's latest commit. It is zero while there is no change.
func (j *Job) LaneDiff(by access.Principal, id TaskID) (file.Ref, error) {
	work, err := j.workOf(by, id)
	return work.Diff, err
}

// Artifact names a file that a lane's latest receipt lists.
func (j *Job) Artifact(by access.Principal, id TaskID, path string) (file.Ref, error) {
	work, err := j.workOf(by, id)
	if err != nil {
		return file.Ref{}, err
	}
	path, _ = ArtifactPath(path)
	i := slices.IndexFunc(work.Artifacts, func(a Artifact) bool { return a.Path == path })
	if i < 0 {
		return file.Ref{}, fault.NotFound("artifact")
	}
	return work.Artifacts[i].Ref, nil
}

func (j *Job) workOf(by access.Principal, id TaskID) (Delivery, error) {
	if err := j.VisibleTo(by); err != nil {
		return Delivery{}, err
	}
	if l := j.lane(id); l != nil {
		return l.work, nil
	}
	return Delivery{}, fault.NotFound("lane")
}
