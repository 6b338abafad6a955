// Package anthropic asks a model through Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"strings"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

const (
	provider         = "anthropic"
	defaultMaxOutput = 4096
)

type client struct {
	settings model.Settings
	messages sdk.MessageService
}

// New returns the model at settings.URL, with or without /v1, or at Anthropic if that is empty. A MaxOutput of 0 means 4096.
func New(settings model.Settings) model.Model {
	settings.MaxOutput = cmp.Or(settings.MaxOutput, defaultMaxOutput)
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(),
		option.WithHTTPClient(wire.NewClient()),
		option.WithMaxRetries(0), // wire.Caller retries, and also covers a stream that breaks early
	}
	if settings.URL != "" {
		options = append(options, option.WithBaseURL(strings.TrimSuffix(strings.TrimRight(settings.URL, "/"), "/v1")))
	}
	if settings.Key != "" {
		options = append(options, option.WithAPIKey(settings.Key))
	}
	return &client{settings, sdk.NewClient(options...).Messages}
}

func (c *client) Answer(ctx context.Context, request model.Request, words func(string)) (run.Reply, error) {
	params := c.params(request)
	caller := wire.Caller{Key: c.settings.Key, Retryable: retryable}
	return caller.Answer(ctx, words, func(draft *wire.Draft) error {
		stream := c.messages.NewStreaming(ctx, params)
		defer stream.Close()
		reader := newReader(draft)
		for stream.Next() {
			event := stream.Current()
			if event.Type == "message_stop" {
				reader.finish(request)
				return nil
			}
			reader.read(event)
			if err := draft.Err(); err != nil {
				return err
			}
		}
		return cmp.Or(stream.Err(), model.ErrUnfinished)
	})
}

// retryable also knows the errors that arrive as an event, after a status of 200.
func retryable(err error) bool {
	if event, ok := errors.AsType[*sdk.Error](err); ok {
		kind := string(event.Type())
		return kind == "overloaded_error" || kind == "rate_limit_error" || kind == "api_error"
	}
	return wire.Transient(err)
}
