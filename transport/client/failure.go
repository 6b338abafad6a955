package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"docket/platform/retryafter"
	"docket/platform/wait"
	"docket/transport/protocol"
)

const (
	maxProblemSize = 1 << 20
	// maxWait is the longest Retry-After that is waited out. A longer one is reported at once.
	maxWait = time.Minute
)

// A Refusal is a server's answer of no.
type Refusal struct {
	protocol.Problem
	retryAfter time.Duration
}

func (r *Refusal) Error() string { return r.Detail }

// Temporary reports whether the server said to come back.
func (r *Refusal) Temporary() bool {
	return r.Status == http.StatusTooManyRequests || r.Status == http.StatusServiceUnavailable
}

// refusal reads a problem, or makes one of what a proxy or some other server said.
func (c *Client) refusal(response *http.Response) *Refusal {
	r := &Refusal{retryAfter: time.Second}
	if json.UnmarshalRead(io.LimitReader(response.Body, maxProblemSize), &r.Problem) != nil || r.Detail == "" {
		r.Problem = protocol.Problem{Detail: fmt.Sprintf("%s answered %s. Check that Docket is running at that address.", c.base, response.Status)}
	}
	r.Status = response.StatusCode
	if after, given := retryafter.Parse(response.Header); given {
		r.retryAfter = after
	}
	return r
}

// An Unreachable says that no whole answer came.
type Unreachable struct {
	Address string
	Cause   error
}

func (u *Unreachable) Error() string { return fmt.Sprintf("no answer from %s: %v", u.Address, u.Cause) }
func (u *Unreachable) Unwrap() error { return u.Cause }

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return &Unreachable{Address: c.base, Cause: err}
}

// retrying repeats an attempt for as long as the server says to come back, up to c.Retries times.
func (c *Client) retrying(ctx context.Context, attempt func() error) error {
	for retries := 0; ; retries++ {
		err := attempt()
		refusal, refused := errors.AsType[*Refusal](err)
		if !refused || !refusal.Temporary() || retries >= c.Retries || refusal.retryAfter > maxWait {
			return err
		}
		if !wait.Sleep(ctx, refusal.retryAfter) {
			return ctx.Err()
		}
	}
}
