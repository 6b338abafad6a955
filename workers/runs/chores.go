package runs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/platform/disk"
	"docket/platform/wait"
)

const (
	// firstDelay follows an item's first failure. It doubles with each further one, up to longestDelay.
	firstDelay   = time.Second
	longestDelay = time.Minute
)

// A chore is work that is no run's own: it lists what is unfinished, so that each item can be moved along.
// Any node may do it, as all its state is in the log.
type chore func(context.Context) ([]item, error)

// An item is a build or a job.
type item struct {
	name   string
	move   func() error
	giveUp func(cause error) error
}

// doOn does a chore each time the bell rings. It works apart from the pool's loop, so that a slow one holds up no run.
func (list chore) doOn(ctx context.Context, bell wait.Bell) {
	var retries retries
	for {
		select {
		case <-ctx.Done():
			return
		case <-bell:
			retries.round(ctx, list, time.Now())
		}
	}
}

// retries is what a node remembers of a chore's failures.
type retries struct {
	failing map[string]retry // by the item's name
	waiting bool             // for an outage to end
}

type retry struct {
	tries int
	at    time.Time
}

// round tries each item that is due. An outage counts against none of them, and is logged once.
func (r *retries) round(ctx context.Context, list chore, now time.Time) {
	items, outage := list(ctx)
	failing := map[string]retry{}
	if outage != nil {
		maps.Copy(failing, r.failing)
	}
	for _, it := range items {
		last := r.failing[it.name]
		if now.Before(last.at) {
			failing[it.name] = last
			continue
		}
		switch err := guarded(it.move); {
		case err == nil || ctx.Err() != nil:
		case !hopeless(err, maxTries):
			outage, failing[it.name] = err, last
		default:
			tries := last.tries + 1
			failing[it.name] = retry{tries, now.Add(min(firstDelay<<min(last.tries, 10), longestDelay))}
			it.failed(ctx, tries, err)
		}
	}
	if outage != nil && !r.waiting && ctx.Err() == nil {
		slog.Log(ctx, disk.RetryLevel(outage), "builds or jobs are held up; will go on trying", "error", outage)
	}
	r.failing, r.waiting = failing, outage != nil
}

// failed reports a failure and, after the last try, ends the item where its people will see why.
func (it item) failed(ctx context.Context, tries int, cause error) {
	if tries < maxTries {
		slog.WarnContext(ctx, "a build or a job cannot be moved along; will try again", "what", it.name, "tries", tries, "error", cause)
	} else if err := guarded(func() error { return it.giveUp(cause) }); err != nil {
		slog.ErrorContext(ctx, "a build or a job can be neither moved along nor ended", "what", it.name, "error", errors.Join(cause, err))
	} else {
		slog.ErrorContext(ctx, "gave up on a build or a job", "what", it.name, "tries", tries, "error", cause)
	}
}

// guarded keeps one item's bug from the others.
func guarded(do func() error) (err error) {
	defer survive(&err)
	return do()
}

func (p *Pool) gradeBuilds(ctx context.Context) (items []item, _ error) {
	building, err := p.Views.Building(ctx)
	for _, card := range building.Items {
		v := commands.VersionRef{Buildout: card.Buildout, Number: card.Number}
		items = append(items, item{
			name: fmt.Sprintf("buildout %s, version %d", v.Buildout, v.Number),
			move: func() error {
				_, err := p.Commands.Grade(ctx, p.housekeeping(), v)
				return err
			},
			giveUp: func(cause error) error { return p.Commands.GiveUpBuild(ctx, p.housekeeping(), v, cause) },
		})
	}
	return items, err
}

func (p *Pool) tendJobs(ctx context.Context) (items []item, _ error) {
	due, err := p.Views.JobsDue(ctx, time.Now())
	for _, id := range due {
		items = append(items, item{
			name:   "job " + string(id),
			move:   func() error { return p.Commands.AdvanceJob(ctx, p.housekeeping(), id) },
			giveUp: func(cause error) error { return p.Commands.GiveUpJob(ctx, p.housekeeping(), id, cause) },
		})
	}
	return items, err
}

// housekeeping returns the terms of what is no coworker's doing.
func (p *Pool) housekeeping() commands.Call {
	by := access.System
	by.Via = "worker:" + p.name
	return commands.Call{By: by, Sequel: true}
}
