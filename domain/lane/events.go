package lane

import (
	"fmt"
	"strconv"
	"time"

	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/prose"
	"docket/domain/roster"
	"docket/domain/run"
)

// Jobs is the category of jobs' streams, which also hold their lanes, receipts, reviews and approvals.
var Jobs = event.NewCategory("job", event.On(event.JobsTopic),
	event.Of(Submitted{}, func(e Submitted) string {
		if len(e.Lanes) == 0 {
			return "Submitted a job for a lead to plan"
		}
		return "Submitted a job of " + prose.Count(len(e.Lanes), "lane")
	}),
	event.Of(JobSucceeded{}, "The job succeeded"),
	event.Of(JobFailed{}, "The job failed"),
	event.Of(JobCancelled{}, "Cancelled the job"),
	event.Of(JobRetried{}, func(e JobRetried) string { return "Retried " + prose.Count(len(e.Tasks), "lane") }),

	event.Of(PlanProposed{}, func(e PlanProposed) string { return "Proposed a plan of " + prose.Count(len(e.Lanes), "lane") }),
	event.Of(Planned{}, func(e Planned) string { return "The job took on a plan of " + prose.Count(len(e.Lanes), "lane") }),
	event.Of(Reported{}, func(e Reported) string { return "The lead reported " + prose.Quoted(e.Report) }),

	event.Of(BasePinned{}, func(e BasePinned) string { return fmt.Sprintf("The job starts from commit %.12s", e.Commit) }),
	event.Of(Merged{}, func(e Merged) string { return fmt.Sprintf("Lane %s was merged as commit %.12s", e.Task, e.Commit) }),
	event.Of(MergeRefused{MergeResult: MergeResult{Conflict: &Conflict{Paths: []string{"orders/export.go"}, Hunks: "<<<<<<< docket/JOB"}}}, func(e MergeRefused) string {
		if e.Conflict != nil {
			return fmt.Sprintf("Lane %s conflicts with the job's branch in %s", e.Task, prose.Count(len(e.Conflict.Paths), "file"))
		}
		return fmt.Sprintf("Lane %s was not merged, as a check failed", e.Task)
	}),

	event.Of(Degraded{}, func(e Degraded) string {
		return fmt.Sprintf("Dropped from %s to %s%s", prose.Short(e.From), prose.Short(e.To), prose.Because(e.Reason))
	}),
	event.Of(Queued{}, func(e Queued) string { return fmt.Sprintf("Lane %s was queued for %s", e.Task, e.Role) }),
	event.Of(Leased{}, func(e Leased) string { return fmt.Sprintf("Lane %s was taken for %s", e.Task, e.Role) }),
	event.Of(Renewed{}, func(e Renewed) string { return fmt.Sprintf("Renewed the lease of lane %s", e.Task) }),
	event.Of(Lapsed{}, func(e Lapsed) string { return fmt.Sprintf("The lease of lane %s ended", e.Task) }),
	event.Of(Escalated{From: "mid", To: "powerful", Reason: "The orders code is larger than expected."}, func(e Escalated) string {
		return fmt.Sprintf("Lane %s went up from %s to %s%s", e.Task, e.From, e.To, prose.Because(e.Reason))
	}),
	event.Of(Succeeded{}, func(e Succeeded) string { return fmt.Sprintf("Lane %s succeeded", e.Task) }),
	event.Of(Failed{}, func(e Failed) string { return fmt.Sprintf("Lane %s failed%s", e.Task, prose.Because(e.Detail)) }),
	event.Of(Cancelled{Reason: "The job was cancelled."}, func(e Cancelled) string {
		return fmt.Sprintf("Lane %s was cancelled%s", e.Task, prose.Because(e.Reason))
	}),

	event.Of(ReceiptAccepted{}, func(e ReceiptAccepted) string {
		return fmt.Sprintf("Lane %s handed in a receipt%s", e.Task, prose.Because(e.Summary))
	}),
	event.Of(ReportRefused{Fault: "The front matter is missing.", Text: "I have finished."}, func(e ReportRefused) string {
		return fmt.Sprintf("A report on lane %s was refused%s", e.Task, prose.Because(e.Fault))
	}),
	event.Of(Reviewed{Independent: true}, func(e Reviewed) string {
		return fmt.Sprintf("Lane %s was reviewed: %s", e.Task, e.Decision)
	}),
	event.Of(Asked{Requested: approval.Requested{Kind: approval.ReviewGate, Preview: []byte(`{"task_id":"design","round":1}`)}}, func(e Asked) string {
		return fmt.Sprintf("Lane %s asked for an approval (%s)", e.Task, prose.Words(e.Kind))
	}).AlsoOn(event.ApprovalsTopic),
	event.Of(Answered{Closed: approval.Closed{State: approval.Approved}}, func(e Answered) string {
		return fmt.Sprintf("The approval of lane %s closed as %s%s", e.Task, e.State, prose.Because(e.Reason))
	}).AlsoOn(event.ApprovalsTopic),
	event.Of(ReviewerReplaced{}, func(e ReviewerReplaced, name event.Namer) string {
		return "Handed the reviews of " + name(string(e.From)) + " to " + name(string(e.To))
	}),
	approval.Reassignments,

	event.Of(UsageReported{}, func(e UsageReported) string { return fmt.Sprintf("Lane %s reported what its agent took", e.Task) }),
	event.Of(LearningProposed{}, LearningProposed.sentence),
	event.Of(LearningAccepted{}, "Accepted a learning"),
	event.Of(LearningRejected{}, "Rejected a learning"),
	event.Of(LearningsGiven{}, func(e LearningsGiven) string { return "The job was given " + prose.Count(len(e.IDs), "learning") }),
)

