// Package runs advances runs: it takes each that needs a worker under a lease, calls models and tools, and records
// every step as a command. It acts only on what a run's stream shows to be unfinished, so replaying the log repeats nothing.
package runs

import (
	"context"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/approval"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/folio"
	"docket/domain/lane"
	"docket/domain/run"
	"docket/domain/tool"
	"docket/eventstore"
	"docket/projections"
	"docket/workers/connector"
	"docket/workers/loop"
)

// Config is what a node's runs stand on.
type Config struct {
	Commands   *commands.Service
	Views      *projections.Views
	Models     *Models
	Connectors *connector.Pool
	// Say hears a model's words as they come.
	Say func(run.Ticket, string)
	// Worker is this node's name.
	Worker loop.Worker
	// Swept is closed once no run could use a grant that has lapsed. None starts before.
	Swept <-chan struct{}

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

// Kind returns the work of advancing runs.
func Kind(c Config) loop.Kind {
	return loop.Kind{
		Name: "runs", Slots: c.Concurrency, LeaseTerm: c.LeaseTerm, Due: c.due, Notice: c.notice,
		Drains: true, // so that a call under way can be recorded, and the run handed back
		WakeOn: []event.Event{
			run.TurnAdded{}, folio.TurnSent{}, buildout.BuildStarted{}, lane.Leased{}, approval.Closed{}, access.WorkResumed{},
			run.Released{}, run.Resumed{}, run.RunSucceeded{}, run.RunFailed{}, run.RunCancelled{},
		},
		Backlog: func(ctx context.Context) (int, time.Time, error) { return c.Views.RunBacklog(ctx, time.Now()) },
	}
}

func (c *Config) due(ctx context.Context, want loop.Want) (tasks []loop.Task, _ error) {
	select {
	case <-c.Swept:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	pauses, err := c.Commands.Pauses(ctx)
	if err != nil || pauses.All {
		return nil, err
	}
	q := projections.DueQuery{Now: time.Now(), Each: want.Free, SkipRuns: want.SkipTasks, SkipBots: append(want.SkipGroups, pauses.Bots...)}
	if c.Alone {
		q.Successor = string(c.Worker)
	}
	orders, err := c.Views.DueRuns(ctx, q)
	for _, order := range orders {
		tasks = append(tasks, c.task(order))
	}
	return tasks, err
}

func (c *Config) task(order run.Order) loop.Task {
	w := &worker{Config: c, order: order}
	return loop.Task{
		ID: string(order.ID), Lease: w.claim, Renew: w.renew, Do: w.work,
		Share: loop.Share{Workspace: order.Workspace, Person: order.Person, Class: string(order.Kind()), Group: string(order.Bot)},
	}
}

// notice stops work on a run that has been ended, and lets go of a connector's old address.
func (c *Config) notice(e *eventstore.Event, stop func(string)) {
	switch e.Type {
	case run.RunCancelled{}.EventType(), run.RunFailed{}.EventType(), eventstore.Tombstone:
		// A worker that fails its own run has stopped, and by now another may have the run, resumed.
		if _, id := e.Subject(); e.Actor.Kind != string(access.KindBot) {
			stop(id)
		}
	case tool.ConnectorRemoved{}.EventType(), tool.ConnectorEdited{}.EventType():
		_, name := e.Subject()
		c.Connectors.Forget(name)
	}
}
