// Package agui asks a remote coworker over the AG-UI protocol.
package agui

import (
	"bytes"
	"context"
	"errors"
	"net"
	"net/http"
	"os"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

type coworker struct {
	endpoint string
	client   wire.Client
}

// New returns the coworker at endpoint. The client decides which addresses and redirects are allowed.
func New(endpoint string, client *http.Client) model.Model {
	return &coworker{endpoint, wire.Client{HTTP: client}}
}

func (c *coworker) Answer(ctx context.Context, request model.Request, words func(string)) (run.Reply, error) {
	body, err := wire.Marshal(newInput(request))
	if err != nil {
		return run.Reply{}, err
	}
	return wire.Caller{Retryable: neverStarted}.Answer(ctx, words, func(draft *wire.Draft) error {
		post, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(body))
		if err != nil {
			return err
		}
		post.Header.Set("Content-Type", "application/json")
		post.Header.Set("Accept", "text/event-stream")
		response, err := c.client.Do(post)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		return read(response.Body, draft)
	})
}

// neverStarted reports whether the agent cannot have acted, as it may have tools of its own.
func neverStarted(err error) bool {
	if refusal, ok := errors.AsType[*wire.StatusError](err); ok {
		return refusal.Status == http.StatusTooManyRequests || refusal.Status == http.StatusServiceUnavailable
	}
	dial, ok := errors.AsType[*net.OpError](err)
	if !ok || dial.Op != "dial" {
		return false
	}
	// A dialer wraps an address guard's refusal in the same way, and that will not change.
	var system *os.SyscallError
	return errors.As(dial.Err, &system) || dial.Timeout() || dial.Temporary()
}
