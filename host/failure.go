package host

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"docket/domain/lane"
	"docket/domain/run"
)

const maxDetail = 4 << 10

var errTimeLimit = errors.New("time is up")

// withinTime ends when an attempt that starts now must. As on the server, its repair round and its checks get no time of their own.
func withinTime(ctx context.Context, a lane.Assignment) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, time.Duration(a.TimeoutSeconds)*time.Second, errTimeLimit)
}

// A reportedFailure is a wrapper's word on why it has no report.
type reportedFailure struct{ lane.Failure }

func (f reportedFailure) Error() string { return f.Detail }

// An unaccepted is the end of an attempt whose work was done, and which the server did not take.
type unaccepted struct{ cause error }

func (u *unaccepted) Error() string {
	return "The server would not take the lane's work: " + u.cause.Error()
}

// final says that the server has dealt with the lane itself, or cannot be reached.
func (u *unaccepted) final() bool {
	_, invalid := errors.AsType[*invalidReport](u.cause)
	return invalid || errors.Is(u.cause, errLeaseLost) || errors.Is(u.cause, context.Canceled)
}

func notAccepted(err error) error {
	if err == nil {
		return nil
	}
	return &unaccepted{err}
}

// failureOf says for the record why an attempt has no report.
func failureOf(inTime context.Context, a lane.Assignment, err error) lane.Failure {
	f := lane.Failure{Code: lane.HostUnavailable, Detail: fmt.Sprintf("The host cannot run the lane: %v", err)}
	if _, refused := errors.AsType[*unaccepted](err); refused {
		f = lane.Failure{Code: lane.AgentFailed, Detail: err.Error()}
	} else if errors.Is(context.Cause(inTime), errTimeLimit) {
		f = lane.Failure{Code: lane.TimeLimit, Detail: fmt.Sprintf("The lane was stopped at its limit of %d seconds.", a.TimeoutSeconds)}
	} else if reported, ok := errors.AsType[reportedFailure](err); ok {
		if f.Detail = reported.Detail; reported.Code == lane.AgentFailed {
			f.Code = lane.AgentFailed
		}
	}
	f.Detail = run.Shorten(printable(f.Detail), maxDetail)
	return f
}

// printable mends a program's output, so that the server takes it as text.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}
