// Package model is what a run needs of a language model or a remote coworker. Each provider has a package below it.
package model

import (
	"context"
	"errors"
	"time"

	"net/http"

	"docket/domain/llm"
	"docket/domain/run"
	"docket/domain/tool"
)

// A Model answers a transcript.
type Model interface {
	// Answer hands words each piece of the reply's text as it comes, and returns the whole reply.
	// Tools are named as Docket names them, both ways. Usage is zero if the provider gave none.
	// It retries what is worth retrying, a few times while ctx lasts, and hands on no words twice: if a later
	// attempt says something else, the words stop, and only the reply is right.
	// With an error, the reply holds whatever had arrived, marked as truncated.
	Answer(ctx context.Context, request Request, words func(string)) (run.Reply, error)
}

// A Request is one call of a model.
type Request struct {
	// Thread and Call identify the conversation and this call, for providers that ask.
	Thread, Call string
	// Instruction is empty for a remote coworker, which is given only its Context.
	Instruction, Context string
	Messages             []run.Message
	Tools                []tool.Definition
	// Once asks for no retry after a failure, as someone is waiting to hear of it.
	Once bool
}

// Size is the request's length in bytes.
func (r Request) Size() int {
	size := len(r.Instruction) + len(r.Context) + run.SizeOf(r.Messages)
	for _, t := range r.Tools {
		size += len(t.Name) + len(t.Description) + len(t.Arguments)
	}
	return size
}

// Settings say where a provider's model is, and how it is asked.
type Settings struct {
	URL, Model, Key string
	// Window bounds a request, and MaxOutput a reply, in tokens.
	Window, MaxOutput int
	// Effort is empty to leave it to the model.
	Effort llm.Effort
	// Transport is nil for an address that the operator gave, which is trusted.
	Transport http.RoundTripper
	// Silence is how long a call may go without a byte. Zero sets a limit that grows with the request.
	Silence time.Duration
}

// MaxReplySize bounds the text, arguments and opaque parts of one reply, in bytes. A provider stops reading past it.
const MaxReplySize = 300 << 10

// The ways in which a call fails to bring a reply.
var (
	ErrTooLong    = errors.New("the reply is too long")
	ErrUnfinished = errors.New("the reply broke off before its end")
	ErrSilent     = errors.New("it sent nothing")
	// ErrOverflow is a request that exceeds the model's context. A shorter one may be answered.
	ErrOverflow = errors.New("the request does not fit its context")
)
