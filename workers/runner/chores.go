package runner

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/lane"
	"docket/eventstore"
	"docket/projections"
)

// A chore is work that is no run's own: it looks for what is unfinished, and moves it along. Any node may do it,
// as all its state is in the log.
type chore func(context.Context) error

// doOn does a chore each time the bell rings. It works apart from the pool's loop, so that a slow one holds up no run.
func (do chore) doOn(ctx context.Context, bell eventstore.Bell) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-bell:
		}
		if err := do(ctx); errors.Is(err, errBug) {
			slog.ErrorContext(ctx, "a build or a job cannot be moved along", "error", err)
		} else if err != nil {
			slog.DebugContext(ctx, "could not move the builds and jobs along; will try again", "error", err)
		}
	}
}

// each keeps one item's fault, or bug, from the others.
func each[T any](items []T, do func(T) error) (err error) {
	for _, item := range items {
		err = errors.Join(err, func() (err error) {
			defer survive(&err)
			return do(item)
		}())
	}
	return err
}

func (p *Pool) gradeBuilds(ctx context.Context) error {
	building, err := p.Views.Building(ctx)
	return errors.Join(err, each(building.Items, func(card projections.Card) error {
		_, err := p.Commands.Grade(ctx, p.housekeeping(), commands.VersionRef{Buildout: card.Buildout, Number: card.Number})
		return err
	}))
}

func (p *Pool) tendJobs(ctx context.Context) error {
	due, err := p.Views.JobsDue(ctx, time.Now())
	return errors.Join(err, each(due, func(id lane.JobID) error { return p.Commands.TendJob(ctx, p.housekeeping(), id) }))
}

// housekeeping returns the terms of what is no coworker's doing.
func (p *Pool) housekeeping() commands.Call {
	by := access.System
	by.Via = "worker:" + p.name
	return commands.Call{By: by, Sequel: true}
}