// A sequel is appended right after the event that it follows from.
type sequel struct{}

func (sequel) Cause() event.Label { return event.Preceding }

// Under names the attempt that an event comes of. With none, it is a sequel.
type Under struct {
	Lease Lease `json:"lease,omitempty"`
}

func (u Under) Cause() event.Label {
	if u.Lease == "" {
		return event.Preceding
	}
	return leaseLabel(u.Lease)
}

// The life of a job.
type (
	// Submitted begins a job, and freezes its routes.
	Submitted struct {
		ID     JobID           `json:"job_id"`
		Person access.PersonID `json:"person_id"`
		Spec
		// Routes has the job's own host first, and then any that only review.
		Routes []Route `json:"routes"`
	}
	// JobSucceeded ends a job whose every lane has succeeded.
	JobSucceeded struct{ sequel }
	// JobFailed ends a job that has nothing left to do, and in which a lane failed.
	JobFailed struct{ sequel }
	// JobCancelled ends a job because a person said so, or because its own person may no longer run it.
	JobCancelled struct{}
)

func (Submitted) EventType() string    { return "job.submitted" }
func (JobSucceeded) EventType() string { return "job.succeeded" }
func (JobFailed) EventType() string    { return "job.failed" }
func (JobCancelled) EventType() string { return "job.cancelled" }

// Audience implements access.Founding.
func (e Submitted) Audience() access.Audience {
	return access.Audience{Resource: string(e.ID), Reach: access.ReachWorkspace, Workspace: e.Workspace, Owner: e.Person}
}

// The life of a lane.
type (
	// Degraded records something that a job, or one lane, has to do without.
	Degraded struct {
		sequel
		Task   TaskID `json:"task_id,omitempty" doc:"Absent if it holds for all that the host does in the job."`
		Host   HostID `json:"host_id"`
		What   string `json:"concern" doc:"substrate, parallelism, permission, or a concern of the adapter." example:"substrate"`
		From   string `json:"from" example:"tmux"`
		To     string `json:"to" example:"subagent"`
		Reason string `json:"reason" example:"The host offers no tmux."`
		Effect string `json:"effect" example:"There are no panes to watch."`
	}
	// Queued offers a host a lane's work, its review or its merge, or the lead's plan or report.
	Queued struct {
		sequel
		Task TaskID      `json:"task_id"`
		Turn int         `json:"turn"` // counts the job's offers
		Role Role        `json:"role" enum:"work,review,merge,plan,summary"`
		Host HostID      `json:"host_id"`
		Tier roster.Tier `json:"tier"`
		// Feedback is why work is being done again.
		Feedback string `json:"feedback,omitempty"`
	}
	// Leased begins an attempt. On Docket's own runtime that is a run, which has leases and limits of its own.
	Leased struct {
		Task     TaskID      `json:"task_id"`
		Turn     int         `json:"turn"`
		Role     Role        `json:"role" enum:"work,review,merge,plan,summary"`
		Lease    Lease       `json:"lease"`
		Until    time.Time   `json:"until"`
		Deadline time.Time   `json:"deadline"`
		Run      *run.Ticket `json:"run,omitzero"`
	}
	// Renewed gives the attempt more time.
	Renewed struct {
		Task  TaskID    `json:"task_id"`
		Until time.Time `json:"until"`
		Where string    `json:"where,omitempty"`
	}
	// Lapsed ends an attempt whose host has gone silent, or has handed it back.
	Lapsed struct {
		Task     TaskID `json:"task_id"`
		Lease    Lease  `json:"lease"`
		Released bool   `json:"released,omitzero"`
	}
	// Escalated moves a lane up a tier.
	Escalated struct {
		sequel
		Task   TaskID      `json:"task_id"`
		From   roster.Tier `json:"from"`
		To     roster.Tier `json:"to"`
		Reason string      `json:"reason"`
	}
	// Succeeded makes a lane's receipt count.
	Succeeded struct {
		sequel
		Task TaskID `json:"task_id"`
	}
	// Failed ends a lane that has no receipt that counts.
	Failed struct {
		Under
		Task TaskID `json:"task_id"`
		Failure
	}
	// Cancelled ends a lane because its job was cancelled, or a lane that it depends on failed.
	Cancelled struct {
		sequel
		Task   TaskID `json:"task_id"`
		Reason string `json:"reason"`
	}
)

