package run

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"docket/domain/event"
)

// A Step is what a run that is being worked on needs next.
type Step int

// The steps.
const (
	Rest     Step = iota // nothing: it is over, waiting or handed back
	Brief                // its instruction
	Think                // a call of its model
	Act                  // its next tool call
	Resolve              // a person, as a call was interrupted
	Proceed              // to begin or end a step of its program
	Conclude             // only to hand over its answer
	Abandon              // only to fail, as its model's last reply was no answer
)

// Next reads the next step from the recorded ones, so a step that was recorded is never taken twice.
func (r *Run) Next() Step {
	switch {
	case r.State != Running:
		return Rest
	case r.Brief.Digest == "":
		return Brief
	case r.underWay != nil && !r.underWay.Repeatable:
		return Resolve
	case r.replyFault() != "":
		return Abandon
	case len(r.pending) > 0:
		return Act
	case r.Brief.Program != nil && (r.Step == "" || r.Messages[0].Role == Tool || r.Messages[len(r.Messages)-1].Role == Assistant):
		return Proceed
	case r.Direct != nil || r.Messages[len(r.Messages)-1].Role == Assistant:
		return Conclude
	}
	return Think
}

// replyFault returns the fault of the reply that the run would act on next, if it has one.
func (r *Run) replyFault() Failure {
	for i, m := range slices.Backward(r.Messages) {
		if m.Role == Assistant && (i == len(r.Messages)-1 || len(r.pending) > 0) {
			return m.Fault
		}
	}
	return ""
}

var replyFaults = map[Failure]string{
	ReplyCutOff:  "The model's reply was cut off before its end. Ask for less at once, or give the model a larger max_output_tokens or context.",
	ReplyRefused: "The model refused to answer, or its provider's filter stopped the reply.",
	ReplyEmpty:   "The model's reply was empty.",
}

// Pin fixes the run's instruction and limits.
func (*Run) Pin(instruction, briefing string, limits Limits) []event.Event {
	digest := fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(instruction)))
	return []event.Event{Briefed{Instruction: instruction, Digest: digest, Briefing: briefing, Limits: limits}}
}

// TimeLeft is how long the run's next call may take.
func (r *Run) TimeLeft() time.Duration {
	return time.Duration(r.Brief.Limits.Seconds)*time.Second - r.spent
}

// Exhausted returns the failure of a run that may make no further call, or nil.
func (r *Run) Exhausted() []event.Event {
	switch limits := r.Brief.Limits; {
	case r.replyFault() != "":
		return r.Fail(r.replyFault(), "%s", replyFaults[r.replyFault()])
	case r.steps >= limits.Steps:
		return r.Fail(StepLimit, "The run reached its limit of %d steps.", limits.Steps)
	case r.usage.Total() >= limits.Tokens:
		return r.Fail(TokenLimit, "The run reached its limit of %d tokens.", limits.Tokens)
	case r.TimeLeft() <= 0:
		return r.OutOfTime()
	}
	return nil
}

// OutOfTime fails the run for having used its time.
func (r *Run) OutOfTime() []event.Event {
	return r.Fail(TimeLimit, "The run reached its limit of %d seconds.", r.Brief.Limits.Seconds)
}

// Fail ends the run.
func (*Run) Fail(code Failure, format string, args ...any) []event.Event {
	return []event.Event{RunFailed{Code: code, Detail: Shorten(Storable(fmt.Sprintf(format, args...)), 2<<10)}}
}

// Ask records the intent to call a model.
func (r *Run) Ask(model string, tools []string) []event.Event {
	return []event.Event{ModelCalled{Model: model, Digest: r.Brief.Digest, Tools: tools}}
}

// maxReasoning bounds what is kept of a reply's reasoning, in bytes.
const maxReasoning = 64 << 10

// Hear records a model's reply to a request of the given size. Usage that is missing is estimated, never free.
// A reply that is no answer fails the run in the same append: its text is kept, and none of its calls is made.
func (r *Run) Hear(reply Reply, requestSize int, took time.Duration) []event.Event {
	reply.Text, reply.Calls = Storable(reply.Text), slices.Clone(reply.Calls)
	thought := len(reply.Reasoning)
	reply.Reasoning = Shorten(Storable(reply.Reasoning), maxReasoning)
	ids := map[string]bool{"": true}
	for _, m := range r.Messages {
		ids[m.CallID] = true
	}
	for i := range reply.Calls {
		call := &reply.Calls[i]
		call.ID, call.Tool, call.Arguments = Storable(call.ID), Storable(call.Tool), Storable(call.Arguments)
		if ids[call.ID] {
			call.ID = fmt.Sprintf("c%05d%03d", r.steps, i) // nine letters and digits, as the strictest templates demand
		}
		ids[call.ID] = true
	}
	if reply.Usage.Input <= 0 {
		reply.Usage.Input, reply.Usage.Estimated = requestSize/BytesPerToken+1, true
	}
	if reply.Usage.Output <= 0 {
		reply.Usage.Output, reply.Usage.Estimated = (thought+Message{Text: reply.Text, Calls: reply.Calls}.Size())/BytesPerToken+1, true
	}
	var failure []event.Event
	if fault := reply.Fault(); fault != "" {
		reply.Dropped, reply.Calls, reply.Opaque = reply.Calls, nil, nil
		failure = r.Fail(fault, "%s", replyFaults[fault])
	}
	return append([]event.Event{ModelAnswered{Reply: reply, Digest: r.Brief.Digest, Milliseconds: took.Milliseconds()}}, failure...)
}

// BreakOff fails the run during a call of its model, and keeps as partial whatever words had come.
func (r *Run) BreakOff(begun Reply, requestSize int, took time.Duration, failure []event.Event) []event.Event {
	if begun.Text == "" && begun.Usage.Total() == 0 {
		return failure
	}
	begun.Truncated = true
	return append(r.Hear(begun, requestSize, took)[:1], failure...)
}

// Call returns the tool call that is next.
func (r *Run) Call() Call { return r.pending[0] }

// Return records what became of the next tool call.
func (r *Run) Return(result Result, took time.Duration) []event.Event {
	return []event.Event{ToolReturned{Call: r.Call().ID, Tool: r.Call().Tool, Result: result, Milliseconds: took.Milliseconds()}}
}

// Output returns the model's last words.
func (r *Run) Output() string { return r.Messages[len(r.Messages)-1].Text }

// Succeed ends the run with its answer.
func (*Run) Succeed(output string) []event.Event { return []event.Event{RunSucceeded{Output: output}} }
