package commands

import (
	"cmp"
	"context"
	"errors"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/run"
	"docket/domain/suite"
)

// CreateBuildout opens a buildout, with the bundle as its first version.
func (svc *Service) CreateBuildout(ctx context.Context, call Call, in access.WorkspaceID, bundle buildout.Bundle) (Answer, error) {
	return createIn[buildout.Buildout](ctx, svc, call, buildout.Buildouts, in, func(id buildout.ID, in access.WorkspaceID) (outcome, error) {
		events, err := buildout.Create(call.By, id, in, bundle)
		return outcome{events: events, number: 1}, err
	})
}

// AddVersion starts a buildout's next version.
func (svc *Service) AddVersion(ctx context.Context, call Call, id buildout.ID, bundle buildout.Bundle) (Answer, error) {
	return execute(ctx, svc, call, on(buildout.Buildouts, id), func(b *buildout.Buildout) (outcome, error) {
		number, events, err := b.AddVersion(call.By, bundle)
		return outcome{events: events, number: number}, err
	})
}

// A VersionRef names one version of a buildout.
type VersionRef struct {
	Buildout buildout.ID
	Number   int
}

func (svc *Service) onVersion(ctx context.Context, call Call, v VersionRef, decide func(*buildout.Buildout) ([]event.Event, error)) (Answer, error) {
	return execute(ctx, svc, call, on(buildout.Buildouts, v.Buildout), func(b *buildout.Buildout) (outcome, error) {
		events, err := decide(b)
		return outcome{events: events, number: v.Number}, err
	})
}

// Version returns a version as it is now, whoever asks.
func (svc *Service) Version(ctx context.Context, id buildout.ID, number int) (buildout.Version, error) {
	version, err := inspect(ctx, svc, on(buildout.Buildouts, id), func(b *buildout.Buildout) (buildout.Version, error) { return b.Version(number) })
	if errors.Is(err, fault.NotFound("version")) {
		if erased, failure := svc.directory.Erased(ctx, buildout.Buildouts.Stream(string(id))); erased || failure != nil {
			err = cmp.Or(failure, error(errBuildoutErased))
		}
	}
	return version, err
}

var errBuildoutErased = fault.New(fault.Conflict, "buildout_erased", "The buildout that this coworker was installed from has been erased, so it can no longer run. Retire it.")

// ReviseVersion replaces the bundle of a version in Planning.
func (svc *Service) ReviseVersion(ctx context.Context, call Call, v VersionRef, bundle buildout.Bundle) (Answer, error) {
	return svc.onVersion(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) { return b.Revise(call.By, v.Number, bundle) })
}

// DiscardVersion takes an unpublished version off the board.
func (svc *Service) DiscardVersion(ctx context.Context, call Call, v VersionRef) (Answer, error) {
	return svc.onVersion(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) { return b.Discard(call.By, v.Number) })
}

// SetEvals replaces the suite of a version in Planning, apart from the cases that were saved from runs.
func (svc *Service) SetEvals(ctx context.Context, call Call, v VersionRef, cases []suite.Case) (Answer, error) {
	answer, err := svc.onVersion(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) { return b.SetEvals(call.By, v.Number, cases) })
	answer.Cases, answer.Unsupported = new(len(cases)), append([]string{}, suite.Unsupported(cases)...)
	return answer, err
}

// SaveAsCase adds a finished run to the suite of its buildout's next version.
func (svc *Service) SaveAsCase(ctx context.Context, call Call, id run.ID, c suite.Case) (Answer, error) {
	r, err := svc.Run(ctx, id)
	if err == nil {
		c, err = r.AsCase(call.By, c)
	}
	if err != nil {
		return Answer{}, err
	}
	call.Causation = r.LastEvent
	return execute(ctx, svc, call, on(buildout.Buildouts, r.Brief.Program.Buildout), func(b *buildout.Buildout) (outcome, error) {
		number, events, err := b.AddCase(call.By, c)
		if err == nil && r.Audience().Workspace != b.Audience().Workspace {
			return outcome{}, fault.New(fault.Conflict, "not_a_case", "The run is of another workspace than its buildout, and what it read stays there.")
		}
		return outcome{events: events, number: number}, err
	})
}

// Build runs a version's suite.
func (svc *Service) Build(ctx context.Context, call Call, v VersionRef) (Answer, error) {
	return svc.atGate(ctx, call, v, func(b *buildout.Buildout, conditions buildout.Conditions) ([]event.Event, error) {
		means := buildout.Means{Conditions: conditions, Readable: map[folio.DocumentID]bool{}}
		version, _ := b.Version(v.Number) // Build says if there is none
		for _, source := range version.Bundle.Manifest.Sources {
			readable, err := inspect(ctx, svc, on(folio.Documents, source.Document), func(d *folio.Document) (bool, error) {
				return d.ID != "" && d.Audience().Workspace == b.Audience().Workspace, nil
			})
			if err != nil {
				return nil, err
			}
			means.Readable[source.Document] = readable
		}
		return b.Build(call.By, v.Number, means)
	})
}

// Grade records the results of a build's runs that are over.
func (svc *Service) Grade(ctx context.Context, call Call, v VersionRef) (Answer, error) {
	return svc.onVersion(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) { return b.Grade(v.Number, svc.attemptOf(ctx)) })
}

func (svc *Service) attemptOf(ctx context.Context) func(run string) (buildout.Attempt, error) {
	return func(id string) (buildout.Attempt, error) {
		return inspect(ctx, svc, on(run.Runs, id), func(r *run.Run) (buildout.Attempt, error) { return r.Attempt(), nil })
	}
}

// CancelBuild sends a version back to Planning, and ends the runs that its build was waiting for.
func (svc *Service) CancelBuild(ctx context.Context, call Call, v VersionRef) (Answer, error) {
	return svc.endBuild(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) { return b.CancelBuild(call.By, v.Number) })
}

// GiveUpBuild fails a build that cannot be graded.
func (svc *Service) GiveUpBuild(ctx context.Context, call Call, v VersionRef, cause error) error {
	_, err := svc.endBuild(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) { return b.GiveUp(v.Number, cause.Error()) })
	return err
}

func (svc *Service) endBuild(ctx context.Context, call Call, v VersionRef, end func(*buildout.Buildout) ([]event.Event, error)) (Answer, error) {
	var runs []run.ID
	answer, err := svc.onVersion(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) {
		version, _ := b.Version(v.Number) // end says if there is none
		runs = nil
		for _, id := range version.UngradedRuns() {
			runs = append(runs, run.ID(id))
		}
		return end(b)
	})
	if err == nil {
		svc.abandon(ctx, "build", runs)
	}
	return answer, err
}
