package wire

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"strings"
	"time"

	"docket/domain/run"
	"docket/workers/model"
)

const (
	attempts     = 5
	firstPause   = 500 * time.Millisecond
	maxErrorText = 1000
)

// A Caller makes attempts at a reply.
type Caller struct {
	// Key is kept out of errors, as servers quote it.
	Key string
	// Retryable says whether an attempt that failed so may be made again.
	Retryable func(error) bool
}

// Answer has attempt fill in a draft, and starts over if it fails before any words have been handed on.
func (c Caller) Answer(ctx context.Context, words func(string), attempt func(*Draft) error) (run.Reply, error) {
	for n := 1; ; n++ {
		draft := &Draft{words: words}
		err := attempt(draft)
		if err == nil {
			return draft.reply(), nil
		}
		if n < attempts && draft.text.Len() == 0 && c.Retryable(err) && wait(ctx, pause(n, err)) {
			continue
		}
		if ctx.Err() != nil {
			return run.Reply{}, ctx.Err()
		}
		return run.Reply{}, c.presentable(err)
	}
}

// Transient reports whether err is a busy or failing server, or a connection that failed.
func Transient(err error) bool {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Status == http.StatusTooManyRequests || refusal.Status == http.StatusRequestTimeout || refusal.Status >= 500
	}
	var network *net.OpError
	return errors.As(err, &network) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		errors.Is(err, model.ErrUnfinished)
}

func pause(attempt int, err error) time.Duration {
	if refusal, ok := errors.AsType[*StatusError](err); ok && refusal.RetryAfter > 0 {
		return refusal.RetryAfter
	}
	backoff := firstPause << (attempt - 1)
	return backoff - rand.N(backoff/4)
}

// wait gives up at once on a pause that would outlast ctx, so that the server's reason is reported, not a timeout.
func wait(ctx context.Context, pause time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < pause {
		return false
	}
	select {
	case <-ctx.Done():
		return false
	case <-time.After(pause):
		return true
	}
}

// A failure has a text that is fit to be recorded.
type failure struct {
	text  string
	cause error
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.cause }

func (c Caller) presentable(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return model.ErrTooLong
	}
	text := err.Error()
	if c.Key != "" && strings.Contains(text, c.Key) {
		text, err = strings.ReplaceAll(text, c.Key, "[key]"), nil
	}
	return &failure{strings.ToValidUTF8(text[:min(len(text), maxErrorText)], ""), err}
}
