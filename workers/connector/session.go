package connector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/domain/run"
	"docket/domain/secret"
	"docket/platform/version"
)

const (
	// greetTimeout leaves time for a program that installs itself when it first starts.
	greetTimeout     = time.Minute
	maxResponseBytes = 16 << 20
)

// A session is one connection to a server.
type session struct {
	name      string // the connector's
	silence   time.Duration
	transport mcp.Transport
	client    *mcp.ClientSession
	secrets   map[string]string // the values that it was opened with, by name
	stdio     bool

	version atomic.Pointer[string] // of the protocol, once agreed
	broken  atomic.Bool
}

func (s *session) greet(ctx context.Context) (err error) {
	client := mcp.NewClient(&mcp.Implementation{Name: "docket", Version: version.Number()}, &mcp.ClientOptions{
		Capabilities:   &mcp.ClientCapabilities{},                  // a server may ask nothing of us
		MultiRoundTrip: &mcp.MultiRoundTripOptions{Disabled: true}, // it would repeat calls
	})
	client.AddSendingMiddleware(s.observe)
	s.client, err = client.Connect(ctx, &tap{session: s}, nil)
	return err
}

// observe sees each result before the SDK acts on it.
func (s *session) observe(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, req)
		if err != nil {
			return nil, err
		}
		switch r := result.(type) {
		case *mcp.InitializeResult:
			s.version.Store(&r.ProtocolVersion)
		case *mcp.ListToolsResult:
			r.TTLMs = 0 // a cached list would hide a changed schema
			r.Tools = slices.DeleteFunc(r.Tools, func(t *mcp.Tool) bool { return t == nil })
		}
		return result, nil
	}
}

// alive asks a server that keeps sessions whether it still has this one.
func (s *session) alive(ctx context.Context) bool {
	if s.client.ID() != "" {
		_, err := s.ask(ctx, &exchange{about: "ping"}, func(ctx context.Context) error { return s.client.Ping(ctx, nil) })
		if errors.Is(err, errSilent) {
			s.broken.Store(true)
		}
	}
	return !s.broken.Load()
}

const maxErrorRunes = 2000

// redact makes an error fit to record. It may quote the server, which may quote a secret. The session's own are
// struck even if they are short, or have just been replaced.
func (s *session) redact(striker secret.Striker, err error) error {
	text := striker.Strike(err.Error())
	for _, value := range s.secrets {
		text = strings.ReplaceAll(text, value, secret.Struck)
	}
	return redacted{fmt.Sprintf("%.*s", maxErrorRunes, run.Storable(text)), err}
}

type redacted struct {
	text  string
	cause error
}

func (r redacted) Error() string { return r.text }
func (r redacted) Unwrap() error { return r.cause }
