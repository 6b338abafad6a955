package runs

import (
	"context"
	"errors"
	"path/filepath"
	"testing"
	"time"

	"docket/commands"
	"docket/domain/access"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/run"
	"docket/eventstore"
	"docket/eventstore/sqlite"
	"docket/workers/loop"
)

// A brokenDirectory cannot say who anyone is, which a run asks before each step.
type brokenDirectory struct {
	commands.Directory
	err error
}

func (d brokenDirectory) Person(context.Context, access.PersonID) (access.Principal, error) {
	return access.Principal{}, d.err
}

func TestARunThatCannotGoOnFailsUnlessWaitingCouldMendIt(t *testing.T) {
	const never = 0
	for name, c := range map[string]struct {
		err     error
		failsAt int
	}{
		"a refusal":                   {fault.NotFound("person"), 1},
		"an error that keeps coming":  {errors.New("a row cannot be read"), 5},
		"an outage":                   {eventstore.Unavailable(errors.New("no answer")), never},
		"a projection that is behind": {fault.New(fault.Unavailable, "projection_behind", "Wait."), never},
		"an event of a newer release": {event.ErrTooNew, never},
	} {
		t.Run(name, func(t *testing.T) {
			log, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "log.db"))
			if err != nil {
				t.Fatal(err)
			}
			defer log.Close()
			config := &Config{Commands: commands.New(log, brokenDirectory{err: c.err}), Worker: loop.NewWorker()}
			order := run.Order{Ticket: run.Ticket{ID: "thread_1", Bot: "bot", Person: "person", Workspace: "workspace"}}

			failedAt := never
			for claim := 1; claim <= 8 && failedAt == never; claim++ {
				task := config.task(order)
				if err := task.Lease(t.Context(), time.Minute); err != nil {
					t.Fatal(err)
				}
				_ = task.Do(t.Context(), &loop.Slot{Stopping: t.Context()})
				if r, err := config.Commands.Run(t.Context(), order.ID); err != nil {
					t.Fatal(err)
				} else if r.Failure.Code == run.Stuck {
					failedAt = claim
				}
			}
			if failedAt != c.failsAt {
				t.Errorf("failed at claim %d, want %d", failedAt, c.failsAt)
			}
		})
	}
}
