package connector

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// DefaultSilence is how long MCP's own SDK for TypeScript waits for an answer, so servers are written to report progress within it.
const DefaultSilence = time.Minute

var errSilent = errors.New("the server sent nothing")

// An exchange records what became of one request. The SDK's errors do not say whether it was sent, and the SDK's
// results round large numbers.
type exchange struct {
	about string // for the server's log
	// progressToken, if the request has one, is quoted by the reports that put off its limit on silence.
	progressToken string
	silence       *time.Timer
	// once forbids sending the request again, even to follow a redirect.
	once bool
	// outcomeUnknown holds from when the server may have the request until it answers or turns it away.
	outcomeUnknown atomic.Bool
	answer         atomic.Pointer[jsonrpc.Response]
}

type exchangeKey struct{}

func exchangeOf(ctx context.Context) *exchange {
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	return x
}

// ask makes one request through send, and returns the result as the server wrote it. It gives up once the server has
// gone its limit without a sign of life.
func (s *session) ask(ctx context.Context, x *exchange, send func(context.Context) error) ([]byte, error) {
	sending, end := context.WithCancelCause(context.WithValue(ctx, exchangeKey{}, x))
	defer end(nil)
	x.silence = time.AfterFunc(s.silence, func() {
		slog.WarnContext(ctx, "a connector has gone silent; giving up on its answer", "connector", s.name, "request", x.about, "after", s.silence)
		end(fmt.Errorf("%w for %v", errSilent, s.silence))
	})
	defer x.silence.Stop()
	err := send(sending)

	answer := x.answer.Load()
	if answer != nil && answer.Error == nil {
		x.outcomeUnknown.Store(false)
		return answer.Result, nil
	}
	if answer != nil {
		if refusal, ok := errors.AsType[*jsonrpc.Error](answer.Error); ok {
			x.outcomeUnknown.Store(false)
			return nil, fmt.Errorf("the server answered with error %d: %w", refusal.Code, refusal)
		}
	}
	if sending.Err() != nil {
		return nil, cmp.Or(ctx.Err(), context.Cause(sending))
	}
	s.broken.Store(true)
	if err == nil {
		err = errors.New("the server did not answer")
	}
	return nil, err
}

// A tap sits between the SDK and a session's transport, and fills in exchanges.
type tap struct {
	mcp.Connection
	session *session
	waiting sync.Map // jsonrpc.ID to *exchange
}

func (t *tap) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.session.transport.Connect(ctx)
	return t, err
}

func (t *tap) Write(ctx context.Context, msg jsonrpc.Message) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	x := exchangeOf(ctx)
	if req, ok := msg.(*jsonrpc.Request); ok && req.IsCall() && x != nil {
		t.waiting.Store(req.ID, x)
		context.AfterFunc(ctx, func() { t.waiting.Delete(req.ID) })
		x.outcomeUnknown.Store(t.session.stdio) // HTTP knows better, once it has a connection
	}
	if !t.session.stdio {
		return t.Connection.Write(ctx, msg)
	}

	// A program that has stopped reading blocks a write until its pipe is closed.
	written := make(chan error, 1)
	go func() { written <- t.Connection.Write(ctx, msg) }()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t *tap) Read(ctx context.Context) (jsonrpc.Message, error) {
	msg, err := t.Connection.Read(ctx)
	if err != nil {
		t.session.broken.Store(true)
	}
	t.noteProgress(msg)
	if answer, ok := msg.(*jsonrpc.Response); ok {
		if x, ok := t.waiting.LoadAndDelete(answer.ID); ok {
			x.(*exchange).answer.Store(answer)
		}
	}
	return msg, err
}

// noteProgress gives more time to the request that a message reports progress on, if it is such a report.
func (t *tap) noteProgress(msg jsonrpc.Message) {
	report, ok := msg.(*jsonrpc.Request)
	if !ok || report.Method != "notifications/progress" {
		return
	}
	var params struct {
		Token string `json:"progressToken"`
	}
	if json.Unmarshal(report.Params, &params, lenient) != nil || params.Token == "" {
		return
	}
	for _, waiting := range t.waiting.Range {
		if x := waiting.(*exchange); x.progressToken == params.Token {
			x.silence.Reset(t.session.silence)
		}
	}
}
