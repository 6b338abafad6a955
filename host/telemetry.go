package host

import (
	"bytes"
	"context"
	"net/http"
	"strconv"
	"sync"
	"time"

	"docket/domain/lane"
	"docket/platform/wait"
	"docket/transport/client"
)

const (
	// outputInterval is how often an attempt's output is sent, while it changes.
	outputInterval = time.Second
	// telemetryTime is how long the end of a run's output, and its usage, may hold up its report.
	telemetryTime = 10 * time.Second
	// maxWord is the most that is held back of a word that has not ended.
	maxWord = 1 << 10
)

// A recorder sends the server one attempt's output and usage. A lane does not depend on either arriving.
type recorder struct {
	server     server
	assignment lane.Assignment
	sent       int64

	mu   sync.Mutex
	tail lane.Tail
	word []byte // which may yet turn out to be a token, or end inside a character
}

func (s server) recorder(a lane.Assignment) *recorder { return &recorder{server: s, assignment: a} }

// Write takes the agent's readable output.
func (r *recorder) Write(text []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.word = append(r.word, text...)
	whole := bytes.LastIndexAny(r.word, " \t\n") + 1
	if len(r.word)-whole > maxWord {
		whole = len(r.word)
	}
	r.tail, r.word = r.tail.Append(string(r.word[:whole])), bytes.Clone(r.word[whole:])
	return len(text), nil
}

// start sends the output of one run of the agent as it comes. Its result sends the rest, and the run's usage if that is
// known, even once ctx has ended: a run that was stopped has cost something too.
func (r *recorder) start(ctx context.Context) (finish func(*lane.Usage)) {
	running, stop := context.WithCancel(ctx)
	var sender sync.WaitGroup
	sender.Go(func() {
		for wait.Sleep(running, outputInterval) {
			_ = r.sendOutput(running) // the next try sends all of it
		}
	})
	return func(usage *lane.Usage) {
		stop()
		sender.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), telemetryTime)
		defer cancel()
		if usage != nil {
			r.warn("usage", r.server.command(ctx, leased(r.assignment, http.MethodPost, "usage", usage)))
		}
		if len(r.word) > 0 {
			_, _ = r.Write([]byte("\n"))
		}
		r.warn("output", r.sendOutput(ctx))
	}
}

func (r *recorder) warn(what string, err error) {
	if err != nil {
		r.server.log.Warn("an attempt's "+what+" was not recorded", "job", r.assignment.Job, "lane", r.assignment.Task, "error", err)
	}
}

func (r *recorder) sendOutput(ctx context.Context) error {
	r.mu.Lock()
	tail := r.tail
	r.mu.Unlock()
	if tail.End() == r.sent {
		return nil
	}
	request := leased(r.assignment, http.MethodPut, "output", client.File{MediaType: "text/plain", Content: []byte(tail.Text)})
	request.Query.Set("offset", strconv.FormatInt(tail.Offset, 10))
	err := r.server.command(ctx, request)
	if err == nil {
		r.sent = tail.End()
	}
	return err
}
