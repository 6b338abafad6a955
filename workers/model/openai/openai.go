// Package openai asks any server that speaks one of OpenAI's two APIs: Chat Completions, or Responses.
package openai

import (
	"errors"
	"net/url"
	"strings"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"

	"docket/domain/llm"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
	"docket/workers/model/ollama"
)

// DefaultAPI is Responses at OpenAI's own address, whose current models take tools nowhere else, and at an address
// that names it. Any other server is likelier to know Chat Completions.
func DefaultAPI(address string) llm.API {
	if u, err := url.Parse(address); err == nil && (atOpenAI(u) || strings.HasSuffix(strings.TrimRight(u.Path, "/"), "/responses")) {
		return llm.Responses
	}
	return llm.ChatCompletions
}

// atOpenAI also knows its regional hosts, such as eu.api.openai.com.
func atOpenAI(u *url.URL) bool {
	return strings.HasSuffix("."+strings.ToLower(u.Hostname()), ".api.openai.com")
}

// New returns the model at settings.URL, which commonly ends in /v1. The key may be empty, and a MaxOutput of 0 sets no limit.
func New(settings model.Settings, api llm.API) model.Model {
	client, base := wire.NewClient(settings)
	base.Path = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(base.Path, "/"), "/chat/completions"), "/responses")
	// A service made from these, unlike the SDK's client, takes nothing from the environment.
	options := []option.RequestOption{
		option.WithBaseURL(base.String()),
		option.WithAPIKey(settings.Key),
		option.WithHTTPClient(client),
		option.WithMaxRetries(0), // wire.Caller retries, and also covers a stream that breaks
	}
	azure := client.Query.Has("api-version") || strings.HasSuffix(base.Hostname(), ".azure.com")
	if azure && settings.Key != "" {
		options = append(options, option.WithHeader("Api-Key", settings.Key))
	}
	if api == llm.Responses {
		return &responder{settings: settings, caller: wire.NewCaller(settings), service: responses.NewResponseService(options...)}
	}
	return &chat{
		settings: settings, caller: wire.NewCaller(settings), completions: sdk.NewChatCompletionService(options...),
		own: atOpenAI(base), ollama: ollama.NewRoute(settings),
	}
}

// consume hands read each event of a stream, until there are no more or the draft is too long.
func consume[E any](stream *ssestream.Stream[E], draft *wire.Draft, read func(E) error) error {
	defer stream.Close()
	for stream.Next() {
		if err := errors.Join(read(stream.Current()), draft.Err()); err != nil {
			return err
		}
	}
	if failed, ok := errors.AsType[*ssestream.StreamError](stream.Err()); ok {
		return wire.ReadError(0, failed.Event.Data)
	}
	return stream.Err()
}
