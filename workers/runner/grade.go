package runner

import (
	"context"
	"errors"
	"log/slog"

	"docket/commands"
	"docket/domain/access"
	"docket/eventstore"
	"docket/projections"
)

// gradeOn moves every build along each time the bell rings. It works apart from the pool's loop, so that a slow suite
// holds up no run. Any node may grade, as a build's state is all in the log.
func (p *Pool) gradeOn(ctx context.Context, bell eventstore.Bell) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-bell:
		}
		building, err := p.Views.Building(ctx)
		for _, card := range building.Items {
			err = errors.Join(err, p.grade(ctx, card))
		}
		if errors.Is(err, errBug) {
			slog.ErrorContext(ctx, "a build cannot be graded", "error", err)
		} else if err != nil {
			slog.DebugContext(ctx, "could not grade the builds; will try again", "error", err)
		}
	}
}

func (p *Pool) grade(ctx context.Context, card projections.Card) (err error) {
	defer survive(&err)
	by := access.System
	by.Via = "worker:" + p.name
	_, err = p.Commands.Grade(ctx, commands.Call{By: by}, commands.VersionRef{Buildout: card.Buildout, Number: card.Number})
	return err
}
