// Package projections holds Docket's read models and their queries. Every query waits until its
// projection has reached the head of the log, and shows its caller only what they may see.
package projections

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"

	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/sqldb"
	"docket/projections/projector"
)

// Views answers queries.
type Views struct {
	// Record must be set before any way in is opened. Docket's own workers read unrecorded.
	Record Recorder

	log *eventstore.Tail
	all []*projector.Projector

	// Shown is what outside agents have read.
	Shown Shown
	outputs

	access, roster, threads, board, runs, inbox, history, search, hosts, jobs, memory, subscriptions, erasures *projector.Projector

	principals *lru.Cache[access.TokenHash, cachedPrincipal]
	archives   atomic.Pointer[knownArchives]
	readings   *lru.Cache[reading, struct{}] // that need no further record
}

// Open prepares every projection. They follow the log once their Handlers are running.
func Open(ctx context.Context, db sqldb.DB, log *eventstore.Tail) (*Views, error) {
	v := &Views{log: log}
	v.principals, _ = lru.New[access.TokenHash, cachedPrincipal](cachedPrincipals)
	v.readings, _ = lru.New[reading, struct{}](rememberedReadings)
	for _, p := range []struct {
		field      **projector.Projector
		definition projector.Definition
	}{
		{&v.access, accessProjection}, {&v.roster, rosterProjection}, {&v.threads, threadsProjection},
		{&v.board, boardProjection}, {&v.runs, runsProjection}, {&v.inbox, inboxProjection}, {&v.history, historyProjection},
		{&v.search, searchProjection}, {&v.hosts, hostsProjection}, {&v.jobs, jobsProjection}, {&v.memory, memoryProjection},
		{&v.subscriptions, subscriptionsProjection}, {&v.erasures, erasuresProjection},
	} {
		p.definition.Purge = purges[p.definition.Name]
		opened, err := projector.Open(ctx, db, log, p.definition)
		if err != nil {
			return nil, err
		}
		*p.field, v.all = opened, append(v.all, opened)
	}
	var err error
	if v.Shown, err = openShown(ctx, db); err == nil {
		v.outputs, err = openOutputs(ctx, db)
	}
	return v, err
}

// Handlers returns what must follow the log for queries to be answered.
func (v *Views) Handlers() (handlers []eventstore.Handler) {
	for _, p := range v.all {
		handlers = append(handlers, p.Handlers()...)
	}
	return handlers
}

// Supervise looks after rebuilds until ctx ends.
func (v *Views) Supervise(ctx context.Context) {
	var supervisors sync.WaitGroup
	for _, p := range v.all {
		supervisors.Go(func() { p.Supervise(ctx) })
	}
	supervisors.Wait()
}

// Statuses describes every projection.
func (v *Views) Statuses(ctx context.Context) (list List[projector.Status], err error) {
	if list.Position, err = v.log.Head(ctx); err != nil {
		return list, err
	}
	for _, p := range v.all {
		status, err := p.Status(ctx)
		if err != nil {
			return list, err
		}
		list.Items = append(list.Items, status)
	}
	return list, nil
}

// Rebuild starts to rebuild a projection, and describes it.
func (v *Views) Rebuild(ctx context.Context, name string) (projector.Status, error) {
	for _, p := range v.all {
		if p.Name == name {
			if err := p.Rebuild(ctx); err != nil {
				return projector.Status{}, err
			}
			return p.Status(ctx)
		}
	}
	return projector.Status{}, fault.NotFound("projection")
}

// Ready returns why this node should get no traffic, or nil. One failed projection is no such reason,
// as the rest still serve and every node would have the same fault, unless nobody can sign in without
// it or a newer release would get past it.
func (v *Views) Ready(ctx context.Context) error {
	statuses, err := v.Statuses(ctx)
	for _, s := range statuses.Items {
		switch {
		case disk.Full(s.Failure):
			return eventstore.Unavailable(s.Failure)
		case errors.Is(s.Failure, event.ErrTooNew), !s.Serving && s.Name == v.access.Name && s.Failure != nil:
			return fmt.Errorf("the %s projection has stopped, and the server's log says why", s.Name)
		case !s.Serving && s.Failure == nil:
			return fmt.Errorf("the %s projection is being built: %.0f%% done", s.Name, 100*s.Progress)
		}
	}
	return err
}
