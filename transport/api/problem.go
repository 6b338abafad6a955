package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"

	"docket/domain/event"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/eventstore/seal"
	"docket/platform/disk"
	"docket/transport/protocol"
)

const problemType = "application/problem+json"

var statuses = map[fault.Kind]int{
	fault.Malformed:       http.StatusBadRequest,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.Missing:         http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.Gone:            http.StatusGone,
	fault.Outdated:        http.StatusPreconditionFailed,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.Unsupported:     http.StatusUnsupportedMediaType,
	fault.Invalid:         http.StatusUnprocessableEntity,
	fault.TooFast:         http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
}

var (
	errUnavailable = fault.New(fault.Unavailable, "unavailable",
		"The database cannot be reached or written. Try again shortly, with the same Idempotency-Key: a command may have taken effect.")
	errDiskFull = fault.New(fault.Unavailable, "disk_full",
		"The server's disk is full, and its operator must free some space. Then try again, with the same Idempotency-Key.")
	errSealBroken = fault.New(fault.Unavailable, "seal_broken",
		"The log is at odds with its last signed checkpoint: history has been altered or lost. An admin can see where at GET /audit/status.")
	errSealBehind = fault.New(fault.Unavailable, "seal_behind", "The seal is still checking the log. Try again shortly.")
	errNodeTooOld = fault.New(fault.Unavailable, "node_outdated", "This node is older than the data that it was asked about. Upgrade it.")
)

func refuse(c *gin.Context, err error) { send(c, ProblemOf(c.Request, err)) }

// ProblemOf is the one mapping from errors to responses. It logs the error, and one that is no fault stays in that log.
func ProblemOf(r *http.Request, err error) protocol.Problem {
	problem := protocol.Problem{Status: http.StatusInternalServerError, Code: "internal", Detail: "Docket has a bug. The server's log has the details."}
	f, _ := errors.AsType[*fault.Error](err)
	breach, _ := errors.AsType[*seal.Breach](err)
	level := slog.LevelError
	switch {
	case f != nil && f.Kind == fault.TooFast:
		level = slog.LevelDebug
	case f != nil:
		level = slog.LevelInfo
	case errors.Is(err, context.Canceled):
		f, level = errUnavailable, slog.LevelDebug
	case disk.Full(err):
		f, level = errDiskFull, slog.LevelWarn
	case errors.Is(err, eventstore.ErrUnavailable):
		f, level = errUnavailable, slog.LevelWarn
	case breach != nil:
		f = errSealBroken
	case errors.Is(err, seal.ErrBehind):
		f, level = errSealBehind, slog.LevelInfo
	case errors.Is(err, event.ErrTooNew):
		f = errNodeTooOld
	}
	if f != nil {
		problem = protocol.Problem{Status: statuses[f.Kind], Code: f.Code, Detail: strings.ToValidUTF8(f.Detail, "?"), Errors: f.Fields}
	}
	slog.Log(r.Context(), level, "request refused", "method", r.Method, "path", fmt.Sprintf("%.200s", r.URL.Path),
		"status", problem.Status, "code", problem.Code, "error", fmt.Sprintf("%.2000v", err))
	return problem
}

func send(c *gin.Context, p protocol.Problem) {
	switch p.Status {
	case http.StatusUnauthorized:
		c.Header("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		c.Header("Retry-After", "1")
	}
	p.Title = http.StatusText(p.Status)
	if p.Status != http.StatusRequestEntityTooLarge && !c.GetBool(isUpload) {
		writeJSON(c, p.Status, problemType, p)
		return
	}
	// Many clients read nothing until they have sent everything, and would see a broken pipe instead of
	// the problem. So it goes out at once, and the rest of the body is then discarded, within bounds.
	control := http.NewResponseController(c.Writer)
	_ = control.EnableFullDuplex() // HTTP/2 needs no telling
	c.Header("Connection", "close")
	writeJSON(c, p.Status, problemType, p)
	if control.Flush() == nil && control.SetReadDeadline(time.Now().Add(discardTime)) == nil {
		_, _ = io.CopyN(io.Discard, c.Request.Body, discardSize)
	}
}

const (
	discardTime = 5 * time.Second
	discardSize = 16 * maxBody
)
