package wrapper

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"
	"time"

	"docket/platform/wait"
)

const (
	maxOutput    = 8 << 20 // of an agent's stdout, which ends with its final message
	maxWaiting   = 1 << 20 // of output that the host has not yet taken
	forwardEvery = 100 * time.Millisecond
	maxComplaint = 2 << 10 // of stderr, for a failure's detail
)

// A tail keeps the end of what is written to it.
type tail struct {
	limit int
	kept  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	// One byte more than the limit is kept, to show that something was lost.
	if t.kept = append(t.kept, p...); len(t.kept) > 2*t.limit {
		t.kept = slices.Delete(t.kept, 0, len(t.kept)-t.limit-1)
	}
	return len(p), nil
}

// String leaves out a line whose beginning was lost, unless there is no other.
func (t *tail) String() string {
	if len(t.kept) <= t.limit {
		return string(t.kept)
	}
	end := t.kept[len(t.kept)-t.limit:]
	if _, rest, _ := bytes.Cut(end, []byte("\n")); len(rest) > 0 {
		end = rest
	}
	return string(end)
}

// A forwarder sends output to the host. It drops what it must, so that a host that has stalled holds up no agent.
type forwarder struct {
	to      io.Writer
	sending sync.Mutex

	mu      sync.Mutex
	waiting tail
}

func (f *forwarder) Write(text []byte) (int, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.waiting.Write(text)
}

func (f *forwarder) run(ctx context.Context) {
	for wait.Sleep(ctx, forwardEvery) {
		f.flush()
	}
}

func (f *forwarder) flush() {
	f.sending.Lock()
	defer f.sending.Unlock()
	f.mu.Lock()
	text := f.waiting.String()
	f.waiting.kept = nil
	f.mu.Unlock()
	if text != "" {
		_, _ = io.WriteString(f.to, text) // a broken link shows when the outcome is sent
	}
}

// inert writes text that a terminal only displays. It never fails, as a lane does not depend on being watched.
type inert struct{ terminal io.Writer }

func (i inert) Write(text []byte) (int, error) {
	_, _ = i.terminal.Write(withoutControls(text))
	return len(text), nil
}

func withoutControls(text []byte) []byte {
	return slices.DeleteFunc(slices.Clone(text), func(b byte) bool { return b < ' ' && b != '\n' && b != '\t' || b == 0x7f })
}
