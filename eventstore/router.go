package eventstore

import (
	"context"
	"time"

	"github.com/ThreeDotsLabs/watermill"
	"github.com/ThreeDotsLabs/watermill/message"
	"github.com/ThreeDotsLabs/watermill/message/router/middleware"
)

// A Handler consumes the log from a checkpoint that it keeps itself.
type Handler struct {
	Name       string
	Checkpoint Checkpoint
	// Handle must move the checkpoint past the batch, or the same events come again.
	Handle func(context.Context, Batch) error
	// Failed hears of a batch that still fails after quick retries. The batch will be offered again.
	Failed func(error)
	// Pace, if it is not nil, lets events gather between batches.
	Pace *Pace
}

// Follow runs handlers on a Watermill router, each with a follower of its own, until ctx ends.
// Recoverer turns a handler's panic into an error, and Retry gets past a passing one before Failed hears of it.
func Follow(ctx context.Context, tail *Tail, handlers ...Handler) error {
	// Handlers report their own failures, once, where the router would log every attempt.
	router := message.NewDefaultRouter(watermill.NopLogger{})
	retry := middleware.Retry{MaxRetries: 3, InitialInterval: 10 * time.Millisecond, MaxInterval: time.Second, Multiplier: 3}
	for _, h := range handlers {
		handle := func(msg *message.Message) error { return h.Handle(msg.Context(), BatchOf(msg)) }
		router.AddConsumerHandler(h.Name, "log", NewFollower(tail, h.Checkpoint, h.Pace), handle).
			AddMiddleware(report(h.Failed), retry.Middleware, middleware.Recoverer)
	}
	return router.Run(ctx)
}

func report(failed func(error)) message.HandlerMiddleware {
	return func(next message.HandlerFunc) message.HandlerFunc {
		return func(msg *message.Message) ([]*message.Message, error) {
			produced, err := next(msg)
			if err != nil && msg.Context().Err() == nil {
				failed(err)
			}
			return produced, err
		}
	}
}
