package commands

import (
	"context"

	"docket/domain/access"
	"docket/domain/roster"
)

// SaveSkill adds a skill to a workspace, or replaces the one with the same slug.
func (svc *Service) SaveSkill(ctx context.Context, call Call, in access.WorkspaceID, text roster.SkillText) (Answer, error) {
	if answer, retried, err := replayNamed[roster.Skill](ctx, svc, call, roster.Skills); retried {
		return answer, err
	}
	workspace, err := svc.buildIn(ctx, call.By, in)
	if err != nil {
		return Answer{}, err
	}
	if shipped, err := svc.Skill(ctx, "", text.Slug()); err != nil {
		return Answer{}, err
	} else if shipped.Active {
		return Answer{}, roster.ErrProtected
	}
	return execute(ctx, svc, call, on(roster.Skills, roster.SkillID(workspace, text.Slug())), func(s *roster.Skill) (outcome, error) {
		events, err := s.Save(call.By, workspace, text)
		return outcome{events: events, id: string(text.Slug())}, err
	})
}

// Skill returns a workspace's skill, or else the package's. If there is neither, it is not active.
func (svc *Service) Skill(ctx context.Context, in access.WorkspaceID, slug roster.Slug) (roster.Skill, error) {
	skill, err := inspect(ctx, svc, on(roster.Skills, roster.SkillID(in, slug)), func(s *roster.Skill) (roster.Skill, error) { return *s, nil })
	if err != nil || skill.Active || in == "" {
		return skill, err
	}
	return svc.Skill(ctx, "", slug)
}
