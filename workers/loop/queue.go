package loop

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"docket/domain/event"
	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/wait"
)

// A queue works on one kind. It goes in rounds, each begun by an event or by the poll. A task starts at most once
// in a round, so one that stays due, as a build does until its last case, cannot make the queue spin.
type queue struct {
	Kind
	wake, freed wait.Bell
	tasks       sync.WaitGroup
	lookFailed  bool // the last time, so that an outage is logged once

	mu       sync.Mutex
	slots    slots
	started  map[string]bool // in this round
	failures map[string]failure
	found    []Task               // by the last look of this round
	retrying int                  // how many of the last look's have a RetryAt
	since    map[string]time.Time // when each task that lacks only a slot was first found
}

func newQueue(kind Kind) *queue {
	return &queue{
		Kind: kind, wake: wait.NewBell(), freed: wait.NewBell(),
		slots:   slots{size: kind.Slots, taken: map[string]*Slot{}, served: map[Share]int{}},
		started: map[string]bool{}, failures: map[string]failure{},
	}
}

func (q *queue) run(ctx context.Context) {
	defer q.tasks.Wait()
	poll := time.NewTicker(cmp.Or(q.Poll, DefaultPoll))
	defer poll.Stop()
	for q.round(ctx); ctx.Err() == nil; {
		select {
		case <-q.wake:
			q.round(ctx)
		case <-poll.C:
			q.round(ctx)
		case <-q.freed:
			q.fill(ctx)
		case <-ctx.Done():
		}
	}
}

func (q *queue) notice(events []*eventstore.Event) {
	for _, e := range events {
		if q.Notice != nil {
			q.Notice(e, q.stop)
		}
		if slices.ContainsFunc(q.WakeOn, func(on event.Event) bool { return on.EventType() == e.Type }) {
			q.wake.Ring()
		}
	}
}

func (q *queue) stop(task string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if slot := q.slots.taken[task]; slot != nil {
		slot.stop(ErrLeaseLost)
	}
}

func (q *queue) round(ctx context.Context) {
	q.mu.Lock()
	clear(q.started)
	q.found = nil
	q.mu.Unlock()
	q.fill(ctx)
}

// fill gives the free slots to what this round has found, and looks for more if any are left.
func (q *queue) fill(ctx context.Context) {
	q.start(ctx)
	want := q.want()
	if want.Free == 0 && q.Backlog != nil { // any other kind is looked at all the same, to know what waits
		return
	}
	due, err := q.Due(ctx, want)
	if err == nil {
		q.note(due, want)
		q.start(ctx)
	} else if !q.lookFailed && ctx.Err() == nil {
		slog.Log(ctx, disk.RetryLevel(err), "could not look for work; will go on trying", "kind", q.Name, "error", err)
	}
	q.lookFailed = err != nil
}

func (q *queue) want() Want {
	q.mu.Lock()
	defer q.mu.Unlock()
	now := time.Now()
	want := Want{Free: q.slots.free(now), SkipGroups: q.slots.fullGroups()}
	want.SkipTasks = slices.AppendSeq(slices.Collect(maps.Keys(q.slots.taken)), maps.Keys(q.started))
	for id, f := range q.failures {
		if now.Before(f.retryAt) {
			want.SkipTasks = append(want.SkipTasks, id)
		}
	}
	return want
}

// note keeps what a look has found, and forgets the failures of tasks that are no longer due.
func (q *queue) note(due []Task, want Want) {
	q.mu.Lock()
	defer q.mu.Unlock()
	now, before, isDue := time.Now(), q.since, map[string]bool{}
	q.found, q.since, q.retrying = nil, map[string]time.Time{}, 0
	for _, t := range due {
		t.Share.Group, isDue[t.ID] = cmp.Or(t.Share.Group, t.ID), true
		if q.ready(t, now) {
			q.found, q.since[t.ID] = append(q.found, t), cmp.Or(before[t.ID], now)
		}
		if _, counted := q.failures[t.ID]; !counted && !t.RetryAt.IsZero() {
			q.retrying++
		}
	}
	maps.DeleteFunc(q.failures, func(id string, _ failure) bool { return !isDue[id] && !slices.Contains(want.SkipTasks, id) })
}

func (q *queue) ready(t Task, now time.Time) bool {
	return q.slots.taken[t.ID] == nil && !q.started[t.ID] && !now.Before(t.RetryAt) && !now.Before(q.failures[t.ID].retryAt)
}

// start hands out the free slots, one at a time, as each changes who deserves the next.
func (q *queue) start(ctx context.Context) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for now := time.Now(); ctx.Err() == nil && len(q.found) > 0 && q.slots.free(now) > 0; {
		i := q.slots.next(q.found, func(t Task) bool { return q.ready(t, now) })
		if i < 0 {
			return
		}
		task, parent := q.found[i], ctx
		if q.Drains {
			parent = context.WithoutCancel(ctx)
		}
		working, stop := context.WithCancelCause(parent)
		slot := &Slot{Stopping: ctx, share: task.Share, stop: stop}
		q.slots.take(task.ID, slot)
		q.started[task.ID] = true
		delete(q.since, task.ID)
		q.tasks.Go(func() { q.work(working, task, slot) })
	}
}

func (q *queue) stats() Stats {
	q.mu.Lock()
	defer q.mu.Unlock()
	stats := Stats{Kind: q.Name, Waiting: len(q.since), Running: len(q.slots.taken), Stuck: len(q.failures) + q.retrying}
	if stats.Waiting > 0 {
		stats.Since = slices.MinFunc(slices.Collect(maps.Values(q.since)), time.Time.Compare)
	}
	return stats
}
