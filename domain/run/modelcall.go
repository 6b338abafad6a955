package run

import (
	"fmt"
	"slices"
	"time"
)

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

func (r *Run) failReply(fault Failure) Record { return r.Fail(fault, "%s", replyFaults[fault]) }

// BeginModelCall records the intent to call a model.
func (r *Run) BeginModelCall(model string, tools []string) Record {
	return Record{ModelCalled{Model: model, Digest: r.Brief.Digest, Tools: tools}}
}

// maxReasoning bounds what is kept of a reply's reasoning, in bytes.
const maxReasoning = 64 << 10

// EndModelCall records a model's reply to a request of the given size. Usage that is missing is estimated, never free.
// A reply that is no answer fails the run in the same append: its text is kept, and none of its calls is made.
func (r *Run) EndModelCall(reply Reply, requestSize int, took time.Duration) Record {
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
	var failure Record
	if fault := reply.Fault(); fault != "" {
		reply.Dropped, reply.Calls, reply.Opaque = reply.Calls, nil, nil
		failure = r.failReply(fault)
	}
	return append(Record{ModelAnswered{Reply: reply, Digest: r.Brief.Digest, Milliseconds: took.Milliseconds()}}, failure...)
}

// FailModelCall fails the run during a call of its model, and keeps as partial whatever words had come.
func (r *Run) FailModelCall(begun Reply, requestSize int, took time.Duration, failure Record) Record {
	if begun.Text == "" && begun.Usage.Total() == 0 {
		return failure
	}
	begun.Truncated = true
	return append(r.EndModelCall(begun, requestSize, took)[:1], failure...)
}
