// Package erasures carries out the erasures that have been ordered, and orders those that a workspace's retention calls for.
package erasures

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/erasure"
	"docket/domain/event"
	"docket/eventstore"
	"docket/projections"
	"docket/workers/loop"
)

// Kind returns the work of erasing. It takes no lease, as each step is harmless to repeat, and no pause holds it.
func Kind(svc *commands.Service, views *projections.Views, as loop.Worker) loop.Kind {
	return loop.Kind{
		Name: "erasures", Slots: 2, Poll: 2 * time.Second, WakeOn: []event.Event{erasure.Ordered{}, erasure.HoldReleased{}},
		Notice: func(e *eventstore.Event, _ func(string)) {
			if e.Type == eventstore.Tombstone {
				svc.Forget(e.Stream)
			}
		},
		Due: func(ctx context.Context, want loop.Want) (tasks []loop.Task, _ error) {
			const most = 100
			pending, err := views.PendingErasures(ctx, most, want.SkipTasks)
			for _, id := range pending {
				tasks = append(tasks, loop.Task{ID: string(id), Do: func(ctx context.Context, _ *loop.Slot) error { return svc.CarryOutErasure(ctx, as.Call(), id) }})
			}
			return tasks, err
		},
	}
}

const expireEvery = 10 * time.Minute

// RetentionKind returns the work of ordering the erasure of old conversations: at a node's start, when a retention or a hold
// changes, and every ten minutes. It waits while all work is paused, as a restored log may lack a hold.
func RetentionKind(svc *commands.Service, views *projections.Views, as loop.Worker) loop.Kind {
	var next atomic.Int64 // in seconds since 1970
	changes := []event.Event{erasure.RetentionSet{}, erasure.HoldReleased{}, access.WorkResumed{}}
	expire := func(ctx context.Context, _ *loop.Slot) (err error) {
		next.Store(time.Now().Add(expireEvery).Unix())
		due, err := views.Expiries(ctx, time.Now())
		for _, e := range due {
			err = cmp.Or(err, svc.ExpireConversation(ctx, as.Call(), e.Workspace, e.Conversation))
			if ctx.Err() != nil {
				break
			}
		}
		if err != nil {
			next.Store(0)
		}
		return err
	}
	return loop.Kind{
		Name: "retention", Slots: 1, WakeOn: changes,
		Notice: func(e *eventstore.Event, _ func(string)) {
			if slices.ContainsFunc(changes, func(change event.Event) bool { return change.EventType() == e.Type }) {
				next.Store(0)
			}
		},
		Due: func(ctx context.Context, _ loop.Want) ([]loop.Task, error) {
			if time.Now().Unix() < next.Load() {
				return nil, nil
			}
			if pauses, err := svc.Pauses(ctx); err != nil || pauses.All {
				return nil, err
			}
			return []loop.Task{{ID: "retention", Do: expire}}, nil
		},
	}
}
