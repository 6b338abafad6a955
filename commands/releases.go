package commands

import (
	"cmp"
	"context"

	"github.com/go-json-experiment/json/jsontext"

	"docket/domain/access"
	"docket/domain/buildout"
	"docket/domain/event"
	"docket/domain/fault"
	"docket/domain/roster"
	"docket/domain/run"
)

// Gate returns a version's release gate. It is read from the stream, as it must be exactly what Promote will decide on.
func (svc *Service) Gate(ctx context.Context, by access.Principal, v VersionRef) (buildout.Gate, error) {
	return inspect(ctx, svc, on(buildout.Buildouts, v.Buildout), func(b *buildout.Buildout) (buildout.Gate, error) {
		conditions, err := svc.conditions(ctx, b)
		if err != nil {
			return buildout.Gate{}, err
		}
		return b.Gate(by, v.Number, conditions)
	})
}

func (svc *Service) conditions(ctx context.Context, b *buildout.Buildout) (buildout.Conditions, error) {
	lineup, err := svc.Lineup(ctx)
	if err != nil {
		return buildout.Conditions{}, err
	}
	return inspect(ctx, svc, on(access.Workspaces, b.Audience().Workspace), func(w *access.Workspace) (buildout.Conditions, error) {
		return buildout.Conditions{Models: lineup.Names(), SeparatePromoter: w.Rules.SeparatePromoter, AttemptOf: svc.attemptOf(ctx)}, nil
	})
}

// atGate runs a command whose decision depends on the gate's conditions.
func (svc *Service) atGate(ctx context.Context, call Call, v VersionRef, decide func(*buildout.Buildout, buildout.Conditions) ([]event.Event, error)) (Answer, error) {
	return svc.onVersion(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) {
		conditions, err := svc.conditions(ctx, b)
		if err != nil {
			return nil, err
		}
		return decide(b, conditions)
	})
}

// OpenFinding raises something that must be looked into before a version is published.
func (svc *Service) OpenFinding(ctx context.Context, call Call, v VersionRef, text string) (Answer, error) {
	return execute(ctx, svc, call, on(buildout.Buildouts, v.Buildout), func(b *buildout.Buildout) (outcome, error) {
		id, events, err := b.OpenFinding(call.By, v.Number, text)
		return outcome{events: events, id: id, number: v.Number}, err
	})
}

// ResolveFinding says that it has been.
func (svc *Service) ResolveFinding(ctx context.Context, call Call, v VersionRef, id, note string) (Answer, error) {
	return svc.atGate(ctx, call, v, func(b *buildout.Buildout, conditions buildout.Conditions) ([]event.Event, error) {
		return b.ResolveFinding(call.By, v.Number, id, note, conditions)
	})
}

// Promote publishes a version.
func (svc *Service) Promote(ctx context.Context, call Call, v VersionRef, hash string) (Answer, error) {
	return svc.atGate(ctx, call, v, func(b *buildout.Buildout, conditions buildout.Conditions) ([]event.Event, error) {
		return b.Promote(call.By, v.Number, hash, conditions)
	})
}

// SetListing puts a published version in the marketplace, or takes it out.
func (svc *Service) SetListing(ctx context.Context, call Call, v VersionRef, listed bool) (Answer, error) {
	return svc.onVersion(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) { return b.SetListing(call.By, v.Number, listed) })
}

// Deprecate ends new installs of a version.
func (svc *Service) Deprecate(ctx context.Context, call Call, v VersionRef, reason string) (Answer, error) {
	return svc.onVersion(ctx, call, v, func(b *buildout.Buildout) ([]event.Event, error) { return b.Deprecate(call.By, v.Number, reason) })
}

