// Package anthropic asks a model through Anthropic's Messages API.
package anthropic

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	sdk "github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"

	"docket/domain/run"
	"docket/workers/model"
	"docket/workers/model/internal/wire"
)

const (
	provider = "anthropic"
	// defaultMaxOutput leaves room to think, and then to draft. Thinking counts towards it.
	defaultMaxOutput = 32_000
	// leastMaxOutput is what any server takes.
	leastMaxOutput = 4096
	// maxPauses bounds how often one reply is told to go on.
	maxPauses = 8
)

type client struct {
	settings  model.Settings
	caller    *wire.Caller
	messages  sdk.MessageService
	maxOutput atomic.Int64
}

// New returns the model at settings.URL, with or without /v1, or at Anthropic if that is empty.
// A MaxOutput of 0 means 32,000, or the model's own limit if that is lower.
func New(settings model.Settings) model.Model {
	transport, base := wire.NewClient(settings)
	options := []option.RequestOption{
		option.WithoutEnvironmentDefaults(),
		option.WithHTTPClient(transport),
		option.WithMaxRetries(0), // wire.Caller retries, and also covers a stream that breaks
	}
	if settings.URL != "" {
		options = append(options, option.WithBaseURL(strings.TrimSuffix(strings.TrimRight(base.String(), "/"), "/v1")))
	}
	if settings.Key != "" {
		options = append(options, option.WithAPIKey(settings.Key))
	}
	c := &client{settings: settings, caller: wire.NewCaller(settings), messages: sdk.NewClient(options...).Messages}
	c.maxOutput.Store(int64(cmp.Or(settings.MaxOutput, defaultMaxOutput)))
	return c
}

var ownLimit = regexp.MustCompile(`^max_tokens: \d+ > (\d+)`)

// lowered returns the limit of output to try after an objection, which is the same if that was to something else.
// Anthropic names the model's own. Other servers with its API each have their own words, so they are offered half.
func lowered(limit int64, objection string) int64 {
	if match := ownLimit.FindStringSubmatch(objection); match != nil {
		own, _ := strconv.ParseInt(match[1], 10, 64) // it is digits
		return own
	}
	if strings.Contains(objection, "max_tokens") && !strings.HasPrefix(objection, "input length") { // that is Anthropic's overflow
		return max(limit/2, leastMaxOutput)
	}
	return limit
}

func (c *client) Answer(ctx context.Context, request model.Request, words func(string)) (run.Reply, error) {
	afresh := false
	return c.caller.Answer(ctx, request, words, func(ctx context.Context, draft *wire.Draft) error {
		limit := c.maxOutput.Load()
		err := c.ask(ctx, request, afresh, draft)
		objection := wire.Objection(err)
		if lower := lowered(limit, objection); lower < limit && c.settings.MaxOutput == 0 {
			c.maxOutput.Store(lower)
			return wire.ErrAdapted
		}
		// Thinking is also bound to what cannot be known here, such as the account.
		if strings.Contains(objection, "thinking") && !afresh {
			afresh = true
			return wire.ErrAdapted
		}
		return err
	})
}

// ask reads one reply, which the server may give in several parts. With afresh set, no earlier thinking is sent.
func (c *client) ask(ctx context.Context, request model.Request, afresh bool, draft *wire.Draft) error {
	params, prefix := c.params(request, afresh)
	reader := &reader{draft: draft, outline: outline{Prefix: prefix, Afresh: afresh}}
	for range maxPauses {
		if err := c.stream(ctx, params, reader); err != nil || !reader.paused {
			return err
		}
		begun := draft.Reply()
		for i, call := range begun.Calls {
			begun.Calls[i].Tool = request.RealName(call.Tool)
		}
		further := request
		further.Messages = append(slices.Clip(request.Messages), begun.Message())
		params, _ = c.params(further, afresh)
	}
	draft.Truncated = true
	return nil
}

func (c *client) stream(ctx context.Context, params sdk.MessageNewParams, reader *reader) error {
	stream := c.messages.NewStreaming(ctx, params)
	defer stream.Close()
	for reader.start(); stream.Next(); {
		event := stream.Current()
		if event.Type == "message_stop" {
			reader.finish()
			return nil
		}
		reader.read(event)
		if err := reader.draft.Err(); err != nil {
			return err
		}
	}
	if failed, ok := errors.AsType[*sdk.Error](stream.Err()); ok {
		return wire.ReadError(0, []byte(failed.RawJSON()))
	}
	return cmp.Or(stream.Err(), model.ErrUnfinished)
}
