package eventstore

import (
	"context"
	"time"

	"docket/platform/wait"
)

// A Pace trades latency that nobody is waiting on for larger batches: once a follower has caught up,
// it rests for a moment, unless it is hurried.
type Pace struct {
	rest  time.Duration
	hurry wait.Bell
}

// NewPace returns a pace that rests for the given time.
func NewPace(rest time.Duration) *Pace { return &Pace{rest: rest, hurry: wait.NewBell()} }

// Hurry ends the present rest, or the next.
func (p *Pace) Hurry() { p.hurry.Ring() }

func (p *Pace) after(ctx context.Context, batch Batch) {
	if p == nil || batch.Full() {
		return
	}
	select {
	case <-time.After(p.rest):
	case <-p.hurry:
	case <-ctx.Done():
	}
}
