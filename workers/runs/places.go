package runs

import (
	"context"
	"sync"
	"time"

	"docket/domain/roster"
	"docket/domain/run"
)

const (
	// slowCall is how long a run may wait on a model or a tool before another may have its place.
	slowCall = 2 * time.Second
	// overbooking bounds the runs that a node holds, slow ones too, as a multiple of its places.
	overbooking = 8
)

// places decides which runs a node takes on. A run in a slow call makes room for another, but no coworker has more
// runs than there are places. So calls that hang hold up only the coworker who made them, even on a model that others share.
type places struct {
	size int

	mu    sync.Mutex
	taken map[run.ID]*place
}

type place struct {
	bot     roster.BotID
	stop    context.CancelCauseFunc
	calling time.Time // when the call that is under way began, if one is
}

func newPlaces(size int) *places { return &places{size: size, taken: map[run.ID]*place{}} }

// take gives a run a place if there is room, and returns a context that stop ends.
func (p *places) take(ctx context.Context, t run.Ticket, now time.Time) (context.Context, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var active, own int
	for _, at := range p.taken {
		if at.calling.IsZero() || now.Sub(at.calling) < slowCall {
			active++
		}
		if at.bot == t.Bot {
			own++
		}
	}
	if p.taken[t.ID] != nil || active >= p.size || own >= p.size || len(p.taken) >= overbooking*p.size {
		return nil, false
	}
	ctx, stop := context.WithCancelCause(ctx)
	p.taken[t.ID] = &place{bot: t.Bot, stop: stop}
	return ctx, true
}

// full returns the coworkers who can be given no more runs.
func (p *places) full() (bots []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	runs := map[roster.BotID]int{}
	for _, at := range p.taken {
		if runs[at.bot]++; runs[at.bot] == p.size {
			bots = append(bots, string(at.bot))
		}
	}
	return bots
}

// calling notes when a run began to wait on a call or, given no time, that it has ceased to.
func (p *places) calling(id run.ID, since time.Time) {
	p.with(id, func(at *place) { at.calling = since })
}

// stop interrupts the work on a run, if this node has it.
func (p *places) stop(id run.ID, cause error) {
	p.with(id, func(at *place) { at.stop(cause) })
}

func (p *places) leave(id run.ID) {
	p.with(id, func(*place) { delete(p.taken, id) })
}

func (p *places) with(id run.ID, do func(*place)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if at := p.taken[id]; at != nil {
		do(at)
	}
}
