// Package runs advances runs: it follows the log for runs that need a worker, takes each under a lease,
// calls models and tools, and records every step as a command. It acts only on what a run's stream shows
// to be unfinished, so replaying the log repeats nothing.
package runs

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/eventstore"
	"docket/platform/disk"
	"docket/platform/wait"
	"docket/projections"
	"docket/workers/connector"
)

// Config is what a pool stands on.
type Config struct {
	Commands   *commands.Service
	Views      *projections.Views
	Models     Models
	Connectors *connector.Pool
	// Say hears a model's words as they come.
	Say func(run.Ticket, string)

	Limits run.Limits
	// ApprovalLife is how long a run waits for a person.
	ApprovalLife time.Duration
	// LeaseTerm is how long a dead node's runs wait for another. A shorter one costs more events, as it is renewed at each third.
	LeaseTerm time.Duration
	// Concurrency bounds the runs that this node works on at once, less those in a slow call, and all those of any one coworker.
	Concurrency int
	// Alone says that there can be no other node.
	Alone bool
}

// lookEvery is how soon a lease or an approval is found to have run out.
const lookEvery = 500 * time.Millisecond

// A Pool is one node's workers.
type Pool struct {
	Config
	name   string
	wake   wait.Bell
	places *places
	swept  bool // once, since the node started
}

// NewPool returns a pool that works while Run and its Handler are running.
func NewPool(config Config) *Pool {
	return &Pool{Config: config, name: strings.ToLower(rand.Text()[:10]), wake: wait.NewBell(), places: newPlaces(config.Concurrency)}
}

// Handler wakes the pool for events after a position, stops work on a run that has been ended, and lets go of a
// connector's old address.
func (p *Pool) Handler(position eventstore.Position) eventstore.Handler {
	return eventstore.Handler{
		Name:       "runner",
		Checkpoint: func(ctx context.Context) (context.Context, eventstore.Position, error) { return ctx, position, nil },
		Handle: func(_ context.Context, batch eventstore.Batch) error {
			for _, e := range batch.Events {
				p.notice(e)
			}
			position = batch.End()
			return nil
		},
		Failed: func(err error) { slog.Error("the runner has stopped following the log", "error", err) },
	}
}

func (p *Pool) notice(e *eventstore.Event) {
	switch e.Type {
	case run.RunCancelled{}.EventType(), run.RunFailed{}.EventType():
		// A worker that fails its own run has stopped, and by now another may have the run, resumed.
		if _, id := e.Subject(); e.Actor.Kind != string(access.KindBot) {
			p.places.stop(run.ID(id), run.ErrLeaseLost)
		}
		p.wake.Ring()
	case tool.ConnectorRemoved{}.EventType(), tool.ConnectorEdited{}.EventType():
		_, name := e.Subject()
		p.Connectors.Forget(name)
	case run.TurnAdded{}.EventType(), folio.TurnSent{}.EventType(), approval.Closed{}.EventType(), run.Released{}.EventType(), run.Resumed{}.EventType(),
		run.RunSucceeded{}.EventType(), access.WorkResumed{}.EventType(), buildout.BuildStarted{}.EventType(),
		lane.Queued{}.EventType(), lane.Leased{}.EventType():
		p.wake.Ring()
	}
}

// Run works until ctx ends, and then hands its runs back.
func (p *Pool) Run(ctx context.Context) {
	var workers sync.WaitGroup
	defer workers.Wait()
	grading, tending := wait.NewBell(), wait.NewBell()
	workers.Go(func() { chore(p.gradeBuilds).doOn(ctx, grading) })
	workers.Go(func() { chore(p.tendJobs).doOn(ctx, tending) })
	workers.Go(func() { p.keepSweeping(ctx) })
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	for {
		due, err := p.due(ctx)
		if err != nil {
			slog.DebugContext(ctx, "could not look for runs; will try again", "error", err)
		}
		for _, order := range due {
			// The context outlives the pool's, so that a call under way can be recorded.
			if working, taken := p.places.take(context.WithoutCancel(ctx), order.Ticket, time.Now()); taken {
				workers.Go(func() { p.work(ctx, working, order) })
			}
		}
		grading.Ring()
		tending.Ring()
		select {
		case <-p.wake:
		case <-look.C:
		case <-ctx.Done():
			return
		}
	}
}

func (p *Pool) due(ctx context.Context) ([]run.Order, error) {
	pauses, err := p.Commands.Pauses(ctx)
	if err != nil || pauses.All {
		return nil, err
	}
	if !p.swept { // before any run could use a grant that has lapsed
		if err := p.sweep(ctx); err != nil {
			return nil, err
		}
		p.swept = true
	}
	successor := ""
	if p.Alone {
		successor = p.name
	}
	return p.Views.Due(ctx, time.Now(), successor, slices.Concat(pauses.Bots, p.places.full()), p.Concurrency)
}

func (p *Pool) work(pool, ctx context.Context, order run.Order) {
	stop := func(cause error) { p.places.stop(order.ID, cause) }
	w := &worker{Pool: p, order: order, stopping: pool, stop: stop}
	err := w.work(ctx)
	lost := errors.Is(err, run.ErrLeaseLost) || errors.Is(context.Cause(ctx), run.ErrLeaseLost)
	stop(nil)
	if err != nil && !lost && pool.Err() == nil {
		slog.Log(ctx, disk.RetryLevel(err), "left a run for later", "run", order.ID, "error", err)
		wait.Sleep(pool, lookEvery)
	}
	p.places.leave(order.ID)
	p.wake.Ring()
}
