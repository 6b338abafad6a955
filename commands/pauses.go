package commands

import (
	"cmp"
	"context"

	"docket/domain/access"
	"docket/domain/roster"
)

// Pause holds one coworker's runs or, with no id, everyone's; or lets them go on.
func (svc *Service) Pause(ctx context.Context, call Call, id roster.BotID, pause bool) (Answer, error) {
	var missing error
	if id != "" {
		bot, err := svc.Coworker(ctx, id)
		missing = cmp.Or(err, bot.VisibleTo(call.By))
	}
	return execute(ctx, svc, call, theDeployment, func(d *access.Deployment) (outcome, error) {
		events, err := d.Pause(call.By, string(id), pause, svc.RestoredAt)
		return outcome{events: events, id: string(id)}.unless(missing, err)
	})
}

// Pauses says whose runs are held.
func (svc *Service) Pauses(ctx context.Context) (access.Pauses, error) {
	return inspect(ctx, svc, theDeployment, func(d *access.Deployment) (access.Pauses, error) { return d.Pauses(svc.RestoredAt), nil })
}

// DeploymentVersion returns the version of the stream that holds pauses, for a restore to note.
func (svc *Service) DeploymentVersion(ctx context.Context) (int64, error) {
	return withStream(ctx, svc, theDeployment, func(s *stream, _ *access.Deployment) (int64, error) {
		_, err := s.catchUp(ctx, svc)
		return s.version, err
	})
}
