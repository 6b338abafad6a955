package wire

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"
	"time"

	"docket/platform/wait"
	"docket/workers/model"
)

const (
	defaultSilence = 2 * time.Minute
	// slowestReading is how many bytes of a prompt a model on a small machine reads in a second. It sends nothing meanwhile.
	slowestReading = 50
	// noteAfter is the silence at which the operator is first told.
	noteAfter = 30 * time.Second
)

// A queue is the attempts that one server is answering, oldest first.
type queue struct {
	mu      sync.Mutex
	watches []*watch
}

// A watch ends an attempt that has been silent for too long.
type watch struct {
	queue *queue
	// limit holds once the reply has begun, and opening until then.
	limit, opening time.Duration

	begun bool
	heard time.Time
}

type watchKey struct{}

// watch returns a context that ends, with model.ErrSilent as its cause, when the server has sent nothing for too long.
func (c *Caller) watch(ctx context.Context, request model.Request) (_ context.Context, _ *watch, stop func()) {
	w := &watch{queue: &c.queue, limit: c.Silence, opening: c.Silence, heard: time.Now()}
	if c.Silence == 0 {
		w.limit, w.opening = defaultSilence, timeToBegin(ctx, request)
	}
	c.queue.mu.Lock()
	c.queue.watches = append(c.queue.watches, w)
	c.queue.mu.Unlock()

	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, watchKey{}, w))
	var watching sync.WaitGroup
	watching.Go(func() { cancel(w.await(ctx, slog.With("model", c.Name, "call", request.Call))) })
	return ctx, w, func() {
		cancel(nil)
		watching.Wait()
		c.queue.mu.Lock()
		defer c.queue.mu.Unlock()
		c.queue.watches = slices.DeleteFunc(c.queue.watches, func(other *watch) bool { return other == w })
	}
}

// timeToBegin allows for reading the prompt, but only within half of the time that is left. A model that hangs on a
// long prompt would otherwise never be cut.
func timeToBegin(ctx context.Context, request model.Request) time.Duration {
	limit := defaultSilence + time.Duration(request.Size()/slowestReading)*time.Second
	if deadline, ok := ctx.Deadline(); ok {
		limit = min(limit, time.Until(deadline).Round(time.Second)/2)
	}
	return max(limit, defaultSilence)
}

// await returns once the silence has reached its limit, or ctx has ended.
func (w *watch) await(ctx context.Context, log *slog.Logger) error {
	for noted := false; ; {
		silent, limit := w.silence()
		if silent >= limit {
			log.WarnContext(ctx, "a model has been silent for too long, so its call is ended", "limit", limit)
			return fmt.Errorf("%w for %s", model.ErrSilent, limit)
		}
		if silent >= noteAfter && !noted {
			log.WarnContext(ctx, "a model is silent; still waiting", "for", silent.Round(time.Second), "limit", limit)
			noted = true
		}
		if !wait.Sleep(ctx, min(limit-silent, noteAfter)) {
			return nil
		}
	}
}

func (w *watch) silence() (silent, limit time.Duration) {
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	if w.begun {
		return time.Since(w.heard), w.limit
	}
	return time.Since(w.heard), w.opening
}

// Buffered says that the server holds a tool call back until it is whole, and so may fall silent for long in mid-reply.
func (d *Draft) Buffered() {
	d.watch.queue.mu.Lock()
	defer d.watch.queue.mu.Unlock()
	d.watch.limit = d.watch.opening
}

func (w *watch) begin() {
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	w.begun = true
}

// hear notes a sign of life. It also counts for later attempts that have not begun, as a local server takes them in turn.
func (w *watch) hear() {
	w.queue.mu.Lock()
	defer w.queue.mu.Unlock()
	w.heard = time.Now()
	for _, later := range w.queue.watches[slices.Index(w.queue.watches, w)+1:] {
		if w.begun && !later.begun {
			later.heard = w.heard
		}
	}
}

// A watchedBody tells its watch of every byte.
type watchedBody struct {
	io.ReadCloser
	watch *watch
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if n > 0 {
		b.watch.hear()
	}
	return n, err
}
