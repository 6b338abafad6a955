package runs

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"docket/platform/wait"
)

const sweepEvery = time.Minute

// sweep finishes what removing a connector, and taking a coworker from a person, do in other streams. Those commands
// do it themselves, but one may have been cut short, or stored by a release that did not.
// It returns an error only if waiting will mend it.
func (p *Pool) sweep(ctx context.Context) error {
	call := p.housekeeping()
	err := errors.Join(
		guarded(func() error { return p.Commands.EndUnentitledRuns(ctx, call, "", "") }),
		guarded(func() error { return p.Commands.RevokeLapsedGrants(ctx, call) }),
	)
	if err != nil && ctx.Err() == nil && hopeless(err, maxTries) {
		slog.ErrorContext(ctx, "could not revoke a removed connector's grants, or end the runs of those who have lost access", "error", err)
		return nil
	}
	return err
}

// keepSweeping sweeps now and then, unless all work is paused.
func (p *Pool) keepSweeping(ctx context.Context) {
	for wait.Sleep(ctx, sweepEvery) {
		if pauses, err := p.Commands.Pauses(ctx); err == nil && !pauses.All {
			_ = p.sweep(ctx) // the next will try again
		}
	}
}
