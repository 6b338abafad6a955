package run

import (
	"docket/domain/approval"
	"docket/domain/event"
	"docket/domain/prose"
)

// Runs is the category of runs' streams, which also hold their approvals.
var Runs = event.NewCategory("run", func(id string) event.Topic { return Conversations.Topic(ID(id).Thread()) },
	event.Of(Opened{Ticket{Text: "When is payment due?"}}, "The run began"),
	event.Of(Leased{Lease: Lease{Worker: "cpmt5cffxg"}}, "A worker took the run's lease"),
	event.Of(Released{}, "The worker handed the run back"),
	event.Of(Briefed{Instruction: "You review payment clauses."}, "Pinned what the run works under"),
	event.Of(RunSucceeded{Output: "Within 30 days."}, func(e RunSucceeded) string { return "The run succeeded" + prose.Because(e.Output) }),
	event.Of(RunFailed{Detail: "The run took more than 50 steps."}, func(e RunFailed) string { return "The run failed" + prose.Because(e.Detail) }),
	event.Of(RunCancelled{}, "Cancelled the run"),
	event.Of(Resumed{}, "Resumed the run"),

	event.Of(StepStarted{ID: "find"}, func(e StepStarted) string { return "Began the step " + e.ID }),
	event.Of(StepFinished{ID: "find", Value: []byte(`{"text":"Within 30 days."}`)}, func(e StepFinished) string { return "Finished the step " + e.ID }),
	event.Of(ModelCalled{Model: "small-model"}, func(e ModelCalled) string { return "Called the model " + prose.Short(e.Model) }),
	event.Of(ModelAnswered{Reply: Reply{Text: "Within 30 days."}}, func(e ModelAnswered) string {
		if len(e.Calls) > 0 {
			return "The model asked for " + prose.Count(len(e.Calls), "tool call")
		}
		return "The model answered " + prose.Quoted(e.Text)
	}),
	event.Of(ToolCalled{Tool: "crm.send_email"}, func(e ToolCalled) string { return "Called " + Callee(e.Tool) }),
	event.Of(ToolReturned{Tool: "crm.send_email", Result: Result{Outcome: OK, Content: `{"message_id":"m1"}`}}, func(e ToolReturned) string {
		return "The call of " + Callee(e.Tool) + " ended: " + prose.Words(e.Outcome)
	}),

	event.Of(approval.Requested{Kind: approval.ToolUse}, func(e approval.Requested) string {
		return "Asked for an approval (" + prose.Words(e.Kind) + ")"
	}).AlsoOn(event.ApprovalsTopic),
	event.Of(approval.Given{}, func(e approval.Given) string { return "Gave an approval" + prose.Because(e.Reason) }).AlsoOn(event.ApprovalsTopic),
	event.Of(approval.Closed{State: approval.Approved}, func(e approval.Closed) string {
		return "The approval closed as " + string(e.State) + prose.Because(e.Reason)
	}).AlsoOn(event.ApprovalsTopic),
	approval.Reassignments,
)

// Callee names what a call is of: its tool, or a person for the question that a human step puts in the same way.
func Callee(tool string) string {
	if tool == AskPerson {
		return "a person"
	}
	return prose.Short(tool)
}

// Each of a run's events follows from the one before it.
type sequel struct{}

func (sequel) Cause() event.Label { return event.Preceding }

// The life of a run.
//
//nolint:revive // Succeeded, Failed and Cancelled are the states
type (
	// Opened begins the run of a turn.
	Opened struct{ Ticket }
	// Leased gives a worker the run, or more time with it.
	Leased struct {
		sequel
		Lease
	}
	// Released hands the run back, as when it is paused or its node stops.
	Released struct{ sequel }
	// Briefed pins what the run works under, whatever becomes of the coworker's profile meanwhile.
	Briefed struct {
		sequel
		Instruction string `json:"instruction"`
		Digest      string `json:"instruction_digest"`
		// Briefing is what the model is told of its surroundings, after its instruction.
		Briefing string `json:"briefing,omitempty"`
		// DocumentVersion is that of the document which the briefing describes.
		DocumentVersion int64 `json:"document_version,omitzero"`
		// Program is set instead of an instruction when the run carries out a buildout, and Digest is then its version's.
		Program *Program `json:"program,omitzero"`
		Limits  Limits   `json:"limits"`
	}
	// RunSucceeded ends a run with its answer.
	RunSucceeded struct {
		sequel
		Output string `json:"output"`
	}
	// RunFailed ends a run without an answer.
	RunFailed struct {
		sequel
		Code   Failure `json:"code" enum:"step_limit,token_limit,time_limit,model_error,no_model,access_ended,stuck,lane_ended,step_failed,declined,not_supplied,build_ended,reply_cut_off,reply_refused,reply_empty"`
		Detail string  `json:"detail"`
	}
	// RunCancelled ends a run because a person said so.
	RunCancelled struct{}
	// Resumed takes up a failed run where it stopped, with its limits afresh.
	Resumed struct{}
)

func (Opened) EventType() string       { return "run.opened" }
func (Leased) EventType() string       { return "run.leased" }
func (Released) EventType() string     { return "run.released" }
func (Briefed) EventType() string      { return "run.briefed" }
func (RunSucceeded) EventType() string { return "run.succeeded" }
func (RunFailed) EventType() string    { return "run.failed" }
func (RunCancelled) EventType() string { return "run.cancelled" }
func (Resumed) EventType() string      { return "run.resumed" }

// Its steps. Intent is recorded before each call, and the result after it.
type (
	// ModelCalled is the intent to call a model.
	ModelCalled struct {
		sequel
		Model  string   `json:"model"`
		Digest string   `json:"instruction_digest"`
		Tools  []string `json:"tools"`
	}
	// ModelAnswered is a model's reply.
	ModelAnswered struct {
		sequel
		Reply
		Digest       string `json:"instruction_digest"`
		Milliseconds int64  `json:"milliseconds"`
	}
	// ToolCalled is the intent to make a call that has passed every check.
	ToolCalled struct {
		sequel
		Call       string      `json:"call_id"`
		Tool       string      `json:"tool"`
		Approval   approval.ID `json:"approval_id,omitempty"`
		Repeatable bool        `json:"repeatable,omitzero"`
	}
	// ToolReturned is what the model is told of a call, whether it was made or refused.
	ToolReturned struct {
		sequel
		Call string `json:"call_id"`
		Tool string `json:"tool"`
		Result
		Milliseconds int64 `json:"milliseconds"`
	}
)

func (ModelCalled) EventType() string   { return "model.called" }
func (ModelAnswered) EventType() string { return "model.answered" }
func (ToolCalled) EventType() string    { return "tool.called" }
func (ToolReturned) EventType() string  { return "tool.returned" }
