package commands

import (
	"context"

	"docket/domain/access"
	"docket/domain/buildout"
)

// CreateBuildout opens a buildout, with the bundle as its first version.
func (svc *Service) CreateBuildout(ctx context.Context, call Call, in access.WorkspaceID, bundle buildout.Bundle) (Answer, error) {
	t := call.creating(buildout.Buildouts)
	return execute(ctx, svc, call, t, func(*buildout.Buildout) (outcome, error) {
		workspace, err := svc.buildIn(ctx, call.By, in)
		if err != nil {
			return outcome{}, err
		}
		events, err := buildout.Create(call.By, buildout.ID(t.id), workspace, bundle)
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

// ReviseVersion replaces the bundle of a version in Planning.
func (svc *Service) ReviseVersion(ctx context.Context, call Call, id buildout.ID, number int, bundle buildout.Bundle) (Answer, error) {
	return execute(ctx, svc, call, on(buildout.Buildouts, id), func(b *buildout.Buildout) (outcome, error) {
		events, err := b.Revise(call.By, number, bundle)
		return outcome{events: events, number: number}, err
	})
}
