package api

import (
	"strings"

	"docket/commands"
	"docket/domain/fault"
	"docket/domain/file"
	"docket/domain/lane"
)

type artifactQuery struct {
	Path string `query:"path" required:"true" example:"docs/export.md"`
}

func (s *server) jobFileRoutes() {
	id := func(r *request) lane.JobID { return path[lane.JobID](r, "id") }

	const blobPath = "/jobs/{id}/blobs/{digest}"
	lease := []string{"task_id", "lease"}
	uploading(s, route{name: "putJobBlob", path: blobPath, summary: "Upload a diff, a bundle or an artifact", params: lease, required: lease},
		func(r *request, up commands.Upload) (file.Ref, error) {
			a := lane.Attempt{Task: lane.TaskID(r.query.Get("task_id")), Lease: lane.Lease(r.query.Get("lease"))}
			return s.Commands.UploadJobFile(r.ctx, r.call, id(r), a, up)
		})
	query(s, "getJobBlob", blobPath, "Download one of a job's files by its digest", func(r *request, _ none) (binaryFile, error) {
		digest := path[file.Digest](r, "digest")
		f, err := s.Commands.JobBlob(r.ctx, r.by, id(r), digest)
		return asBinary(r.ctx, f, string(digest)), err
	})

	task := func(r *request) lane.TaskID { return path[lane.TaskID](r, "task_id") }
	query(s, "getJobDiff", "/jobs/{id}/diff", "Get the diff of a job's branch against its base", func(r *request, _ none) (textFile, error) {
		f, err := s.Commands.JobDiff(r.ctx, r.by, id(r))
		return asText(r.ctx, f, string(id(r))+".diff"), err
	})
	query(s, "getJobBundle", "/jobs/{id}/bundle", "Download a job's branch as a git bundle", func(r *request, _ none) (binaryFile, error) {
		f, err := s.Commands.JobBundle(r.ctx, r.by, id(r))
		return asBinary(r.ctx, f, string(id(r))+".bundle"), err
	})
	query(s, "getLaneDiff", "/jobs/{id}/lanes/{task_id}/diff", "Get the diff of a lane's latest commit", func(r *request, _ none) (textFile, error) {
		f, err := s.Commands.LaneDiff(r.ctx, r.by, id(r), task(r))
		return asText(r.ctx, f, string(task(r))+".diff"), err
	})
	query(s, "getArtifact", "/jobs/{id}/lanes/{task_id}/artifacts", "Download a file that a lane's receipt names", func(r *request, q artifactQuery) (binaryFile, error) {
		if q.Path == "" {
			return binaryFile{}, fault.InField("path", "is required; the job lists each lane's artifacts")
		}
		f, err := s.Commands.Artifact(r.ctx, r.by, id(r), task(r), q.Path)
		return asBinary(r.ctx, f, q.Path[strings.LastIndex(q.Path, "/")+1:]), err
	})
}
