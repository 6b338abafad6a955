package wire

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"time"

	"docket/workers/guard"
	"docket/workers/model"
)

// A ServerError is a server's refusal, or its failure in the middle of a stream.
type ServerError struct {
	// Status is 0 for an error in a stream, unless the error names one.
	Status int
	// Kind is the server's own code and type for it.
	Kind       string
	Message    string
	RetryAfter time.Duration
}

// ReadError reads an error in any of the shapes that servers give one.
func ReadError(status int, body []byte) *ServerError {
	var outer map[string]any
	_ = Unmarshal(body, &outer) // then the body itself is the message
	fields, nested := outer["error"].(map[string]any)
	if !nested {
		fields = outer
	}
	text := func(v any) string { s, _ := v.(string); return s }
	if code, numeric := fields["code"].(float64); numeric && status == 0 && code >= 400 && code < 600 {
		status = int(code)
	}
	return &ServerError{
		Status: status, Kind: text(fields["code"]) + " " + text(fields["type"]),
		Message: cmp.Or(text(fields["message"]), text(outer["error"]), strings.TrimSpace(string(body))),
	}
}

func (e *ServerError) Error() string {
	if e.Status == 0 {
		return "the server failed while it answered: " + e.Message
	}
	return strings.TrimSuffix(fmt.Sprintf("the server answered %d: %s", e.Status, e.Message), ": ")
}

var (
	overflowWords = regexp.MustCompile(`(?i)context_length_exceeded|exceed_context_size|request_too_large|prompt is too long|input is too long|` +
		`maximum context length|exceeds? (the )?(model's )?(available |maximum )?context|longer than the context|context size has been exceeded|exceeds the maximum number of tokens`)
	filterKinds  = regexp.MustCompile(`content_filter|content_policy`)
	lastingKinds = regexp.MustCompile(`invalid_|authentication|permission|not_found|insufficient_quota|billing`)
)

// Is knows model.ErrOverflow, for which no two servers have the same status or words.
func (e *ServerError) Is(target error) bool {
	return target == model.ErrOverflow && e.Status != http.StatusTooManyRequests && overflowWords.MatchString(e.Kind+" "+e.Message)
}

// Objection returns the message of a server that found fault with the request itself, and otherwise nothing.
func Objection(err error) string {
	if e, ok := errors.AsType[*ServerError](err); ok && e.Status == http.StatusBadRequest {
		return e.Message
	}
	return ""
}

// filtered reports whether a provider's content filter stopped the request or its reply.
func filtered(err error) bool {
	e, ok := errors.AsType[*ServerError](err)
	return ok && filterKinds.MatchString(e.Kind)
}

// Transient reports whether err is a busy or failing server, or a connection that failed.
func Transient(err error) bool {
	if e, ok := errors.AsType[*ServerError](err); ok {
		busy := e.Status == http.StatusTooManyRequests || e.Status == http.StatusRequestTimeout || e.Status >= 500
		return !errors.Is(e, model.ErrOverflow) && (busy || e.Status == 0 && !lastingKinds.MatchString(e.Kind))
	}
	var network *net.OpError
	return errors.As(err, &network) && !errors.Is(err, guard.ErrRefused) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, model.ErrUnfinished)
}
