package ui

import (
	"errors"

	"docket/domain/fault"
)

// Absent reports whether a query failed only because its subject is gone, or hidden from the visitor.
func Absent(err error) bool {
	refusal, refused := errors.AsType[*fault.Error](err)
	return refused && refusal.Kind == fault.Missing
}
