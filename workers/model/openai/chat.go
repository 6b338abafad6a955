package openai

import (
	"context"
	"errors"
	"net/url"
	"strings"
	"sync/atomic"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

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
	// newLimit says that the server refuses max_tokens, as OpenAI's newer models do. Some other servers know nothing else.
	newLimit atomic.Bool

	ollama *ollama.Route
}

func newChat(settings model.Settings, options []option.RequestOption, base *url.URL, azure bool) *chat {
	c := &chat{
		settings: settings, caller: wire.NewCaller(settings), completions: sdk.NewChatCompletionService(options...),
		own: atOpenAI(base), ollama: ollama.NewRoute(settings),
	}
	c.newLimit.Store(c.own || azure)
	return c
}

func (c *chat) Answer(ctx context.Context, request model.Request, words func(string)) (run.Reply, error) {
	return c.caller.Answer(ctx, request, words, func(ctx context.Context, draft *wire.Draft) error {
		if c.ollama.Usable() {
			return c.ollama.Ask(ctx, request, draft)
		}
		reader, fromOllama := newChatReader(draft), false
		err := consume(c.completions.NewStreaming(ctx, c.params(request)), draft, func(chunk sdk.ChatCompletionChunk) error {
			if fromOllama = fromOllama || c.ollama.Recognise(chunk.JSON.SystemFingerprint.Raw()); fromOllama && c.ollama.Usable() {
				return wire.ErrAdapted
			}
			return reader.read(chunk)
		})
		if objection := wire.Objection(err); c.settings.MaxOutput > 0 && !errors.Is(err, model.ErrOverflow) &&
			strings.Contains(objection, "max_completion_tokens") && c.newLimit.CompareAndSwap(false, true) {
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
