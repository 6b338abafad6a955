package commands

import (
	"cmp"
	"context"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/roster"
)

// CreateBot puts a coworker on the roster.
func (svc *Service) CreateBot(ctx context.Context, call Call, in access.WorkspaceID, profile roster.Profile) (Answer, error) {
	t := call.creating(roster.Bots)
	return run(ctx, svc, call, t, func(*roster.Bot) (outcome, error) {
		workspace, err := svc.buildIn(ctx, call.By, in)
		if err != nil {
			return outcome{}, err
		}
		return decided(roster.Create(call.By, roster.BotID(t.id), workspace, profile))
	})
}

// DuplicateBot copies a coworker, by default into the original's workspace.
func (svc *Service) DuplicateBot(ctx context.Context, call Call, id roster.BotID, in access.WorkspaceID, name string) (Answer, error) {
	t := call.creating(roster.Bots)
	return run(ctx, svc, call, t, func(*roster.Bot) (outcome, error) {
		return inspect(ctx, svc, on(roster.Bots, id), func(original *roster.Bot) (outcome, error) {
			if err := original.VisibleTo(call.By); err != nil {
				return outcome{}, err
			}
			workspace, err := svc.buildIn(ctx, call.By, cmp.Or(in, original.Workspace))
			if err != nil {
				return outcome{}, err
			}
			return decided(original.Duplicate(call.By, roster.BotID(t.id), workspace, name))
		})
	})
}

// EditBot changes a coworker's profile.
func (svc *Service) EditBot(ctx context.Context, call Call, id roster.BotID, edit roster.ProfileEdit) (Answer, error) {
	return run(ctx, svc, call, on(roster.Bots, id), func(b *roster.Bot) (outcome, error) {
		return decided(b.Edit(call.By, edit))
	})
}

// RetireBot takes a coworker off the roster.
func (svc *Service) RetireBot(ctx context.Context, call Call, id roster.BotID) (Answer, error) {
	return run(ctx, svc, call, on(roster.Bots, id), func(b *roster.Bot) (outcome, error) {
		return decided(b.Retire(call.By))
	})
}

// Grant lets a coworker reach a skill, a tool or a folio.
func (svc *Service) Grant(ctx context.Context, call Call, id roster.BotID, g roster.Grant) (Answer, error) {
	return run(ctx, svc, call, on(roster.Bots, id), func(b *roster.Bot) (outcome, error) {
		if err := b.MayGrant(call.By, g); err != nil {
			return outcome{}, err
		}
		if found, err := svc.grantable(ctx, b.Workspace, g); err != nil {
			return outcome{}, err
		} else if !found {
			return outcome{}, fault.InField("ref", "is not a %s in the coworker's workspace; check it against the list of them", g.Kind)
		}
		return decided(b.Grant(g))
	})
}

func (svc *Service) grantable(ctx context.Context, in access.WorkspaceID, g roster.Grant) (bool, error) {
	switch g.Kind {
	case roster.GrantSkill:
		if found, err := svc.hasSkill(ctx, in, roster.Slug(g.Ref)); found || err != nil {
			return found, err
		}
		return svc.hasSkill(ctx, "", roster.Slug(g.Ref))
	case roster.GrantFolio:
		id := folio.ID(g.Ref)
		return inspect(ctx, svc, on(folio.Documents, id.Document()), func(d *folio.Document) (bool, error) {
			return d.Has(id) && d.Audience().Workspace == in, nil
		})
	default:
		return true, nil // a tool is granted by name, whether or not anything serves it yet
	}
}

// Revoke takes a grant back.
func (svc *Service) Revoke(ctx context.Context, call Call, id roster.BotID, g roster.Grant) (Answer, error) {
	return run(ctx, svc, call, on(roster.Bots, id), func(b *roster.Bot) (outcome, error) {
		return decided(b.Revoke(call.By, g))
	})
}

// SaveSkill adds a skill to a workspace, or replaces the one with the same slug.
func (svc *Service) SaveSkill(ctx context.Context, call Call, in access.WorkspaceID, text roster.SkillText) (Answer, error) {
	// A skill's stream derives from its name, not from the key, so a used key has to be looked up.
	if call.Key != "" {
		if earlier, err := svc.directory.SkillSavedBy(ctx, call.Key); err != nil {
			return Answer{}, err
		} else if earlier != "" {
			return run(ctx, svc, call, on(roster.Skills, earlier), func(*roster.Skill) (outcome, error) { return outcome{}, ErrKeyReused })
		}
	}
	workspace, err := svc.buildIn(ctx, call.By, in)
	if err != nil {
		return Answer{}, err
	}
	if shipped, err := svc.hasSkill(ctx, "", text.Slug()); err != nil {
		return Answer{}, err
	} else if shipped {
		return Answer{}, roster.ErrProtected
	}
	return run(ctx, svc, call, on(roster.Skills, roster.SkillID(workspace, text.Slug())), func(s *roster.Skill) (outcome, error) {
		events, err := s.Save(call.By, workspace, text)
		return outcome{events: events, id: string(text.Slug())}, err
	})
}

func (svc *Service) hasSkill(ctx context.Context, in access.WorkspaceID, slug roster.Slug) (bool, error) {
	return inspect(ctx, svc, on(roster.Skills, roster.SkillID(in, slug)), func(s *roster.Skill) (bool, error) { return s.Active, nil })
}
