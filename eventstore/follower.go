package eventstore

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/ThreeDotsLabs/watermill/message"

	"docket/platform/wait"
)

// redeliveryDelay spaces out attempts at a batch that keeps failing.
const redeliveryDelay = 500 * time.Millisecond

// A Batch is the stretch of the log that directly follows After. It is never empty.
type Batch struct {
	After  Position
	Events []*Event
}

// End returns the position of the batch's last event.
func (b Batch) End() Position { return b.Events[len(b.Events)-1].Position }

// LastTombstone returns the position of the batch's, or Start. What is held in memory from before it may be about to be erased.
func (b Batch) LastTombstone() Position {
	for _, e := range slices.Backward(b.Events) {
		if e.Type == Tombstone {
			return e.Position
		}
	}
	return Start
}

// Full reports whether the batch is as large as one can be, so that more is probably waiting.
func (b Batch) Full() bool {
	size := 0
	for _, e := range b.Events {
		size += e.Size()
	}
	return len(b.Events) == PageSize || size >= MaxReadSize
}

// A Checkpoint returns the position after which a handler wants events next.
// The context that comes with it ends when that answer no longer holds, and the follower asks again.
// It may block while the handler has nothing to do.
type Checkpoint func(ctx context.Context) (context.Context, Position, error)

// A Follower is a Watermill subscriber that delivers the log as ordered batches, one at a time.
// Catching up and staying live are the same loop: ask for the checkpoint, read, deliver, wait for the verdict.
type Follower struct {
	tail       *Tail
	checkpoint Checkpoint
	pace       *Pace
	ahead      *nextPage // of the batch last delivered, or nil

	closed context.Context
	close  context.CancelFunc
	loops  sync.WaitGroup
}

// NewFollower returns a follower for the handler that keeps the given checkpoint.
func NewFollower(tail *Tail, checkpoint Checkpoint, pace *Pace) *Follower {
	f := &Follower{tail: tail, checkpoint: checkpoint, pace: pace}
	f.closed, f.close = context.WithCancel(context.Background())
	return f
}

// Subscribe implements message.Subscriber. The log has one topic, so the name is ignored. Call it once.
func (f *Follower) Subscribe(ctx context.Context, _ string) (<-chan *message.Message, error) {
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(f.closed, cancel)
	messages := make(chan *message.Message)
	f.loops.Go(func() {
		defer close(messages)
		for ctx.Err() == nil {
			if !f.deliverNext(ctx, messages) {
				wait.Sleep(ctx, redeliveryDelay)
			}
		}
	})
	return messages, nil
}

// deliverNext reports whether it is worth going on at once.
func (f *Follower) deliverNext(ctx context.Context, messages chan<- *message.Message) bool {
	holds, after, err := f.checkpoint(ctx)
	if err != nil {
		return false
	}
	events, err := f.next(holds, after)
	if err != nil || len(events) == 0 {
		return holds.Err() != nil
	}

	batch := Batch{After: after, Events: events}
	if _, held := f.tail.recent.After(batch.End()); !held {
		f.readAhead(holds, batch.End())
	}
	msg := message.NewMessage(events[0].ID, nil)
	msg.SetContext(context.WithValue(ctx, batchKey{}, batch))
	select {
	case messages <- msg:
	case <-ctx.Done():
		return false
	}
	// The router handles each message on its own goroutine, so order is kept by waiting here.
	select {
	case <-msg.Acked():
		f.pace.after(ctx, batch)
		return true
	case <-msg.Nacked():
		return false
	}
}

// A nextPage is read from the log while the page before it is handled.
type nextPage struct {
	after  Position
	events chan []*Event
}

func (f *Follower) readAhead(ctx context.Context, after Position) {
	page := &nextPage{after, make(chan []*Event, 1)}
	f.ahead = page
	f.loops.Go(func() {
		events, _ := f.tail.read(ctx, after) // with none, next reads again and meets the error itself
		page.events <- events
	})
}

func (f *Follower) next(ctx context.Context, after Position) ([]*Event, error) {
	page := f.ahead
	if f.ahead = nil; page != nil {
		if events := <-page.events; page.after == after && len(events) > 0 {
			return events, nil
		}
	}
	return f.tail.Next(ctx, after)
}

// Close implements message.Subscriber.
func (f *Follower) Close() error {
	f.close()
	f.loops.Wait()
	return nil
}

// A batch rides in its message's context, which spares encoding it as a payload.
type batchKey struct{}

// BatchOf returns the batch that a follower's message carries.
func BatchOf(msg *message.Message) Batch {
	batch, _ := msg.Context().Value(batchKey{}).(Batch)
	return batch
}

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
