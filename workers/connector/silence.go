package connector

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// DefaultSilence is how long MCP's own SDK for TypeScript waits for an answer, so servers are written to report progress within it.
const DefaultSilence = time.Minute

var errSilent = errors.New("the server sent nothing")

// untilSilent returns a context that ends once the server has gone its limit without a sign of life.
func (s *session) untilSilent(ctx context.Context, x *exchange) (context.Context, func()) {
	ctx, end := context.WithCancelCause(ctx)
	x.silence = time.AfterFunc(s.silence, func() {
		slog.WarnContext(ctx, "a connector has gone silent; giving up on its answer", "connector", s.name, "request", x.about, "after", s.silence)
		end(fmt.Errorf("%w for %v", errSilent, s.silence))
	})
	return ctx, func() { x.silence.Stop(); end(nil) }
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
