package openai

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	sdk "github.com/openai/openai-go/v3"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
	"docket/workers/model/ollama"
)

// provider is the name under which Chat Completions' opaque fields are sealed.
const provider = "openai"

// A chat speaks Chat Completions, unless it finds that the server is Ollama.
type chat struct {
	settings    model.Settings
	caller      *wire.Caller
	completions sdk.ChatCompletionService
	own         bool // the server is OpenAI's
	// newLimit says that the server has refused max_tokens, as OpenAI's newer models do. Others, even on Azure, know nothing else.
	newLimit atomic.Bool

	ollama *ollama.Route
}

func (c *chat) Answer(ctx context.Context, request model.Request, words func(string)) (run.Reply, error) {
	return c.caller.Answer(ctx, request, words, func(ctx context.Context, draft *wire.Draft) error {
		if c.ollama.Usable() {
			return c.ollama.Ask(ctx, request, draft)
		}
		reader := &chatReader{draft: draft, latest: map[int64]*wire.Call{}, extras: extras{}, callExtras: map[*wire.Call]extras{}}
		params, fromOllama := c.params(request), false
		err := consume(c.completions.NewStreaming(ctx, params), draft, func(chunk sdk.ChatCompletionChunk) error {
			if fromOllama = fromOllama || c.ollama.Recognise(ctx, chunk.JSON.SystemFingerprint.Raw()); fromOllama && c.ollama.Usable() {
				return wire.ErrAdapted
			}
			return reader.read(chunk)
		})
		if params.MaxTokens.Valid() && !errors.Is(err, model.ErrOverflow) && strings.Contains(wire.Objection(err), "max_completion_tokens") {
			c.newLimit.Store(true)
			return wire.ErrAdapted
		}
		if err == nil && fromOllama {
			err = ollama.Unshortened(request, draft.Usage)
		}
		if err != nil {
			return err
		}
		return reader.finish()
	})
}
