// Package agui asks a remote coworker over the AG-UI protocol.
package agui

import (
	"context"
	"errors"
	"net"
	"net/http"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

const provider = "ag-ui"

type coworker struct {
	endpoint string
	header   http.Header
	client   wire.Client
	caller   *wire.Caller
}

// New returns the coworker at settings.URL. The client decides which addresses and redirects are allowed.
// A key is sent as a bearer token, unless it names its own scheme, as in "Basic dXNlcg==".
func New(settings model.Settings, client *http.Client) model.Model {
	c := &coworker{endpoint: settings.URL, header: http.Header{"Accept": {"text/event-stream"}}, client: wire.Client{HTTP: client}}
	scheme, key, named := strings.Cut(strings.TrimSpace(settings.Key), " ")
	if !named {
		scheme, key = "Bearer", scheme
	}
	if key != "" {
		c.header.Set("Authorization", scheme+" "+key)
		c.client.HTTP = keepingKeyToOrigin(*client)
	}
	c.caller = &wire.Caller{Name: settings.Model, Key: key, Silence: settings.Silence, Retryable: neverStarted}
	return c
}

// keepingKeyToOrigin is stricter than net/http, which also hands the header to other ports and to subdomains.
func keepingKeyToOrigin(client http.Client) *http.Client {
	allowed := client.CheckRedirect
	client.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if origin := via[0].URL; next.URL.Scheme != origin.Scheme || next.URL.Host != origin.Host {
			next.Header.Del("Authorization")
		}
		if allowed == nil {
			return http.ErrUseLastResponse
		}
		return allowed(next, via)
	}
	return &client
}

func (c *coworker) Answer(ctx context.Context, request model.Request, words func(string)) (run.Reply, error) {
	in := newInput(request)
	say, flush := c.withoutKey(words)
	defer flush()
	reply, err := c.caller.Answer(ctx, request, say, func(ctx context.Context, draft *wire.Draft) error {
		stream, err := c.client.Post(ctx, c.endpoint, c.header, in)
		if err != nil {
			return err
		}
		defer stream.Close()
		return read(stream, in, draft, c.caller.Strike)
	})
	// Each event was struck as it came, but a key may have been split between two.
	reply.Text, reply.Reasoning = c.caller.Strike(reply.Text), c.caller.Strike(reply.Reasoning)
	for i, call := range reply.Calls {
		reply.Calls[i].Arguments = c.caller.Strike(call.Arguments)
		if call.Opaque != nil {
			reply.Calls[i].Opaque = jsontext.Value(c.caller.Strike(string(call.Opaque)))
		}
	}
	return reply, err
}

// withoutKey hands words on without the key. It holds back what may be the key's beginning, until flush.
func (c *coworker) withoutKey(words func(string)) (say func(string), flush func()) {
	key, held := c.caller.Key, ""
	if key == "" || words == nil {
		return words, func() {}
	}
	release := func(size int) {
		if size > 0 {
			words(held[:size])
		}
		held = held[size:]
	}
	return func(more string) {
		held = c.caller.Strike(held + more)
		safe := max(0, len(held)-len(key))
		for !strings.HasPrefix(key, held[safe:]) {
			safe++
		}
		release(safe)
	}, func() { release(len(held)) }
}

// neverStarted reports whether the agent cannot have acted, as it may have tools of its own.
func neverStarted(err error) bool {
	if refusal, ok := errors.AsType[*wire.ServerError](err); ok {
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
