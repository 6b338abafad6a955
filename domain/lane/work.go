package lane

import "docket/domain/file"

type (
	// A Commit is the full id of a commit in git.
	Commit string
	// A CheckName names a command in a host's configuration.
	CheckName string
)

// Branch returns the one that holds a job's work.
func Branch(job JobID) string { return "docket/" + string(job) }

// A Revision is a commit, and how a host that lacks it can get it.
type Revision struct {
	Commit Commit   `json:"commit,omitempty" example:"4b825dc642cb6eb9a060e54bf8d69288fbee4904"`
	Bundle file.Ref `json:"bundle,omitzero" doc:"A git bundle of the commit, for a clone that has what the repository's remotes have. Absent for the job's base."`
}

// A Checkout says where in a repository an attempt begins.
type Checkout struct {
	Repository RepositoryName `json:"repository"`
	Base       string         `json:"base,omitempty" doc:"As the job gave it. By default, the host's HEAD."`
	BaseCommit Commit         `json:"base_commit,omitempty" doc:"Absent until a host has pinned it."`
	// The attempt's commit follows the merge of Onto, or the base if there are none. If they do not merge, it follows Head.
	Onto []Revision `json:"onto,omitempty" doc:"The work that it builds on, or that it is to judge or to merge."`
	Head Revision   `json:"head,omitzero" doc:"The job's branch, once a lane has been merged."`
	// Earlier is merged into the files, with any conflicts marked, and is no parent of the attempt's commit.
	Earlier Revision `json:"earlier,omitzero" doc:"The lane's own last commit, whose changes the attempt goes on from."`
}

// A Delivery is what a host found in the work folder when an agent had finished. It is evidence, and not the agent's word.
type Delivery struct {
	Revision
	Diff      file.Ref      `json:"diff,omitzero" doc:"Of the commit against what it builds on."`
	Artifacts []Artifact    `json:"artifacts,omitempty"`
	Checks    []CheckResult `json:"checks,omitempty"`
	Conflict  *Conflict     `json:"conflict,omitzero" doc:"What the attempt was to settle, and has not."`
}

// An Artifact is a file that a receipt names, as the lane left it.
type Artifact struct {
	Path string `json:"path" example:"docs/export.md"`
	file.Ref
}

// A CheckResult is how one of the host's checks went.
type CheckResult struct {
	Name    CheckName `json:"name" example:"test"`
	Passed  bool      `json:"passed"`
	Seconds float64   `json:"seconds"`
	Output  string    `json:"output,omitempty" doc:"The end of it."`
}

// A Conflict is where two lanes' changes cannot both be had.
type Conflict struct {
	Paths []string `json:"paths" example:"[\"orders/export.go\"]"`
	Hunks string   `json:"hunks" example:"<<<<<<< docket/JOB"`
}

// A MergeResult is what came of merging a lane's commit into its job's branch.
type MergeResult struct {
	Revision
	Diff     file.Ref      `json:"diff,omitzero" doc:"Of the merge against the job's base."`
	Checks   []CheckResult `json:"checks,omitempty" doc:"If one failed, the branch has not moved."`
	Conflict *Conflict     `json:"conflict,omitzero" doc:"If there is one, there is no commit."`
	Push     *Push         `json:"push,omitzero"`
	NotMoved string        `json:"not_moved,omitempty" doc:"Why the branch in the host's own clone is not at this commit, if it is not."`
}

// A Push is a host's attempt to send a job's branch to a remote.
type Push struct {
	Remote string `json:"remote" example:"origin"`
	Error  string `json:"error,omitempty"`
}

// A Handover is a receipt together with the work that it describes.
type Handover struct {
	Receipt string   `json:"receipt" doc:"The Markdown." example:"---\nschema_version: guild.handoff_receipt.v1\ntask_id: design\n---\n…"`
	Work    Delivery `json:"work"`
}
