// Package sweep finishes what removing a connector, archiving, and taking a coworker from a person do in other streams.
// Those commands do it themselves, but one may have been cut short, or stored by a release that did not.
package sweep

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/event"
	"docket/workers/loop"
)

const every = time.Minute

// Kind returns the work of sweeping, at a node's start and then once a minute, unless all work is paused.
// The channel is closed after the first sweep.
func Kind(svc *commands.Service, as loop.Worker) (loop.Kind, <-chan struct{}) {
	var next atomic.Int64 // in seconds since 1970
	swept := make(chan struct{})
	announce := sync.OnceFunc(func() { close(swept) })
	sweep := func(ctx context.Context, _ *loop.Slot) error {
		err := errors.Join(
			loop.Recovered(func() error { return svc.EndUnentitledRuns(ctx, as.Call(), "", "") }),
			loop.Recovered(func() error { return svc.RevokeLapsedGrants(ctx, as.Call()) }),
			loop.Recovered(func() error { return svc.EndArchivedWork(ctx) }),
		)
		if err == nil {
			next.Store(time.Now().Add(every).Unix())
		}
		if !loop.Outage(err) { // a fault that waiting will not mend must not hold up every run
			announce()
		}
		return err
	}
	return loop.Kind{
		Name: "sweep", Slots: 1, WakeOn: []event.Event{access.WorkResumed{}},
		Due: func(ctx context.Context, _ loop.Want) ([]loop.Task, error) {
			if time.Now().Unix() < next.Load() {
				return nil, nil
			}
			if pauses, err := svc.Pauses(ctx); err != nil || pauses.All {
				return nil, err
			}
			return []loop.Task{{ID: "sweep", Do: sweep}}, nil
		},
	}, swept
}
