// Package openai asks any server that speaks OpenAI's Chat Completions.
package openai

import (
	"context"

	sdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

const provider = "openai"

type client struct {
	settings    model.Settings
	completions sdk.ChatCompletionService
}

// New returns the model at settings.URL, which ends in /v1. The key may be empty, and a MaxOutput of 0 sets no limit.
func New(settings model.Settings) model.Model {
	// A service made by itself, unlike the SDK's client, takes nothing from the environment.
	return &client{settings, sdk.NewChatCompletionService(
		option.WithBaseURL(settings.URL),
		option.WithAPIKey(settings.Key),
		option.WithHTTPClient(wire.NewClient()),
		option.WithMaxRetries(0), // wire.Caller retries, and also covers a stream that breaks early
	)}
}

func (c *client) Answer(ctx context.Context, request model.Request, words func(string)) (run.Reply, error) {
	params := c.params(request)
	caller := wire.Caller{Key: c.settings.Key, Retryable: wire.Transient}
	return caller.Answer(ctx, words, func(draft *wire.Draft) error {
		stream := c.completions.NewStreaming(ctx, params)
		defer stream.Close()
		reader := newReader(draft)
		for stream.Next() {
			reader.read(stream.Current())
			if err := draft.Err(); err != nil {
				return err
			}
		}
		if err := stream.Err(); err != nil {
			return err
		}
		return reader.finish(request)
	})
}
