package api

import (
	"docket/commands"
	"docket/domain/file"
	"docket/domain/lane"
)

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
}
