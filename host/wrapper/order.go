package wrapper

import (
	"fmt"

	"docket/domain/lane"
	"docket/host/adapter"
	"docket/host/sandbox"
)

// An Order is what a wrapper is to do.
type Order struct {
	// Work is a plain folder, or a clone of the assignment's repository. On a box it need not be a clone.
	// Without one, the agent gets an empty folder.
	Work string     `json:"work"`
	Job  lane.JobID `json:"job_id"`
	// Files are written to the job's bus first.
	Files []lane.File `json:"files,omitempty"`
	// State is the folder in which worktrees are made. By default, DefaultState.
	State string `json:"state,omitempty"`

	// Without an Assignment there is nothing more to do than to remove what killed wrappers have left.
	Assignment *lane.Assignment `json:"assignment,omitzero"`
	Agent      adapter.Settings `json:"agent"`
	// Remote says that the host's manifest does not speak for this box.
	Remote bool `json:"remote,omitzero"`

	// These are for an assignment that has a checkout.
	Repository lane.Repository `json:"repository,omitzero"`
	Prefix     string          `json:"prefix,omitempty"` // of the work folder within the repository
	Copy       []string        `json:"copy_ignored,omitempty"`

	Checks       []Check `json:"checks,omitempty"`
	CheckSeconds int     `json:"check_seconds,omitzero"`
	// Merged is where the host has checked out a merge. Only the checks are run there.
	Merged *Place `json:"merged,omitzero"`

	Sandbox sandbox.Settings `json:"sandbox"`
	Hidden  []string         `json:"hidden,omitempty"`
}

// An Outcome is a report, or the failure to get one.
type Outcome struct {
	Report string `json:"report,omitempty"`
	// Fault is what is wrong with the report that shows only in the work folder.
	Fault   string        `json:"fault,omitempty"`
	Failure *lane.Failure `json:"failure,omitzero"`
	Usage   *lane.Usage   `json:"usage,omitzero"`
	// Parcel goes with a receipt in which no fault was found.
	Parcel *Parcel `json:"parcel,omitzero"`
}

// Failed returns the outcome of an attempt that has no report.
func Failed(code lane.FailureCode, format string, args ...any) Outcome {
	return Outcome{Failure: &lane.Failure{Code: code, Detail: fmt.Sprintf(format, args...)}}
}

func unready(err error) Outcome {
	return Failed(lane.HostUnavailable, "The host cannot start the lane: %v", err)
}
