package commands

import (
	"cmp"
	"context"
	"slices"

	"docket/domain/access"
	"docket/domain/fault"
	"docket/domain/folio"
	"docket/domain/roster"
)

// CreateBot puts a coworker on the roster.
func (svc *Service) CreateBot(ctx context.Context, call Call, in access.WorkspaceID, profile roster.Profile) (Answer, error) {
	return createIn[roster.Bot](ctx, svc, call, roster.Bots, in, func(id roster.BotID, in access.WorkspaceID) (outcome, error) {
		events, err := roster.Create(call.By, id, in, profile)
		if err != nil {
			return outcome{}, err
		}
		return outcome{events: events}.unless(svc.checkLent(ctx, profile.Secret, profile.Endpoint))
	})
}

// DuplicateBot copies a coworker, by default into the original's workspace.
func (svc *Service) DuplicateBot(ctx context.Context, call Call, id roster.BotID, in access.WorkspaceID, name string) (Answer, error) {
	t := call.creating(roster.Bots)
	return execute(ctx, svc, call, t, func(*roster.Bot) (outcome, error) {
		return inspect(ctx, svc, on(roster.Bots, id), func(original *roster.Bot) (outcome, error) {
			if err := original.VisibleTo(call.By); err != nil {
				return outcome{}, err
			}
			workspace, err := svc.buildIn(ctx, call.By, cmp.Or(in, original.Workspace))
			if err == nil && original.Installation != nil {
				_, err = svc.installable(ctx, call.By, original, original.Installation.Number)
			}
			if err != nil {
				return outcome{}, err
			}
			return decided(original.Duplicate(call.By, roster.BotID(t.id), workspace, name))
		})
	})
}

// EditBot changes a coworker's profile. Making it private ends other people's runs.
func (svc *Service) EditBot(ctx context.Context, call Call, id roster.BotID, edit roster.ProfileEdit) (Answer, error) {
	return svc.changeBot(ctx, call, id, func(b *roster.Bot) (outcome, error) {
		events, err := b.Edit(call.By, edit)
		name, endpoint := *cmp.Or(edit.Secret, &b.Secret), *cmp.Or(edit.Endpoint, &b.Endpoint)
		if err == nil && (name != b.Secret || endpoint != b.Endpoint) {
			err = svc.checkLent(ctx, name, endpoint)
		}
		return outcome{events: events}.unless(err)
	})
}

// RetireBot takes a coworker off the roster, and ends its runs.
func (svc *Service) RetireBot(ctx context.Context, call Call, id roster.BotID) (Answer, error) {
	return svc.changeBot(ctx, call.despiteArchiving(), id, func(b *roster.Bot) (outcome, error) { return decided(b.Retire(call.By)) })
}

// changeBot also ends the runs of those who may no longer use the coworker.
func (svc *Service) changeBot(ctx context.Context, call Call, id roster.BotID, decide func(*roster.Bot) (outcome, error)) (Answer, error) {
	answer, err := execute(ctx, svc, call, on(roster.Bots, id), decide)
	if err != nil {
		return answer, err
	}
	return answer, svc.EndUnentitledRuns(ctx, call, id, "")
}

// Grant lets a coworker reach a skill, a tool or a folio.
func (svc *Service) Grant(ctx context.Context, call Call, id roster.BotID, g roster.Grant) (Answer, error) {
	return execute(ctx, svc, call, on(roster.Bots, id), func(b *roster.Bot) (outcome, error) {
		if err := b.MayGrant(call.By, g); err != nil {
			return outcome{}, err
		}
		if found, err := svc.grantable(ctx, call.By, b.Workspace, g); err != nil {
			return outcome{}, err
		} else if !found {
			return outcome{}, fault.InField("ref", "is not a %s in the coworker's workspace; check it against the list of them", g.Kind)
		}
		return decided(b.Grant(g))
	})
}

func (svc *Service) grantable(ctx context.Context, by access.Principal, in access.WorkspaceID, g roster.Grant) (bool, error) {
	switch g.Kind {
	case roster.GrantSkill:
		skill, err := svc.Skill(ctx, in, roster.Slug(g.Ref))
		if err != nil || !skill.Active {
			return false, err
		}
		return true, requireOpen[roster.Skill](ctx, svc, by, on(roster.Skills, roster.SkillID(skill.Workspace, skill.Slug)))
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
	return execute(ctx, svc, call.despiteArchiving(), on(roster.Bots, id), func(b *roster.Bot) (outcome, error) {
		return decided(b.Revoke(call.By, g))
	})
}

// Coworker returns a coworker as it is now.
func (svc *Service) Coworker(ctx context.Context, id roster.BotID) (roster.Bot, error) {
	return inspect(ctx, svc, on(roster.Bots, id), func(b *roster.Bot) (roster.Bot, error) {
		copied := *b
		copied.Grants = slices.Clone(b.Grants)
		return copied, nil
	})
}

// Hire makes the coworker of an approved card, as the person who approved it.
func (svc *Service) Hire(ctx context.Context, call Call, in access.WorkspaceID, card roster.Card, from roster.Draft) (Answer, error) {
	return createIn[roster.Bot](ctx, svc, call, roster.Bots, in, func(id roster.BotID, in access.WorkspaceID) (outcome, error) {
		var found []roster.Slug
		for _, slug := range card.Skills {
			if skill, err := svc.Skill(ctx, in, slug); err != nil {
				return outcome{}, err
			} else if skill.Active && requireOpen[roster.Skill](ctx, svc, call.By, on(roster.Skills, roster.SkillID(skill.Workspace, slug))) == nil {
				found = append(found, slug)
			}
		}
		return decided(roster.Hire(call.By, id, in, card, from, found))
	})
}

// SaveSkill adds a skill to a workspace, or replaces the one with the same name.
func (svc *Service) SaveSkill(ctx context.Context, call Call, upload roster.SkillUpload) (_ Answer, err error) {
	if answer, retried, err := replayNamed[roster.Skill](ctx, svc, call, roster.Skills); retried {
		return answer, err
	}
	if upload.Workspace, err = svc.buildIn(ctx, call.By, upload.Workspace); err != nil {
		return Answer{}, err
	}
	upload.Replace = upload.Replace || call.IfMatch != nil // whoever names its version knows that it is there
	for slug := range upload.Text.Slugs() {
		switch present, err := svc.Skill(ctx, upload.Workspace, slug); {
		case err != nil:
			return Answer{}, err
		case !present.Fits(upload.Text):
			continue
		}
		if shipped, err := svc.Skill(ctx, "", slug); err != nil {
			return Answer{}, err
		} else if shipped.Active {
			return Answer{}, roster.ErrProtected
		}
		return execute(ctx, svc, call, on(roster.Skills, roster.SkillID(upload.Workspace, slug)), func(s *roster.Skill) (outcome, error) {
			events, err := s.Save(call.By, slug, upload)
			return outcome{events: events, id: string(slug)}, err
		})
	}
	return Answer{}, roster.ErrSlugTaken
}

// Skill returns a workspace's skill, or else the package's. If there is neither, it is not active.
func (svc *Service) Skill(ctx context.Context, in access.WorkspaceID, slug roster.Slug) (roster.Skill, error) {
	skill, err := inspect(ctx, svc, on(roster.Skills, roster.SkillID(in, slug)), func(s *roster.Skill) (roster.Skill, error) { return *s, nil })
	if err != nil || skill.Active || in == "" {
		return skill, err
	}
	return svc.Skill(ctx, "", slug)
}
