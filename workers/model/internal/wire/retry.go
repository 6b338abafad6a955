package wire

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"docket/domain/run"
	"docket/platform/wait"
	"docket/workers/model"
)

const (
	attempts     = 5
	firstPause   = 500 * time.Millisecond
	maxErrorText = 1000
	// habit is how many replies in a row must begin in thought for the next to be expected to. A single one may only have quoted the tag.
	habit = 2
)

// ErrAdapted is an attempt that has learnt what the server wants, and is to be made again at once.
var ErrAdapted = errors.New("the server refused every form of the request")

// A Caller makes attempts at the replies of one model.
type Caller struct {
	// Name is the model's, for the log.
	Name string
	// Key is kept out of errors, as servers quote it.
	Key string
	// Silence is as in model.Settings.
	Silence time.Duration
	// Retryable says whether an attempt that failed so may be made again.
	Retryable func(error) bool

	queue queue
	// unopened counts the latest replies in a row that began with reasoning that had no opening tag.
	unopened atomic.Int64
}

// NewCaller returns the caller of a model that has no effects of its own, and so can be asked twice.
func NewCaller(settings model.Settings) *Caller {
	return &Caller{Name: settings.Model, Key: settings.Key, Silence: settings.Silence, Retryable: Transient}
}

// An Attempt asks once, and fills in a draft.
type Attempt func(context.Context, *Draft) error

// Answer implements model.Model, given the provider's way to make one attempt.
func (c *Caller) Answer(ctx context.Context, request model.Request, words func(string), attempt Attempt) (run.Reply, error) {
	speaker := &speaker{words: words}
	var furthest run.Reply
	for failed, adapted := 0, 0; ; {
		reply, err := c.try(ctx, request, speaker, attempt)
		for i, call := range reply.Calls {
			reply.Calls[i].Tool = request.RealName(call.Tool)
		}
		if err == nil {
			return reply, nil
		}
		if reply.Text != "" {
			furthest = reply
		}
		if errors.Is(err, ErrAdapted) && adapted < attempts {
			adapted++
			continue
		}
		if failed++; failed < attempts && !request.Once && c.Retryable(err) && waitToRetry(ctx, pause(failed, err)) {
			continue
		}
		if ctx.Err() != nil {
			return furthest, ctx.Err()
		}
		return furthest, c.presentable(err)
	}
}

func (c *Caller) try(ctx context.Context, request model.Request, speaker *speaker, attempt Attempt) (run.Reply, error) {
	ctx, watch, stop := c.watch(ctx, request)
	defer stop()
	draft := &Draft{speaker: speaker, watch: watch, wary: c.unopened.Load() >= habit}
	err := attempt(ctx, draft)
	_, fromServer := errors.AsType[*ServerError](err)
	switch {
	case err == nil:
	case filtered(err):
		draft.Refused, err = true, nil
	case fromServer && errors.Is(err, model.ErrOverflow) && draft.size > 0: // it was the reply that filled the context
		draft.Truncated, err = true, nil
	case errors.Is(context.Cause(ctx), model.ErrSilent):
		draft.Truncated, err = true, context.Cause(ctx)
	default:
		draft.Truncated = true
	}
	if draft.text.flush(false); draft.wary && draft.Truncated && !draft.text.tagged { // it had not finished thinking
		draft.text.disown()
	}
	reply := draft.Reply()
	if !reply.Partial() && draft.text.unopened {
		c.unopened.Add(1)
	} else if !reply.Partial() {
		c.unopened.Store(0)
	}
	if err == nil {
		speaker.follow(draft.text.answer)
	}
	return reply, err
}

func pause(attempt int, err error) time.Duration {
	if refusal, ok := errors.AsType[*ServerError](err); ok && refusal.RetryAfter > 0 {
		return refusal.RetryAfter
	}
	backoff := firstPause << (attempt - 1)
	return backoff - rand.N(backoff/4)
}

// waitToRetry gives up at once on a pause that would outlast ctx, so that the server's reason is reported, not a timeout.
func waitToRetry(ctx context.Context, pause time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < pause {
		return false
	}
	return wait.Sleep(ctx, pause)
}

// A failure has a text that is fit to be recorded.
type failure struct {
	text  string
	cause error
}

func (f *failure) Error() string { return f.text }
func (f *failure) Unwrap() error { return f.cause }

func (c *Caller) presentable(err error) error {
	text := c.Strike(err.Error())
	return &failure{strings.ToValidUTF8(text[:min(len(text), maxErrorText)], ""), err}
}

// Strike takes the key out of a text.
func (c *Caller) Strike(text string) string {
	if c.Key == "" {
		return text
	}
	return strings.ReplaceAll(text, c.Key, "[key]")
}