// Install makes a coworker of a published version: by default in the buildout's own workspace, if the caller is of it.
func (svc *Service) Install(ctx context.Context, call Call, v VersionRef, in access.WorkspaceID, bindings map[string]string) (Answer, error) {
	t := call.creating(roster.Bots)
	answer, err := execute(ctx, svc, call, t, func(*roster.Bot) (outcome, error) {
		if v.Number < 1 {
			return outcome{}, fault.NotFound("version")
		}
		version, err := inspect(ctx, svc, on(buildout.Buildouts, v.Buildout), func(b *buildout.Buildout) (buildout.Version, error) {
			if call.By.Finds(b.Audience()) {
				in = cmp.Or(in, b.Audience().Workspace)
			}
			return b.Installable(call.By, in, v.Number)
		})
		if err != nil {
			return outcome{}, err
		}
		workspace, err := svc.buildIn(ctx, call.By, in)
		if err = cmp.Or(err, requireOpen[buildout.Buildout](ctx, svc, call.By, on(buildout.Buildouts, v.Buildout))); err != nil {
			return outcome{}, err
		}
		pin, err := version.Install(v.Buildout, nil, bindings)
		if err != nil {
			return outcome{}, err
		}
		return decided(roster.Install(call.By, roster.BotID(t.id), workspace, version.Profile(), pin))
	})
	answer.Bot = roster.BotID(answer.ID)
	return answer, err
}

// Upgrade pins an installed coworker to another published version: by default, the latest.
func (svc *Service) Upgrade(ctx context.Context, call Call, id roster.BotID, number int, bindings map[string]string) (Answer, error) {
	return execute(ctx, svc, call, on(roster.Bots, id), func(bot *roster.Bot) (outcome, error) {
		if err := bot.Repinnable(call.By); err != nil {
			return outcome{}, err
		}
		version, err := svc.installable(ctx, call.By, bot, number)
		if err != nil {
			return outcome{}, err
		}
		pin, err := version.Install(buildout.ID(bot.Installation.Buildout), bot.Installation.Bindings, bindings)
		if err != nil {
			return outcome{}, err
		}
		return outcome{events: bot.Upgrade(pin), number: pin.Number}, nil
	})
}

// installable returns a version of an installed coworker's buildout, if its workspace could install that now.
func (svc *Service) installable(ctx context.Context, by access.Principal, bot *roster.Bot, number int) (buildout.Version, error) {
	t := on(buildout.Buildouts, bot.Installation.Buildout)
	version, err := inspect(ctx, svc, t, func(b *buildout.Buildout) (buildout.Version, error) { return b.Installable(by, bot.Workspace, number) })
	return version, cmp.Or(err, requireOpen[buildout.Buildout](ctx, svc, by, t))
}

// RollBack undoes an installed coworker's last upgrade.
func (svc *Service) RollBack(ctx context.Context, call Call, id roster.BotID) (Answer, error) {
	return execute(ctx, svc, call, on(roster.Bots, id), func(bot *roster.Bot) (outcome, error) { return decided(bot.RollBack(call.By)) })
}

// RunOnInput runs an installed coworker once, on JSON.
func (svc *Service) RunOnInput(ctx context.Context, call Call, id roster.BotID, input jsontext.Value) (Answer, error) {
	t := call.creating(run.Conversations)
	turn := newRunID(t.id)
	return execute(ctx, svc, call, t, func(*run.Conversation) (outcome, error) {
		bot, err := svc.Coworker(ctx, id)
		if err = cmp.Or(err, bot.VisibleTo(call.By), call.By.Require(access.Builder, bot.Workspace)); err != nil {
			return outcome{}, err
		}
		if bot.Installation == nil {
			return outcome{}, fault.New(fault.Conflict, "not_installed", "Only a coworker installed from a buildout takes JSON. Start a conversation with this one.")
		}
		events, err := run.StartInputRun(run.ConversationStarted{ID: run.ConversationID(t.id), Bot: id, Person: call.By.Person, Workspace: bot.Workspace}, turn, input)
		return outcome{events: events, id: string(turn), run: turn}.unless(err, svc.readyForTurn(ctx, id, turn))
	})
}
