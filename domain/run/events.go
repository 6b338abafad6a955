package run

import (
	"docket/domain/approval"
	"docket/domain/event"
)

// Runs is the category of runs' streams, which also hold their approvals.
var Runs = event.NewCategory("run",
	event.Of[Opened](), event.Of[Leased](), event.Of[Released](), event.Of[Briefed](),
	event.Of[StepStarted](), event.Of[StepFinished](),
	event.Of[ModelCalled](), event.Of[ModelAnswered](), event.Of[ToolCalled](), event.Of[ToolReturned](),
	event.Of[approval.Requested](), event.Of[approval.Given](), event.Of[approval.Closed](),
	event.Of[RunSucceeded](), event.Of[RunFailed](), event.Of[RunCancelled](), event.Of[Resumed](),
)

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
