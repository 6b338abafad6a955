package live

import (
	"container/list"
	"context"
	"sync"
	"time"

	"docket/platform/wait"
)

const (
	// replayCapacity is how many bytes of frames from the log may be waiting for their readers, on all sockets together.
	replayCapacity = 16 << 20
	// replayGrace is how long a reader has to take a frame before its place may be given to another.
	replayGrace = 500 * time.Millisecond
	// replayTurns is how many sockets may be reading the log at once. Each may have a page of it in memory.
	replayTurns = 4
)

// replays bounds the memory of all the sockets that are served from the log. Making a frame takes a turn, and waiting for its
// reader takes room. When there is no room, those who have kept a frame waiting longest are dropped, so they starve nobody.
type replays struct {
	capacity int
	grace    time.Duration
	turns    chan struct{}
	freed    wait.Signal

	mu      sync.Mutex
	size    int
	waiting list.List // of *heldFrame, oldest first
}

type heldFrame struct {
	size  int // 0 once it is released
	since time.Time
	drop  func()
}

func newReplays(capacity int, grace time.Duration) *replays {
	return &replays{capacity: capacity, grace: grace, turns: make(chan struct{}, replayTurns)}
}

// hold makes a frame once there is a turn and room. Unless it is empty, it counts until it is released or its reader is dropped.
func (r *replays) hold(ctx context.Context, build func() ([]byte, error), drop func()) (frame []byte, release func(), err error) {
	select {
	case r.turns <- struct{}{}:
		defer func() { <-r.turns }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	if err := r.awaitRoom(ctx); err != nil {
		return nil, nil, err
	}
	if frame, err = build(); err != nil || len(frame) == 0 {
		return nil, nil, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.size += cap(frame)
	place := r.waiting.PushBack(&heldFrame{size: cap(frame), since: time.Now(), drop: drop})
	return frame, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.remove(place)
	}, nil
}

func (r *replays) awaitRoom(ctx context.Context) error {
	for {
		freed := r.freed.Next()
		wait := r.makeRoom()
		if wait == 0 {
			return nil
		}
		select {
		case <-freed:
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// makeRoom returns 0 if there is room, or else how long it is until a reader may be dropped.
func (r *replays) makeRoom() time.Duration {
	r.mu.Lock()
	defer r.mu.Unlock()
	for r.size >= r.capacity {
		oldest := r.waiting.Front()
		held := oldest.Value.(*heldFrame)
		if left := r.grace - time.Since(held.since); left > 0 {
			return left
		}
		held.drop()
		r.remove(oldest)
	}
	return 0
}

func (r *replays) remove(place *list.Element) {
	held := place.Value.(*heldFrame)
	r.size, held.size = r.size-held.size, 0
	r.waiting.Remove(place)
	r.freed.Broadcast()
}
