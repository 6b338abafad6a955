// Package wait lets a goroutine wait for some time to pass, or for word from another.
package wait

import (
	"context"
	"sync"
	"time"
)

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Within returns a context that ends with ctx, and also with life.
func Within(ctx, life context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	forget := context.AfterFunc(life, cancel)
	return ctx, func() {
		forget()
		cancel()
	}
}

// A Signal wakes everyone who is waiting for something to change. The zero value is ready to use.
type Signal struct {
	mu      sync.Mutex
	changed chan struct{}
}

// Next returns a channel that the next Broadcast closes.
// Take it before looking at the state, so that a change in between is not missed.
func (s *Signal) Next() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

// Broadcast wakes the current waiters.
func (s *Signal) Broadcast() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// A Bell wakes one worker. Rings that come while it is busy count as one.
type Bell chan struct{}

// NewBell returns a bell that has not been rung.
func NewBell() Bell { return make(Bell, 1) }

// Ring never blocks.
func (b Bell) Ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}
