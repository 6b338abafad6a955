// Package model is what a run needs of a language model or a remote coworker. Each provider has a package below it.
package model

import (
	"context"
	"errors"

	"docket/domain/run"
	"docket/domain/tool"
)

// A Model answers a transcript.
type Model interface {
	// Answer hands words each piece of the reply's text as it comes, and returns the whole reply.
	// Tools are named as Docket names them, both ways. Usage is zero if the provider gave none.
	// It retries what is worth retrying, a few times while ctx lasts, but never once it has called words.
	Answer(ctx context.Context, request Request, words func(string)) (run.Reply, error)
}

// A Request is one call of a model.
type Request struct {
	// Thread and Call identify the conversation and this call, for providers that ask.
	Thread, Call string
	// Instruction is empty for a remote coworker.
	Instruction string
	Messages    []run.Message
	Tools       []tool.Definition
}

// Settings say where a provider's model is.
type Settings struct {
	URL, Model, Key string
	// MaxOutput bounds one reply, in tokens.
	MaxOutput int
}

// MaxReplySize bounds the text, arguments and opaque parts of one reply, in bytes. A provider stops reading past it.
const MaxReplySize = 300 << 10

// The ways in which a stream fails to be a reply.
var (
	ErrTooLong    = errors.New("the reply is too long")
	ErrUnfinished = errors.New("the reply broke off before its end")
)
