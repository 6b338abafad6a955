package lane

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/approval"
	"docket/domain/roster"
)

// A Role is what a host is asked to do.
type Role string

// The roles.
const (
	Work    Role = "work"
	Review  Role = "review"
	Merge   Role = "merge"   // the host itself merges a lane's commit into the job's branch
	Plan    Role = "plan"    // the lead proposes the lanes
	Summary Role = "summary" // the lead reads the receipts, and reports
)

// Attempts says whether a turn in this role counts as an attempt at its lane.
func (r Role) Attempts() bool { return r == Work || r == Plan }

// A Lease names one attempt at a lane. It is the fence: nothing is taken under any but the lane's latest.
type Lease string

// An Assignment is all that a host needs to take one attempt at a lane.
type Assignment struct {
	Job            JobID        `json:"job_id"`
	Task           TaskID       `json:"task_id"`
	Role           Role         `json:"role" enum:"work,review,merge,plan,summary"`
	Lease          Lease        `json:"lease"`
	LeaseSeconds   int          `json:"lease_seconds" doc:"Renew the lease well within this."`
	Attempt        int          `json:"attempt"`
	Objective      string       `json:"objective"`
	Notes          string       `json:"notes,omitempty"`
	Specialist     Specialist   `json:"specialist" doc:"For a review, reviewer."`
	Team           []Specialist `json:"team" doc:"Everyone whom the job has on this host."`
	Tier           roster.Tier  `json:"tier" enum:"cheap,mid,powerful"`
	Permission     Permission   `json:"permission" enum:"deny,ask,allow"`
	Substrate      Substrate    `json:"substrate" enum:"tmux,native,subagent,serial"`
	TimeoutSeconds int          `json:"timeout_seconds"`
	Prompt         string       `json:"prompt"`
	Feedback       []string     `json:"feedback,omitempty" doc:"Why the lane is being run again."`
	Receipts       []Receipt    `json:"receipts" doc:"Of the lanes that it depends on."`
	Packet         *Packet      `json:"packet,omitzero" doc:"For a review."`
	Checkout       *Checkout    `json:"checkout,omitzero" doc:"For a job in a repository."`
	Checks         []CheckName  `json:"checks,omitempty" doc:"Those to run on the commit."`
	Last           bool         `json:"last,omitzero" doc:"For a merge: it completes the branch."`
	Instructions   string       `json:"instructions" doc:"All of this in words, with the form of the answer: the agent's whole prompt."`
}

// A Packet is what a reviewer judges.
type Packet struct {
	Job         JobID      `json:"job_id"`
	Task        TaskID     `json:"task_id"`
	Round       int        `json:"round"`
	Objective   string     `json:"objective"`
	Specialist  Specialist `json:"specialist"`
	Prompt      string     `json:"prompt"`
	ReceiptHash string     `json:"receipt_hash"`
	Receipt     string     `json:"receipt"`
	LastRound   bool       `json:"last_round,omitzero" doc:"Sending it back fails the lane."`
	// The commit, diff, artifacts and checks that came with the receipt.
	Delivery
}

// A LeaseStatus is how a lease stands.
type LeaseStatus struct {
	Until time.Time `json:"until"`
	// Asks are the questions put under it.
	Asks []Answer `json:"asks"`
}

// A Renewal keeps a lease.
type Renewal struct {
	Where string `json:"where,omitempty" doc:"Where the lane is running, for people to read." example:"tmux window design"`
}

// A Question asks a person whether an agent may make one call.
type Question struct {
	Tool  string         `json:"tool" example:"Bash"`
	Input jsontext.Value `json:"input,omitzero"`
}

// An Answer is what has become of a question.
type Answer struct {
	ID     approval.ID    `json:"id"`
	State  approval.State `json:"state" enum:"pending,approved,denied,expired,cancelled"`
	Reason string         `json:"reason,omitempty"`
}

// A FailureCode is why a lane failed.
type FailureCode string

// The failures. A host may report the first three.
const (
	AgentFailed     FailureCode = "agent_failed"
	TimeLimit       FailureCode = "time_limit"
	HostUnavailable FailureCode = "host_unavailable"

	ReceiptInvalid FailureCode = "receipt_invalid"
	ReviewInvalid  FailureCode = "review_invalid"
	PlanInvalid    FailureCode = "plan_invalid"
	SummaryInvalid FailureCode = "summary_invalid"
	CheckFailed    FailureCode = "check_failed"
	ReviewFailed   FailureCode = "review_failed"
	GivenUp        FailureCode = "given_up"
	// Stuck is a lane of a job that Docket itself could not move along.
	Stuck FailureCode = "stuck"
)

// A Failure is why a lane has no receipt that counts.
type Failure struct {
	Code   FailureCode `json:"code" example:"agent_failed"`
	Detail string      `json:"detail" example:"The agent ended with status 1."`
}
