// Package builds grades the cases of each build as their runs end.
package builds

import (
	"context"
	"fmt"

	"docket/commands"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/run"
	"docket/projections"
	"docket/workers/loop"
)

// Kind returns the work of grading. It takes no lease: if two nodes grade a case, the log takes only one verdict.
func Kind(svc *commands.Service, views *projections.Views, as loop.Worker) loop.Kind {
	return loop.Kind{
		Name: "builds", Slots: 4,
		WakeOn: []event.Event{buildout.BuildStarted{}, run.RunSucceeded{}, run.RunFailed{}, run.RunCancelled{}},
		Due: func(ctx context.Context, _ loop.Want) (tasks []loop.Task, _ error) {
			building, err := views.Building(ctx)
			for _, card := range building.Items {
				v := commands.VersionRef{Buildout: card.Buildout, Number: card.Number}
				tasks = append(tasks, loop.Task{
					ID:    fmt.Sprintf("%s/%d", v.Buildout, v.Number),
					Share: loop.Share{Workspace: card.Workspace, Person: card.Owner},
					Do: func(ctx context.Context, _ *loop.Slot) error {
						_, err := svc.Grade(ctx, as.Call(), v)
						return err
					},
					GiveUp: func(ctx context.Context, cause error) error { return svc.GiveUpBuild(ctx, as.Call(), v, cause) },
				})
			}
			return tasks, err
		},
	}
}