func (Degraded) EventType() string  { return "lane.degraded" }
func (Queued) EventType() string    { return "lane.queued" }
func (Leased) EventType() string    { return "lane.leased" }
func (Renewed) EventType() string   { return "lane.renewed" }
func (Lapsed) EventType() string    { return "lane.lapsed" }
func (Escalated) EventType() string { return "lane.escalated" }
func (Succeeded) EventType() string { return "lane.succeeded" }
func (Failed) EventType() string    { return "lane.failed" }
func (Cancelled) EventType() string { return "lane.cancelled" }

// What is handed over.
type (
	// ReceiptAccepted stores a valid receipt, whatever its status.
	ReceiptAccepted struct {
		Lease Lease `json:"lease"`
		Receipt
		Work Delivery `json:"work,omitzero" doc:"What the host found when the agent had finished."`
	}
	// ReportRefused turns away a report that is not valid, or that came too late.
	ReportRefused struct {
		Task  TaskID `json:"task_id"`
		Role  Role   `json:"role" enum:"work,review,merge,plan,summary"`
		Lease Lease  `json:"lease"`
		Fault string `json:"fault"`
		Late  bool   `json:"late,omitzero"`
		Text  string `json:"text"` // as much as is kept of it
	}
	// Reviewed is a gate decision.
	Reviewed struct {
		Task  TaskID `json:"task_id"`
		Round int    `json:"round"`
		Under
		Ruling
		Reviewer    Reviewer `json:"reviewer"`
		Independent bool     `json:"independent"`
		Dependence  string   `json:"dependence,omitempty" doc:"Why the reviewer was not independent."`
	}
	// Asked puts something in the inbox.
	Asked struct {
		Task TaskID `json:"task_id"`
		Under
		approval.Requested
	}
	// Answered takes something out of the inbox.
	Answered struct {
		Task TaskID          `json:"task_id"`
		By   access.PersonID `json:"person_id,omitempty"`
		approval.Closed
	}
)

func (ReceiptAccepted) EventType() string { return "receipt.accepted" }
func (ReportRefused) EventType() string   { return "report.refused" }
func (Reviewed) EventType() string        { return "review.decided" }

func (e Queued) Label() event.Label          { return turnLabel(e.Turn) }
func (e Leased) Cause() event.Label          { return turnLabel(e.Turn) }
func (e Leased) Label() event.Label          { return leaseLabel(e.Lease) }
func (e Lapsed) Cause() event.Label          { return leaseLabel(e.Lease) }
func (e ReceiptAccepted) Cause() event.Label { return leaseLabel(e.Lease) }
func (e Asked) Label() event.Label           { return event.Label(e.ID) }
func (e Answered) Cause() event.Label        { return event.Label(e.ID) }

func (e Asked) Cause() event.Label { return e.Under.Cause() }

func (e ReportRefused) Cause() event.Label { return leaseLabel(e.Lease) }

func turnLabel(turn int) event.Label { return event.Label("turn/" + strconv.Itoa(turn)) }
func leaseLabel(l Lease) event.Label { return event.Label("lease/" + l) }

// Tickets implements run.Asking: a lease that goes to a coworker asks for its run.
func (e Leased) Tickets() []run.Ticket {
	if e.Run == nil {
		return nil
	}
	return []run.Ticket{*e.Run}
}
