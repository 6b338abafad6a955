// Package fault is the one shape in which Docket says no: a stable code, and what to do about it.
package fault

import "fmt"

// A Kind is the broad reason for a fault. Each transport maps it to its own terms.
type Kind string

// The kinds of fault.
const (
	Malformed       Kind = "malformed"       // cannot be read at all
	Invalid         Kind = "invalid"         // can be read, but breaks a rule
	Unsupported     Kind = "unsupported"     // comes in a format that is not taken here
	TooLarge        Kind = "too_large"       // is past a stated limit of size
	TooFast         Kind = "too_fast"        // is past a stated limit of rate
	Unauthenticated Kind = "unauthenticated" // comes from nobody known
	Forbidden       Kind = "forbidden"       // concerns something the caller sees but may not do
	Missing         Kind = "missing"         // concerns something absent, or hidden from the caller
	Gone            Kind = "gone"            // concerns something that has been erased
	Conflict        Kind = "conflict"        // does not fit the present state
	Outdated        Kind = "outdated"        // was made against an earlier version
	Unavailable     Kind = "unavailable"     // may succeed if tried again later
)

// An Error is a refusal. Its JSON form is stored with a refused command's idempotency key.
type Error struct {
	Kind   Kind    `json:"kind"`
	Code   string  `json:"code"`
	Detail string  `json:"detail"`
	Fields []Field `json:"fields,omitempty"`
}

// A Field is a fault in one part of the input.
type Field struct {
	Field   string `json:"field" doc:"A path such as body.steps[2].type."`
	Message string `json:"message"`
}

// New returns a fault whose detail is formatted.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// NotFound is the answer both for what does not exist and for what the caller may not see.
func NotFound(what string) *Error {
	return New(Missing, "not_found", "There is no such %s, or you may not see it. Check the id.", what)
}

// ErrErased is the answer for what has been erased.
var ErrErased = New(Gone, "erased", "This has been erased, and cannot be brought back.")

// Denied says what a caller would need.
func Denied(format string, args ...any) *Error { return New(Forbidden, "forbidden", format, args...) }

// InField returns a fault in one field.
func InField(field, format string, args ...any) error {
	var c Check
	c.Fail(field, format, args...)
	return c.Err()
}

func (e *Error) Error() string { return e.Detail }

// Is matches faults by code, so that a detail can be specific.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}
